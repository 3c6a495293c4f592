import csv

import numpy as np
import pytest
from openpyxl import load_workbook

from pca_exercises import load_table, save_scores
from pca_exercises.datasets import Dataset
from tests.tables.reading import labels, refusal

RISKY = ["=1+1", "+31", "-x", "@a", " =1", "007", "1234567890123456789", "2E5"]
TEXTS = [*RISKY, "'=1", "'tis", "Zoë, 李", 'a "b"\nc', "NA", "#N/A", "", "Total", "12"]
SCORES = np.random.default_rng(0).normal(size=(len(TEXTS), 2))
DATA = Dataset(SCORES, ["a", "b"], {"=name": np.array(TEXTS), "year": np.full(len(TEXTS), "2007")})


@pytest.mark.parametrize("name", ["scores.csv", "scores.XLSX"])
def test_saved_scores_load_again(tmp_path, name):
    save_scores(tmp_path / name, SCORES, DATA)
    table = load_table(tmp_path / name)
    assert (table.features, labels(table)) == (["PC1", "PC2"], labels(DATA))
    np.testing.assert_allclose(table.rows, SCORES, rtol=1e-13)


def test_a_csv_file_guards_formulas_and_codes_but_not_scores(tmp_path):
    save_scores(tmp_path / "s.csv", SCORES, DATA)
    with (tmp_path / "s.csv").open(encoding="utf-8", newline="") as file:
        assert file.read(1) == "\ufeff"
        header, *rows = csv.reader(file)
    assert header == ["'=name", "year", "PC1", "PC2"]
    assert [row[0] for row in rows[: len(RISKY)]] == [f"'{text}" for text in RISKY]
    assert [float(row[2]) for row in rows] == SCORES[:, 0].tolist()


def test_a_workbook_holds_labels_as_text(tmp_path):
    save_scores(tmp_path / "s.xlsx", SCORES, DATA)
    names, _, first, _ = load_workbook(tmp_path / "s.xlsx").active.columns
    assert [cell.value or "" for cell in names] == ["=name", *TEXTS]
    assert {(cell.data_type, cell.number_format) for cell in names if cell.value} == {("s", "@")}
    assert {cell.data_type for cell in first[1:]} == {"n"}


def test_the_data_is_never_overwritten(load, tmp_path, monkeypatch):
    table = load("PC1,a\nx,1\ny,2\n")
    (tmp_path / "link.csv").hardlink_to(tmp_path / "data.csv")
    monkeypatch.chdir(tmp_path)
    for name in ("data.csv", "link.csv"):
        assert "holds your data" in refusal(save_scores, name, table.rows, table)
    assert (tmp_path / "data.csv").read_bytes() == b"PC1,a\nx,1\ny,2\n"
    save_scores("scores.csv", table.rows[:, 0], table)
    assert labels(load_table("scores.csv")) == {"PC1 (2)": ["x", "y"]}


def test_a_refusal_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "s.xlsx").write_bytes(b"earlier")
    bell = Dataset(SCORES[:1], ["a", "b"], {"name": np.array(["\a"])})
    assert "Save as .csv" in refusal(save_scores, path, bell.rows, bell)
    assert f"shape ({len(TEXTS)}, k)" in refusal(save_scores, path, SCORES.T, DATA)
    assert "NaN" in refusal(save_scores, path, SCORES * np.nan, DATA)
    assert "order" in refusal(save_scores, path, DATA, SCORES)
    assert ".csv or .xlsx" in refusal(save_scores, tmp_path / "s.xls", SCORES, DATA)
    assert "folder" in refusal(save_scores, tmp_path / "absent" / "s.csv", SCORES, DATA)
    assert path.read_bytes() == b"earlier"
