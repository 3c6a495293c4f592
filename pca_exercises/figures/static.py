"""Draws a scene with Matplotlib."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from pca_exercises.figures.canvas import PIXELS_PER_INCH, side_by_side
from pca_exercises.figures.scene import Arrow, Bars, Dots, Lines, Mark, Picture, Plot, Scene, ticks

POINTS_PER_PIXEL = 72 / PIXELS_PER_INCH


def draw_scene(scene: Scene) -> list[Axes]:
    height = scene.height / PIXELS_PER_INCH
    width = sum(panel.shape * height + 0.75 for panel in scene.panels)
    count = len(scene.panels)
    axes = side_by_side(count, (max(width, 6.5) / count, height + 0.9 + 0.4 * bool(scene.legend)))
    grid = axes[0].get_gridspec()
    assert grid
    grid.set_width_ratios([panel.shape for panel in scene.panels])
    for ax, panel in zip(axes, scene.panels, strict=True):
        ax.set_title(panel.title, fontsize="medium")
        if isinstance(panel, Picture):
            ax.imshow(panel.pixels, cmap="gray_r", vmin=0, vmax=1)
            ax.set(xticks=[], yticks=[])
            ax.spines[:].set_visible(True)
        else:
            _draw_plot(ax, panel)
    figure = axes[0].figure
    figure.suptitle(scene.readout, fontsize="medium")
    if handles := [_handle(mark) for mark in scene.legend]:
        figure.legend(handles=handles, loc="outside lower center", ncols=5, frameon=False)
    return axes


def _draw_plot(ax: Axes, plot: Plot) -> None:
    for layer, mark in enumerate(plot.marks):
        _draw_mark(ax, mark).set_zorder(1 + layer / 100)
    ax.set(xlim=plot.xlim, ylim=plot.ylim, xlabel=plot.xlabel, ylabel=plot.ylabel)
    ax.set_xticks(plot.xticks)
    ax.set_yticks(ticks(plot.ylim))
    ax.set_box_aspect(1 / plot.shape)


def _draw_mark(ax: Axes, mark: Mark) -> Artist:
    match mark:
        case Dots():
            x, y = np.transpose(mark.points)
            area = (2 * mark.radius * POINTS_PER_PIXEL) ** 2
            return ax.scatter(x, y, area, color=mark.colour, linewidths=0)
        case Lines():
            lines = LineCollection(
                list(np.asarray(mark.paths)),
                colors=mark.colour,
                linewidths=mark.width * POINTS_PER_PIXEL,
                linestyles="dashed" if mark.dashed else "solid",
            )
            return ax.add_collection(lines)
        case Arrow():
            style = {"arrowstyle": "-|>", "color": mark.colour, "lw": 2, "shrinkA": 0, "shrinkB": 0}
            tip, tail = tuple(np.asarray(mark.tip)), tuple(np.asarray(mark.tail))
            return ax.annotate("", tip, tail, arrowprops=style)
        case Bars():
            heights = np.asarray(mark.heights)
            return ax.bar(np.arange(len(heights)) + 1, heights, color=mark.colour)[0]


def _handle(mark: Mark) -> Line2D:
    if isinstance(mark, Dots | Bars):
        marker = "o" if isinstance(mark, Dots) else "s"
        return Line2D([], [], color=mark.colour, label=mark.label, marker=marker, linestyle="")
    dashed = isinstance(mark, Lines) and mark.dashed
    return Line2D([], [], color=mark.colour, label=mark.label, linestyle="--" if dashed else "-")
