"""Finds the table in a grid: the names of its columns, and the lines that are its rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from statistics import median_high, mode

from pca_exercises.tables.grid import WIDE, Grid, Row, joined, some_of
from pca_exercises.tables.header import find_header
from pca_exercises.tables.options import Options
from pca_exercises.tables.table import TableError, count, on_lines


@dataclass
class Layout:
    headings: list[str]  # as in the file: some may be empty or the same
    names: list[str]
    lines: list[int]
    sample: list[Row]
    numeric: set[int]  # the columns that hold mainly numbers in the sample


def find_layout(grid: Grid, options: Options) -> Layout:
    """Every line that is left out is named in the notes."""
    skip, header = set(options.skip), options.header
    if not (lines := [line for line in grid.texts if line not in skip]):
        raise TableError("The file is empty.")
    if header and header not in lines:
        raise TableError(f"header={header} names an empty or absent line. The first line is 1.")
    sample = _sample(grid, lines[lines.index(header) + 1 :] if header else lines)
    balance = Counter(j for row in sample for j in row.numbers)
    balance.subtract(j for row in sample for j in row.words)
    numeric = {j for j, lead in balance.items() if lead >= 0}
    if header is None:
        header = find_header(grid, lines, sample, numeric)
    start = lines.index(header) + 1 if header else 0
    above, below = lines[:start], lines[start:]
    sample = [row for row in sample if row.line > header] or [grid.row(lines[-1])]
    width = mode(len(row.cells) for row in sample)
    if grid.sep == "\t" and len({len(row.filled) for row in sample}) == 1:
        width = min(len(row.cells) for row in sample)  # the others have doubled tabs
    headings = _headings(grid, above, sample, width) if header else [""] * width
    if above:
        grid.notes.append(f"Left out above the header: {grid.shown(above)}.")
    units = takewhile(lambda row: _describes(row, numeric), map(grid.row, below[:2]))
    remarks = takewhile(lambda row: _is_remark(row, width), map(grid.row, below[:0:-1]))
    if gone := sorted({row.line for row in (*units, *remarks)} - set(options.keep)):
        undo = f"To keep, pass {options.adding('keep', gone)}."
        grid.notes.append(f"Left out as units or remarks: {grid.shown(gone)}. {undo}")
        below = sorted(set(below) - set(gone))
    if skip:
        grid.notes.append(f"Left out as you asked: {on_lines(sorted(skip))}.")
    if not below:
        raise TableError(f"There are no rows of data below line {header or 1}.", *grid.notes)
    names = distinct(heading or f"column {j}" for j, heading in enumerate(headings, 1))
    return Layout(headings, names, below, sample, numeric)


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


def _sample(grid: Grid, lines: list[int]) -> list[Row]:
    """Rows that are likely to be data, as they have many numbers. Fewer in a very wide table."""
    is_wide = any(grid.texts[line].count(grid.sep) >= WIDE for line in some_of(lines, 20))
    rows = [grid.row(line) for line in some_of(lines, 2 if is_wide else 20)]
    plenty = median_high(sorted(len(row.numbers) for row in rows)[-5:] or [0])
    return [row for row in rows if 2 * len(row.numbers) > plenty] or rows


def _headings(grid: Grid, above: list[int], sample: list[Row], width: int) -> list[str]:
    """The names in the last of the lines `above`. It takes the lines that it uses off that list."""
    line = above.pop()
    # NumPy writes the header as a comment, and pandas makes up a name for its index.
    grid.texts[line] = re.sub(r"^# (?=\w)(?!of )|^Unnamed: 0(?![.\d])", "", grid.texts[line])
    names = list(map(tidy, _without_doubled_tabs(grid, grid.row(line), width)))
    while above and _is_heading(grid, grid.row(above[-1]), names):
        heading = ""
        for j, cell in enumerate(map(tidy, grid.row(above.pop()).cells)):
            heading = cell if cell or grid.stored_mark else heading  # CSV keeps no merged cells
            if not f"{names[j]} ".startswith(f"{heading} "):
                names[j] = f"{heading} {names[j]}".strip()
    # R writes no name over its row names. With bare commas, a cell too many is a decimal comma.
    is_from_r = grid.sep != "," or grid.texts[line].startswith('"')
    if len(names) == width - 1 and is_from_r and any(row.cells[-1].strip() for row in sample):
        grid.notes.append("The header is one name short: took the first column as row names.")
        return ["", *names]
    return names


def _is_heading(grid: Grid, row: Row, names: list[str]) -> bool:
    """Whether this row completes the names below it, as "Leaf" does "length" and "width"."""
    has_repeats = len(set(names) - {""}) < len(names) - names.count("")
    is_over_them = len(row.cells) == len(names) and row.line + 1 in grid.texts
    return is_over_them and (row.line in grid.merged or has_repeats and len(row.filled) > 1)


def _describes(row: Row, numeric: set[int]) -> bool:
    """Whether a row holds units. One with a name and "n.d." for its numbers is a failed reading."""
    words = row.words & numeric
    is_varied = len(words) > 1 and len(set(row.filled)) > 2
    is_nameless = row.words == words and len(numeric) > 1
    return not row.numbers & numeric and (is_varied or is_nameless)


def _is_remark(row: Row, width: int) -> bool:
    """Whether a row at the end is a sentence or a legend, and not an observation with gaps."""
    if len(row.cells) != width:
        return len(row.words) > 2 * len(row.numbers)
    return not row.numbers and bool(row.words) and len(row.filled) < min(3, width)


def _without_doubled_tabs(grid: Grid, row: Row, width: int) -> list[str]:
    has_doubled_tabs = grid.sep == "\t" and len(row.cells) > len(row.filled) == width
    return row.filled if has_doubled_tabs else row.cells


def even_out(grid: Grid, layout: Layout, options: Options) -> None:
    """Gives every row the table's width, unless its values may be in the wrong columns."""
    width, long, short = len(layout.names), [], []
    needed = max((j + 1 for j in layout.numeric if j < width), default=0)
    for row in map(grid.row, layout.lines):
        cells = _without_doubled_tabs(grid, row, width)
        if "".join(cells[width:]).strip():
            long.append(row.line)
        elif len(cells) < needed and options.missing != "drop":
            short.append(row.line)
        else:
            grid.texts[row.line] = joined((cells + [""] * width)[:width], grid.sep)
    if uneven := long or short:
        skip = f"To leave those lines out, pass {options.adding('skip', uneven)}."
        are_few = len(uneven) <= min(50, len(layout.lines) / 2)
        raise TableError(
            f"The table has {count(width, 'column')} ({grid.form}), but there are "
            f"{'more' if long else 'fewer'} cells on {on_lines(uneven)}: {grid.row(uneven[0])}.",
            "An empty cell needs its separator, and a cell that holds a separator needs quotes.",
            skip if are_few else "Correct the file, or pass its sep or its header.",
        )
