"""A picture as data. An explorer draws it as SVG while it moves, and with Matplotlib to keep."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from pca_exercises.figures.canvas import BLUE, INK

Limits = tuple[float, float]


@dataclass(frozen=True)
class Dots:
    points: ArrayLike  # (n, 2)
    colour: str = BLUE
    label: str = ""
    radius: float = 3


@dataclass(frozen=True)
class Lines:
    paths: ArrayLike  # (lines, points of each, 2)
    colour: str = INK
    label: str = ""
    width: float = 1.5
    dashed: bool = False


@dataclass(frozen=True)
class Arrow:
    tip: ArrayLike
    colour: str = INK
    label: str = ""
    tail: ArrayLike = (0, 0)


@dataclass(frozen=True)
class Bars:
    heights: ArrayLike  # standing at 1, 2, 3, ...
    colour: str = BLUE
    label: str = ""


Mark = Dots | Lines | Arrow | Bars


@dataclass(frozen=True)
class Plot:
    marks: Sequence[Mark]
    xlim: Limits
    ylim: Limits
    xlabel: str = "x"
    ylabel: str = "y"
    title: str = ""
    aspect: float | None = None  # width over height; None gives equal axes, so angles are true

    @property
    def shape(self) -> float:
        return self.aspect or (self.xlim[1] - self.xlim[0]) / (self.ylim[1] - self.ylim[0])

    @property
    def xticks(self) -> tuple[float, ...]:
        return ticks(self.xlim) if self.xlabel else ()


@dataclass(frozen=True)
class Picture:
    pixels: ArrayLike  # 0 is white and 1 is black
    title: str = ""
    shape: float = 1


@dataclass(frozen=True)
class Scene:
    panels: Sequence[Plot | Picture]
    readout: str  # the live numbers, above the panels
    height: int = 280  # of a panel, in pixels

    @property
    def legend(self) -> list[Mark]:
        plots = [panel for panel in self.panels if isinstance(panel, Plot)]
        return [mark for plot in plots for mark in plot.marks if mark.label]


@cache
def ticks(limits: Limits) -> tuple[float, ...]:
    values = MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(*limits)
    return tuple(value for value in values if limits[0] <= value <= limits[1])


def unit(degrees: ArrayLike) -> np.ndarray:
    """The unit vector at this angle from the x axis, or a row for each of several angles."""
    radians: np.ndarray = np.radians(np.asarray(degrees, dtype=float))
    return np.stack([np.cos(radians), np.sin(radians)], axis=-1)


def angle_of(direction: ArrayLike) -> float:
    """The angle of the axis along this direction, from 0° up to 180°."""
    x, y = np.asarray(direction)
    return float(np.degrees(np.arctan2(y, x)).round(6) % 180)


def axis_line(direction: ArrayLike, through: ArrayLike = (0, 0)) -> np.ndarray:
    """The paths of a `Lines` that crosses any of the course's plots."""
    return (np.asarray(through) + np.outer([-60, 60], np.asarray(direction)))[None]


def segments(starts: ArrayLike, ends: ArrayLike) -> np.ndarray:
    """The paths of a `Lines` from each start to its end."""
    return np.stack(np.broadcast_arrays(starts, ends), axis=1)


def curve(x: ArrayLike, y: ArrayLike) -> np.ndarray:
    """The paths of a `Lines` through these points."""
    return np.column_stack([x, y])[None]
