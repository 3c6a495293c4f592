"""The CSV, the feedback and the report agree after every command."""

import re
import sqlite3
from contextlib import closing
from unittest.mock import patch
from zipfile import ZipFile

import pytest
from nbformat.v4 import new_markdown_cell

from pca_exercises.classroom.grades import Grade
from pca_exercises.cli import main
from pca_exercises.export import exporting, views
from pca_exercises.export.grades_csv import totals_csv
from pca_exercises.export.views import feedback_path, report_path
from tests.grading.classes import COMMAND, feedback, grade_command, mark, rows, run
from tests.grading.lesson import WRONG_CENTRE, answered, cell_named, hand_in
from tests.handouts.commands import nbgrader
from tests.handouts.small_course import answer_cell, editing
from tests.intake.downloads import read_csv
from tests.pages.made_up import RIGHT, UNMARKED, learner, part


@pytest.fixture
def graded(unit_class, regrade):
    hand_in(unit_class, "one")
    regrade(unit_class)
    return unit_class


def command(classroom, name, *options):
    assignment = [] if name == "update" else ["unit"]
    return main(["class", name, str(classroom.root), *assignment, *options])


def scores(classroom):
    """As the two CSVs, the feedback and the report show it."""
    header = feedback(classroom, "one").partition('<div class="points">')[2].partition("<small>")[0]
    report = report_path(classroom, "unit").read_text("utf-8").partition('id="roster"')[2]
    return {
        rows(classroom)["one"]["score"],
        rows(classroom, "all")["one"]["score"],
        header.strip(),
        re.search(r'<td class="figure">(.*?)</td>', report)[1],
    }


@pytest.mark.parametrize("words", [["report"], ["update"], ["export", "--to", "canvas"]])
def test_any_command_brings_a_mark_into_every_view(graded, words):
    mark(graded, "one", 3.5, "Say why.\n=1+1")
    assert command(graded, *words) == 0
    assert scores(graded) == {"16.5"}
    assert rows(graded)["one"]["comments"] == "why: Say why.\n=1+1"


def test_a_comment_on_an_answer_without_a_test_is_shown(graded, regrade):
    with editing(graded.source / "unit" / "second.ipynb") as source:
        source.cells += [new_markdown_cell("Try a third."), answer_cell("triple", "x = 3")]
    regrade(graded)
    with graded.gradebook() as gradebook:
        gradebook.find_comment("triple", "second", "unit", "one").manual_comment = "A <neat> way."
        gradebook.db.commit()
    command(graded, "report")
    assert re.search("Try a third.*A &lt;neat&gt; way", feedback(graded, "one"), re.DOTALL)
    assert rows(graded)["one"]["comments"] == "triple: A <neat> way."
    assert scores(graded) == {"13"}


def test_replaced_work_has_no_score_anywhere_until_it_is_graded(graded, regrade):
    hand_in(graded, "one", first=answered(centre=WRONG_CENTRE))
    assert command(graded, "export", "--to", "canvas") == 1
    assert scores(graded) == {""}
    assert regrade(graded).changed_scores == {"one": (13, 10)}
    assert scores(graded) == {"10"}


def test_a_mark_above_points_that_nbgrader_lowered_is_not_final(graded, regrade):
    mark(graded, "one", 4)
    with editing(graded.source / "unit" / "second.ipynb") as source:
        cell_named(source, "why").metadata.nbgrader.points = 3
    nbgrader("generate_assignment", "unit", "--force", cwd=graded.root)
    command(graded, "report")
    assert scores(graded) == {""}
    [grade] = regrade(graded).grades
    assert (grade.to_review, grade.is_final) == (["why"], False)


def test_nbgraders_own_feedback_gives_way_to_ours(graded):
    nbgrader("generate_feedback", "unit", "--force", cwd=graded.root)
    folder = feedback_path(graded, "unit", "one").parent
    assert {path.name for path in folder.iterdir()} == {"first.html", "second.html"}
    command(graded, "report")
    assert [path.name for path in folder.iterdir()] == ["feedback.html"]


