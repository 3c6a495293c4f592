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
from pca_exercises.tables.grid import Grid
from pca_exercises.tables.layout import Layout, even_out, tidy
from pca_exercises.tables.options import Options
from pca_exercises.tables.table import Table, TableError, listing, quoted

_WITH_UNIT = re.compile(r"\s*[<>~≤≥-]?\s?\d+([.,]\d+)?\s?[^\d\s]{0,5}\s*")


def read_columns(path: Path, grid: Grid, layout: Layout, options: Options) -> Table:
    """The rows have NaN for a missing value, and infinity for a word or a stray unit."""
    given, names = layout.headings, layout.names
    scores = given[given.index("PC1") :] if "PC1" in given else []
    scores = scores if scores == [f"PC{j + 1}" for j in range(len(scores))] else []
    as_saved = unguard if scores and not grid.stored_mark else str
    asked = scores if options.features is None else _known(options.features, names)
    if scores and options.features is None:
        grid.notes.append("Took this as a file of scores. To analyse others, pass features=.")
    wanted = set(asked or names) - set(_known(options.exclude, names))
    first = min(min(row.numbers | row.words, default=0) for row in layout.sample)
    if not asked and any(given) and not any(given[: first + 1]):
        wanted.discard(names[first])  # an unnamed first column numbers the rows

    numeric = {j for j, name in enumerate(names) if j in layout.numeric and name in wanted}
    decimal = options.decimal or grid.stored_mark or _agreed_mark(grid, layout, numeric)
    try:
        columns = grid.columns(layout.lines, len(names), numeric, decimal)
    except csv.Error:
        even_out(grid, layout, options)
        columns = grid.columns(layout.lines, len(names), numeric, decimal)

    features, labels, examples = {}, {}, dict[str, str]()
    for name, heading, cells in zip(names, given, columns, strict=True):
        if cells.dtype != object:
            features[name] = cells
        elif not heading and not "".join(cells).strip():
            continue  # a trailing separator or a margin
        elif name in wanted and (asked or _holds_numbers(name, cells, grid, options)):
            by_line = dict(zip(layout.lines, cells, strict=True))
            features[name] = _as_numbers(name, by_line, decimal, examples, options)
        else:
            labels[as_saved(name)] = np.vectorize(as_saved, "O")(cells) if scores else cells.copy()
    if examples:
        grid.notes.append(f"Read as numbers: {listing(list(examples.values()))}.")
    if not (chosen := [name for name in asked or names if name in features]):
        raise TableError(
            f"No column of numbers is left among {listing(names)} ({grid.form}).",
            "If those are not your columns, pass sep= or header= (a line number). "
            "To see why a column is not read as numbers, name it in features=.",
        )
    rows = np.array([features[name] for name in chosen], float).T
    if coded := [n.value for mark in options.missing_marks if (n := read_number(mark, "."))]:
        rows[np.isin(rows, coded)] = np.nan
    form = grid.form + (", decimal commas" if decimal == "," else "")
    return Table(rows, chosen, labels, lines=np.array(layout.lines), path=path.resolve(), form=form)


def _known(asked: Iterable[str], names: list[str]) -> list[str]:
    cleaned = dict.fromkeys(tidy(str(name)) for name in asked)
    if unknown := sorted(cleaned.keys() - set(names)):
        near = get_close_matches(unknown[0], names, 1)
        advice = f" Did you mean {near[0]!r}?" if near else ""
        raise TableError(
            f"There is no column {unknown[0]!r}.{advice}", f"The columns are: {listing(names, 60)}."
        )
    return list(cleaned)


def _agreed_mark(grid: Grid, layout: Layout, numeric: set[int]) -> str | None:
    """The decimal mark that the separator and the first and sampled rows all agree on."""
    rows = [*layout.sample, *map(grid.row, layout.lines[:20])]
    marks = set(marks_shown(c for row in rows for j, c in enumerate(row.cells) if j in numeric))
    if grid.sep == "," or grid.sep == " " and not marks:
        marks.add(".")
    return marks.pop() if len(marks) == 1 else None


def _holds_numbers(name: str, cells: np.ndarray, grid: Grid, options: Options) -> bool:
    tally = Counter(cells.tolist())
    words = [cell for cell in tally if not options.is_gap(cell) and not is_number(cell)]
    numbers = sum(tally[cell] for cell in tally if is_number(cell))
    if numbers >= max(1, sum(tally[cell] for cell in words)):
        return True
    if numbers or all(map(_WITH_UNIT.fullmatch, words)):
        cause = f"{quoted(max(words, key=len))} is not a number" if words else "it has no values"
        grid.notes.append(f"Took {name} as a label: {cause}.")
    return False


def _as_numbers(
    name: str, cells: dict[int, str], agreed: str | None, examples: dict[str, str], options: Options
) -> Array:
    """Reads a column that pandas cannot. `agreed` is the decimal mark of the other columns."""
    shown = marks_shown(cells.values())
    own = max(".,", key=shown.count) if shown else options.decimal
    values, units = np.full(len(cells), np.nan), dict[int, str]()
    for row, (line, cell) in enumerate(cells.items()):
        if options.is_gap(cell):
            continue
        # Other columns can confirm that 1.234 is about 1, but never turn it into 1234.
        if not own and any(sign in cell for sign in ".," if sign != agreed):
            _require_one_reading(name, cell, line)
        if not (number := read_number(cell, own or agreed or ".")):
            values[row] = np.inf
            continue
        values[row] = number.value
        if number.value:
            units[row] = number.unit
        if name not in examples and not PLAIN[agreed or "."].fullmatch(cell):
            examples[name] = f"{name} ({quoted(cell)} as {number.value:.12g})"
    # A bare 5 among dollars is $5, but among percentages or kilograms it may be anything.
    if set(units.values()) & {*CURRENCIES, "s"}:
        units = {row: unit for row, unit in units.items() if unit}
    usual = mode(units.values() or [""])
    values[[row for row, unit in units.items() if unit != usual]] = np.inf
    return values


def _require_one_reading(name: str, cell: str, line: int) -> None:
    point, comma = read_number(cell, "."), read_number(cell, ",")
    if point and comma and point.value != comma.value:
        raise TableError(
            f"Column {name!r} has {quoted(cell)} on line {line}. Its decimal mark is in doubt.",
            f'Pass decimal="." if that is {point.value:.12g}, '
            f'or decimal="," if it is {comma.value:.12g}.',
        )
