"""Checks and hints for the PCA course."""

from pca_exercises.catalog import check, hint
from pca_exercises.checking.showing import CheckFailed, calm_stubs

__all__ = ["CheckFailed", "check", "hint"]

calm_stubs()
