"""The arguments of `load_table`, as learners type or paste them."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pca_exercises.tables.cells import is_missing
from pca_exercises.tables.table import TableError


@dataclass
class Options:
    features: Any
    exclude: Any
    missing: str | None
    missing_marks: Any
    header: int | None
    skip: Any
    keep: Any
    sep: str | None
    decimal: str | None

    def __post_init__(self) -> None:
        self.features = None if self.features is None else _several(self.features)
        self.exclude, self.skip, self.keep = map(_several, (self.exclude, self.skip, self.keep))
        self.missing_marks = [str(mark).strip() for mark in _several(self.missing_marks)]
        if self.missing not in (None, "drop", "mean"):
            raise TableError(f'missing must be "drop" or "mean", not {self.missing!r}.')
        if self.decimal not in (None, ".", ","):
            raise TableError(f'decimal must be "." or ",", not {self.decimal!r}.')
        if self.sep is not None and not re.fullmatch(r'(?![\w"])[\t -~]', str(self.sep)):
            raise TableError(f'sep must be one character, such as ";" or "\\t", not {self.sep!r}.')
        # Not 0: to those who know pandas it means the first line, and to Python it equals False.
        if not (self.header is None or self.header is False or _is_line(self.header)):
            raise TableError("header must be a line number, counted from 1, or False for none.")
        if not all(map(_is_line, self.skip + self.keep)):
            raise TableError("skip and keep take line numbers, counted from 1.")

    def is_gap(self, cell: str) -> bool:
        return is_missing(cell) or cell.strip() in self.missing_marks

    def adding(self, name: str, values: Iterable[Any]) -> str:
        """An argument to suggest. It repeats what was passed, so that it can replace that."""
        return f"{name}={list(dict.fromkeys([*getattr(self, name), *values]))}"


def _several(values: Any) -> list[Any]:
    """Accepts exclude="year" for exclude=["year"]."""
    if isinstance(values, Iterable) and not isinstance(values, str):
        return [value.item() if isinstance(value, np.generic) else value for value in values]
    return [] if values is None else [values]


def _is_line(value: object) -> bool:
    return isinstance(value, int | np.integer) and bool(value > 0)


def typed_path(path: str | os.PathLike[str]) -> Path:
    """The path, without the quotes that Windows' "Copy as path" puts around it."""
    if not isinstance(path, str | os.PathLike):
        raise TableError(f'Give the name of a file, as in "data.csv", not a {type(path).__name__}.')
    if isinstance(path, str):
        path = path.strip(" \n\u202a\u202c")
        if path[:1] == path[-1:] and path[:1] in "\"'":
            path = path[1:-1]
        if "://" in path:
            raise TableError("That is a web address. Download the file, and give its name.")
    if any(character < " " for character in str(path)):
        raise TableError(
            'Python read a backslash in this path as a code. Put r before it: r"C:\\data\\new.csv".'
        )
    return Path(path).expanduser()
