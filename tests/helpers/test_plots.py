import io
from itertools import combinations

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.quiver import Quiver
from numpy.testing import assert_allclose

import pca_helpers as h

CARS, STATES, IRIS, WORLD = map(h.load_dataset, ["mtcars", "usarrests", "iris", "happyplanet"])
cars, states, iris = h.pca(CARS), h.pca(STATES), h.pca(IRIS.iloc[:, :4])
world = h.pca(WORLD.drop(columns=["Region", "HappyPlanetIndex"]))
genes = h.pca(h.load_dataset("tissues").iloc[:, 1:], scale=False)
model = h.pcr(CARS.iloc[:, 1:], CARS["mpg"])

PLOTS = {
    "correlations": lambda **ax: h.plot_correlations(WORLD.iloc[:, 1:], **ax),
    "scree": lambda **ax: h.plot_scree(world, parallel=True, **ax),
    "cumulative": lambda **ax: h.plot_cumulative(world, **ax),
    "loadings": lambda **ax: h.plot_loadings(world, **ax),
    "contributions": lambda **ax: h.plot_contributions(world, **ax),
    "scores": lambda **ax: h.plot_scores(world, (3, 4), WORLD["Region"], True, **ax),
    "biplot": lambda **ax: h.biplot(world, groups=WORLD["Region"], **ax),
    "circle": lambda **ax: h.plot_correlation_circle(world, **ax),
    "cv": lambda **ax: h.plot_cv(model, **ax),
}


def drawn(ax):
    ax.figure.draw_without_rendering()
    return ax


def tips(ax):
    quiver = next(item for item in ax.collections if isinstance(item, Quiver))
    return np.column_stack([quiver.U, quiver.V]), quiver


def words(artists):
    return [artist.get_text() for artist in artists]


@pytest.mark.parametrize("plot", PLOTS.values(), ids=PLOTS)
@pytest.mark.filterwarnings("error")
def test_a_new_figure_holds_the_whole_plot_and_global_style_is_untouched(plot):
    style = dict(mpl.rcParams)
    ax = drawn(plot())
    assert all(ax.figure.bbox.contains(*corner) for corner in ax.get_tightbbox().corners())
    assert dict(mpl.rcParams) == style


@pytest.mark.parametrize(
    "names",
    [("scree", "cv", "biplot", "circle"), ("scores", "loadings", "correlations", "contributions")],
)
@pytest.mark.parametrize("tight", [False, True])
def test_plots_in_a_grid_use_their_own_axes_and_keep_apart(names, tight):
    figure, grid = plt.subplots(2, 2, figsize=(11, 9))
    assert [PLOTS[name](ax=ax) for name, ax in zip(names, grid.flat, strict=True)] == figure.axes
    assert len(plt.get_fignums()) == 1
    if tight:
        figure.tight_layout()
    boxes = [ax.get_tightbbox() for ax in drawn(figure).axes]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize("name", ["scores", "biplot", "circle"])
def test_angles_are_true_even_in_long_shared_axes(name):
    ax = drawn(PLOTS[name](ax=plt.subplots(2, figsize=(9, 6), sharex=True, sharey=True)[1][0]))
    across, up = np.diff(ax.transData.transform([(0, 0), (1, 1)]), axis=0)[0]
    assert across == pytest.approx(up)


@pytest.mark.parametrize("layout", ["own figure", "constrained grid"])
@pytest.mark.parametrize(
    ("plot", "fit", "count"),
    [
        (h.plot_scores, states, 50),
        (h.biplot, states, 54),
        (h.biplot, cars, 43),
        (h.plot_correlation_circle, world, 6),
        (h.plot_correlation_circle, genes, 12),
    ],
)
def test_labels_neither_overlap_nor_leave_the_axes(plot, fit, count, layout):
    ax = None
    if layout != "own figure":
        ax = plt.figure(figsize=(12, 10), layout="constrained").add_subplot(2, 2, 1)
    ax = drawn(plot(fit, ax=ax))
    boxes = [text.get_window_extent().padded(-1) for text in ax.texts]
    assert len(boxes) == count
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_names_of_neighbouring_arrows_are_in_the_order_of_their_tips():
    left = [text for text in drawn(PLOTS["circle"]()).texts if text.xy[0] < -0.5]
    assert len(left) == 4
    by_tip = sorted(left, key=lambda text: text.xy[1])
    assert by_tip == sorted(left, key=lambda text: text.get_window_extent().y0)


