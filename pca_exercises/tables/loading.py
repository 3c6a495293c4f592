"""`load_table`: from a file to features and labels."""

import csv
import os
import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

import numpy as np

from pca_exercises.reference import Array
from pca_exercises.tables.columns import Column, read_features, settle_decimal, suspects
from pca_exercises.tables.gaps import settle_gaps
from pca_exercises.tables.grid import Grid, Source, find_grid
from pca_exercises.tables.paths import typed_path
from pca_exercises.tables.sorting import sort_columns
from pca_exercises.tables.table import Table, TableError, count, on_lines
from pca_exercises.tables.textfile import TextFile
from pca_exercises.tables.workbook import Sheet


def load_table(
    path: str | os.PathLike[str],
    *,
    features: Iterable[str] | None = None,
    exclude: Iterable[str] = (),
    missing: Literal["drop", "mean"] | None = None,
    missing_marks: Iterable[str | float] = (),
    header: int | None = None,
    skip: Iterable[int] = (),
    keep: Iterable[int] = (),
    sep: str | None = None,
    decimal: Literal[".", ","] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a CSV, TSV or .xlsx file. Display the result to see what was taken as what.

    Columns of numbers become `.rows`, named by `.features`; the others become `.labels`, as text.

    features       the columns to analyse, in this order (default: all that hold numbers)
    exclude        columns of numbers to take as labels, such as ids and years
    missing        "drop" the rows with missing values, or fill in the column's "mean"
    missing_marks  further spellings of a missing value, such as "n.d." or -999

    The rest is found from the file, and a message asks for it where the file is ambiguous:

    header         the line with the column names, counted from 1, or False if there is none
    skip, keep     lines to leave out; lines to keep although they look like units or totals
    sep, decimal   the character between cells; the decimal mark
    sheet          the name of a workbook's sheet
    encoding       the encoding of a text file, such as "gbk"
    """
    _require_options(missing, decimal, sep, header)
    file = typed_path(path)
    marks = {str(mark).strip() for mark in _several(missing_marks)}
    try:
        source = _open(file, sep, decimal, sheet, encoding)
        grid = find_grid(source, header, _line_numbers(skip), _line_numbers(keep))
    except csv.Error as error:
        raise TableError(f"{file.name} is not a table: {error}.") from None
    notes = source.notes + grid.notes
    asked = None if features is None else _several(features)
    chosen, others = sort_columns(source, grid, asked, _several(exclude), marks, notes)
    mark = source.decimal or settle_decimal(chosen)
    rows, converted = read_features(chosen, mark, marks)
    names, lines = [column.name for column in chosen], chosen[0].lines
    notes += converted + _short_row_notes(grid, chosen, missing)
    if _ends_in_sums(rows) and lines[-1] not in _line_numbers(keep):
        raise TableError(
            f"Line {lines[-1]} holds the sums of the lines above it.\nPass skip=[{lines[-1]}] if "
            f"it is a row of totals, or keep=[{lines[-1]}] if it is an observation."
        )
    stay, settled = settle_gaps(rows, names, lines, missing)
    rows = rows if stay.all() else rows[stay]
    padded = [column.name for column in chosen if _has_leading_zeros(grid, column)]
    return Table(
        rows,
        names,
        {column.name: column.cells[stay] for column in others},
        lines=lines[stay],
        path=file.resolve(),
        form=source.form + (", decimal commas" if mark == "," else ""),
        notes=(*notes, *settled, *suspects(names, rows, padded)),
    )


def _open(
    file: Path, sep: str | None, decimal: str | None, sheet: str | None, encoding: str | None
) -> Source:
    try:
        with file.open("rb") as stream:
            start = stream.read(4)
    except OSError as error:
        raise TableError(_cannot_open(file, error)) from None
    if start == b"\xd0\xcf\x11\xe0":
        raise TableError(
            f"{file.name} is an old Excel workbook (.xls), or has a password. "
            "Open it and save it as .xlsx without a password, or as CSV."
        )
    if start == b"PK\x03\x04":
        return Sheet(file, sheet, decimal)
    return TextFile(file, sep, decimal, encoding)


def _cannot_open(file: Path, error: OSError) -> str:
    if os.path.isdir(file):  # noqa: PTH112 (Path.is_dir raises for some faulty paths)
        return f"{file} is a folder. Name a file in it."
    if not isinstance(error, FileNotFoundError):
        return f"Cannot open {file}: {error.strerror}. If another program has it open, close it."
    near = get_close_matches(file.name, [other.name for other in file.parent.glob("*.*")], 1)
    advice = f"Did you mean {near[0]!r}?" if near else "Put it beside the notebook."
    return f"There is no file {file}. {advice}"


def _has_leading_zeros(grid: Grid, column: Column) -> bool:
    cells = (cell for row in grid.sample for cell in row.cells[column.place : column.place + 1])
    return any(cell.isdigit() and cell[0] == "0" and len(cell) > 1 for cell in cells)


def _short_row_notes(grid: Grid, chosen: list[Column], missing: str | None) -> list[str]:
    needed = max(column.place for column in chosen) + 1
    # Which cell was left out is unknown, so the others may stand in the wrong columns.
    if missing != "drop" and (lines := [line for line, n in grid.short.items() if n < needed]):
        raise TableError(
            f"The table has {count(len(grid.names), 'column')}, but there are fewer cells on "
            f"{on_lines(lines)}, so values may have slipped into the wrong column.\n"
            f'Correct the file, or leave those rows out with missing="drop" or skip={lines[:8]}.'
        )
    if not grid.short:
        return []
    return [f"Too few cells on {on_lines(list(grid.short))}: took the last ones as empty."]


def _ends_in_sums(rows: Array) -> bool:
    given = ~np.isnan(rows[-1]) & (rows[-1] != 0)
    if len(rows) < 4 or given.sum() < 2:
        return False
    return all(
        np.isclose(np.nansum(rows[:-1, j]), rows[-1, j], 1e-4, 0) for j in given.nonzero()[0]
    )


def _several(values: Any) -> list[Any]:
    """Accept exclude="year" for exclude=["year"]."""
    if isinstance(values, Iterable) and not isinstance(values, str):
        return list(values)
    return [] if values is None else [values]


def _line_numbers(values: Iterable[int]) -> set[int]:
    lines = _several(values)
    if not all(isinstance(line, int | np.integer) and line > 0 for line in lines):
        raise TableError(f"skip and keep take line numbers, counted from 1, not {values!r}.")
    return set(lines)


def _require_options(missing: object, decimal: object, sep: object, header: object) -> None:
    if missing not in (None, "drop", "mean"):
        raise TableError(f'missing must be "drop" or "mean", not {missing!r}.')
    if decimal not in (None, ".", ","):
        raise TableError(f'decimal must be "." or ",", not {decimal!r}.')
    if sep is not None and not re.fullmatch(r'(?![\w"])[\t -~]', str(sep)):
        raise TableError(f'sep must be one character, such as ";" or "\\t", not {sep!r}.')
    # Not 0: to those who know pandas it means the first line, and to Python it equals False.
    if not (header is None or header is False or isinstance(header, int) and header > 0):
        raise TableError("header must be a line number, counted from 1, or False if there is none.")
