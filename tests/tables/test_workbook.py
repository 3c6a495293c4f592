import sys
from datetime import datetime
from zipfile import ZipFile

import pytest
from openpyxl import Workbook, load_workbook

from pca_exercises import load_table
from pca_exercises.intake.worksheets import WorksheetFile
from pca_exercises.tables import workbook
from tests.tables.reading import FILES, labels, refusal, summary

TABLE = [["a", "b"], [1.234, 2], [3.125, 4]]


@pytest.fixture
def book(tmp_path):
    def save(**sheets):
        book = Workbook()  # its first sheet stays empty
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "data.xlsx")
        return tmp_path / "data.xlsx"

    return save


def merged(path, cells):
    saved = load_workbook(path)
    saved["data"].merge_cells(cells)
    saved.save(path)
    return path


def test_a_sheet_with_a_title_a_margin_and_cells_of_every_type(book):
    rows = [
        ["code", "day", "ok", "a", "b"],
        ["A7", datetime(2024, 1, 5), True, 1.234, "2,5"],
        [],
        ["NA", datetime(2024, 1, 6, 9), False, 1 / 4, 7],
        [None, None, None, "#DIV/0!", 1],
        ["Total", None, None, 1.484, 10.5],
    ]
    path = book(data=[["Survey"], [], *([None, *row] for row in rows)])
    table = load_table(path, missing="drop")
    assert (table.rows.tolist(), table.lines.tolist()) == ([[1.234, 2.5], [0.25, 7]], [4, 6])
    assert labels(table) == {
        "code": ["A7", "NA"],
        "day": ["2024-01-05", "2024-01-06 09:00:00"],
        "ok": ["TRUE", "FALSE"],
    }
    assert "Dropped 1 row with missing values: line 7" in summary(table)


def test_several_sheets_are_the_learners_call(book):
    path = book(first=TABLE, second=[["c"], [5], [6]])
    assert "sheet='first'" in refusal(load_table, path)
    assert load_table(path, sheet="second").features == ["c"]
    assert "'second'" in refusal(load_table, path, sheet="third")


def test_a_sheet_of_remarks_is_passed_over(book):
    table = load_table(book(about=[["Survey"], ["Collected in spring"]], data=TABLE))
    assert table.rows.tolist() == TABLE[1:]
    assert "Sheets not read: Sheet, about" in summary(table)


def test_formulas_without_results_are_not_taken_for_gaps(book):
    path = book(data=[*TABLE, [5, "=A4*2"]])
    assert "formulas on line 4" in refusal(load_table, path, missing="mean")


def test_workbooks_that_cannot_be_read(book, load, monkeypatch):
    assert "empty" in refusal(load_table, book())
    assert "save it as .xlsx" in refusal(load, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
    assert "cannot be read" in refusal(load, book(data=TABLE).read_bytes()[:500])
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 1000)
    assert "limit" in refusal(load_table, book(data=TABLE))


@pytest.mark.parametrize("name", ["libreoffice.xlsx", "libreoffice.xls"])
def test_merged_cells_and_formulas_as_libreoffice_saves_them(name):
    table = load_table(FILES / name, sheet="plants")
    assert table.features == ["Leaf length", "Leaf width", "Area"]
    assert table.lines.tolist() == [6, 7, 8, 9, 10, 11]
    assert table.rows[3].tolist() == pytest.approx([7.125, 3.1, 7.125 * 3.1])
    assert labels(table)["Site"] == ["north"] * 3 + ["süd"] * 3
    assert labels(table)["Day"][0] == "2024-03-06"
    assert labels(table)["Remark"][1:] == ["", "", "tall", "", ""]
    assert labels(table)["Remark"][0].startswith("#")
    sales = load_table(FILES / name, sheet="sales")
    assert sales.features == ["Sales 2021", "Sales 2022", "Costs 2021", "Costs 2022"]
    assert labels(sales) == {"Country": ["AT", "BE", "CZ"]}


def test_a_name_merged_over_replicates_takes_no_row_for_names(book):
    rows = [["s1", 0.41, 0.44, 0.4], ["s2", 0.72, 0.69, 0.75], ["s3", 0.18, 0.2, 0.23]]
    path = merged(book(data=[["sample", "Absorbance"], *rows]), "B1:D1")
    assert "header=1" in refusal(load_table, path)
    assert load_table(path, header=1).rows.tolist() == [row[1:] for row in rows]


def test_a_cell_far_from_the_table_is_named():
    assert "row 1048576 and column XFD" in refusal(load_table, FILES / "far_cell.xlsx")


def test_a_merged_range_may_reach_far_past_the_table(book):
    with ZipFile(book(data=[["g", "a", "b"], ["x", 1.5, 2], [None, 2.5, 7]])) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    merged = (
        b'<mergeCells><mergeCell ref="A2:A1048576"/><mergeCell ref="E9:XFD999999"/></mergeCells>'
    )
    with ZipFile(source.filename, "w") as target:
        for name, part in parts.items():
            target.writestr(name, part.replace(b"</sheetData>", b"</sheetData>" + merged))
    assert labels(load_table(source.filename)) == {"g": ["x", "x"]}


def test_a_stored_number_is_not_changed_by_typed_text_or_by_decimal(book):
    path = book(data=[["days", "height"], ["1,2", 1.755], ["2,3", 1.802]])
    for decimal in (None, ".", ","):
        assert load_table(path, decimal=decimal).rows[:, 1].tolist() == [1.755, 1.802]


def test_without_calamine_the_message_says_how_to_get_it(book, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    assert "%pip install python-calamine" in refusal(load_table, book(data=TABLE))


def test_an_open_document_spreadsheet_is_refused(tmp_path):
    with ZipFile(path := tmp_path / "data.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    assert "save it as .xlsx" in refusal(load_table, path).lower()


def test_an_lms_worksheet_may_be_an_xls_file():
    rows = WorksheetFile(FILES / "moodle.xls").read(lambda rows: rows, "a worksheet")
    assert [row[0] for row in rows[:2]] == ["Identifier", "Participant 11"]


def test_a_hidden_sheet_is_read_only_by_its_name(book):
    path = book(shown=TABLE, lists=[["c"], [5], [6]])
    saved = load_workbook(path)
    saved["lists"].sheet_state = "hidden"
    saved.save(path)
    assert load_table(path).features == ["a", "b"]
    assert load_table(path, sheet="lists").features == ["c"]


def test_one_merged_heading_among_plain_names(book):
    rows = [["s1", 4.1, 2.2, 7, 1.5, 9], ["s2", 5.3, 1.9, 4, 2.5, 3], ["s3", 3.8, 2.6, 8, 0.5, 1]]
    path = book(data=[["id", "Leaf", None, "mass", "h", "w"], [None, "length", "width"], *rows])
    features = load_table(merged(path, "B1:C1")).features
    assert features == ["Leaf length", "Leaf width", "mass", "h", "w"]


def test_round_numbers_below_a_merged_name_are_not_taken_for_names_unasked(book):
    rows = [["s1", 20, 25, 30], ["s2", 4.1, 2.2, 7.5], ["s3", 5.3, 1.9, 4.5], ["s4", 3.8, 2.6, 8.5]]
    path = merged(book(data=[["id", "mass", None, "age"], *rows]), "B1:C1")
    assert "header=1" in refusal(load_table, path)
    assert len(load_table(path, header=1).rows) == 4
