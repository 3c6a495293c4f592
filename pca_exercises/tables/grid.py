"""Cuts the table out of a file: its column names, and the lines that are its rows."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from statistics import mode

import numpy as np

from pca_exercises.tables import layout
from pca_exercises.tables.cells import is_number
from pca_exercises.tables.layout import Row
from pca_exercises.tables.table import TableError, count, listing, on_lines
from pca_exercises.tables.textfile import TextFile
from pca_exercises.tables.workbook import Sheet

Source = TextFile | Sheet


@dataclass
class Grid:
    header: int  # its line, or 0 if there is none
    names: list[str]  # as in the file: some may be empty or the same
    lines: list[int]
    sample: list[Row]  # the first rows
    short: dict[int, int]  # the lines with too few cells, and how many they have
    notes: list[str]


def find_grid(
    source: Source, header: int | None, skip: Collection[int], keep: Collection[int]
) -> Grid:
    used = np.flatnonzero(source.widths)
    is_skipped = np.isin(used, list(skip))
    lines = used[~is_skipped].tolist()
    if header and header not in lines:
        raise TableError(f"header={header} names an empty or absent line. The first line is 1.")
    head = _first_rows(source, lines[bisect_left(lines, header or 0) :])
    if not head:
        raise TableError("The file is empty.")
    if header is None:
        header = layout.find_header(head, layout.numeric_columns(head)).line
    below = lines[bisect_right(lines, header) :]
    if not below:
        raise TableError(f"There are no rows of data below {source.row(header)}.")
    sample = _first_rows(source, below)
    names, notes = _names(source, header, sample)

    left_out = {
        "above the header": map(source.row, lines[: bisect_left(lines, header)]),
        "as units": layout.units_rows(sample, layout.numeric_columns(sample)),
        "as totals or remarks": layout.footer_rows(list(map(source.row, below[-20:])), len(names)),
    }
    gone = set()
    for reason, found in left_out.items():
        if rows := sorted(row for row in found if row.line not in keep or row.line < header):
            gone |= {row.line for row in rows}
            undo = f" To keep, pass keep={[row.line for row in rows]}."
            notes.append(f"Left out {reason}: {listing(rows, 3)}.{undo * (rows[0].line > header)}")
    if skipped := used[is_skipped].tolist():
        notes.append(f"Left out as you asked: {on_lines(skipped)}.")
    for line in gone.intersection(below[:2] + below[-20:]):
        del below[bisect_left(below, line)]
    if not below:
        raise TableError("\n".join(["There are no rows of data.", *notes]))
    sample = [row for row in sample if row.line not in gone]
    return Grid(int(header), names, below, sample, _short_rows(source, below, names), notes)


def tidy_name(name: str) -> str:
    """A column's name as it would be typed: on one line, with accents in their usual form."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with (2), (3) and so on added to those that came before."""
    taken: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for name in names:
        candidate = name
        while candidate in taken:
            uses[name] += 1
            candidate = f"{name} ({uses[name] + 1})"
        taken[candidate] = None
    return list(taken)


def _first_rows(source: Source, lines: list[int]) -> list[Row]:
    """Enough rows to judge the layout by: fewer of them in a very wide table."""
    rows: list[Row] = []
    cells = 0
    for line in lines[: layout.HEAD_ROWS]:
        rows.append(source.row(line))
        cells += sum(map(is_number, rows[-1].cells))
        if cells > 1500 and len(rows) >= 10:
            break
    return rows


def _names(source: Source, header: int, sample: list[Row]) -> tuple[list[str], list[str]]:
    width = mode(len(row.cells) for row in sample)
    if not header:
        return [""] * width, []
    row = source.row(header)
    names = list(map(tidy_name, row.cells))
    if names[0] == "#" and len(names) > width:  # NumPy writes the header as a comment
        names = names[1:]
    names[0] = re.sub(r"^# (?=.)(?!of )|^Unnamed: 0$", "", names[0])
    full = [row.cells for row in sample if len(row.cells) == len(names) + 1]
    named_rows = len({cells[0] for cells in full}) == len(full) > len(sample) / 2
    if named_rows and any(cells[-1].strip() for cells in full) and source.may_have_row_names(row):
        return ["", *names], ["The header is one name short: took the first column as row names."]
    return names, []


def _short_rows(source: Source, lines: list[int], names: list[str]) -> dict[int, int]:
    """The rows with too few cells. One with too many is an error."""
    width = len(names)
    named = max((j + 1 for j, name in enumerate(names) if name), default=width)
    short, long = {}, []
    uneven = np.flatnonzero((source.widths != width) & (source.widths > 0)).tolist()
    for line in sorted(set(uneven).intersection(lines)) if uneven else ():
        cells = source.row(line).cells
        if len(cells) < named:
            short[line] = len(cells)
        elif any(cell.strip() for cell in cells[width:]):
            long.append(line)
    if long:
        first = source.row(long[0])
        raise TableError(
            f"The table has {count(width, 'column')}, but there are more cells on "
            f"{on_lines(long)}: {first} has {len(first.cells)}.\n"
            "A separator inside a name or number needs quotes around that cell. Correct the file, "
            f"or leave lines out with skip={long[:8]}. If the header or the separator was "
            "misjudged, pass header= (a line number) or sep=."
        )
    return short
