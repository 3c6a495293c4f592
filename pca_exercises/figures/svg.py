"""Draws a scene as SVG, quickly enough to follow a slider."""

import io
from base64 import b64encode
from collections.abc import Callable
from html import escape

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from pca_exercises.figures.canvas import INK
from pca_exercises.figures.scene import Arrow, Bars, Dots, Lines, Mark, Picture, Plot, Scene, ticks

LEFT, RIGHT, TOP, BOTTOM, LEGEND = 56, 14, 56, 44, 26  # margins, in pixels
LETTER_WIDTH = 7

ToPixels = Callable[[ArrayLike], np.ndarray]


def to_svg(scene: Scene, alt: str) -> str:
    parts, x = [], 0.0
    for panel in scene.panels:
        width = panel.shape * scene.height
        draw = (
            _plot(panel, width, scene.height) if isinstance(panel, Plot) else _picture(panel, width)
        )
        title = _text(width / 2, -8, panel.title)
        parts.append(f'<g transform="translate({x + LEFT:.0f} {TOP})">{title}{draw}</g>')
        x += LEFT + width + RIGHT
    legend, legend_width = _legend(scene.legend, TOP + scene.height + BOTTOM + 12)
    width = max(x, legend_width, LETTER_WIDTH * len(scene.readout) + 2 * RIGHT)
    height = TOP + scene.height + BOTTOM + LEGEND * bool(legend)
    return (
        f'<svg viewBox="0 0 {width:.0f} {height}" width="{width:.0f}" role="img" '
        f'aria-label="{escape(alt)} {escape(scene.readout)}" font-family="sans-serif" '
        f'font-size="13" fill="{INK}" style="max-width:100%;background:white;border-radius:4px">'
        f'<text x="{RIGHT}" y="22" style="white-space:pre">{escape(scene.readout)}</text>'
        f"{''.join(parts)}{legend}</svg>"
    )


def _text(x: float, y: float, text: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {more}>{escape(text)}</text>'


def _plot(plot: Plot, width: float, height: float) -> str:
    corner = np.array([plot.xlim[0], plot.ylim[1]])
    zoom = np.array([width, height]) / (np.array([plot.xlim[1], plot.ylim[0]]) - corner)

    def to_pixels(points: ArrayLike) -> np.ndarray:
        return (np.asarray(points) - corner) * zoom

    parts = [f'<path d="M0 0V{height}H{width:.0f}" fill="none" stroke="{INK}"/>']
    for value in plot.xticks:
        x = (value - corner[0]) * zoom[0]
        parts += [_stroke(f"M{x:.1f} {height}v4", INK, 1), _text(x, height + 18, _number(value))]
    for value in ticks(plot.ylim):
        y = (value - corner[1]) * zoom[1]
        parts += [_stroke(f"M0 {y:.1f}h-4", INK, 1), _text(-7, y + 4, _number(value), "end")]
    parts.append(_text(width / 2, height + 36, plot.xlabel))
    parts.append(_text(-height / 2, -40, plot.ylabel, more='transform="rotate(-90)"'))
    marks = "".join(_mark(mark, to_pixels) for mark in plot.marks)
    # An inner <svg> clips what runs past the limits.
    return f'{"".join(parts)}<svg width="{width:.0f}" height="{height}">{marks}</svg>'


def _number(value: float) -> str:
    return f"{value:g}".replace("-", "−")


def _mark(mark: Mark, to_pixels: ToPixels) -> str:
    match mark:
        case Dots():
            # A line of no length with round ends is a dot, and one path holds them all.
            return _stroke(
                _path("M%.1f %.1fh0", to_pixels(mark.points)), mark.colour, 2 * mark.radius
            )
        case Lines():
            paths = to_pixels(mark.paths)
            pattern = "M" + "%.1f %.1f " * paths.shape[1]
            return _stroke(_path(pattern, paths), mark.colour, mark.width, mark.dashed)
        case Arrow():
            tail, tip = to_pixels(mark.tail), to_pixels(mark.tip)
            back = (tail - tip) / max(float(np.linalg.norm(tail - tip)), 1) * 10
            barb = np.array([back[1], -back[0]]) * 0.45
            outline = np.array([[tail, tip, tip + back + barb, tip, tip + back - barb]])
            return _stroke(_path("M" + "%.1f %.1f " * 5, outline), mark.colour, 2.5)
        case Bars():
            places = np.arange(np.size(mark.heights)) + 1
            feet = to_pixels(np.column_stack([places - 0.4, 0 * places]))
            tops = to_pixels(np.column_stack([places + 0.4, mark.heights]))
            corners = np.column_stack([feet, tops[:, ::-1], feet[:, 1]])
            return (
                f'<path d="{_path("M%.1f %.1fV%.1fH%.1fV%.1fz", corners)}" fill="{mark.colour}"/>'
            )


def _path(pattern: str, rows: np.ndarray) -> str:
    return (pattern * len(rows)) % tuple(rows.ravel().tolist())


def _stroke(path: str, colour: str, width: float, dashed: bool = False) -> str:
    dashes = ' stroke-dasharray="6 6"' if dashed else ""
    return (
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}" '
        f'stroke-linecap="round" stroke-linejoin="round"{dashes}/>'
    )


def _picture(picture: Picture, side: float) -> str:
    grey = (255 * (1 - np.clip(picture.pixels, 0, 1))).astype(np.uint8)
    png = io.BytesIO()
    Image.fromarray(grey).save(png, "png")
    size = f'width="{side:.0f}" height="{side:.0f}"'
    return (
        f'<image {size} style="image-rendering:pixelated" '
        f'href="data:image/png;base64,{b64encode(png.getvalue()).decode()}"/>'
        f'<rect {size} fill="none" stroke="{INK}"/>'
    )


def _legend(marks: list[Mark], y: float) -> tuple[str, float]:
    parts, x = [], float(RIGHT)
    for mark in marks:
        if isinstance(mark, Dots | Bars):
            parts.append(_stroke(f"M{x + 12} {y}h0", mark.colour, 9))
        else:
            dashed = isinstance(mark, Lines) and mark.dashed
            parts.append(_stroke(f"M{x} {y}h18", mark.colour, 2, dashed))
        parts.append(_text(x + 24, y + 4, mark.label, "start"))
        x += 36 + LETTER_WIDTH * len(mark.label)
    return "".join(parts), x
