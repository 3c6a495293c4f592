"""Finds the table in a grid: the names of its columns, and the lines that are its rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, takewhile
from statistics import median_high, mode

from pca_exercises.tables.grid import Grid, Row, joined, some_of
from pca_exercises.tables.header import find_header
from pca_exercises.tables.options import Options
from pca_exercises.tables.table import TableError, count, on_lines


@dataclass
class Layout:
    headings: list[str]  # as in the file: some may be empty or the same
    names: list[str]
    lines: list[int]
    sample: list[Row]  # some of the rows of data
    numeric: set[int]  # the columns that hold mainly numbers in the sample


def find_layout(grid: Grid, options: Options) -> Layout:
    """Every line that is left out is named in the notes."""
    skip, header = set(options.skip), options.header
    lines = [line for line in grid.texts if line not in skip]
    if not lines:
        raise TableError("The file is empty.")
    if header and header not in lines:
        raise TableError(f"header={header} names an empty or absent line. The first line is 1.")
    if header is None:
        header = find_header(grid, lines, *_sample(grid, lines))
    start = lines.index(header) + 1 if header else 0
    above, below = lines[:start], lines[start:]
    sample, numeric = _sample(grid, below)
    width = mode(len(row.cells) for row in sample)
    headings = _headings(grid, above, width) if header else [""] * width
    if above:
        grid.notes.append(f"Left out above the header: {grid.shown(above)}.")

    def is_remark(line: int) -> bool:
        """Not if it has a label and marks such as "NA": that is an observation with gaps."""
        row = grid.row(line)
        has_gaps = not row.words & numeric and 0 < len(row.words) < len(row.filled)
        return not row.numbers & numeric and not has_gaps

    remarks = {*takewhile(is_remark, below), *takewhile(is_remark, reversed(below))}
    if gone := sorted(remarks - set(options.keep)):
        grid.notes.append(options.left_out("units or remarks", gone, grid.shown(gone)))
        below = sorted(set(below) - set(gone))
    if skip:
        grid.notes.append(f"Left out as you asked: {on_lines(sorted(skip))}.")
    names = distinct(heading or f"column {j}" for j, heading in enumerate(headings, 1))
    return Layout(headings, names, below, sample, numeric)


def _sample(grid: Grid, lines: list[int]) -> tuple[list[Row], set[int]]:
    """Rows that have many numbers and so are likely to be data, and their columns of numbers."""
    rows = [grid.row(line) for line in some_of(lines)]
    plenty = median_high(sorted(len(row.numbers) for row in rows)[-5:] or [0])
    sample = [row for row in rows if 2 * len(row.numbers) > plenty]
    balance = Counter(j for row in sample for j in row.numbers)
    balance.subtract(j for row in sample for j in row.words)
    numeric = {j for j, lead in balance.items() if lead >= 0}
    if not numeric:
        raise TableError(
            f"No column of numbers was found: there are no rows of numbers ({grid.form}).",
            f"The file ends with {grid.row(max(grid.texts))}. If that is split wrongly, pass sep=.",
        )
    return sample, numeric


def _headings(grid: Grid, above: list[int], width: int) -> list[str]:
    """The names in the last of the lines `above`. It takes the lines that it uses off that list."""
    line = above.pop()
    # NumPy writes the header as a comment, and pandas makes up a name for its index.
    grid.texts[line] = re.sub(r"^# (?=\w)(?!of )|^Unnamed: 0(?![.\d])", "", grid.texts[line])
    names = list(map(tidy, grid.cells(line)))
    while above and len(upper := list(map(tidy, grid.cells(above[-1])))) == len(names):
        is_merged = any(left == right != "" for left, right in pairwise(upper))
        has_repeats = len(set(names) - {""}) < len(names) - names.count("")
        if not (is_merged or has_repeats and upper.count("") < len(upper) - 1):
            break
        above.pop()
        heading = ""
        for j, cell in enumerate(upper):
            heading = cell if cell or is_merged else heading  # CSV keeps no merged cells
            if not f"{names[j]} ".startswith(f"{heading} "):
                names[j] = f"{heading} {names[j]}".strip()
    # R writes no name over its row names. With bare commas, a cell too many is a decimal comma.
    is_from_r = grid.sep != "," or grid.texts[line].startswith('"')
    if len(names) == width - 1 and is_from_r and grid.cells(max(grid.texts))[-1].strip():
        grid.notes.append("The header is one name short: took the first column as row names.")
        return ["", *names]
    return names


def even_out(grid: Grid, layout: Layout, options: Options) -> None:
    """Gives every row the table's width, unless its values may be in the wrong columns."""
    width, long, short = len(layout.names), [], []
    for line in layout.lines:
        cells = grid.cells(line)
        if grid.sep == "\t" and len(cells) - cells.count("") == width:
            cells = list(filter(None, cells))  # some tabs are doubled
        if "".join(cells[width:]).strip():
            long.append(line)
        elif len(cells) <= max(layout.numeric) and options.missing != "drop":
            short.append(line)
        else:
            grid.texts[line] = joined((cells + [""] * width)[:width], grid.sep)
    if uneven := long or short:
        skip = f"To leave those lines out, pass {options.adding('skip', uneven)}."
        are_few = len(uneven) <= min(50, len(layout.lines) / 2)
        raise TableError(
            f"The table has {count(width, 'column')} ({grid.form}), but there are "
            f"{'more' if long else 'fewer'} cells on {on_lines(uneven)}: {grid.row(uneven[0])}.",
            "An empty cell needs its separator, and a cell that holds a separator needs quotes.",
            skip if are_few else "Correct the file, or pass its sep or its header.",
        )


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with (2), (3) and so on added to those that came before."""
    taken: dict[str, None] = {}
    for name in names:
        free, copies = name, 1
        while free in taken:
            copies += 1
            free = f"{name} ({copies})"
        taken[free] = None
    return list(taken)


def tidy(name: str) -> str:
    """A column's name as it would be typed: on one line, with accents in their usual form."""
    return unicodedata.normalize("NFC", " ".join(name.split()))
