"""The figures that an analysis is read from: scree plot, scores, biplot and loadings."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike

from pca_exercises.figures.canvas import BLUE, GREY, GROUP_COLOURS, INK, ORANGE, RED, axes_or_new
from pca_exercises.figures.lettering import choose_fonts, short_names, text_width
from pca_exercises.reference import Array, State, explained_variance_ratio, projecteer

MARKERS = "o^sDvPX*"


def plot_scree(
    eigenvalues: ArrayLike, *, goal: float | None = None, ax: Axes | None = None
) -> Axes:
    """Each component's share of the variance, and the running total. `goal` marks a share.

    Of many components, those at the end that have no variance are not drawn.
    """
    ax = axes_or_new(ax)
    shares = explained_variance_ratio(eigenvalues)
    used = np.flatnonzero(shares > 1e-12).max(initial=0) + 1
    if len(shares) > max(used + 3, 12):
        ax.set_title(f"The other {len(shares) - used} have no variance", fontsize="medium")
        shares = shares[:used]
    numbers = np.arange(1, len(shares) + 1)
    ax.bar(numbers, shares, color=BLUE, label="share")
    size = 5 if len(shares) <= 25 else 2
    ax.plot(numbers, shares.cumsum(), "o-", color=ORANGE, markersize=size, label="running total")
    if goal is not None:
        ax.axhline(goal, color=GREY, linestyle="--", linewidth=1, label=f"{goal:.0%}")
    ax.set(xlabel="component", ylabel="share of the variance", ylim=(0, 1.04))
    ax.set_xlim(0.4, len(shares) + 0.6)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="center right", frameon=False)
    return ax


def plot_scores(
    scores: ArrayLike,
    labels: ArrayLike | None = None,
    *,
    eigenvalues: ArrayLike | None = None,
    pair: tuple[int, int] = (1, 2),
    title: str = "",
    legend_title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The scores on two components, counted from 1, coloured by a label for each row.

    With `eigenvalues`, each axis states its share of the variance. Past eight different labels,
    the rarest are drawn together as "other". `legend_title` says what the labels are.
    """
    table = np.asarray(scores, dtype=float)
    points = table[:, _columns(pair, table)]
    groups = _groups(labels, len(points))
    ax = axes_or_new(ax, (6.2, 4.2))
    # Smaller and fainter as they get many, so that their density still shows.
    crowd = max(len(points) / 400, 1)
    size, alpha = max(4.5 / crowd**0.3, 1.2), max(0.85 / crowd**0.35, 0.12)
    styles = zip(cycle(GROUP_COLOURS), cycle(MARKERS))
    handles = [
        ax.plot(*points[members].T, marker, color=colour, ms=size, mew=0, alpha=alpha)[0]
        for members, (colour, marker) in zip(groups.values(), styles, strict=False)
    ]
    if labels is not None:
        blanks = [""] * len(handles)
        legend = ax.legend(
            handles, blanks, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, handletextpad=0
        )
        # The names come afterwards, as Matplotlib 3.8 leaves out one that starts with "_".
        for text, name in zip(legend.get_texts(), short_names(list(groups)), strict=True):
            text.set_text(name)
        legend.set_title(short_names([legend_title or ""])[0])
        choose_fonts([legend.get_title(), *legend.get_texts()])
        for handle in legend.get_lines():
            handle.set(alpha=1, markersize=7)
    xlabel, ylabel = (_component_name(number, eigenvalues) for number in pair)
    ax.set(xlabel=xlabel, ylabel=ylabel, title=title)
    choose_fonts([ax.title])
    ax.set_aspect("equal", adjustable="datalim")
    return ax


