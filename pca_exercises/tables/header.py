"""Finds the line with the names of the columns, or asks for it."""

import re
from itertools import groupby, takewhile

import numpy as np

from pca_exercises.tables.grid import Grid, Row
from pca_exercises.tables.table import TableError

ROWS_OF_DATA_SEEN = 5  # settings may hold numbers too, so the first few rows do not end the search
_UNIT = re.compile(
    r"[(\[].*|\S*[/%°µμ²³$€]\S*|[kcmnh]?([gmslL]|Pa|Hz|mol)|[km][VWJN]|[hd]|min|pp[mb]|deg.*"
)


def find_header(grid: Grid, lines: list[int], sample: list[Row], numeric: set[int]) -> int:
    """The row near the top that names the most `numeric` columns, unless it has a rival."""

    def names(row: Row) -> int:
        """A merged cell gives the same word to its neighbours, and counts once."""
        return len(list(groupby(row.cells[j] for j in sorted(row.words & numeric))))

    fewest = min(len(row.numbers) for row in sample)
    top, data = list[Row](), list[Row]()
    for row in map(grid.row, lines):
        if len(row.cells) >= max(numeric):  # a shorter row is a title or a setting
            top.append(row)
        if len(row.numbers) >= fewest:
            data.append(row)
        if len(data) == ROWS_OF_DATA_SEEN:
            break
    named = [row for row in top if 2 * len(row.words & numeric) >= len(numeric)]
    if not named:
        above = [row for row in top if row.line < data[0].line and names(row)]
        raise _question([*above, data[0]], "  header=False if no line has them")
    header = max(named, key=names)
    below = top[top.index(header) + 1 :]
    is_scale = _starts_with_scale(below)
    if is_scale and names(header) < len(header.words & numeric):
        return below[0].line  # such as years, below merged headings
    rivals = [row for row in below if row in named and names(row) > 1 and row.cells != header.cells]
    rivals = list(takewhile(lambda row: not _holds_units(row, numeric), rivals))
    is_heading = 2 * names(header) <= len(numeric.intersection(range(1, len(header.cells))))
    if rivals or is_scale or is_heading:  # a pivot table has one heading over several columns
        raise _question([header, *(rivals or below[:1])])
    return header.line


def _question(rows: list[Row], *further: str) -> TableError:
    choices = [f"  header={row.line} takes {row}" for row in reversed(rows[-8:])]
    question = "Which line has the names of the columns? Pass one of these:"
    return TableError(question, *choices, *further)


def _holds_units(row: Row, numeric: set[int]) -> bool:
    units = len(list(filter(_UNIT.fullmatch, row.filled)))
    return 2 * units >= len(numeric) or units > 0 and not row.cells[0]


def _starts_with_scale(rows: list[Row]) -> bool:
    """Whether the numbers of the first row may be names, such as years or wavelengths."""
    if len(rows) < 3:
        return False
    values = np.array([[row.value(j) for j in sorted(rows[0].numbers)] for row in rows])
    first = values[0]
    are_years = [set(row) <= set(range(1800, 2101)) for row in values]
    if are_years[0] or len(set(first)) < max(3, len(first)):
        return len(set(first)) > 1 and are_years[0] and not any(are_years[1:])
    is_even = [np.allclose(steps, steps[0], rtol=0.05) for steps in np.diff(values)]
    alone_is_even = is_even[0] and not any(is_even[1:]) and first.max() > 10
    return alone_is_even or not any(first % 1) and (values[1:] % 1 > 0).mean() > 0.7
