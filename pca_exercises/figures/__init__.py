"""Plots and explorers. A plot takes and returns Matplotlib axes; `show` puts it in a notebook."""

from pca_exercises.figures.canvas import show, side_by_side

__all__ = ["show", "side_by_side"]
