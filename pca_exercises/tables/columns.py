"""Sorts a table's columns into features and labels, and reads each feature on its own evidence."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from statistics import mode

import numpy as np

from pca_exercises.reference import Array
from pca_exercises.spreadsheets import unguard
from pca_exercises.tables.cells import CURRENCIES, PLAIN, is_number, marks_shown, read_number
from pca_exercises.tables.grid import JUDGED_COLUMNS, Grid
from pca_exercises.tables.layout import Layout, even_out, tidy
from pca_exercises.tables.options import Options
from pca_exercises.tables.table import Table, TableError, listing, quoted

_WITH_UNIT = re.compile(r"\s*[<>~≤≥-]?\s?\d+([.,]\d+)?\s?[^\d\s]{0,5}\s*")


def read_columns(path: Path, grid: Grid, layout: Layout, options: Options) -> Table:
    """The rows have NaN for a missing value, and infinity for a word or a stray unit."""
    names = layout.names
    scores = [name for name in names if re.fullmatch(r"PC\d+", name)]
    is_scores = options.features is None and scores[:1] == ["PC1"] and scores[-1] == names[-1]
    asked = scores if is_scores else _known(options.features or [], names)
    excluded = _known(options.exclude, names)
    if not asked and any(layout.headings):  # an unnamed first column numbers the rows
        first = min(layout.sample[0].numbers | layout.sample[0].words)
        excluded += [] if any(layout.headings[: first + 1]) else names[: first + 1]
    wanted = dict.fromkeys(name for name in asked or names if name not in excluded)
    as_text = set(range(len(names[:JUDGED_COLUMNS]))) - layout.numeric
    as_text |= {j for j, name in enumerate(names) if name not in wanted}
    mark = options.decimal or grid.stored_mark or _agreed_mark(grid, layout, as_text)
    try:
        columns = grid.columns(layout.lines, len(names), as_text, mark)
    except csv.Error:
        even_out(grid, layout, options)
        columns = grid.columns(layout.lines, len(names), as_text, mark)

    features, labels, examples = {}, {}, list[str]()
    for name, heading, cells in zip(names, layout.headings, columns, strict=True):
        if cells.dtype != object:
            features[name] = cells
        elif name in wanted and (asked or _holds_numbers(heading and name, cells, grid, options)):
            features[name] = _as_numbers(name, cells, layout.lines, mark, examples, options)
        elif heading or "".join(cells).strip():  # not a trailing separator or a margin
            labels[name] = cells.copy()
    if examples:
        grid.notes.append(f"Read as numbers: {listing(examples)}.")
    if is_scores:
        grid.notes.append("Took this as a file of scores. To analyse others, pass features=.")
    if is_scores and not grid.stored_mark:
        labels = {unguard(name): np.vectorize(unguard, "O")(labels[name]) for name in labels}
    if not (chosen := [name for name in wanted if name in features]):
        raise TableError(f"No column of numbers is left among {listing(names)} ({grid.form}).")
    rows = np.array([features[name] for name in chosen], float).T
    if coded := [n.value for text in options.missing_marks if (n := read_number(text, "."))]:
        rows[np.isin(rows, coded)] = np.nan
    form = grid.form + (", decimal commas" if mark == "," else "")
    return Table(rows, chosen, labels, lines=np.array(layout.lines), path=path.resolve(), form=form)


def _known(asked: Iterable[str], names: list[str]) -> list[str]:
    cleaned = [tidy(str(name)) for name in asked]
    for unknown in sorted(set(cleaned) - set(names)):
        near = "".join(f" Did you mean {name!r}?" for name in get_close_matches(unknown, names, 1))
        raise TableError(
            f"There is no column {unknown!r}.{near}", f"The columns are: {listing(names, 60)}."
        )
    return cleaned


def _agreed_mark(grid: Grid, layout: Layout, as_text: set[int]) -> str | None:
    """The decimal mark that the separator and the sampled rows all agree on."""
    cells = (row.cells[j] for row in layout.sample for j in row.numbers - as_text)
    marks = set(marks_shown(cells))
    if grid.sep == "," or grid.sep == " " and not marks:
        marks.add(".")
    return marks.pop() if len(marks) == 1 else None


def _holds_numbers(name: str, cells: np.ndarray, grid: Grid, options: Options) -> bool:
    tally = Counter(cells.tolist())
    words = [cell for cell in tally if not options.is_gap(cell) and not is_number(cell)]
    numbers = sum(tally[cell] for cell in tally if is_number(cell))
    if numbers >= max(1, sum(tally[cell] for cell in words)):
        return True
    if name and (numbers or all(map(_WITH_UNIT.fullmatch, words))):
        cause = f"{quoted(max(words, key=len))} is not a number" if words else "it has no values"
        grid.notes.append(f"Took {name} as a label: {cause}.")
    return False


def _as_numbers(
    name: str,
    cells: np.ndarray,
    lines: list[int],
    agreed: str | None,
    examples: list[str],
    options: Options,
) -> Array:
    """Reads a column that pandas cannot. `agreed` is the decimal mark of the other columns."""
    texts = [cell for cell in dict.fromkeys(cells) if not options.is_gap(cell)]
    mark = mode(marks_shown(cells) or [options.decimal])
    # Other columns can confirm that 1.234 is about 1, but never turn it into 1234.
    for cell in texts if not mark else ():
        point, comma = read_number(cell, "."), read_number(cell, ",")
        if point and comma and point != comma and (agreed or "?") not in cell:
            line = lines[list(cells).index(cell)]
            raise TableError(
                f"Column {name!r} has {quoted(cell)} on line {line}. Its decimal mark is in doubt.",
                f'Pass decimal="." if that is {point.value:.12g}, '
                f'or decimal="," if it is {comma.value:.12g}.',
            )
    mark = mark or agreed or "."
    numbers = {cell: number for cell in texts if (number := read_number(cell, mark))}
    # A bare 5 among dollars is $5, but among percentages or kilograms it may be anything.
    unit = mode([number.unit for number in numbers.values() if number.unit] or [""])
    has_unit = 2 * sum(bool(number.unit) for number in numbers.values()) > len(numbers)
    units = {unit, ""} if unit in CURRENCIES else {unit if has_unit else ""}
    values = dict.fromkeys(texts, np.inf)
    values |= {cell: n.value for cell, n in numbers.items() if n.unit in units or not n.value}
    if odd := next((cell for cell in numbers if not PLAIN[mark].fullmatch(cell)), None):
        examples.append(f"{name} ({quoted(odd)} as {numbers[odd].value:.12g})")
    return np.array([values.get(cell, np.nan) for cell in cells])