def test_pages_made_on_all_cores_are_not_made_again(graded, monkeypatch):
    monkeypatch.setattr(views, "PAGES_FOR_ALL_CORES", 1)
    mark(graded, "one", 3.5)
    command(graded, "report")
    assert scores(graded) == {"16.5"}
    monkeypatch.delattr(views, "feedback_page")
    assert command(graded, "report") == 0


def test_a_view_is_never_read_back(graded, regrade):
    for path in [*graded.grades.iterdir(), feedback_path(graded, "unit", "one")]:
        path.write_text("student_id,status,score\none,graded,99\n")
    assert regrade(graded).changed_scores == {}
    assert scores(graded) == {"13"}


def test_a_score_that_another_program_changed_is_stale(graded, regrade):
    with graded.store() as db:
        db.execute("UPDATE grade SET auto_score = 0 WHERE auto_score = 4")
    command(graded, "report")
    assert scores(graded) == {""}
    assert regrade(graded).grades[0].score == 13


def test_a_run_with_nothing_to_do_loads_neither_nbgrader_nor_the_sandbox(graded):
    words = grade_command(graded)[len(COMMAND) :]
    script = f"import sys, pca_exercises.cli as c; c.main({words}); print(*sys.modules)"
    modules = run([COMMAND[0], "-c", script]).split()
    assert "pca_exercises.grading.whole_class" in modules
    assert not {"nbgrader", "pca_exercises.scoring.sandbox.warming", "psutil"} & set(modules)


def test_a_gradebook_that_formgrader_is_writing_gives_one_line(graded, tmp_path):
    hand_in(graded, "two").parent.rename(tmp_path / "two")
    with closing(sqlite3.connect(graded.database)) as formgrader:
        formgrader.execute("BEGIN IMMEDIATE")
        error = run(grade_command(graded, "--from", str(tmp_path)), expect=1)
    assert "formgrader" in error and error.count("\n") == 1


def test_the_totals_count_missing_work_as_0_and_wait_for_ungraded_work():
    def absent(student_id, **fields):
        return Grade(student_id, "", 2, **fields)

    first = [learner(student_id, only=[RIGHT]) for student_id in "abcde"]
    second = [learner("a", only=[part(0.5)]), learner("b", only=[UNMARKED])]
    second += [absent("c", handed_in=False), absent("d")]
    table = totals_csv({"pca1": first, "pca2": second}).decode().splitlines()
    assert table[0] == "student_id,status,score,max_score,pca1,pca2,name"
    assert table[1:5] == [
        "a,graded,2.5,4,2,0.5,",
        "b,to mark: pca2 to mark,2,4,2,0,",
        "c,graded: pca2 not handed in,2,4,2,,",
        "d,not graded: pca2 not graded,,4,2,,",
    ]
    assert table[5].startswith("e,not graded: pca2 may be under another id")


def test_an_export_goes_while_the_scores_are_stale_and_then_comes_back(graded, regrade, capsys):
    mark(graded, "one", 4)
    command(graded, "export", "--to", "canvas")
    exported = (graded.grades / "unit-canvas.csv").read_bytes()
    (graded.submitted / "one" / "unit" / "notes.txt").write_text("new")
    command(graded, "report")
    assert "Removed" in capsys.readouterr().out
    assert not (graded.grades / "unit-canvas.csv").exists()
    (graded.submitted / "one" / "unit" / "notes.txt").unlink()
    command(graded, "report")
    assert (graded.grades / "unit-canvas.csv").read_bytes() == exported


@pytest.mark.parametrize("words", [["report"], ["export", "--to", "canvas"]])
@pytest.mark.parametrize("step", ["replace_file", "export_digest"])
def test_an_export_that_was_cut_short_follows_the_next_mark(graded, words, step):
    mark(graded, "one", 4)
    if words == ["report"]:
        command(graded, "export", "--to", "canvas")
    mark(graded, "one", 1)
    with patch.object(exporting, step, side_effect=KeyboardInterrupt):
        assert command(graded, *words) == 130
    mark(graded, "one", 4)
    command(graded, "report")
    assert read_csv(graded.grades / "unit-canvas.csv")[-1][-1] == "17"
    with ZipFile(graded.grades / "unit-canvas-feedback.zip") as archive:
        [page] = map(archive.read, archive.namelist())
    assert page == feedback_path(graded, "unit", "one").read_bytes()
