"""`pca-course class update`, before and after grading."""

import random
import sqlite3
import subprocess
import sys

import pytest
from nbgrader import api

from pca_exercises.files import zip_bytes
from pca_exercises.handouts.new_class import new_class
from pca_exercises.handouts.update import update_class
from tests.handouts.commands import snapshot
from tests.handouts.small_course import (
    SECRET,
    answer_cell,
    cell_named,
    editing,
    grading_cell,
    handout_files,
    remove_cell,
    sibling,
)

MARKS = {"s1": 4, "s2": 1}


@pytest.fixture
def marked(small_class):
    with small_class.gradebook() as gradebook:
        for student, mark in MARKS.items():
            gradebook.add_student(student)
            gradebook.add_submission("unit1", student)
            gradebook.find_grade("double_test", "doubling", "unit1", student).auto_score = 2
            grade = gradebook.find_grade("why", "doubling", "unit1", student)
            grade.manual_score, grade.needs_manual_grade = mark, False
        gradebook.find_comment("why", "doubling", "unit1", "s1").manual_comment = "Héél goed"
        gradebook.db.commit()
    return small_class


def update(classroom):
    changes = "\n".join(update_class(classroom))
    assert not [line for line in update_class(classroom) if "not released" not in line]
    return changes


def released(classroom):
    return [name for name in snapshot(classroom.release) if not name.endswith("/practice.ipynb")]


def assert_marks_kept(classroom, cell="why", notebook="doubling"):
    with classroom.gradebook() as gradebook:
        for student, mark in MARKS.items():
            assert gradebook.find_grade(cell, notebook, "unit1", student).manual_score == mark
        assert gradebook.find_comment(cell, notebook, "unit1", "s1").comment == "Héél goed"


def set_aside(classroom):
    with classroom.store() as db:
        return dict(map(tuple, db.execute("SELECT student_id, manual_score FROM pca_mark_aside")))


def test_an_edit_reaches_the_gradebook_the_release_and_the_handout(marked, source):
    with editing(source) as notebook:
        cell_named(notebook, "width_test").source = "assert width > 2"
    assert "unit1/doubling.ipynb, cell width_test: edited" in update(marked)
    released = (marked.release / "unit1" / source.name).read_bytes()
    assert b"width > 2" in released
    assert handout_files(marked)[source.name] == released
    with marked.gradebook() as gradebook:
        assert "width > 2" in gradebook.find_source_cell("width_test", "doubling", "unit1").source
    assert_marks_kept(marked)


def test_lowered_points_scale_autograded_scores_and_flag_marks_above_them(marked, source):
    with editing(source) as notebook:
        cell_named(notebook, "double_test").metadata.nbgrader.points = 0.5
        cell_named(notebook, "why").metadata.nbgrader.points = 2
    changes = update(marked)
    assert "cell double_test: points changed from 2 to 0.5" in changes
    assert "their marks exceed 2: s1\n" in changes
    assert_marks_kept(marked)
    with marked.gradebook() as gradebook:
        assert gradebook.find_assignment("unit1").max_score == 3.5
        assert gradebook.find_submission("unit1", "s2").score == 1.5
        grades = [gradebook.find_grade("why", "doubling", "unit1", student) for student in MARKS]
        assert [grade.needs_manual_grade for grade in grades] == [True, False]


def test_marks_follow_a_renamed_cell_in_a_renamed_notebook(marked, source):
    with editing(source) as notebook:
        cell_named(notebook, "why").metadata.nbgrader.grade_id = "explain"
    source.rename(source.with_name("twice.ipynb"))
    changes = update(marked)
    assert "renamed to twice.ipynb" in changes
    assert "cell why: renamed to explain" in changes
    assert_marks_kept(marked, "explain", "twice")
    assert released(marked) == ["unit1/twice.ipynb"]


def test_the_marks_of_a_removed_cell_wait_for_its_return(marked, source):
    cell = remove_cell(source, "why")
    assert "cell why: set aside 2 marks" in update(marked)
    assert set_aside(marked) == MARKS
    with marked.gradebook() as gradebook:
        submission = gradebook.find_submission("unit1", "s1")
        assert (submission.score, submission.max_score) == (2, 3)
    with editing(source) as notebook:
        notebook.cells.append(cell)
    assert "put back 2 marks" in update(marked)
    assert_marks_kept(marked)
    assert not set_aside(marked)


def test_marks_stay_when_a_written_answer_becomes_a_task(marked, source):
    with editing(source) as notebook:
        cell = cell_named(notebook, "why")
        cell.source = "Explain it at the board."
        cell.metadata.nbgrader.update(grade=False, solution=False, task=True)
    update(marked)
    assert_marks_kept(marked)
    assert not set_aside(marked)


def test_dropping_a_notebook_searches_the_marks_once_for_all(marked, source, monkeypatch):
    with marked.gradebook() as gradebook:
        for student in map(str, range(20)):
            gradebook.add_student(student)
            gradebook.add_submission("unit1", student)
    sibling(source, "second")
    update(marked)
    source.unlink()
    statements = []
    connect = sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(statements.append)
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    update_class(marked)
    assert 0 < sum("FROM grade " in statement for statement in statements) < 20


