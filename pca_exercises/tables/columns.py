"""Decides whether a column holds numbers, reads them, and spots those that measure nothing."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_exercises.reference import Array
from pca_exercises.tables.cells import CURRENCIES, is_missing, is_number, read_number
from pca_exercises.tables.layout import find_decimal
from pca_exercises.tables.table import Pieces, TableError, count, listing, quoted

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|nr|index|key)\.?$|^(id[\W_]|no\.?$|#$))|[a-z]I[Dd]$|编号")
_CODE_NAME = re.compile(r"(?i)code$|(^|[\W_])(zip|plz|class|label|group|type|target|date)$")
_YEAR_NAME = re.compile(r"(?i)(^|[\W_])(year|jaar|jahr)$|年份")
_WITH_UNIT = re.compile(r"\s*[<>~≤≥-]?\s?\d+([.,]\d+)?\s?[^\d\s]{0,5}\s*")


@dataclass
class Column:
    name: str
    place: int  # in the file, counted from 0
    pieces: Pieces  # text, or numbers if pandas could read them all
    lines: np.ndarray

    @property
    def is_text(self) -> bool:
        return self.pieces[0].dtype == object

    @cached_property
    def cells(self) -> np.ndarray:
        return np.concatenate(self.pieces)

    def census(self, marks: Collection[str]) -> tuple[int, int]:
        """How many cells of this text column are numbers, and how many are words."""
        numbers = words = 0
        for cell, times in Counter(self.cells.tolist()).items():
            if is_number(cell):
                numbers += times
            elif not is_missing(cell) and cell.strip() not in marks:
                words += times
        return numbers, words

    def has_units(self) -> bool:
        return all(_WITH_UNIT.fullmatch(cell) or is_missing(cell) for cell in self.cells)

    def at(self, row: int) -> str:
        return f"{quoted(self.cells[row])} on line {self.lines[row]}"


def settle_decimal(columns: list[Column]) -> str:
    """The decimal mark, from whole columns. It is an error if it matters and they do not tell."""
    texts = [column for column in columns if column.is_text]
    # Not the numbers that a workbook stores as such: those are a subclass of str.
    if mark := find_decimal(c for column in texts for c in column.cells if type(c) is str):
        return mark
    for column in texts:
        for row, cell in enumerate(column.cells):
            point, comma = read_number(cell, "."), read_number(cell, ",")
            if point and comma and point.value != comma.value:
                raise TableError(
                    f"Column {column.name!r} has {column.at(row)}, and nothing in the file shows "
                    f'its decimal mark.\nPass decimal="." if that is {point.value:.12g}, or '
                    f'decimal="," if it is {comma.value:.12g}.'
                )
    return "."


def read_features(
    columns: list[Column], decimal: str, marks: Collection[str]
) -> tuple[Array, list[str]]:
    """The columns side by side, with NaN for missing values, and notes on what was converted."""
    rows = np.empty((len(columns[0].lines), len(columns)), order="F")
    converted, faults, strays = [], {}, []
    for j, column in enumerate(columns):
        if not column.is_text:
            np.concatenate(column.pieces, out=rows[:, j])
            continue
        rows[:, j], unread, dressed = _read_text(column, decimal, marks)
        if unread:
            faults[column.name] = listing([column.at(row) for row in unread], 4)
            strays += [(column.cells[row].strip(), int(column.lines[row])) for row in unread[:4]]
        elif dressed is not None:
            example = f"{quoted(column.cells[dressed])} as {rows[dressed, j]:.12g}"
            converted.append(f"{column.name} ({example})")
    if faults:
        raise TableError(_stray_message(faults, *strays[0], decimal))
    if coded := [number.value for mark in marks if (number := read_number(mark, "."))]:
        rows[np.isin(rows, coded)] = np.nan
    return rows, [f"Read as numbers: {listing(converted)}."] if converted else []


def _read_text(
    column: Column, decimal: str, marks: Collection[str]
) -> tuple[Array, list[int], int | None]:
    """The values, the rows that cannot be read, and the first row that is not a plain number."""
    values = np.full(len(column.cells), np.nan)
    unread, dressed = [], None
    units: dict[str, int] = {}
    for row, cell in enumerate(column.cells):
        if marks and cell.strip() in marks:
            continue
        if number := read_number(cell, decimal):
            values[row] = number.value
            if number.value:
                units.setdefault(number.unit, row)
            if dressed is None and not number.plain:
                dressed = row
        elif not is_missing(cell):
            unread.append(row)
    # A bare 5 among dollars is $5, but among percentages or kilograms it may be anything.
    if len(units) - ("" in units and any(sign in units for sign in CURRENCIES)) > 1:
        raise TableError(
            f"Column {column.name!r} mixes units: {listing(list(map(column.at, units.values())))}."
            f"\nWrite them all one way, or make it a label with exclude={[column.name]}."
        )
    return values, unread, dressed


def _stray_message(faults: dict[str, str], cell: str, line: int, decimal: str) -> str:
    found = [f"  {name}: {cells}" for name, cells in faults.items()]
    other = "," if decimal == "." else "."
    return "\n".join(
        [
            f"Not every cell is a number in {count(len(faults), 'column')}:",
            *found[:8],
            *["  ..."] * (len(found) > 8),
            "Correct the file, or pass one of these:",
            *[f'  decimal="{other}" if that is the decimal mark, and not "{decimal}"']
            * is_number(cell),
            f"  missing_marks={[cell]} if that stands for a missing value",
            f"  exclude={list(faults)[:8]} to take a column as a label",
            f"  skip={[line]} to leave a line out",
        ]
    )


def suspects(names: list[str], rows: Array, padded: Collection[str]) -> list[str]:
    """Notes on features that may not be measurements. `padded` ones have leading zeros."""
    kinds = {
        name: kind
        for name, values in zip(names, rows.T, strict=True)
        if (kind := "codes" if name in padded else _kind(name, values))
    }
    notes = []
    if kinds:
        notes.append(
            "Check these features: "
            f"{listing([f'{name} looks like {kind}' for name, kind in kinds.items()])}. "
            f"If they are not measurements, pass exclude={list(kinds)[:8]}."
        )
    lowest = rows.min(axis=0)
    if constant := [name for name, v in zip(names, rows.T, strict=True) if _is_constant(v)]:
        notes.append(f"The same in every row, and so of no use to PCA: {listing(constant)}.")
    for code in (-99, -999, -9999):
        if coded := [name for name, low in zip(names, lowest, strict=True) if low == code]:
            notes.append(
                f"The lowest value of {listing(coded)} is {code}. "
                f"If that stands for a missing value, pass missing_marks=[{code}]."
            )
    return notes


def _is_constant(values: Array) -> bool:
    return len(values) > 1 and values[0] == values[-1] and (values == values[0]).all()


def _kind(name: str, values: Array) -> str | None:
    if (values[:20] % 1).any() or (values % 1).any():
        return None
    low, high = values.min(), values.max()
    if _YEAR_NAME.search(name) or 1900 <= low <= high <= 2100:
        return "years"
    different = len(np.unique(values))
    serial = different == len(values) >= 5 and (high - low < 1.1 * different or low >= 1e8)
    if _ID_NAME.search(name) or serial:
        return "ids"
    if _CODE_NAME.search(name) or 1 < different <= min(4, len(values) / 5):
        return "codes"
    return None
