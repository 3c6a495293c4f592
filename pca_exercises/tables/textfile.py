"""The cells of a CSV or TSV file, by line and by column."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from pca_exercises.tables.cells import MISSING_MARKS
from pca_exercises.tables.layout import HEAD_ROWS, SEPARATORS, Row, find_separator
from pca_exercises.tables.table import TableError, on_lines, require_size

MAX_BYTES = 1_000_000_000


class TextFile:
    """A CSV or TSV file. `widths` has the number of cells on each line that starts a row."""

    def __init__(
        self, path: Path, sep: str | None, decimal: str | None, encoding: str | None
    ) -> None:
        require_size(path, path.stat().st_size, MAX_BYTES)
        self.notes: list[str] = []
        lines = self._decode(path, encoding).encode().splitlines()
        if lines and (declared := re.fullmatch(rb'"?sep=(.)"?[,;\t]*', lines[0], re.IGNORECASE)):
            sep, lines[0] = sep or declared[1].decode(), b""
        head = list(islice((line for line in lines if line.strip(b",;\t ")), HEAD_ROWS))
        sample = [line[:20_000].decode(errors="ignore") for line in head[len(head) // 2 :][-20:]]
        self.sep = sep or find_separator(sample or [""])
        self.decimal = decimal
        self.form = f"separated by {SEPARATORS.get(self.sep, repr(self.sep))}"
        # In `1, 2, "a"` the spaces belong to the separator; elsewhere they are part of a label.
        self._spaced = self.sep == " " or all(self.sep + " " in line for line in sample)
        self._records: dict[int, bytes] = {}
        self.widths: dict[int, int] = {}
        self._split(lines)

    def row(self, line: int) -> Row:
        return Row(line, self._cells(iter([self._records[line]])))

    def may_have_row_names(self, header: Row) -> bool:
        """With commas and no quotes, a cell too many is more likely a decimal comma."""
        return self.sep != "," or self._records[header.line].startswith(b'"')

    def columns(self, lines: list[int], width: int, numeric: set[int]) -> list[np.ndarray]:
        """Every column: as floats if it is in `numeric` and all plain numbers, else as text."""
        header = self.sep.join(map(str, range(width))).encode()
        body = b"\n".join([header, *map(self._records.__getitem__, lines)])
        self._records.clear()
        columns = self._parse(body, list(range(width)), numeric)
        if irregular := [j for j in sorted(numeric) if not _plain_numbers(columns[j])]:
            columns |= self._parse(body, irregular, set())
        if len(columns[0]) != len(lines):
            raise TableError('The quotes (") in this file do not pair up. Save it again as CSV.')
        return list(columns.values())

    def _parse(self, body: bytes, wanted: list[int], numeric: set[int]) -> dict[int, np.ndarray]:
        import pandas as pd

        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                io.BytesIO(body),
                sep=self.sep,
                # While the mark is unknown, a column that has one must come back as text.
                decimal=self.decimal or ("." if self.sep in ", " else "\x01"),
                skipinitialspace=self._spaced,
                usecols=wanted,
                index_col=False,
                dtype={str(j): object for j in wanted if j not in numeric},
                keep_default_na=False,
                na_values={str(j): MISSING_MARKS for j in numeric},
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

    def _split(self, lines: list[bytes]) -> None:
        """Number the rows and count their cells: pandas does neither, and pads short rows."""
        sep = self.sep.encode()
        blank = sep + b' \t"\x1a'
        numbered = enumerate(lines, 1)
        spanning = []
        for number, record in numbered:
            if not record.lstrip(blank) and not record.count(b'"') % 2:
                continue
            pieces = record.split(b'"') if b'"' in record else [record]
            if len(pieces) % 2 and sep != b" ":
                width = b"".join(pieces[::2]).count(sep) + 1
            else:
                taken = [record]
                width = len(self._cells(chain([record], _rest_of_row(numbered, taken, number))))
                record = b"\n".join(taken)
                spanning += [number] * (len(taken) > 1)
            self._records[number], self.widths[number] = record, width
        if spanning:
            self.notes.append(f"A quoted cell runs on over several lines at {on_lines(spanning)}.")

    def _cells(self, lines: Iterator[bytes]) -> list[str]:
        text = (line.decode() for line in lines)
        return next(csv.reader(text, delimiter=self.sep, skipinitialspace=self._spaced))


def _rest_of_row(
    numbered: Iterator[tuple[int, bytes]], taken: list[bytes], start: int
) -> Iterator[bytes]:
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