def test_a_notebook_can_be_dropped_and_brought_back_after_grading(marked, source, tmp_path):
    sibling(source, "second")
    assert "unit1/second.ipynb: added" in update(marked)
    source.rename(tmp_path / source.name)
    assert "unit1/doubling.ipynb: removed" in update(marked)
    assert source.name not in handout_files(marked)
    (tmp_path / source.name).rename(source)
    update(marked)
    assert_marks_kept(marked)


@pytest.mark.parametrize("graded", [False, True])
def test_an_assignment_can_be_added_and_another_dropped(request, small_class, source, graded):
    if graded:
        request.getfixturevalue("marked")
    source.parent.rename(small_class.source / "private")
    assert "unit1: removed" in update(small_class)
    assert released(small_class) == ["private/doubling.ipynb"]
    assert list(snapshot(small_class.handouts)) == ["private.zip"]
    with small_class.gradebook() as gradebook:
        assert {known.name for known in gradebook.assignments} == (
            {"private", "unit1"} if graded else {"private"}
        )
    if graded:
        assert_marks_kept(small_class)


def test_data_is_released_but_nothing_that_holds_answers(small_class, source):
    files = {
        "data/heights.csv": b"1,2",
        "README.md": b"Due on Friday",
        "doubling.py": f"### BEGIN SOLUTION\n{SECRET}".encode(),
        "old/doubling.ipynb": SECRET.encode(),
        "doubling.pdf": SECRET.encode(),
        "slides.pdf": b"%PDF",
        "backup.zip": zip_bytes({"unit1/doubling.ipynb": source.read_bytes()}),
        "data/more.zip": zip_bytes({"weights.csv": b"3,4"}),
        ".ipynb_checkpoints/doubling-checkpoint.ipynb": source.read_bytes(),
    }
    for name, content in files.items():
        (source.parent / name).parent.mkdir(exist_ok=True)
        (source.parent / name).write_bytes(content)
    assert "not released: backup.zip, doubling.pdf, doubling.py, " in update(small_class)
    handout = handout_files(small_class)
    assert (handout["data/heights.csv"], handout["README.md"]) == (b"1,2", b"Due on Friday")
    assert files.keys() & handout == {"data/heights.csv", "data/more.zip", "README.md"}
    assert b"pip install" in handout["README-pca-course.md"]
    assert SECRET.encode() not in b"".join(handout.values())


@pytest.mark.parametrize("step", ["source_cells.put_back", "digests.update_digest"])
def test_a_killed_update_is_finished_by_the_next(marked, source, step):
    cell = remove_cell(source, "why")
    script = f"""
import os
from pca_exercises.cli import main
from pca_exercises.classroom import digests, source_cells
from pca_exercises.grading import source_changes
{step} = lambda *arguments: os._exit(9)
main(["class", "update", "."])"""
    assert subprocess.run([sys.executable, "-c", script], cwd=marked.root).returncode == 9
    update(marked)
    assert b"YOUR ANSWER HERE" not in handout_files(marked)[source.name]
    with editing(source) as notebook:
        notebook.cells.append(cell)
    update(marked)
    assert_marks_kept(marked)


def edit_at_random(source, rng, number):
    with editing(source) as notebook:
        cell = rng.choice([cell for cell in notebook.cells if "nbgrader" in cell.metadata])
        metadata = cell.metadata.nbgrader
        match rng.choice(["add", "remove", "rename", "points"]):
            case "remove" if metadata.grade_id != "why":
                notebook.cells.remove(cell)
            case "rename" if metadata.grade_id != "why":
                metadata.grade_id = f"renamed{number}"
            case "points" if metadata.grade:
                metadata.points = rng.randrange(6)
            case _:
                notebook.cells.insert(0, answer_cell(f"answer{number}", "x = 1"))
                notebook.cells.append(grading_cell(f"test{number}", "assert x", 1))


def contents(classroom):
    with classroom.gradebook() as gradebook:
        tables = (api.SourceCell, api.GradeCell, api.SolutionCell, api.Grade, api.Comment)
        fields = ("name", "checksum", "source", "max_score")
        return [
            sorted(
                str([getattr(row, field, None) for field in fields])
                for row in gradebook.db.query(table)
            )
            for table in tables
        ]


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_edits_ends_like_a_new_class_with_the_marks_kept(marked, source, tmp_path, seed):
    rng = random.Random(seed)
    for number in range(12):
        edit_at_random(source, rng, number)
        if number % 3 == 2:
            update_class(marked)
    fresh = new_class(tmp_path / "fresh", {"unit1": [source]})
    with fresh.gradebook() as gradebook:
        for student in MARKS:
            gradebook.add_student(student)
            gradebook.add_submission("unit1", student)
    assert contents(marked) == contents(fresh)
    assert snapshot(marked.release) == snapshot(fresh.release)
    assert_marks_kept(marked)
