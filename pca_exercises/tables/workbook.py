"""A sheet of an Excel workbook as a grid of cells."""

import re
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import numpy as np

from pca_exercises.tables.cells import is_number, marks_shown
from pca_exercises.tables.grid import Grid, joined
from pca_exercises.tables.table import TableError, listing, on_lines, require_size

MAX_UNPACKED_BYTES = 400_000_000
MAX_EMPTY_CELLS = 5_000_000
_FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_FORMULA = re.compile(rb' r="[A-Z]+(\d+)"([^>]*)><f[^>]*(?:/>|>[^<]*</f>)(?:<v>([^<]*))?')


def is_workbook(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .xls


def read_sheet(path: Path, choice: str | int | None, decimal: str | None) -> Grid:
    """The sheet of this name, or else the only one with data."""
    try:
        from python_calamine import SheetVisibleEnum, load_workbook
    except ImportError:
        raise TableError(
            "Reading a workbook needs the package python-calamine.",
            "Run this in a cell, and then try again: %pip install python-calamine",
        ) from None
    require_size(path, path.stat().st_size, MAX_UNPACKED_BYTES)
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
        sheet, *rivals = list(filter(_has_data, sheets)) or sheets[:1]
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


def _has_data(sheet: Any) -> bool:
    rows = sheet.iter_rows() if sheet.height else []
    numbered = (row for row in rows if any(is_number(str(value)) for value in row))
    return len(list(islice(numbered, 2))) == 2


def _inspect(path: Path) -> dict[str, list[int]]:
    """Refuses what calamine cannot hold. Gives each sheet's lines with formulas but no results."""
    unsaved = {}
    with ZipFile(path) as archive:
        archive.getinfo("xl/workbook.xml")  # .ods has none; calamine would miss its merged cells
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        require_size(path, sum(part.file_size for part in parts), MAX_UNPACKED_BYTES)
        for part in filter(lambda part: "worksheets/" in part.filename, parts):
            _require_compact(_FILLED_CELL.findall(xml := archive.read(part)))
            formulas = _FORMULA.findall(xml) if b"</f>" in xml else []
            # Some scripts save no result, and others 0 for each.
            if len(formulas) < 3 or any(result != b"0" for *_, result in formulas):
                formulas = [cell for cell in formulas if not cell[2] and b'"str"' not in cell[1]]
            unsaved[part.filename] = sorted({int(line) for line, *_ in formulas})
    return unsaved


def _require_compact(cells: list[tuple[bytes, bytes]]) -> None:
    """calamine takes memory for every cell up to the last one."""
    letters = max({column for column, _ in cells}, key=lambda text: (len(text), text), default=b"")
    width = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
    height = max((int(line) for _, line in cells), default=0)
    if height * width > MAX_EMPTY_CELLS + 2 * len(cells):
        raise TableError(
            f"A nearly empty sheet reaches to row {height} and column {letters.decode()}.",
            "A cell out there holds something, maybe a space. Delete it, or copy the table.",
        )


def _as_grid(sheet: Any, decimal: str | None) -> Grid:
    """Each cell of a merged range gets the value that the sheet shows there."""
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    typed = marks_shown(value for row in rows for value in row if isinstance(value, str))
    mark = decimal or max(".,", key=typed.count)  # stored numbers are written like typed ones
    cells = np.array([[_as_text(value, mark) for value in row] for row in rows], object, ndmin=2)
    merged = set[int]()
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        area = cells[top : bottom + 1, left : right + 1]
        if not area.size or not area[0, 0]:
            continue
        if right > left and left <= sheet.start[1] and np.count_nonzero(cells[top]) == 1:
            continue  # a title or a remark
        area[:] = area[0, 0]
        merged.update(range(top + 1, top + len(area) + (1 if right > left else 0)))
    grid = Grid([joined(row, "\t") for row in cells.tolist()], "\t", f"sheet {sheet.name!r}")
    grid.stored_mark, grid.merged = mark, merged
    return grid


def _as_text(value: object, decimal: str) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0").replace(".", decimal)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(getattr(value, "value", value))  # an error cell holds its text, such as #DIV/0!
