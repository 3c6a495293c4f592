"""A sheet of an Excel workbook as a grid of cells."""

import re
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import numpy as np

from pca_exercises.tables.cells import is_number, marks_shown
from pca_exercises.tables.grid import Grid, as_texts
from pca_exercises.tables.table import TableError, listing, on_lines, require_size

MAX_UNPACKED_BYTES = 400_000_000
MAX_EMPTY_CELLS = 5_000_000
_FILLED_CELL = re.compile(r' r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_FORMULA = re.compile(r' r="[A-Z]+(\d+)"(?![^>]*"str")[^>]*><f[^<]*</f>(?:<v>([^<]*))?')


def is_workbook(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .xls


def read_sheet(path: Path, choice: str | int | None, decimal: str | None) -> Grid:
    """The sheet of this name, or else the only visible one with numbers."""
    try:
        from python_calamine import SheetVisibleEnum, load_workbook
    except ImportError:
        raise TableError(
            "Reading a workbook needs the package python-calamine.",
            "Run this in a cell, and then try again: %pip install python-calamine",
        ) from None
    try:
        unsaved = _inspect(path) if is_zipfile(path) else {}
        with path.open("rb") as stream, load_workbook(stream) as book:
            names = book.sheet_names
            if choice is not None and str(choice) not in names:
                raise TableError(f"There is no sheet {choice!r}.", f"The sheets are: {names}.")
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            offered = shown if choice is None else [str(choice)]
            sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in offered]
        if not is_zipfile(path) and any(s.height * s.width > MAX_EMPTY_CELLS for s in sheets):
            raise TableError("A sheet reaches too far for an .xls file.", "Save it as .xlsx.")
        sheet, *rivals = list(filter(_has_numbers, sheets)) or sheets[:1]
    except TableError:
        raise
    except Exception as error:  # a damaged workbook can fail in any of its parts
        raise TableError(
            f"The file cannot be read as an .xlsx or .xls workbook ({error}).",
            "Open it in your spreadsheet program, and save it as .xlsx without a password.",
        ) from None
    if rivals:
        found = listing([each.name for each in (sheet, *rivals)], 30)
        raise TableError(f"Several sheets have data: {found}.", f"Pass one: sheet={sheet.name!r}.")
    if lines := unsaved.get(f"xl/worksheets/sheet{names.index(sheet.name) + 1}.xml"):
        raise TableError(
            f"The formulas on {on_lines(lines)} have no saved results.",
            "Open the workbook in your spreadsheet program, recalculate it and save it again.",
        )
    grid = _as_grid(sheet, decimal)
    if others := [name for name in names if name != sheet.name]:
        grid.notes.append(f"Sheets not read: {listing(others)}.")
    return grid


def _has_numbers(sheet: Any) -> bool:
    rows = sheet.to_python(nrows=1000)
    return sum(any(is_number(str(value)) for value in row) for row in rows) > 1


def _inspect(path: Path) -> dict[str, list[int]]:
    """Refuses what calamine cannot hold. Gives each sheet's lines with formulas but no results."""
    unsaved = {}
    with ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        require_size(path, sum(part.file_size for part in parts), MAX_UNPACKED_BYTES)
        # A script saves no result, or 0 and a request to calculate. An .ods file fails here.
        no_result = ("", "0") if b"fullCalcOnLoad" in archive.read("xl/workbook.xml") else ("",)
        for name in (part.filename for part in parts if "worksheets/" in part.filename):
            xml = archive.read(name).decode()
            _require_compact(_FILLED_CELL.findall(xml) or [("A", "1")])
            formulas = _FORMULA.findall(xml) if "</f>" in xml else []
            unsaved[name] = sorted({int(line) for line, result in formulas if result in no_result})
    return unsaved


def _require_compact(cells: list[tuple[str, str]]) -> None:
    """calamine takes memory for every cell up to the last one."""
    from openpyxl.utils import column_index_from_string

    column = max({letters for letters, _ in cells}, key=column_index_from_string)
    height = max(int(line) for _, line in cells)
    if height * column_index_from_string(column) > MAX_EMPTY_CELLS + 2 * len(cells):
        raise TableError(
            f"A nearly empty sheet reaches to row {height} and column {column}.",
            "A cell out there holds something, maybe a space. Delete it, or copy the table.",
        )


def _as_grid(sheet: Any, decimal: str | None) -> Grid:
    """Each cell of a merged range gets the value that the sheet shows there."""
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    typed = marks_shown(value for row in rows for value in row if isinstance(value, str))
    mark = decimal or max(".,", key=typed.count)  # stored numbers are written like typed ones
    cells = np.array([[_as_text(value, mark) for value in row] for row in rows], object, ndmin=2)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        area = cells[top : bottom + 1, left : right + 1]
        is_title = (
            left < right and left <= sheet.start[1] and np.count_nonzero(cells[top : top + 1]) < 2
        )
        if not is_title:
            area[:] = area[:1, :1]
    return Grid(as_texts(cells.tolist(), "\t"), "\t", f"sheet {sheet.name!r}", stored_mark=mark)


def _as_text(value: object, decimal: str) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0").replace(".", decimal)
    if isinstance(value, bool):
        return str(value).upper()
    return str(getattr(value, "value", value))  # an error cell holds its text, such as #DIV/0!
