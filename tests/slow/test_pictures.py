"""Plays with each interactive picture in a real browser, and holds its numbers to pca_helpers'."""

import re

import numpy as np
import pandas as pd
import pytest
from browser_support import slide_number
from course_support import cell, write_solution
from nbformat.v4 import new_markdown_cell, new_output

import pca_helpers as ph
from autograder.commands.slides import write_slides

pytestmark = pytest.mark.slow

STATES = ph.load_dataset("usarrests")
FLOWERS = ph.load_dataset("iris")[["Sepal.Length", "Petal.Length"]].iloc[::13]
CLOUD = ph.load_dataset("cloud3d")[["x", "y", "z"]].head(60)


class Shown:
    """A picture in its frame. Places are in pixels from the corner of its main plot."""

    def __init__(self, page, number=0):
        self.page = page
        self.frame = page.frame_locator("iframe").nth(number)
        self.plot = self.frame.get_by_role("application")

    def places(self, selector="circle.dot", within=None):
        script = "all => all.map(c => [c.cx.baseVal.value, c.cy.baseVal.value])"
        self.plot.wait_for()
        return np.array((within or self.plot).locator(selector).evaluate_all(script))

    def text(self):
        return self.frame.get_by_role("status").inner_text().replace("−", "-")

    def table(self):
        rows = [line.split("\t") for line in self.text().splitlines() if "\t" in line]
        return {name: [float(cell.rstrip("%")) for cell in cells] for name, *cells in rows[1:]}

    def loadings(self):
        numbers = re.findall(r"(-? ?\d\.\d\d) [A-Z]", self.text().split("PC1 =")[1])
        return np.array([float(each.replace(" ", "")) for each in numbers]).reshape(2, 2).T

    def drag(self, way, start, *stops):
        """Press at `start`, and yield at each stop."""
        box = self.plot.bounding_box()
        first, *rest = (np.add(place, [box["x"], box["y"]]).tolist() for place in (start, *stops))
        if way == "mouse":
            self.page.mouse.move(*first)
            self.page.mouse.down()
            for place in rest:
                self.page.mouse.move(*place)
                yield self._settle()
            self.page.mouse.up()
            return
        screen = self.page.context.new_cdp_session(self.page)
        for kind, (x, y) in [("touchStart", first), *(("touchMove", place) for place in rest)]:
            touch = {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            screen.send("Input.dispatchTouchEvent", touch)
            yield self._settle()
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def move(self, way, start, end, keys):
        if way == "keys":
            for key in keys:
                self.plot.press(key)
        else:
            list(self.drag(way, start, np.add(start, end) / 2, end))

    def _settle(self):
        self.plot.evaluate("() => new Promise(done => requestAnimationFrame(done))")


@pytest.fixture
def show(page):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.emulate_media(reduced_motion="reduce")

    def shown(*pictures):
        page.set_content("<!DOCTYPE html>" + "".join(each._repr_html_() for each in pictures))
        page.screenshot()  # a frame gets no pointer events until it has been painted
        return Shown(page)

    yield shown
    assert errors == []


def in_units(places, before, table):
    """The table that these places show, given that the places `before` showed `table`."""
    lines = [np.polyfit(before[:, at], table.iloc[:, at], 1) for at in range(2)]
    return pd.DataFrame({at: np.polyval(line, places[:, at]) for at, line in enumerate(lines)})


def assert_shows(picture, fit):
    for name in ["PC1", "PC2"]:
        variance, share = picture.table()[name]
        assert variance == pytest.approx(fit.eigenvalues[name], abs=0.005 * fit.eigenvalues.sum())
        assert share == pytest.approx(100 * fit.pve[name], abs=0.051)
    signs = np.sign((picture.loadings() * fit.loadings.to_numpy()).sum(axis=0))
    assert picture.loadings() == pytest.approx(fit.loadings.to_numpy() * signs, abs=0.0051)
    drawn = picture.places(within=picture.frame.get_by_role("img")) * [1, -1]
    drawn -= drawn.mean(axis=0)
    scores = fit.scores.to_numpy() * signs
    assert drawn / drawn.std() == pytest.approx(scores / scores.std(), abs=1e-3)


@pytest.mark.parametrize("way", ["mouse", "touch", "keys"])
def test_each_picture_follows_a_drag(show, way):
    points = show(ph.drag_points(FLOWERS), ph.drag_points(FLOWERS))
    before = points.places()
    points.frame.get_by_label("Point", exact=True).select_option(
        "Row 39" if way == "keys" else "Row 0"
    )
    points.move(way, before[3], before[3] + [200, 0], ["Shift+ArrowRight"] * 6)
    after = points.places()
    assert np.flatnonzero(np.abs(after - before).max(axis=1) > 0.1).tolist() == [3]
    moved = in_units(after, before, FLOWERS)
    assert moved.iloc[3, 0] > FLOWERS.iloc[3, 0] + 2
    assert_shows(points, ph.pca(moved, scale=False))
    assert_shows(Shown(points.page, 1), ph.pca(FLOWERS, scale=False))
    points.frame.get_by_label("Standardise").check()
    assert_shows(points, ph.pca(moved))
    points.frame.get_by_role("button", name="Reset").click()
    assert points.loadings() == pytest.approx(ph.pca(FLOWERS, False).loadings.to_numpy(), abs=0.005)

    line = show(ph.turn_line(FLOWERS))
    centre = line.places().mean(axis=0)
    line.move(
        way, centre + np.array([150, 0]), centre + np.array([260, -150]), ["Shift+ArrowUp"] * 6
    )
    assert line.text().startswith("30°: direction (0.87, 0.50)")
    kept = (FLOWERS @ [np.sqrt(3) / 2, 1 / 2]).var()
    assert line.table()["Kept"][0] == pytest.approx(kept, abs=0.005)
    assert line.table()["Lost"][0] == pytest.approx(FLOWERS.var().sum() - kept, abs=0.005)
    line.frame.get_by_role("button", name="Turn to PC1").click()
    assert line.table()["Kept"][1] == round(100 * ph.pca(FLOWERS, False).pve["PC1"], 1)

    cloud, fit = show(ph.turn_cloud(CLOUD)), ph.pca(CLOUD, scale=False)
    at_first = cloud.table()["Kept"][1]
    cloud.move(way, [300, 200], [180, 230], ["Shift+ArrowRight"] * 3 + ["ArrowDown"])
    axes = np.linalg.lstsq(CLOUD - CLOUD.mean(), cloud.places())[0]
    axes /= np.linalg.norm(axes[:, 0])
    assert axes.T @ axes == pytest.approx(np.eye(2), abs=1e-3)
    share = 100 * (CLOUD @ axes).var().sum() / CLOUD.var().sum()
    assert cloud.table()["Kept"][1] == pytest.approx(share, abs=0.06)
    assert abs(share - at_first) > 5
    for button, lost in [("Look along PC1", "PC1"), ("Best view", "PC3")]:
        cloud.frame.get_by_role("button", name=button).click()
        assert cloud.table()["Lost"][1] == round(100 * fit.pve[lost], 1)

    biplot, fit = show(ph.read_biplot(ph.pca(STATES))), ph.pca(STATES)
    places = biplot.places()
    biplot.move(way, places[0], places[4], ["ArrowRight"] * 4)
    assert biplot.text().startswith("California")
    for name, (read, true, in_plane) in biplot.table().items():
        assert read == pytest.approx(fit.reconstruct(2).loc["California", name], rel=0.005)
        assert true == STATES.loc["California", name]
        assert in_plane == round(100 * fit.cos2.loc[name, ["PC1", "PC2"]].sum())


def test_components_never_flip_and_a_standardised_point_stays_under_the_pointer(show):
    points = show(ph.drag_points(np.array([[-1, 0], [0, 0.2], [1, 0], [0, -0.2], [9, 0]])))
    places = points.places()
    turns = np.radians(np.arange(0, 361, 30))
    ring = places[:4].mean(axis=0) + 60 * np.column_stack([np.cos(turns), np.sin(turns)])
    seen = [points.loadings() for _ in points.drag("mouse", places[4], *ring)]
    assert (np.multiply(seen[1:], seen[:-1]).sum(axis=1) > 0.7).all()
    assert seen[6][0, 0] < -0.9

    points = show(ph.drag_points(FLOWERS, scale=True))
    start = points.places()[5]
    points.move("mouse", start, start + np.array([-120, -60]), [])
    assert points.places()[5] == pytest.approx(start + np.array([-120, -60]), abs=1)
    assert_shows(points, ph.pca(points.places() * [1, -1]))


@pytest.mark.parametrize("is_scaled", [True, False])
def test_a_biplots_ruler_gives_the_value_in_the_table(show, is_scaled):
    fit = ph.pca(STATES, scale=is_scaled, weights=np.arange(1, 51))
    biplot = show(ph.read_biplot(fit, (1, 3), scale=0.5, row="Texas"))
    biplot.plot.press("ArrowDown")
    part = fit.scores.loc["Texas", ["PC1", "PC3"]] @ fit.loadings.loc["Assault", ["PC1", "PC3"]]
    read = fit.center["Assault"] + fit.scale["Assault"] * part
    assert biplot.table()["Assault"][:2] == [round(read), 201]
    marks = [
        float(text.replace("−", "-")) for text in biplot.plot.locator(".tick").all_text_contents()
    ]
    middles = "all => all.map(l => (l.x1.baseVal.value + l.x2.baseVal.value) / 2)"
    ruler = np.polyfit(biplot.plot.locator("line.first.thin").evaluate_all(middles)[1:], marks, 1)
    rings = biplot.places(".read, .true")[:, 0]
    assert np.polyval(ruler, rings) == pytest.approx([read, 201], abs=0.1)


def test_names_stay_text_and_everything_fits_a_phone(show, page):
    page.set_viewport_size({"width": 360, "height": 740})
    name = '</script><img src=x>"$x'
    table = STATES.rename(columns={"Murder": name}, index={"Alabama": name})
    for picture in [
        ph.drag_points(table.iloc[:, :2]),
        ph.turn_line(table.iloc[:, :2], scale=True, arrows=True),
        ph.turn_cloud(table.iloc[:, :3], components=True),
        ph.read_biplot(ph.pca(table)),
    ]:
        shown = show(picture)
        assert name[:15] in shown.plot.text_content()
        assert shown.frame.locator("img").count() == 0
        assert shown.plot.bounding_box()["height"] > 250
        overflow = "page => [page.scrollWidth - innerWidth, page.scrollHeight - innerHeight]"
        assert shown.frame.locator("html").evaluate(overflow) == [0, 0]


def test_on_a_slide_a_drag_stays_there_and_the_presenter_can_move_on(page, quiz):
    shown = cell("line", "# Picture: Turn it\npass")
    shown.outputs = [new_output("display_data", {"text/html": ph.turn_line(FLOWERS)._repr_html_()})]
    cells = [
        new_markdown_cell("# Flowers"),
        shown,
        new_markdown_cell("**Guess.** Where?", metadata={"tags": ["slide", "beside:line"]}),
        new_markdown_cell("**The end.** There.", metadata={"tags": ["slide"]}),
    ]
    write_solution(quiz.root, quiz.name, cells)
    page.goto(f"{write_slides(quiz.course, 'quiz').as_uri()}#2")
    assert page.locator("body[data-too-full]").get_attribute("data-too-full") == ""
    page.screenshot()
    line = Shown(page)
    centre = line.places().mean(axis=0)
    sizes = "all => all.map(part => parseFloat(getComputedStyle(part).fontSize))"
    assert min(line.frame.locator("body *").evaluate_all(sizes)) >= 18

    line.move("mouse", centre + np.array([50, 0]), centre + np.array([700, 0]), [])
    line.move("mouse", centre + np.array([100, 0]), centre + np.array([170, -170]), [])
    assert (slide_number(page), line.text()[:3]) == (2, "45°")
    for key, slide in [("ArrowRight", 3), ("ArrowLeft", 2)]:
        page.keyboard.press(key)
        page.wait_for_url(f"**#{slide}")

    for _ in range(6):
        if not line.plot.evaluate("plot => plot.matches(':focus') && document.hasFocus()"):
            # Held as a finger holds it: focus takes a moment to cross into the frame.
            page.keyboard.press("Tab", delay=200)
    page.keyboard.press("ArrowRight")
    assert (slide_number(page), line.text()[:3]) == (2, "46°")
    page.keyboard.press("PageDown")
    page.wait_for_url("**#3")
