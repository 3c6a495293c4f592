"""A file of any format as a grid of cells, which is held as lines of CSV."""

import csv
import sys
import warnings
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from itertools import count, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from pca_exercises.tables.cells import is_missing, is_number, read_number
from pca_exercises.tables.table import TableError, listing, on_lines, quoted

WIDE = 200  # with this many columns, fewer rows are looked at to find the table
# pandas pads a short row silently. So each row gets this as a last cell, to show where it ends.
_END = 80417


class Row:
    """`numbers` and `words` hold the places of such cells."""

    def __init__(self, line: int, cells: list[str]) -> None:
        self.line, self.cells = line, cells
        self.filled = list(filter(None, map(str.strip, cells)))

    @cached_property
    def numbers(self) -> set[int]:
        return {j for j, cell in enumerate(self.cells) if is_number(cell)}

    @cached_property
    def words(self) -> set[int]:
        return {j for j, c in enumerate(self.cells) if j not in self.numbers and not is_missing(c)}

    def value(self, j: int) -> float:
        cell = self.cells[j] if j in self.numbers else ""
        number = read_number(cell, ".") or read_number(cell, ",")
        return number.value if number else np.nan

    def __str__(self) -> str:
        return f"line {self.line} ({quoted(', '.join(self.filled))})"


class Grid:
    """`texts` holds each row that is not empty, by the number of its line, counted from 1."""

    has_doubtful_encoding = False
    stored_mark: str | None = None  # the decimal mark that a workbook's numbers were given here
    merged: Collection[int] = ()  # lines with a cell that spans columns, or goes on below

    def __init__(self, lines: list[str], sep: str, form: str, is_spaced: bool = False) -> None:
        self.sep, self.form, self._is_spaced = sep, form, is_spaced
        self._reader = partial(csv.reader, delimiter=sep, skipinitialspace=is_spaced)
        self.notes: list[str] = []  # all that is left out or converted while the table is read
        blank, spanning = sep + ' \t\r"\x1a', []
        for start in [start for start, text in enumerate(lines) if '"' in text]:
            # A quote that follows a cell's text cannot leave the cell open.
            before, quote, _ = lines[start].rpartition('"')
            if quote and before[-1:] in sep + ' "' and self._join_cell(lines, start):
                spanning.append(start + 1)
        self.texts = {n: text for n, text in enumerate(lines, 1) if text.lstrip(blank)}
        if spanning:
            self.notes.append(f"A cell runs on over several lines at {on_lines(spanning)}.")

    def row(self, line: int) -> Row:
        return Row(line, next(self._reader([self.texts[line]])))

    def shown(self, lines: list[int]) -> str:
        return listing(list(map(self.row, lines)), 6)

    def transposed(self) -> "Grid":
        rows = [self.row(line).cells for line in self.texts]
        width = max(map(len, rows), default=0)
        if rows and len(rows[0]) == width - 1 > 1:
            rows[0].insert(0, "")  # R writes no name above the row names
        if short := [n for n, row in zip(self.texts, rows, strict=True) if 1 < len(row) < width]:
            raise TableError(f"To turn the table, fill or delete the short {on_lines(short)}.")
        lines = [joined(cells, self.sep) for cells in zip_longest(*rows, fillvalue="")]
        turned = Grid(lines, self.sep, f"{self.form}; turned, so a line is a column of the file")
        turned.notes, turned.stored_mark = self.notes, self.stored_mark
        return turned

    def columns(
        self, lines: list[int], width: int, numeric: set[int], decimal: str | None
    ) -> list[np.ndarray]:
        """The `numeric` columns as numbers if all their cells are plain, and the others as text."""
        import pandas as pd

        # pandas reads a file on every core, but text in memory on one only. It warns of columns
        # that mix types, and that its new versions need no `float_precision`.
        with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            with (copy := Path(folder, "rows.csv")).open("wb") as file:
                file.write(self.sep.join(map(str, range(width + 1))).encode() + b"\n")
                for start in range(0, len(lines), 200):  # small pieces stay in the CPU's cache
                    rows = [
                        self.texts[n].encode().rstrip(b"\r") for n in lines[start : start + 200]
                    ]
                    file.write(f"{self.sep}{_END}\n".encode().join([*rows, b""]))
            read = partial(pd.read_csv, copy, sep=self.sep, skipinitialspace=self._is_spaced)
            frame = read(
                decimal=decimal or "\x01",  # if it is unknown, a column with a mark stays text
                converters={j: sys.intern for j in range(width) if j not in numeric},
                na_values=["-", "?", "."],  # with a rarer spelling of a gap, a column is text
                float_precision="round_trip",
                index_col=False,
                on_bad_lines="skip",
            )
            *columns, ends = (column.to_numpy() for _, column in frame.items())
            if np.count_nonzero(ends == _END) != len(lines):
                raise csv.Error("a quote or a line end stands inside a cell")
            # Read again as text: numbers with an odd cell among them, and labels such as "NA".
            odd = [j for j in numeric if not _is_plain(columns[j])]
            odd += [j for j in range(width) if j not in numeric and pd.isna(columns[j]).any()]
            if odd:
                for j, column in read(usecols=odd, dtype=object, na_filter=False).items():
                    columns[int(j)] = column.to_numpy()
        return columns

    def _join_cell(self, lines: list[str], start: int) -> bool:
        """If a quoted cell runs on from this line, moves its further lines into this one."""
        reader = self._reader(lines[i] for i in count(start))
        try:
            next(reader)
        except (IndexError, csv.Error):  # the end of the file, or the limit of a cell's length
            raise TableError(f'Line {start + 1} opens a quote (") but never closes it.') from None
        n = reader.line_num
        lines[start : start + n] = ["\n".join(lines[start : start + n])] + [""] * (n - 1)
        return n > 1


def _is_plain(column: np.ndarray) -> bool:
    return column.dtype.kind in "iuf" and np.isfinite(column).any() and not np.isinf(column).any()


def some_of(items: list[Any], most: int) -> list[Any]:
    """Some of the later items, with the last few among them. Titles and settings stand earlier."""
    later = range(len(items) // 3, len(items))
    return [items[i] for i in sorted({*later[:: len(later) // most + 1], *later[-most // 2 :]})]


def joined(cells: Sequence[str], sep: str) -> str:
    """The cells as a line of CSV."""
    text = "".join(cells)
    if sep != " " and not any(special in text for special in sep + '"\r\n'):
        return sep.join(cells)
    return sep.join('"' + cell.replace('"', '""') + '"' for cell in cells)
