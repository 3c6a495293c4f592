"""Checks and hints for the PCA course."""

from pca_exercises.catalog import check, hint
from pca_exercises.checking.showing import CheckFailed, calm_stubs
from pca_exercises.tables import load_table, save_scores

__all__ = ["CheckFailed", "check", "hint", "load_table", "save_scores"]

calm_stubs()
