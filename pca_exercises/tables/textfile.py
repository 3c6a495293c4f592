"""The cells of a CSV or TSV file, by line and by column."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from pca_exercises.tables.layout import HEAD_ROWS, SEPARATORS, Row, find_separator
from pca_exercises.tables.table import TableError, on_lines, require_size

MAX_BYTES = 1_000_000_000
# A column with a rarer spelling of a missing value comes back as text, and takes longer.
_QUICK_MARKS = ["", "NA", "N/A", "n/a", "NaN", "nan", "#N/A", "NULL", "-", "?", "."]


class TextFile:
    """A CSV or TSV file. `widths` has the number of cells on each line that starts a row."""

    def __init__(
        self, path: Path, sep: str | None, decimal: str | None, encoding: str | None
    ) -> None:
        require_size(path, path.stat().st_size, MAX_BYTES)
        self.notes: list[str] = []
        lines = _lines(self._decode(path, encoding))
        if declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*', lines[0], re.IGNORECASE):
            sep, lines[0] = sep or declared[1], ""
        head = list(islice((line for line in lines if line.strip(",;\t ")), HEAD_ROWS))
        sample = [line[:2000] for line in head[len(head) // 2 :][-20:]]
        self.sep = sep or find_separator(sample or [""])
        self.decimal = decimal
        self.form = f"separated by {SEPARATORS.get(self.sep, repr(self.sep))}"
        # In `1, 2, "a"` the spaces belong to the separator; elsewhere they are part of a label.
        self._spaced = self.sep == " " or all(self.sep + " " in line for line in sample)
        self._records: dict[int, str] = {}
        self.widths: dict[int, int] = {}
        self._split(lines)

    def row(self, line: int) -> Row:
        return Row(line, self._cells(iter([self._records[line]])))

    def may_have_row_names(self, header: Row) -> bool:
        """With commas and no quotes, a cell too many is more likely a decimal comma."""
        return self.sep != "," or self._records[header.line].startswith('"')

    def columns(self, lines: list[int], width: int, numeric: set[int]) -> list[np.ndarray]:
        """Every column: as floats if it is in `numeric` and all plain numbers, else as text."""
        body = [self.sep.join(map(str, range(width))), *map(self._records.__getitem__, lines)]
        columns = self._parse(body, list(range(width)), numeric)
        if irregular := [j for j in sorted(numeric) if not _plain_numbers(columns[j])]:
            columns |= self._parse(body, irregular, set())
        self._records.clear()
        return list(columns.values())

    def _parse(
        self, body: list[str], wanted: list[int], numeric: set[int]
    ) -> dict[int, np.ndarray]:
        import pandas as pd

        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                _Stream(body),
                sep=self.sep,
                # While the mark is unknown, a column that has one must come back as text.
                decimal=self.decimal or ("." if self.sep in ", " else "\x01"),
                skipinitialspace=self._spaced,
                usecols=wanted,
                index_col=False,
                dtype={str(j): object for j in wanted if j not in numeric} or None,
                keep_default_na=False,
                na_values={str(j): _QUICK_MARKS for j in numeric},
            )
        return {int(name): column.to_numpy() for name, column in frame.items()}

    def _decode(self, path: Path, encoding: str | None) -> str:
        from bs4 import UnicodeDammit

        if encoding:
            try:
                text = path.read_bytes().decode(encoding)
            except (LookupError, UnicodeError) as error:
                raise TableError(f"encoding={encoding!r} does not fit the file: {error}.") from None
        else:
            decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
            text, used = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
            if not used.startswith("utf") or decoded.contains_replacement_characters:
                self.notes.append(
                    f"Read the text as {used}. If letters look wrong, name the encoding, such as "
                    'encoding="gbk" (Chinese), "cp1250" (Central European) or "mac_roman".'
                )
        if "\0" in text:
            raise TableError(
                f"{path.name} is not plain text. Save it as CSV or .xlsx or, if it is text, "
                'name its encoding, such as encoding="utf-16-le".'
            )
        return text.lstrip("\ufeff")

    def _split(self, lines: list[str]) -> None:
        """Number the rows and count their cells: pandas does neither, and pads short rows."""
        sep, records, widths = self.sep, self._records, self.widths
        blank = sep + ' \t"\x1a'
        numbered = enumerate(lines, 1)
        spanning = []
        for number, record in numbered:
            if record[:1] in blank and not record.lstrip(blank) and not record.count('"') % 2:
                continue
            bare = _without_quoted(record, sep) if '"' in record else record
            if bare is None or sep == " ":
                taken = [record]
                width = len(self._cells(chain([record], _rest_of_row(numbered, taken, number))))
                record = "\n".join(taken)
                spanning += [number] * (len(taken) > 1)
            else:
                width = bare.count(sep) + 1
            records[number], widths[number] = record, width
        if spanning:
            self.notes.append(f"A quoted cell runs on over several lines at {on_lines(spanning)}.")

    def _cells(self, lines: Iterator[str]) -> list[str]:
        return next(csv.reader(lines, delimiter=self.sep, skipinitialspace=self._spaced))


class _Stream(io.TextIOBase):
    """The lines as a file. Joining them a few at a time saves a copy of all the text."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = iter(lines)

    def read(self, size: int | None = -1) -> str:
        return "\n".join([*islice(self._lines, 200), ""])


def _lines(text: str) -> list[str]:
    """Not str.splitlines, which also splits at form feeds and the like."""
    if "\r" not in text:
        return text.split("\n")
    lines = [line.removesuffix("\r") for line in text.split("\n")]
    return [part for line in lines for part in line.split("\r")]


def _without_quoted(record: str, sep: str) -> str | None:
    """The line less its quoted parts. None if a quote stays open or is mid-cell, as in 5" nail."""
    pieces = record.split('"')
    regular = len(pieces) % 2 and all(text[-1:] in sep for text in pieces[:-1:2])
    return "".join(pieces[::2]) if regular else None


def _rest_of_row(
    numbered: Iterator[tuple[int, str]], taken: list[str], start: int
) -> Iterator[str]:
    """Further lines for a CSV reader that is inside a quoted cell; they are added to `taken`."""
    size = len(taken[0])
    for _, line in numbered:
        size += len(line)
        if size > csv.field_size_limit():
            break
        taken.append(line)
        yield line
    raise TableError(f'Line {start} opens a quote (") that is never closed. Remove or close it.')


def _plain_numbers(column: np.ndarray) -> bool:
    return column.dtype.kind in "fiu" and not np.isinf(column).any() and not np.isnan(column).all()