def plot_biplot(
    rows: ArrayLike,
    state: State,
    features: Sequence[str],
    labels: ArrayLike | None = None,
    *,
    pair: tuple[int, int] = (1, 2),
    most: int = 13,
    loadings: Array | None = None,
    legend_title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The scores, and an arrow for each of the `most` features with the longest loadings.

    All arrows are stretched by one factor to fill the plot: compare them with each other only.
    """
    scores = projecteer(rows, state)
    columns = _columns(pair, scores)
    arrows = _loadings(state, features, loadings)[:, columns]
    ax = axes_or_new(ax, (9.4, 5.0))
    values = state["eigenvalues"]
    plot_scores(scores, labels, eigenvalues=values, pair=pair, legend_title=legend_title, ax=ax)
    for line in ax.lines:
        line.set_alpha((line.get_alpha() or 1) * 0.6)
    lengths = np.linalg.norm(arrows, axis=1)
    shown = np.argsort(-lengths)[:most]
    shown = shown[lengths[shown] > 1e-9 * lengths.max()]  # a constant feature has no arrow
    reach = np.quantile(np.linalg.norm(scores[:, columns], axis=1), 0.97)
    tips = arrows[shown] * reach / lengths.max()
    origin = np.zeros(len(tips))
    ax.quiver(origin, origin, *tips.T, scale_units="xy", scale=1, width=0.003, color=INK, zorder=3)
    names = short_names(features)
    _name_tips(ax, tips, [names[index] for index in shown], reach)
    if len(shown) < len(features):
        ax.set_title(f"The {len(shown)} longest of {len(features)} arrows", fontsize="medium")
    return ax


def plot_loadings(
    state: State,
    features: Sequence[str],
    component: int = 1,
    *,
    most: int = 20,
    loadings: Array | None = None,
    ax: Axes | None = None,
) -> Axes:
    """One component's loadings, counted from 1, for the `most` features with the largest."""
    loadings = _loadings(state, features, loadings)
    (values,) = loadings[:, _columns([component], loadings)].T
    shown = np.argsort(-np.abs(values), kind="stable")[:most]
    ax = axes_or_new(ax, (5.6, 1.2 + 0.24 * len(shown)))
    places = -np.arange(len(shown))
    ax.barh(places, values[shown], color=np.where(values[shown] < 0, RED, BLUE))
    ax.axvline(0, color=INK, linewidth=0.8)
    names = short_names(features)
    ax.set_yticks(places, [names[index] for index in shown], fontsize="small")
    choose_fonts(ax.get_yticklabels())
    title = _component_name(component, state["eigenvalues"])
    if len(shown) < len(features):
        title += f": the largest {len(shown)} of {len(features)}"
    ax.set(xlabel="loading", title=title)
    ax.margins(y=0.02)
    return ax


def _loadings(state: State, features: Sequence[str], given: Array | None) -> Array:
    """Those that the caller has computed from the state, or else the state's own."""
    components = np.asarray(state["components"])
    if len(features) != len(components):
        raise ValueError(
            f"The state has {len(components)} features, but {len(features)} are named."
        )
    if given is not None:
        return given
    return components * np.sqrt(np.clip(state["eigenvalues"][: components.shape[1]], 0, None))


def _columns(numbers: Sequence[int], table: Array) -> list[int]:
    k = table.shape[1] if table.ndim == 2 else 0
    if not all(1 <= number <= k for number in numbers):
        wanted = " and ".join(f"PC{number}" for number in numbers)
        raise ValueError(f"This plot needs {wanted}, but k is {k}. Components count from 1.")
    return [number - 1 for number in numbers]


def _groups(labels: ArrayLike | None, n: int) -> dict[str, np.ndarray]:
    names = np.full(n, "") if labels is None else np.asarray(labels).astype(str)
    if names.shape != (n,):
        raise ValueError(f"There are {n} rows, but the labels have shape {names.shape}.")
    counts = Counter(names.tolist())
    if len(counts) <= len(GROUP_COLOURS):
        return {name or "(none)": names == name for name in sorted(counts)}
    common = sorted(name for name, _ in counts.most_common(len(GROUP_COLOURS) - 1))
    other = {f"other ({len(counts) - len(common)} labels)": ~np.isin(names, common)}
    return other | {name or "(none)": names == name for name in common}


def _component_name(number: int, eigenvalues: ArrayLike | None) -> str:
    if eigenvalues is None:
        return f"PC{number}"
    return f"PC{number} ({explained_variance_ratio(eigenvalues)[number - 1]:.1%})"


def _name_tips(ax: Axes, tips: Array, names: list[str], reach: float) -> None:
    """Names stand in a column on either side, where they cannot overlap, tied to their arrows."""
    gap = reach * 0.14
    for side in (-1, 1):
        here = [i for i in np.argsort(tips[:, 1]) if (tips[i, 0] >= 0) == (side > 0)]
        if not here:
            continue
        steps = gap * np.arange(len(here))
        heights = np.maximum.accumulate(tips[here, 1] - steps) + steps
        heights -= (heights - tips[here, 1]).mean()
        for index, height in zip(here, heights, strict=True):
            place = (side * reach * 1.15, height)
            ax.plot(*np.transpose([tips[index], place]), ":", color=GREY, linewidth=0.8)
            align = "left" if side > 0 else "right"
            choose_fonts([ax.text(*place, names[index], ha=align, va="center", fontsize="small")])
            room = 0.036 * reach * max(map(text_width, names[index].split("\n")))
            ax.update_datalim([(place[0] + side * room, height)])
    ax.autoscale_view()
