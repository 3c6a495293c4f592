"""Faults and oddities that lie far from the rows that the layout is judged by."""

import csv

import numpy as np
import pytest

from pca_exercises import load_table
from pca_exercises.tables import TableError
from pca_exercises.tables.grid import Grid
from tests.tables.reading import refusal


@pytest.mark.parametrize("seed", range(10))
def test_every_row_keeps_its_values_and_its_line(seed, tmp_path):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(60, 2)).round(3)
    labels = rng.choice(["plain", "a, b", "two\nlines", "007"], 60)
    text, starts = "name,x,y\n", []
    for label, (x, y) in zip(labels, rows, strict=True):
        text += "\n" * (rng.random() < 0.1)
        starts.append(text.count("\n") + 1)
        text += f'"{label}",{x},{y}\n' if label != "plain" else f"{label},{x},{y}\n"
    (tmp_path / "a.csv").write_bytes(text.encode()[: -1 if seed % 2 else None])
    table = load_table(tmp_path / "a.csv")
    assert table.rows.tolist() == rows.tolist()
    assert table.labels["name"].tolist() == labels.tolist()
    assert table.lines.tolist() == starts


def test_a_long_run_of_words_is_not_read_as_numbers(tmp_path):
    cells = [*range(1002), *["TRUE"] * 331]
    (tmp_path / "a.csv").write_text("x,y\n" + "".join(f"1.5,{cell}\n" for cell in cells))
    with pytest.raises(TableError, match="on line 1004"):
        load_table(tmp_path / "a.csv")


@pytest.mark.parametrize("seed", range(10))
def test_a_line_has_as_many_cells_as_the_csv_module_finds(seed):
    rng = np.random.default_rng(seed)
    cells = ["", "a", "b é", '"a,b"', '"say ""hi"", Bo"', '5" nail', '"two\nlines"']
    text = "\n".join(",".join(["x", *rng.choice(cells, rng.integers(6))]) for _ in range(300))
    widths = [len(row) for row in csv.reader(text.splitlines(keepends=True))]
    grid = Grid(text.split("\n"), ",", "")
    assert [len(grid.row(line).cells) for line in grid.texts] == widths


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_an_accent_far_down_the_file_is_read(encoding, tmp_path):
    text = "site,x,y\n" + "north,1.5,2\n" * 50 + "Zürich,2.5,3\n"
    (tmp_path / "a.csv").write_text(text, encoding)
    assert load_table(tmp_path / "a.csv").labels["site"][-1] == "Zürich"


@pytest.mark.parametrize("place", [0, 150_000])
def test_a_long_and_a_short_row_do_not_hide_each_other(load, place):
    text = "a,b,c\n" + "1.5,2,3\n" * place + "1,5,2,3\n1,2\n" + "1.5,2,3\n" * 50
    assert f"more cells on line {place + 2}" in refusal(load, text, missing="drop")
