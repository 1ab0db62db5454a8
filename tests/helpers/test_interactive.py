"""What the interactive pictures accept, and the HTML that they give. A slow test plays with them."""

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import pca_helpers as ph

STATES = ph.load_dataset("usarrests")
PAIR = STATES[["Murder", "Assault"]]
MANY = pd.DataFrame(np.random.default_rng(0).normal(size=(1001, 2)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ph.drag_points(STATES), "draws 2 columns, and this table has 4"),
        (lambda: ph.turn_cloud(PAIR), "draws 3 columns, and this table has 2"),
        (lambda: ph.turn_line(ph.pca(PAIR)), "must be a table"),
        (lambda: ph.turn_line(PAIR.head(2)), "at least 3 rows"),
        (lambda: ph.drag_points(MANY), r"data.sample\(1000"),
        (lambda: ph.drag_points(PAIR.assign(Murder=0.1)), "Choose another for 'Murder'"),
        (lambda: ph.drag_points(PAIR.assign(Murder="few")), "needs numbers"),
        (lambda: ph.drag_points(PAIR.mask(PAIR > 300)), "missing values in 'Assault'"),
        (lambda: ph.turn_line(PAIR, angle="steep"), "number of degrees"),
        (lambda: ph.turn_line(PAIR, angle=np.nan), "number of degrees"),
        (lambda: ph.turn_line(PAIR, arrows=True), "scale=True"),
        (lambda: ph.read_biplot(STATES), "result of pca"),
        (lambda: ph.read_biplot(ph.pca(MANY)), "at most 1,000 rows"),
        (lambda: ph.read_biplot(ph.pca(STATES).varimax(2)), "rotated.fit"),
        (lambda: ph.read_biplot(ph.pca_from_matrix(STATES.corr())), "no scores"),
        (lambda: ph.read_biplot(ph.pca(STATES), row="Ontario"), "No row is called 'Ontario'"),
        (lambda: ph.read_biplot(ph.pca(STATES), top=13), "from 1 to 12"),
        (lambda: ph.read_biplot(ph.pca(STATES.head(3)), (1, 3), scale=0), "no variance"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_the_next_step(call, message):
    with pytest.raises(ph.InputError, match=message):
        call()


@pytest.mark.parametrize("seed", range(3))
def test_rounding_error_does_not_change_the_saved_output(seed):
    table = STATES.iloc[:, :3]
    noise = 1 + 1e-15 * np.random.default_rng(seed).normal(size=table.shape)

    def outputs(data):
        pictures = [
            ph.drag_points(data.iloc[:, :2], scale=True),
            ph.turn_cloud(data),
            ph.read_biplot(ph.pca(data)),
        ]
        return [picture._repr_html_() for picture in pictures]

    assert outputs(table * noise) == outputs(table)


def test_a_picture_is_one_sandboxed_frame_and_words_for_a_viewer_that_removes_it():
    picture = ph.turn_line(PAIR.rename(columns={"Murder": '"></iframe><b>'}), scale=True)
    output = BeautifulSoup(picture._repr_html_(), "html.parser")
    assert [tag.name for tag in output.find_all()] == ["div", "style", "iframe", "p"]
    assert output.iframe["sandbox"] == ["allow-scripts"]
    assert output.iframe["srcdoc"] == picture.page()
    # Two standardised columns give PC1 (1 + r) / 2, and R's cor() gives r = 0.8018733.
    assert "PC1 90.1%, PC2 9.9%" in output.p.text
    assert output.p.text == repr(picture)