def test_scores_on_any_pair_with_each_name_at_its_point():
    ax = h.plot_scores(states, (4, "PC3"))
    assert_allclose(ax.collections[0].get_offsets(), states.scores[["PC4", "PC3"]])
    assert (ax.get_xlabel(), ax.get_ylabel()) == (
        "PC4 (4.3 % of variance)",
        "PC3 (8.9 % of variance)",
    )
    assert_allclose(
        [text.xy for text in ax.texts], states.scores.loc[words(ax.texts), ["PC4", "PC3"]]
    )


def test_which_rows_are_named():
    assert not h.plot_scores(iris).texts
    assert not h.plot_scores(states, labels=False).texts
    assert len(h.plot_scores(world).texts) == 12
    assert words(h.plot_scores(world, labels=2).texts) == ["China", "India"]
    assert words(h.plot_scores(h.pca(h.load_dataset("scor")), labels=[81, 87]).texts) == [
        "81",
        "87",
    ]


def test_each_group_has_its_points_and_an_ellipse_holding_68_per_cent():
    ax = h.plot_scores(iris, groups=IRIS["Species"], ellipses=True)
    assert words(ax.get_legend().texts) == ["setosa", "versicolor", "virginica"]
    groups = iris.scores.to_numpy()[:, :2].reshape(3, 50, 2)
    for points, cloud, ellipse in zip(groups, ax.collections, ax.lines[2:], strict=True):
        assert_allclose(cloud.get_offsets(), points)
        away = ellipse.get_xydata() - points.mean(axis=0)
        squared = (away @ np.linalg.inv(np.cov(points.T)) * away).sum(axis=1)
        assert_allclose(squared, 2.2788686)  # qchisq(0.68, 2)


def test_no_row_is_lost_for_lack_of_a_group_and_a_pair_gets_no_ellipse():
    ax = h.plot_scores(states, groups=["a"] * 45 + ["b"] * 2 + [None] * 3, ellipses=True)
    assert [len(cloud.get_offsets()) for cloud in ax.collections] == [45, 2, 3]
    assert len(ax.lines[2:]) == 2


def test_ten_groups_have_ten_colours():
    ax = h.plot_scores(iris, groups=np.arange(150) % 10)
    assert len({tuple(cloud.get_facecolor()[0]) for cloud in ax.collections}) == 10


@pytest.mark.parametrize("scale", [0, 0.5, 1])
def test_a_biplots_arrows_read_true_on_the_second_pair_of_axes(scale):
    ax = drawn(h.biplot(states, scale=scale, labels=False))
    points, arrows = h.biplot_coordinates(states, scale=scale)
    assert_allclose(ax.collections[0].get_offsets(), points)
    (top, right), on_screen = ax.child_axes, ax.transData.transform(tips(ax)[0])
    x, y = (axis.transData.inverted().transform(on_screen) for axis in (top, right))
    assert_allclose(np.column_stack([x[:, 0], y[:, 1]]), arrows.loc[words(ax.texts)])


def test_the_circle_shows_correlations_coloured_by_contribution():
    ax = h.plot_correlation_circle(cars, (3, 4))
    (arrows, quiver), names = tips(ax), words(ax.texts)
    assert_allclose(arrows.T, [CARS[names].corrwith(cars.scores[pc]) for pc in ("PC3", "PC4")])
    assert_allclose(quiver.get_array(), cars.contributions_to(3, 4)[names])


