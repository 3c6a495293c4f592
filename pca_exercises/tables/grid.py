"""A file of any format as a grid of cells, which is held as lines of CSV."""

import csv
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from pca_exercises.tables.cells import either_way, is_missing, is_number
from pca_exercises.tables.table import listing, quoted

JUDGED_COLUMNS = 200  # enough to find the table
# pandas pads a short row silently. So each row gets this as a last cell, to show where it ends.
_END = 80417


class Row:
    """`numbers` and `words` hold the places of such cells."""

    def __init__(self, line: int, cells: list[str]) -> None:
        self.line, self.cells = line, cells
        self.filled = [cell.strip() for cell in cells if cell.strip()]
        known = {j for j, cell in enumerate(cells[:JUDGED_COLUMNS]) if not is_missing(cell)}
        self.numbers = {j for j in known if is_number(cells[j])}
        self.words = known - self.numbers

    def value(self, j: int) -> float:
        number = either_way(self.cells[j]) if j in self.numbers else None
        return number.value if number else np.nan

    def __str__(self) -> str:
        return f"line {self.line} ({quoted(', '.join(self.filled))})"


@dataclass
class Grid:
    texts: dict[int, str]  # each row that is not empty, by the number of its line
    sep: str
    form: str
    is_spaced: bool = False  # spaces after a separator belong to it
    stored_mark: str | None = None  # the decimal mark that a workbook's numbers were given here
    has_doubtful_encoding: bool = False
    notes: list[str] = field(default_factory=list)  # all that is left out or converted

    def cells(self, line: int) -> list[str]:
        text = self.texts[line]
        return next(csv.reader([text], delimiter=self.sep, skipinitialspace=self.is_spaced))

    def row(self, line: int) -> Row:
        return Row(line, self.cells(line))

    def shown(self, lines: list[int]) -> str:
        return listing(lines, 6, self.row)

    def transposed(self) -> "Grid":
        rows = [self.cells(line) for line in self.texts]
        if len(rows) > 1 and len(rows[0]) == len(rows[1]) - 1:
            rows[0].insert(0, "")  # R writes no name above the row names
        texts = as_texts(list(zip_longest(*rows, fillvalue="")), self.sep)
        return replace(self, texts=texts, form=f"{self.form}; turned, so a line is a column")

    def columns(
        self, lines: list[int], width: int, as_text: set[int], mark: str | None
    ) -> list[np.ndarray]:
        """Each as numbers if all its cells are plain ones, or else as text."""
        import pandas as pd

        # pandas reads a file on every core, but text in memory on one only. It warns of columns
        # that mix types, and that its new versions need no `float_precision`.
        with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            with (copy := Path(folder, "rows.csv")).open("wb") as file:
                end = f"{self.sep}{_END}\n"
                file.write((self.sep.join(map(str, range(width))) + end).encode())
                for start in range(0, len(lines), 200):  # small pieces stay in the CPU's cache
                    rows = [self.texts[n].rstrip("\r") for n in lines[start : start + 200]]
                    file.write(end.join([*rows, ""]).encode())
            form: dict[str, Any] = {"sep": self.sep, "skipinitialspace": self.is_spaced}
            frame = pd.read_csv(
                copy,
                **form,
                decimal=mark or "\x01",  # if it is unknown, a column with a mark stays text
                converters=dict.fromkeys(as_text, sys.intern),
                na_values=["-", "?", "."],  # with a rarer spelling of a gap, a column is text
                float_precision="round_trip",
                index_col=False,
                on_bad_lines="skip",
            )
            *columns, ends = (column.to_numpy() for _, column in frame.items())
            if np.count_nonzero(ends == _END) != len(lines):
                raise csv.Error("a quote or a line end stands inside a cell")
            if odd := [j for j in range(width) if not _is_sound(columns[j], j in as_text)]:
                texts = pd.read_csv(copy, **form, usecols=odd, dtype=object, na_filter=False)
                for j in odd:
                    columns[j] = texts[str(j)].to_numpy()
        return columns


def _is_sound(column: np.ndarray, is_text: bool) -> bool:
    """Not if numbers have an odd cell among them, or if a label such as "NA" became a gap."""
    if is_text:
        return set(map(type, column)) == {str}
    return column.dtype.kind in "iuf" and np.isfinite(column).any() and not np.isinf(column).any()


def some_of(items: list[Any]) -> list[Any]:
    """Some from all over, and the last few, since a long list of settings may come first."""
    return items[: -10 : len(items) // 20 + 1] + items[-10:]


def as_texts(rows: Sequence[Sequence[str]], sep: str) -> dict[int, str]:
    return {
        line: joined(cells, sep) for line, cells in enumerate(rows, 1) if "".join(cells).strip()
    }


def joined(cells: Sequence[str], sep: str) -> str:
    """The cells as a line of CSV."""
    return '"' + f'"{sep}"'.join(cell.replace('"', '""') for cell in cells) + '"'
