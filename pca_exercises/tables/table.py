"""A loaded table, the error for one that cannot be loaded, and the wording that both share."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pca_exercises.datasets import Dataset
from pca_exercises.errors import CourseError


class TableError(CourseError, ValueError):
    """The file cannot be read or written as asked. The message names the cause and the remedy."""

    def __init__(self, cause: str, *remedies: str) -> None:
        super().__init__("\n".join([cause, *remedies]))
        self.cause = cause

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return _wrap(str(self).splitlines())


@dataclass(frozen=True, kw_only=True, repr=False)
class Table(Dataset):
    """A dataset from a file. `lines` holds each row's line number there, counted from 1."""

    lines: np.ndarray
    path: Path
    form: str  # how the file was read
    notes: tuple[str, ...] = ()  # all that was left out, filled, converted or found suspect

    def without(self, is_gone: np.ndarray) -> "Table":
        labels = {name: cells[~is_gone] for name, cells in self.labels.items()}
        return replace(self, rows=self.rows[~is_gone], labels=labels, lines=self.lines[~is_gone])

    def __repr__(self) -> str:
        summary = [
            f"{self.path.name}: {count(len(self.rows), 'row')} ({self.form})",
            f"Features ({len(self.features)}): {listing(self.features, 60)}",
            f"Labels ({len(self.labels)}): {listing(list(self.labels), 60) or 'none'}",
        ]
        return "\n".join(_wrap([*summary, *self.notes]))


def require_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise TableError(
            f"{path.name} holds {size / 1e6:,.0f} MB of data, and the limit for this kind of file "
            f"is {limit / 1e6:,.0f} MB.",
            "Save a sample of its rows as CSV, and load that.",
        )


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Sequence[object] | np.ndarray, most: int = 8) -> str:
    shown = ", ".join(map(str, items[:most]))
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown


def on_lines(lines: Sequence[int] | np.ndarray) -> str:
    return f"{'line' if len(lines) == 1 else 'lines'} {listing(lines)}"


def quoted(text: str) -> str:
    return repr(text if len(text) <= 50 else text[:47] + "...")


def _wrap(paragraphs: list[str]) -> list[str]:
    wrapper = textwrap.TextWrapper(96, subsequent_indent="    ", break_on_hyphens=False)
    return [line for paragraph in paragraphs for line in wrapper.wrap(paragraph)]