def test_with_many_variables_the_largest_are_drawn_and_the_plot_says_so():
    ax = h.plot_loadings(genes, 1, top=5)
    assert set(words(ax.get_yticklabels())) == set(genes.loadings["PC1"].abs().nlargest(5).index)
    assert "top 5 of 500" in ax.get_ylabel()
    assert "top 12 of 500" in h.biplot(genes).child_axes[0].get_xlabel()


def test_bars():
    ax = h.plot_loadings(states, (2, 3))
    assert_allclose([bars.datavalues for bars in ax.containers], states.loadings[["PC2", "PC3"]].T)
    ax = h.plot_contributions(states, 2)
    assert words(ax.get_yticklabels()) == ["UrbanPop", "Murder", "Assault", "Rape"]
    assert_allclose(ax.containers[0].datavalues, [76.179, 17.488, 3.534, 2.800], atol=1e-3)
    assert list(ax.lines[0].get_xdata()) == [25, 25]


@pytest.mark.parametrize("given", [CARS, CARS.corr(), CARS.cov()], ids=["rows", "corr", "cov"])
def test_the_heat_map_shows_correlations_on_a_fixed_scale(given):
    ax = h.plot_correlations(given)
    assert_allclose(ax.images[0].get_array(), CARS.corr())
    assert ax.images[0].get_clim() == (-1, 1)
    assert words(ax.texts)[:2] == ["1.00", "-0.85"]


def test_a_constant_column_has_no_correlation():
    image = h.plot_correlations(STATES.assign(same=0.1)).images[0].get_array()
    assert image.mask.sum() == 9


def test_the_scree_plot_its_lines_and_its_share_axis():
    noise = h.parallel_analysis(cars)
    ax = drawn(h.plot_scree(cars, k=3, parallel=noise))
    curve, kaiser, threshold = ax.lines
    assert_allclose(curve.get_xydata(), [(1, 6.608), (2, 2.650), (3, 0.627)], atol=1e-3)
    assert list(kaiser.get_ydata()) == [1, 1]
    assert_allclose(threshold.get_ydata(), noise.threshold[:3])
    assert_allclose(ax.child_axes[0].get_ylim(), np.multiply(ax.get_ylim(), 100 / 11))
    assert len(h.plot_scree(genes).lines) == 1  # unscaled, so no Kaiser line


def test_the_cumulative_and_cross_validation_curves():
    curve, level = h.plot_cumulative(states, thresholds=(0.95,)).lines
    assert_allclose(curve.get_ydata(), [0.620, 0.868, 0.957, 1], atol=1e-3)
    assert level.get_ydata()[0] == 0.95
    ax = h.plot_cv(model)
    curve, baseline, best, simplest = ax.lines
    assert_allclose(curve.get_xydata(), model.cv_mse.reset_index())
    assert_allclose(np.ptp(ax.collections[0].get_segments(), axis=1)[:, 1], 2 * model.cv_se)
    assert baseline.get_ydata()[0] == model.baseline_mse
    assert (best.get_xdata()[0], simplest.get_xdata()[0]) == (model.best_m, model.one_se_m)


def test_a_users_names_stay_text():
    table = STATES[:6].add_suffix(r" $\oops$").add_prefix("$^$ ", axis=0)
    ax = h.biplot(h.pca(table), groups=["_low"] * 3 + ["$5 to $^"] * 3)
    for shown in (ax, h.plot_correlations(table), h.plot_loadings(h.pca(table))):
        shown.figure.savefig(io.BytesIO(), format="svg")
    assert words(ax.get_legend().texts) == ["$5 to $^", " _low"]


def test_categorical_groups_keep_their_order():
    sizes = pd.cut(STATES["UrbanPop"], [0, 50, 70, 100], labels=["low", "medium", "high"])
    assert words(h.plot_scores(states, groups=sizes).get_legend().texts) == [
        "low",
        "medium",
        "high",
    ]


def test_a_crowd_of_arrows_keeps_its_names_nearby():
    ax = drawn(h.plot_correlation_circle(genes, top=150))
    assert np.abs([text.get_position() for text in ax.texts]).max() < 500
