"""Checks and hints for the PCA course, and a way in for the learner's own tables."""

from typing import TYPE_CHECKING, Any

from pca_exercises.catalog import check, hint
from pca_exercises.checking.showing import CheckFailed, calm_stubs

if TYPE_CHECKING:
    from pca_exercises.tables import load_table, save_scores

__all__ = ["CheckFailed", "check", "hint", "load_table", "save_scores"]

calm_stubs()


def __getattr__(name: str) -> Any:
    """Loads the tables on first use: they would double the time that this import takes."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pca_exercises import tables

    return getattr(tables, name)
