"""Finds the line with the names of the columns, or asks for it."""

import re
from itertools import groupby, takewhile
from statistics import median_high

import numpy as np

from pca_exercises.tables.grid import WIDE, Grid, Row
from pca_exercises.tables.table import TableError

_UNIT = re.compile(
    r"[(\[].*|\S*[/%°µμ²³$€]\S*|[kcmnh]?([gmslL]|Pa|Hz|mol)|[km][VWJN]|[hd]|min|pp[mb]|deg.*"
)


def find_header(grid: Grid, lines: list[int], sample: list[Row], numeric: set[int]) -> int:
    """The fullest row of words near the top, unless another could be the header too."""
    usual = median_high(len(row.filled) for row in sample)
    variety, data = dict[Row, tuple[int, int]](), list[Row]()
    for row in map(grid.row, lines if numeric else lines[:20]):
        words = [row.cells[j] for j in row.words & numeric]
        has_words = len(words) > len(row.numbers & numeric) or not numeric
        if has_words and len(row.filled) >= min(2, usual):
            variety[row] = len(words), len(set(words))
        elif 4 * len(row.filled) > 3 * usual:  # a shorter row may be a setting
            data.append(row)
        if len(data) == (10 if usual < WIDE else 3):
            break
    # R leaves out one name. A row that is shorter still may be a title over a table without names.
    if all(len(row.cells) < max(numeric, default=0) for row in variety):
        first = (data or sample)[0]
        raise TableError(
            f"Are these column names or data: {first}?",
            f"If they are names, pass header={first.line}. If there are none, pass header=False.",
        )
    header = max(variety, key=lambda row: (len(row.filled), variety[row]))
    later = [row for row in variety if row.line > header.line and row.cells != header.cells]
    later = list(takewhile(lambda row: not _holds_units(row, numeric), later))
    data = [row for row in data if row.line > header.line]
    scale = data[:1] if len(data) > 2 and _starts_with_scale(data) else []
    if header.line in grid.merged and (later or scale and _holds_years(scale[0])):
        return (later or scale)[0].line
    rivals = [row for row in later if variety[row] >= variety[header]]
    rivals += data[:1] if _is_one_heading([header, *rivals][-1], numeric) else scale
    if rivals:
        choices = [f"  header={row.line} takes {row}" for row in [*rivals[::-1][:8], header]]
        raise TableError("Which line has the names of the columns? Pass one of these:", *choices)
    return header.line


def _holds_units(row: Row, numeric: set[int]) -> bool:
    units = len(list(filter(_UNIT.fullmatch, row.filled)))
    return 2 * units >= len(numeric) or units > 0 and not row.cells[0]


def _is_one_heading(row: Row, numeric: set[int]) -> bool:
    """A pivot table has one heading over all its columns, and so has a merged cell."""
    runs = list(groupby(cell for j, cell in enumerate(row.cells) if j and j in numeric and cell))
    return len(numeric - {0}) >= max(2, 2 * len(runs)) and len(row.cells) > max(numeric)


def _holds_years(row: Row) -> bool:
    return all(row.value(j) in range(1800, 2101) for j in sorted(row.numbers)[:20])


def _starts_with_scale(data: list[Row]) -> bool:
    """Whether the first row of numbers may hold the real names, such as years or wavelengths."""
    columns = sorted(data[0].numbers)[:20]
    rows = np.array([[row.value(j) for j in columns] for row in data])
    first, others = rows[0], rows[1:]
    are_years = list(map(_holds_years, data))
    if len(set(first)) < max(3, len(first)) or are_years[0]:
        return len(set(first)) > 1 and are_years[0] and not any(are_years[1:])
    low, high = np.fmin.reduce(others), np.fmax.reduce(others)
    is_even = np.allclose(np.diff(first), first[1] - first[0], rtol=0.05)
    lies_apart = ((first < 2 * low - high) | (first > 2 * high - low)).mean() > 0.7
    alone_is_whole = not any(first % 1) and (others % 1 > 0).mean() > 0.7
    return alone_is_whole or is_even and lies_apart
