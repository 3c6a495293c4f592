"""What becomes a feature, what a label, and how numbers and missing values are read."""

import pytest

from tests.tables.reading import labels, refusal, summary


def with_column(*cells):
    return "b;a\n" + "".join(f"{row}.5;{cell}\n" for row, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234.5", 1234.5),
        ("1\u202f234\u202f567", 1234567),
        ("1'234.5", 1234.5),
        ("12,34,567", 1234567),
        ("12.5%", 0.125),
        ("-$1,200", -1200),
        ("3.5 €", 3.5),
        ("(250)", -250),
        ("2.5-", -2.5),
        ("39.1 mm", 39.1),
        ("１２．５", 12.5),
        ("−1e−3", -0.001),
    ],
)
def test_dressed_numbers_are_read_and_reported(load, cell, value):
    table = load(with_column(cell, cell))
    assert table.rows[:, 1].tolist() == [value, value]
    assert "Read as numbers: a (" in summary(table)


@pytest.mark.parametrize("rows_before", [1, 5000])
def test_small_numbers_keep_their_digits(load, rows_before):
    table = load(with_column(*["1"] * rows_before, "0.00000000000000000123456"))
    assert table.rows[-1, 1] == pytest.approx(1.23456e-18, rel=1e-12, abs=0)


@pytest.mark.parametrize("cells", [("5%", "7"), ("$5", "€7"), ("5 kg", "700 g"), ("5 kg", "700")])
def test_mixed_units_are_refused(load, cells):
    assert "mixes units" in refusal(load, with_column(*cells))


@pytest.mark.parametrize("rows_before", [0, 5000])
@pytest.mark.parametrize("mark", ".,")
def test_a_mark_that_could_be_either_is_asked_for(load, mark, rows_before):
    text = "a;b\n" + "1;2\n" * rows_before + f"1{mark}234;5\n7;8\n"
    assert f"'1{mark}234' on line {rows_before + 2}" in refusal(load, text)
    assert load(text, decimal=mark).rows[-2, 0] == 1.234
    assert load(text, decimal=".,".replace(mark, "")).rows[-2, 0] == 1234
    assert load(text + f"0{mark}5;1\n").rows[-3, 0] == 1.234


@pytest.mark.parametrize("rows_before", [0, 3, 300_000])
@pytest.mark.parametrize("stray", ["oops", "inf", "2,5"])
def test_a_stray_cell_is_reported_by_column_and_line(load, stray, rows_before):
    text = "b;a\n" + "0.5;1.5\n" * rows_before + f"0.5;{stray}\n" + "0.5;1.5\n" * 2
    assert f"a: '{stray}' on line {rows_before + 2}" in refusal(load, text, missing="drop")


def test_each_remedy_for_a_stray_word_works(load):
    text = with_column("1", "n.d.", "3")
    assert load(text, missing_marks=["n.d."], missing="mean").rows[:, 1].tolist() == [1, 2, 3]
    assert labels(load(text, exclude=["a"])) == {"a": ["1", "n.d.", "3"]}
    assert load(text, skip=[3]).lines.tolist() == [2, 4]


@pytest.mark.parametrize("gap", ["", " ", "NA", "n/a", "NaN", "null", "-", "?", ".", "#DIV/0!"])
def test_missing_values_are_an_explicit_choice(load, gap):
    text = with_column("1", gap, "4")
    message = refusal(load, text)
    assert all(part in message for part in ("a (1)", "line 3", '"drop"', '"mean"'))
    dropped, filled = load(text, missing="drop"), load(text, missing="mean")
    assert dropped.lines.tolist() == [2, 4]
    assert "Dropped 1 row with missing values: line 3" in summary(dropped)
    assert filled.rows[:, 1].tolist() == [1, 2.5, 4]
    assert "Filled 1 missing value" in summary(filled)


def test_a_number_that_stands_for_missing(load):
    text = with_column("1", "-999", "3")
    assert "missing_marks=[-999]" in summary(load(text))
    assert load(text, missing_marks=[-999], missing="mean").rows[1, 1] == 2


@pytest.mark.parametrize(
    "cells",
    [
        ["NA", "None", "EU"],
        ["2024-01-05", "05.01.2024", "1/5/24"],
        ["TRUE", "false", "True"],
        [" x", "x ", ""],
        ["007", "1.50", "1e3"],
    ],
)
def test_labels_are_exactly_as_in_the_file(load, cells):
    assert labels(load(with_column(*cells), features=["b"])) == {"a": cells}


@pytest.mark.parametrize(
    ("cells", "reason"),
    [(["", "NA"], "no values"), (["1", "x", "y"], "'x'"), (["<5", "17 ppm"], "'17 ppm'")],
)
def test_a_column_that_nearly_is_a_feature_says_why_not(load, cells, reason):
    table = load(with_column(*cells))
    assert table.features == ["b"]
    assert reason in summary(table)


def test_a_column_that_starts_far_down_is_a_feature(load):
    assert load(with_column(*[""] * 5000, "7"), missing="drop").rows.tolist() == [[5000.5, 7]]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (range(101, 121), "ids"),
        ([2007, 2009] * 10, "years"),
        ([1, 2, 3] * 7, "codes"),
        (["01067", "80331", "20095"], "codes"),
    ],
)
def test_numbers_that_measure_nothing_are_pointed_out(load, cells, kind):
    table = load(with_column(*cells))
    assert table.features == ["b", "a"]
    assert f"a looks like {kind}" in summary(table)


def test_choosing_columns(load):
    text = "name,height,mass\nx,1,2\ny,3,5\n"
    assert load(text, features=["mass", "height"]).rows.tolist() == [[2, 1], [5, 3]]
    assert load(text, exclude="height").features == ["mass"]
    assert "Did you mean 'height'?" in refusal(load, text, exclude=["Height"])
    assert "name: 'x' on line 2" in refusal(load, text, features=["name"])
    assert "No column of numbers" in refusal(load, text, exclude=["height", "mass"])


def test_bare_zeros_belong_to_any_unit(load):
    assert load(with_column("0", "5 mg", "0", "0")).rows[:, 1].tolist() == [0, 5, 0, 0]


def test_names_such_as_pc1_do_not_make_a_file_of_scores(load):
    assert len(load("id,PC1,PE1,PC2\nu,1.5,2,3\nv,2.5,7,1\n").features) == 3
