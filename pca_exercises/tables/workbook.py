"""The cells of an Excel workbook, by line and by column."""

import warnings
import zipfile
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from pca_exercises.tables.cells import StoredNumber, is_number
from pca_exercises.tables.layout import Row, find_decimal
from pca_exercises.tables.table import Pieces, TableError, listing, on_lines, require_size

MAX_UNPACKED_BYTES = 400_000_000


class Sheet:
    """One sheet of a workbook, with its cells as text. Lines are the sheet's row numbers."""

    sep = None

    def __init__(self, path: Path, sheet: str | int | None, decimal: str | None) -> None:
        try:
            # openpyxl warns of styles and extensions, which have no bearing on the values.
            with warnings.catch_warnings(action="ignore"):
                name, others, values = _read_sheet(path, sheet)
        except TableError:
            raise
        except Exception as error:  # a damaged workbook can fail in any of openpyxl's parts
            raise TableError(
                f"{path.name} cannot be read as an Excel workbook ({error}). "
                "Open it in your spreadsheet program and save it as .xlsx or CSV."
            ) from None
        self.form = f"sheet {name!r}"
        self.notes = [f"Sheets not read: {listing(others)}."] if others else []
        # Only numbers that were typed as text have a decimal mark.
        typed = [value for value in values.flat if isinstance(value, str)]
        self.decimal = decimal or find_decimal(typed)
        self._values = values
        filled = (any(str(value).strip() for value in row) for row in values)
        self.widths = np.array([False, *filled]) * values.shape[1]

    def row(self, line: int) -> Row:
        return Row(line, [_cell_text(value) for value in self._values[line - 1]])

    def may_have_row_names(self, header: Row) -> bool:
        return False

    def columns(self, lines: list[int], width: int, numeric: set[int]) -> list[Pieces]:
        body = self._values[np.array(lines) - 1]
        return [(np.array(list(map(_cell_text, column)), object),) for column in body.T]


def _read_sheet(path: Path, sheet: str | int | None) -> tuple[str, list[str], np.ndarray]:
    import pandas as pd

    with zipfile.ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        require_size(path, sum(part.file_size for part in parts), MAX_UNPACKED_BYTES)
        has_formulas = any(b"</f>" in archive.read(part) for part in parts)

    def read(name: str, **options: bool) -> np.ndarray:
        frame = pd.read_excel(
            path, name, header=None, dtype=object, na_filter=False, engine="openpyxl",
            engine_kwargs=options,
        )  # fmt: skip
        return frame.to_numpy()

    with pd.ExcelFile(path, engine="openpyxl") as file:
        name = _choose_sheet(file.book.worksheets, sheet)
        others = [other for other in file.sheet_names if other != name]
    values = read(name)
    if has_formulas:
        _require_results(values, read(name, data_only=False))
    return name, others, values


def _choose_sheet(sheets: list[Any], choice: str | int | None) -> str:
    names = [sheet.title for sheet in sheets]
    if choice is not None:
        if str(choice) not in names:
            raise TableError(f"There is no sheet {choice!r}. Pass one of these names: {names}.")
        return str(choice)
    used = [sheet.title for sheet in sheets if sheet.sheet_state == "visible" and _has_data(sheet)]
    if len(used) > 1:
        raise TableError(
            f"The workbook has data on several sheets: {listing(used, 30)}.\n"
            f"Choose one, such as sheet={used[0]!r}."
        )
    return (used or names)[0]


def _has_data(sheet: Any) -> bool:
    """Whether several rows hold numbers, unlike those of an empty sheet or a page of remarks."""
    sheet.reset_dimensions()  # some programs state a wrong size
    rows = (row for row in sheet.values if any(is_number(str(value)) for value in row))
    return len(list(islice(rows, 2))) == 2


def _require_results(values: np.ndarray, formulas: np.ndarray) -> None:
    """A workbook that a script wrote has formulas without results, which would read as empty."""
    results = {
        (i, j): values[i, j] if i < len(values) and j < values.shape[1] else ""
        for (i, j), formula in np.ndenumerate(formulas)
        if isinstance(formula, str) and formula.startswith("=")
    }
    if results and all(result == "" for result in results.values()):
        raise TableError(
            f"The formulas on {on_lines(sorted({i + 1 for i, _ in results}))} have no saved "
            "results. Open the workbook in your spreadsheet program and save it again."
        )


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return StoredNumber(value) if value == value else "#N/A"  # pandas gives errors as NaN
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
