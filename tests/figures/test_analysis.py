from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib import font_manager
from numpy.testing import assert_allclose

from pca_exercises.figures.analysis import plot_biplot, plot_loadings, plot_scores, plot_scree
from pca_exercises.reference import fit_pca

rng = np.random.default_rng(0)
ROWS = rng.normal(size=(2000, 4)) @ rng.normal(size=(4, 50)) + rng.normal(size=(2000, 50))
FEATURES = [f"measurement number {j}" for j in range(50)]
STATE = fit_pca(ROWS, 3)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize(
    "plot",
    [
        lambda ax: plot_scree(STATE["eigenvalues"], ax=ax),
        lambda ax: plot_scores(ROWS, ax=ax),
        lambda ax: plot_biplot(ROWS, STATE, FEATURES, ax=ax),
        lambda ax: plot_loadings(STATE, FEATURES, ax=ax),
    ],
)
def test_a_plot_draws_on_the_given_axes_and_labels_them(plot):
    _, ax = plt.subplots()
    assert plot(ax) is ax
    assert ax.has_data()
    assert ax.get_xlabel()


def test_the_scree_plot_shows_shares_and_their_running_total():
    ax = plot_scree([6, 3, 1])
    assert_allclose([bar.get_height() for bar in ax.patches], [0.6, 0.3, 0.1])
    assert_allclose(ax.lines[0].get_ydata(), [0.6, 0.9, 1])


def test_loadings_are_covariances_with_the_standardised_score():
    score = ROWS @ STATE["components"][:, 1]
    covariances = np.cov(ROWS.T, score / score.std(ddof=1))[-1, :-1]
    ax = plot_loadings(STATE, FEATURES, 2)
    shown = [FEATURES.index(label.get_text()) for label in ax.get_yticklabels()]
    assert_allclose([bar.get_width() for bar in ax.patches], covariances[shown])
    assert set(shown) == set(np.argsort(-np.abs(covariances))[:20])


def test_with_fifty_features_the_biplots_names_stay_apart_and_inside():
    ax = plot_biplot(ROWS, STATE, FEATURES)
    ax.figure.canvas.draw()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert len(boxes) == 13
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(ax.bbox.x0 <= box.x0 and box.x1 <= ax.bbox.x1 for box in boxes)


def test_many_labels_are_pooled_and_every_row_is_drawn():
    ax = plot_scores(ROWS, np.arange(2000) % 30)
    assert ax.get_legend().get_texts()[0].get_text() == "other (23 labels)"
    assert sum(len(line.get_xdata()) for line in ax.lines) == 2000


def test_a_label_stays_text():
    ax = plot_scores(ROWS[:3], ["$\\oops{$", "_hidden", ""])
    ax.figure.canvas.draw()
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    assert len(names) == 3
    assert "_hidden" in names


@pytest.mark.parametrize(
    ("plot", "words"),
    [
        (lambda: plot_scores(ROWS[:, :1]), "needs PC1 and PC2, but k is 1"),
        (lambda: plot_scores(ROWS, ["a", "b"]), "2000 rows"),
        (lambda: plot_loadings(STATE, FEATURES, 0), "count from 1"),
        (lambda: plot_biplot(ROWS, STATE, FEATURES[1:]), "49 are named"),
    ],
)
def test_bad_input_is_explained(plot, words):
    with pytest.raises(ValueError, match=words):
        plot()


def test_a_scree_plot_of_few_rows_shows_the_components_that_have_variance():
    ax = plot_scree(fit_pca(rng.normal(size=(8, 300)), 2)["eigenvalues"])
    assert len(ax.patches) == 7
    assert "293" in ax.get_title()


def test_the_legend_names_its_column():
    ax = plot_biplot(ROWS, STATE, FEATURES, np.arange(2000) % 2, legend_title="sex")
    assert ax.get_legend().get_title().get_text() == "sex"


@pytest.mark.parametrize(
    "form",
    [
        "How satisfied are you with the following? [{}]",
        "{}: how satisfied are you with this service?",
        "Please tell us how you rate the {} at this university, all things considered",
    ],
)
def test_long_names_keep_the_part_that_tells_them_apart(form):
    topics = ["Lectures", "Library", "Canteen", "Sports"]
    names = [form.format(topic) for topic in topics]
    state = fit_pca(ROWS[:, :4], 2)
    bars, arrows = plot_loadings(state, names), plot_biplot(ROWS[:, :4], state, names)
    for texts in (bars.get_yticklabels(), arrows.texts):
        shown = [text.get_text() for text in texts]
        assert max(map(len, shown)) <= 28
        assert all(sum(topic in name for name in shown) == 1 for topic in topics)


@pytest.mark.filterwarnings("error:Glyph")
def test_chinese_names_are_drawn_where_a_font_has_them():
    fonts = [path.lower() for path in font_manager.findSystemFonts()]
    if not any(name in path for path in fonts for name in ("wqy", "cjk", "msyh", "hiragino")):
        pytest.skip("no Chinese font is installed")
    names, state = ["花萼长度", "花瓣宽度"], fit_pca(ROWS[:, :2], 2)
    groups = np.resize(["山鸢尾", "变色鸢尾"], len(ROWS))
    arrows = plot_biplot(ROWS[:, :2], state, names, groups, legend_title="品种")
    for ax in (arrows, plot_loadings(state, names)):
        ax.figure.canvas.draw()
    assert {text.get_text() for text in arrows.texts} == set(names)
