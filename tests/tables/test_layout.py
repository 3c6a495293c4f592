"""Text files as people save them: the table is found, or the message says what to pass."""

import csv
import io

import numpy as np
import pytest

from tests.tables.reading import answered, labels, refusal, summary

CLEAN = "name,a,b\nZoë,1.5,20\nBo,-2.25,31\nCy,3,47\n"
ROWS = [[1.5, 20], [-2.25, 31], [3, 47]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAME_TABLE = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "BOM": CLEAN.encode("utf-8-sig"),
    "Unicode Text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "Windows": EUROPEAN.encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "space after commas": CLEAN.replace(",", ", "),
    "sep line": "sep=;\n" + EUROPEAN,
    "title": "Field survey, spring\n\n" + CLEAN,
    "padded title": "Survey;;\nYear;2024;\n;;\n" + EUROPEAN,
    "long preamble": "# setting: on\n" * 150 + CLEAN,
    "group names": ",Size,\n" + CLEAN,
    "units": CLEAN.replace("b\n", "b\n,cm,kg\n"),
    "one unit": CLEAN.replace("b\n", "b\n,(cm),\n"),
    "a unit and dashes": CLEAN.replace("b\n", "b\n,$,-\n"),
    "dashes for units": CLEAN.replace("b\n", "b\n,-,-\n"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": CLEAN.replace("\n", ",\n").replace("b,", "b"),
    "margin": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "totals and source": CLEAN + "Total,2.25,98\n\nSource: a survey,,\n",
    "row count": CLEAN + "(3 rows)\n",
    "Unicode minus": CLEAN.replace("-", "−"),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("-2.25", '"-2,25"'),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_saved_file_reads_as_the_clean_one(load, content):
    table = load(content)
    assert (table.features, table.rows.tolist()) == (["a", "b"], ROWS)
    assert labels(table) == {"name": ["Zoë", "Bo", "Cy"]}


def test_the_summary_names_every_line_left_out_and_keep_undoes_it(load):
    text = "Survey\nname,a,b\n,cm,kg\nx,1.13,51\ny,2.41,92\nTotal,3.54,143\n"
    table = load(text)
    assert table.lines.tolist() == [4, 5]
    for part in (
        "line 1 ('Survey')",
        "line 3 ('cm, kg')",
        "line 6 ('Total, 3.54, 143')",
        "keep=[6]",
    ):
        assert part in summary(table)
    assert load(text, keep=[6]).lines.tolist() == [4, 5, 6]
    assert "as you asked: line 4" in summary(load(text, skip=4))


def test_a_weak_match_is_a_question_only_if_the_row_looks_like_a_total(load):
    text = "a,b\n1,5\n2,9\n4,1\n7,15\n"
    assert len(load(text).rows) == 4
    assert "skip=[5]" in summary(load(text))
    named = "n,a,b\nx,1,5\ny,2,9\nTotal,3,14\n"
    assert "skip=[4]" in refusal(load, named)
    assert len(load(named, keep=[4]).rows) == 3
    assert "skip=[3]" in summary(load("n,a,b\nx,11,25\nSubtotal,71,92\ny,14,31\n"))


@pytest.mark.parametrize("first", ["x,400,410", "country,2019,2020", "setosa,5.1,3.5"])
def test_numbers_on_the_first_line_are_the_learners_call(load, first):
    text = f"{first}\ny,1,2\nz,3,4\n"
    assert all(part in refusal(load, text) for part in ("header=1", "header=False"))
    assert load(text, header=1).features == first.split(",")[1:]
    assert load(text, header=False).lines.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "text",
    [
        ",a,b\n0,1.5,2\n1,3,4\n",
        "Unnamed: 0,a,b\n0,1.5,2\n1,3,4\n",
        '"a" "b"\n"0" 1.5 2\n"1" 3 4\n',
        '"a","b"\n"0",1.5,2\n"1",3,4\n',
        "a\tb\n0\t1.5\t2\n1\t3\t4\n",
    ],
)
def test_an_unnamed_index_is_a_label(load, text):
    table = load(text)
    assert (table.features, table.rows.tolist()) == (["a", "b"], [[1.5, 2], [3, 4]])
    assert labels(table) == {"column 1": ["0", "1"]}


@pytest.mark.parametrize("text", ["# a b\n1 2\n3 4\n", "# a,b\n1,2\n3,4\n"])
def test_numpys_commented_header(load, text):
    assert load(text).features == ["a", "b"]


def test_repeated_and_empty_names_are_told_apart(load):
    table = load("a,a,,b\n1,2,3,4\n5,6,7,8\n")
    assert table.features == ["a", "a (2)", "column 3", "b"]
    assert "a, a (2), column 3, b" in summary(table)


def test_ragged_rows_are_found_however_far_down(load):
    text = "a,b,c\n" + "1.5,2,3\n" * 30_000
    assert "more cells on line 30002" in refusal(load, text + "1,5,2,3\n")
    assert "fewer cells on line 30002" in refusal(load, text + "1,2\n", missing="mean")
    assert "Dropped 1 row" in summary(load(text + "1,2\n", missing="drop"))


def test_unquoted_decimal_commas_between_commas_are_not_row_names(load):
    assert "more cells on lines 2, 3" in refusal(load, "n,a\nx,1,5\ny,2,5\n")


def test_quotes(load):
    table = load('n,a,m\n"two\nlines",1,x\n5" nail,2,3" bolt\n')
    assert (table.lines.tolist(), labels(table)["n"]) == ([2, 4], ["two\nlines", '5" nail'])
    assert "several lines at line 2" in summary(table)
    assert "Line 3 opens a quote" in refusal(load, 'n,a\nx,1\n"y,2\nz,3\n')


def test_another_encoding_can_be_named(load):
    content = "名称,长度\n甲,1\n乙,2\n".encode("gbk")
    assert 'encoding="gbk"' in summary(load(content))
    assert load(content, encoding="gbk").features == ["长度"]
    assert "does not fit" in refusal(load, content, encoding="utf-8")
    assert "encoding=" in refusal(load, CLEAN.encode("utf-16-le"))


@pytest.mark.parametrize("seed", range(60))
def test_random_tables_come_back_exactly(load, seed):
    rng = np.random.default_rng(seed)
    n, d = rng.integers(2, 40), rng.integers(2, 6)
    values = (rng.normal(size=(n, d)) * 10.0 ** rng.integers(0, 6, d)).round(2)
    words = ["a,b", 'say "hi"', "x;y", "two\nlines", "é ü", "tab\there", "plain"]
    names = rng.choice(words, n).tolist()
    sep, decimal, place = rng.choice(list(",;\t")), rng.choice(list(".,")), rng.integers(d + 1)
    rows = [[f"x{j}" for j in range(d)], *(np.char.replace(values.astype(str), ".", decimal))]
    text = io.StringIO()
    text.write("A title\r\n" * rng.integers(3))
    csv.writer(text, delimiter=sep, quoting=int(rng.integers(2))).writerows(
        [*row[:place], name, *row[place:]] for row, name in zip(rows, ["name", *names], strict=True)
    )
    table = load(text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
    assert (table.rows.tolist(), labels(table)) == (values.tolist(), {"name": names})


def test_any_scramble_gives_a_table_or_a_message(load):
    rng = np.random.default_rng(0)
    pieces = [*',,,;\t \n\n\n"#', "1", "2.5", "3,5", "a", "NA", "é", "Total", "PC1", "\r"]
    loaded = 0
    for _ in range(400):
        cells = list(CLEAN)[: rng.integers(3) * 30]
        for _ in range(rng.integers(1, 14)):
            cells.insert(rng.integers(len(cells) + 1), rng.choice(pieces))
        try:
            table = load("".join(cells), missing="mean")
        except ValueError as error:
            assert type(error).__name__ == "TableError", cells
        else:
            loaded += 1
            assert np.isfinite(table.rows).all() and len(table.lines) == len(table.rows)
    assert loaded > 10


def test_bytes_that_fit_no_usual_encoding_give_a_note_and_a_bare_mark_is_empty(load):
    assert 'encoding="gbk"' in summary(load(b"n,a,b\n\x81\x8d\xff,1.5,2\nx,3,7\n"))
    assert "empty" in refusal(load, "".encode("utf-8-sig"))


def test_two_columns_of_whole_numbers_are_not_one_with_decimal_commas(load):
    assert load("x,y\n6,2\n9,2\n6,8\n").rows.tolist() == [[6, 2], [9, 2], [6, 8]]


def test_tabs_that_were_aligned_by_eye(load):
    table = load("City\t\trent\tsun\nOslo\t\t17.5\t203\nBuenos Aires\t9.5\t96\nRome\t\t12\t145\n")
    assert (table.features, table.rows[1].tolist()) == (["rent", "sun"], [9.5, 96])


def test_an_empty_cell_between_tabs_is_still_a_gap(load):
    assert "b (1)" in refusal(load, "a\tb\tc\n1.5\t2\t3\n4.5\t\t6\n7.5\t8\t1\n")


@pytest.mark.parametrize("top", ["Lake data, north\n", "Device,XR\nUser,Lee\n"])
def test_a_title_over_a_table_that_has_no_names(load, top):
    text = top + "1.5,2,3,4\n2.5,7,1,9\n4.5,3,8,2\n"
    assert "header=False" in refusal(load, text)
    table = load(text, header=False)
    assert table.rows[:, 0].tolist() == [1.5, 2.5, 4.5]
    assert "Left out as units or remarks: line 1" in summary(table)


def test_remarks_and_stray_tabs_move_no_value_to_another_column(load):
    rows = "s1\t1.5\t2.5\tN\tdry\ns2\t2.2\t4.7\t\twet\ns3\t3.1\t4.2\tS\ns4\t2.7\t1.9\tS\tdry\n"
    table = load(f"id\ta\tb\tsite\tsoil\n{rows}Source\t\tlab\nDate\ttoday\n")
    assert (labels(table)["site"][1], labels(table)["soil"][1]) == ("", "wet")


def test_one_doubled_tab_far_from_the_sampled_rows(load):
    table = load("a\tb\tc\n" + "1.5\t2\t3\n" * 12 + "4.5\t\t5\t6\n" + "1.5\t2\t3\n" * 200)
    assert table.rows[12].tolist() == [4.5, 5, 6]


def test_a_trailing_separator_and_a_remark_shift_no_name(load):
    table = load("a;b;c\n7.58;42.5;38.4;\n1.25;17.5;90.1;\n3.5;22.1;11.9;\nSource: lab\n")
    assert (table.features, table.rows[0].tolist()) == (["a", "b", "c"], [7.58, 42.5, 38.4])


def test_a_short_row_in_a_wide_table_is_not_padded(load):
    rows = np.random.default_rng(0).normal(size=(12, 250)).round(2).astype(str).tolist()
    del rows[4][0]
    text = "".join(",".join(row) + "\n" for row in [[f"v{j}" for j in range(250)], *rows])
    assert "fewer cells on line 6" in refusal(load, text, missing="mean")


@pytest.mark.parametrize("setting", ["Corrected,yes,yes\n\n", "Operator,n/a,n/a\n"])
def test_a_setting_with_equal_cells_is_no_heading(load, setting):
    assert load(setting + CLEAN, header=1 + setting.count("\n")).features == ["a", "b"]


def test_standards_above_the_table_are_not_joined_to_it(load):
    standards = "".join(f"std{i},{2.5 * i},{0.11 * i:.2f},{i * i + 0.5}\n" for i in range(1, 6))
    samples = "".join(f"s{i},{i % 7}.5,{i % 5}.25,{i}.75\n" for i in range(30))
    table, _ = answered(load, f"Standard,conc,abs,rsd\n{standards}\nid,a,b,c\n{samples}")
    assert (table.features, len(table.rows)) == (["a", "b", "c"], 30)


def test_a_failed_first_reading_can_be_filled(load):
    text = CLEAN.replace("b\n", "b\nAl,n.d.,n.d.\n")
    assert load(text, missing_marks=["n.d."], missing="mean").lines.tolist() == [2, 3, 4, 5]
