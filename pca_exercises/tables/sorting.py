"""Sorts a table's columns into features and labels."""

from collections.abc import Iterable
from difflib import get_close_matches

import numpy as np

from pca_exercises.spreadsheets import unguard
from pca_exercises.tables.columns import Column
from pca_exercises.tables.grid import Grid, Source, distinct, tidy_name
from pca_exercises.tables.layout import TOTAL, find_decimal, numeric_columns
from pca_exercises.tables.table import Pieces, TableError, count, listing, on_lines, quoted
from pca_exercises.tables.textfile import TextFile


def sort_columns(
    source: Source,
    grid: Grid,
    features: Iterable[str] | None,
    exclude: Iterable[str],
    marks: set[str],
    notes: list[str],
) -> tuple[list[Column], list[Column]]:
    """The features and the labels. Whatever may come as a surprise is added to `notes`."""
    scores = _score_names(grid.names)
    as_saved = unguard if scores and isinstance(source, TextFile) else str
    given = list(map(as_saved, grid.names))
    names = distinct(name or f"column {j}" for j, name in enumerate(given, 1))
    excluded = set(_known(exclude, names))
    asked = None if features is None else _known(features, names)
    if asked is None and scores:
        asked = scores
        notes += ["Took this as a file of scores. To analyse other columns, pass features=."]
    wanted = set(names if asked is None else asked) - excluded
    if asked is None and (index := _index_column(grid)) is not None:
        wanted.discard(names[index])

    lines = np.array(grid.lines)
    chosen, labels = {}, []
    for j, pieces in enumerate(_read(source, grid, [name in wanted for name in names])):
        column = Column(names[j], j, pieces, lines)
        if not given[j] and column.is_text and not "".join(column.cells).strip():
            continue  # a trailing separator or a margin
        if names[j] != given[j] and grid.header:
            cause = f"repeats the name {given[j]!r}" if given[j] else "has no name"
            notes.append(f"Column {j + 1} {cause}: it is called {names[j]!r}.")
        if column.name in wanted and (asked is not None or _holds_numbers(column, marks, notes)):
            chosen[column.name] = column
        else:
            if scores or not isinstance(source, TextFile) or not column.is_text:
                column.cells = np.array(list(map(as_saved, column.cells)), object)
            labels.append(column)
    if not chosen:
        raise TableError(
            f"No column of numbers is left among {listing([quoted(name) for name in names])} "
            f"({source.form}).\nIf those are not your columns, pass sep= or header= (a line "
            "number). To see why a column is not read as numbers, name it in features=."
        )
    notes += _subtotal_notes(labels)
    return [chosen[name] for name in asked or chosen if name in chosen], labels


def _read(source: Source, grid: Grid, wanted: list[bool]) -> list[Pieces]:
    """The first rows show which columns to try as numbers, and mostly the decimal mark too."""
    numeric = {j for j in numeric_columns(grid.sample) if j < len(wanted) and wanted[j]}
    if isinstance(source, TextFile) and not source.decimal:
        cells = (cell for row in grid.sample for j, cell in enumerate(row.cells) if j in numeric)
        source.decimal = find_decimal(cells)
    return source.columns(grid.lines, len(wanted), numeric)


def _holds_numbers(column: Column, marks: set[str], notes: list[str]) -> bool:
    if not column.is_text:
        return True
    numbers, words = column.census(marks)
    if numbers and numbers >= words:
        return True
    if numbers:
        reason = f"it has {count(numbers, 'number')}, but {count(words, 'cell')} of text"
    elif not words:
        reason = "it has no values"
    elif column.has_units():
        reason = f"it has more than digits, as in {quoted(max(column.cells, key=len))}"
    else:
        return False
    notes.append(f"Took {column.name} as a label: {reason}.")
    return False


def _index_column(grid: Grid) -> int | None:
    """The first column in use, if it has no name."""
    for j, name in enumerate(grid.names if grid.header else []):
        if name:
            break
        if any(cell.strip() for row in grid.sample for cell in row.cells[j : j + 1]):
            return j
    return None


def _score_names(names: list[str]) -> list[str]:
    """PC1 to PCk, if they are the last columns, as `save_scores` writes them."""
    last = names[names.index("PC1") :] if "PC1" in names else []
    return last if last == [f"PC{j + 1}" for j in range(len(last))] else []


def _subtotal_notes(labels: list[Column]) -> list[str]:
    for column in labels[:2]:
        if totals := set(filter(TOTAL.fullmatch, set(column.cells))):
            lines = column.lines[[cell in totals for cell in column.cells]].tolist()
            return [f"Check {on_lines(lines)}: to leave out totals, pass skip={lines[:8]}."]
    return []


def _known(asked: Iterable[str], names: list[str]) -> list[str]:
    cleaned = dict.fromkeys(tidy_name(str(name)) for name in asked)
    if unknown := sorted(cleaned.keys() - set(names)):
        near = get_close_matches(unknown[0], names, 1)
        advice = f" Did you mean {near[0]!r}?" if near else ""
        raise TableError(
            f"There is no column {unknown[0]!r}.{advice}\nThe columns are: {listing(names, 60)}."
        )
    return list(cleaned)
