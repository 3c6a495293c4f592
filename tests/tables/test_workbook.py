from datetime import datetime

import pytest
from openpyxl import Workbook

from pca_exercises import load_table
from pca_exercises.tables import workbook
from tests.tables.reading import labels, refusal, summary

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
