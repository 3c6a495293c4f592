"""The cells of a CSV or TSV file, by line and by column."""

import csv
import io
import os
import re
import warnings
from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from pca_exercises.tables.layout import HEAD_ROWS, SEPARATORS, Row, find_separator
from pca_exercises.tables.lines import Opener, in_each_block, survey
from pca_exercises.tables.table import Pieces, TableError, on_lines, require_size

if TYPE_CHECKING:
    from bs4 import UnicodeDammit

MAX_BYTES = 1_000_000_000
LINES_PER_THREAD = 10_000  # with fewer, another thread gains nothing
# A column with a rarer spelling of a missing value comes back as text, and takes longer.
_QUICK_MARKS = ["", "NA", "N/A", "n/a", "NaN", "nan", "#N/A", "NULL", "-", "?", "."]
_LONE_RETURN = re.compile(rb"\r(?!\n)")


class TextFile:
    """A text file. `widths[line]` counts the cells of the row that starts there, or is 0."""

    def __init__(
        self, path: Path, sep: str | None, decimal: str | None, encoding: str | None
    ) -> None:
        require_size(path, path.stat().st_size, MAX_BYTES)
        self.notes: list[str] = []
        self._open: Opener = lambda: path.open("rb")
        if encoding or not all(in_each_block(self._open, _is_ready_for_pandas)):
            self._open = partial(io.BytesIO, _LONE_RETURN.sub(b"\n", self._as_utf8(path, encoding)))
        with self._open() as stream:
            declared = re.match(rb'(?i)"?sep=([\t -~])"?[,;\t]*\r?\n', stream.readline())
            stream.seek(0)
            used = (line for line in stream if line.strip(b",;\t \r\n"))
            head = [line[:2000].decode(errors="ignore") for line in islice(used, HEAD_ROWS)]
        sample = head[len(head) // 2 :][-20:]
        self.sep = sep or (declared[1].decode() if declared else find_separator(sample))
        self.decimal = decimal
        self.form = f"separated by {SEPARATORS.get(self.sep, repr(self.sep))}"
        # In `1, 2, "a"` the spaces belong to the separator; elsewhere they are part of a label.
        self._spaced = self.sep == " " or all(self.sep + " " in line for line in sample)
        with self._open() as stream:
            self.widths = self._index(stream)
        if declared:
            self.widths[1] = 0

    def row(self, line: int) -> Row:
        return Row(line, self._cells(iter([self._text(line, line)])))

    def may_have_row_names(self, header: Row) -> bool:
        """With commas and no quotes, a cell too many is more likely a decimal comma."""
        return self.sep != "," or self._text(header.line, header.line).startswith(b'"')

    def columns(self, lines: list[int], width: int, numeric: set[int]) -> list[Pieces]:
        """Every column: as numbers if it is in `numeric` and all plain numbers, else as text."""
        columns = self._parse(lines, width, list(range(width)), numeric)
        if irregular := [j for j in sorted(numeric) if not _plain_numbers(columns[j])]:
            columns |= self._parse(lines, width, irregular, set())
        del self._open  # it may hold the whole text
        return list(columns.values())

    def _text(self, first: int, last: int) -> bytes:
        with self._open() as stream:
            stream.seek(self._ends[first - 1])
            return stream.read(self._ends[last] - self._ends[first - 1])

    def _parse(
        self, lines: list[int], width: int, wanted: list[int], numeric: set[int]
    ) -> dict[int, Pieces]:
        import pandas as pd

        # Before 3.1, pandas reads 17 digits and counts leading zeros among them.
        old = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
        zeros = f"{self.decimal or '.'}00000".encode()
        tiny = old and any(in_each_block(self._open, lambda block: zeros in block))

        def read(part: list[int]) -> list[np.ndarray]:
            with self._with_header(part, width) as stream:
                frame = pd.read_csv(
                    stream,
                    sep=self.sep,
                    # While the mark is unknown, a column that has one must come back as text.
                    decimal=self.decimal or ("." if self.sep in ", " else "\x01"),
                    skipinitialspace=self._spaced,
                    header=0,
                    names=range(width),
                    nrows=len(part),
                    usecols=wanted,
                    index_col=False,
                    dtype={j: object for j in wanted if j not in numeric},
                    keep_default_na=False,
                    na_values=dict.fromkeys(numeric, _QUICK_MARKS),
                    **({"float_precision": "round_trip"} if tiny else {}),
                )
            return [cells.to_numpy() for _, cells in frame.items()]

        size = max(LINES_PER_THREAD, len(lines) // (os.cpu_count() or 1) + 1)
        parts = [lines[start : start + size] for start in range(0, len(lines), size)]
        quiet = warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning)
        with quiet, ThreadPoolExecutor(len(parts)) as threads:
            return dict(zip(wanted, zip(*threads.map(read, parts), strict=True), strict=True))

    def _with_header(self, lines: list[int], width: int) -> BinaryIO:
        """These lines below one of `width` cells, which tells pandas how wide the table is."""
        if lines[-1] - lines[0] == len(lines) - 1 and self.widths[lines[0] - 1] == width:
            stream = self._open()  # the usual case needs no copy
            stream.seek(self._ends[lines[0] - 2])
            return stream
        runs = np.split(lines, np.flatnonzero(np.diff(lines) > 1) + 1)
        pieces = (self._text(run[0], run[-1]) for run in runs)
        return io.BytesIO(b"".join([self.sep.join("x" * width).encode(), b"\n", *pieces]))

    def _as_utf8(self, path: Path, encoding: str | None) -> bytes:
        data = path.read_bytes()
        if encoding:
            try:
                data = data.decode(encoding).encode()
            except (LookupError, UnicodeError) as error:
                raise TableError(f"encoding={encoding!r} does not fit the file: {error}.") from None
        else:
            decoded = _decode(data)
            used = decoded.original_encoding or "utf-8"
            if not used.startswith("utf") or decoded.contains_replacement_characters:
                self.notes.append(
                    f"Read the text as {used}. If letters look wrong, name the encoding, such as "
                    'encoding="gbk" (Chinese), "cp1250" (Central European) or "mac_roman".'
                )
            if used != "utf-8" or decoded.contains_replacement_characters:
                data = (decoded.unicode_markup or "").encode()
        if b"\0" in data:
            raise TableError(
                f"{path.name} is not plain text: it has zero bytes in it. Save it as CSV or .xlsx "
                'or, if it is text, name its encoding, such as encoding="utf-16-le".'
            )
        return data.removeprefix(BOM_UTF8)

    def _index(self, stream: BinaryIO) -> np.ndarray:
        """Number the rows and count their cells: pandas does neither, and pads short rows."""
        sep, spaces = self.sep.encode(), self.sep == " "
        blank = sep + b' \t\r\n"\x1a'
        lines = survey(self._open, sep, blank)
        self._ends = np.append(0, lines.lengths.cumsum())  # by line: where its row ends
        spanning, ends, widths = [], self._ends, np.append(0, lines.separators + 1)
        for number in (np.flatnonzero(~lines.is_plain | spaces) + 1).tolist():
            if not widths[number]:
                continue
            stream.seek(ends[number - 1])
            line = stream.readline()
            if line[0] in blank and not line.lstrip(blank) and not line.count(b'"') % 2:
                widths[number] = 0
                continue
            widths[number] = len(self._cells(chain([line], _run_on(stream, number))))
            if (last := bisect_left(ends, stream.tell(), number)) > number:
                spanning.append(number)
                ends[number:last] = ends[last]
                widths[number + 1 : last + 1] = 0
        if spanning:
            self.notes.append(f"A quoted cell runs on over several lines at {on_lines(spanning)}.")
        return widths

    def _cells(self, lines: Iterator[bytes]) -> list[str]:
        text = map(bytes.decode, lines)
        return next(csv.reader(text, delimiter=self.sep, skipinitialspace=self._spaced))


def _decode(data: bytes) -> "UnicodeDammit":
    from bs4 import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])


def _is_ready_for_pandas(block: bytes) -> bool:
    """If every block is, the file is read where it lies, and not from a copy in memory."""
    if b"\0" in block or b"\r" in block and _LONE_RETURN.search(block):
        return False
    return not block.startswith(BOM_UTF8) and _decode(block).original_encoding == "utf-8"


def _run_on(lines: Iterator[bytes], start: int) -> Iterator[bytes]:
    """Further lines, for a CSV reader that is still inside a quoted cell."""
    size = 0
    for line in lines:
        size += len(line)
        if size > csv.field_size_limit() // 2:
            break
        yield line
    raise TableError(f'Line {start} opens a quote (") that is never closed. Remove or close it.')


def _plain_numbers(pieces: Pieces) -> bool:
    is_finite = all(piece.dtype.kind in "fiu" and not np.isinf(piece).any() for piece in pieces)
    return is_finite and not all(np.isnan(piece).all() for piece in pieces)
