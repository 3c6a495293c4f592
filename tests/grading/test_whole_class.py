"""Reruns, marks given by hand, edits to the source, and runs that are cut short."""

import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from glob import glob
from unittest.mock import patch

import psutil
import pytest

from pca_exercises.classroom.entering_grades import read_findings
from pca_exercises.classroom.grades import GradeState
from pca_exercises.classroom.reading_grades import read_grades
from pca_exercises.cli import main
from pca_exercises.errors import CourseError
from pca_exercises.grading import whole_class
from pca_exercises.grading.whole_class import grade_class
from pca_exercises.handouts.update import update_class
from pca_exercises.scoring.sandbox import launcher
from pca_exercises.scoring.sandbox.messages import Confine
from tests.grading.classes import feedback, grade_command, mark, printed, refresh, rows, run
from tests.grading.lesson import WRONG_CENTRE, adding, answered, cell_named, hand_in
from tests.handouts.commands import nbgrader
from tests.handouts.small_course import answer_cell, editing, grading_cell

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and confinement")
NONCE = "import os; print(os.urandom(8).hex())"


@pytest.fixture
def graded(unit_class, regrade):
    """One right and one wrong submission, whose output shows whether they ran again."""
    hand_in(
        unit_class, "right", first=adding(NONCE), second=adding(NONCE, notebook=answered("second"))
    )
    hand_in(unit_class, "wrong", first=answered(centre=WRONG_CENTRE))
    assert regrade(unit_class).graded == 2
    return unit_class


def scores(classroom):
    return {student: row["score"] for student, row in rows(classroom).items()}


def test_the_csv_has_its_columns(graded):
    assert list(rows(graded)["right"]) == [
        *["student_id", "status", "score", "max_score"],
        *["centre", "four_point_covariance", "projecteer", "double", "why"],
        *["attempt", "late", "name", "late_penalty", "comments", "marked_by"],
    ]
    assert list(rows(graded)["wrong"].values())[2:9] == ["10", "17", "0", "3", "4", "3", ""]


def test_work_that_was_replaced_has_no_score_until_it_is_graded(graded, regrade):
    hand_in(graded, "wrong")
    shutil.rmtree(graded.submitted / "right")  # put away: its score stands
    right, wrong = read_grades(graded, "unit")
    assert (right.score, wrong.score, wrong.is_final) == (13, None, False)
    assert "the work has changed" in wrong.status
    assert regrade(graded).grades[1].score == 13


def test_a_notebook_outside_an_assignments_folder_is_listed(graded):
    (graded.submitted / "stray").mkdir()
    (graded.submitted / "stray" / "first.ipynb").write_text("{}")
    assert "\n  submitted/stray/first.ipynb" in run(grade_command(graded))


def test_a_rerun_grades_only_what_changed_and_lists_it(graded, regrade):
    before = printed(graded, "right")
    assert regrade(graded).graded == 0
    hand_in(graded, "wrong")
    summary = regrade(graded)
    assert (summary.graded, summary.changed_scores) == (1, {"wrong": (10, 13)})
    assert printed(graded, "right") == before
    assert regrade(graded, force=True).graded == 2
    assert printed(graded, "right") != before


def test_marks_reach_the_csv_and_the_feedback_without_grading(graded):
    mark(graded, "right", 3.5, "Say <why>.")
    mark(graded, "wrong", 1, cell="centre_general", notebook="first")
    right, wrong = refresh(graded, "unit")
    assert (right.score, right.is_final, wrong.score, wrong.is_final) == (16.5, True, 11, False)
    assert scores(graded) == {"right": "16.5", "wrong": "11"}
    assert "Say &lt;why&gt;." in feedback(graded, "right")


def test_a_mark_is_kept_and_flagged_only_if_its_answer_changed(graded, regrade):
    for student in "right", "wrong":
        mark(graded, student, 4, "Good.")
    hand_in(graded, "right", second=answered("second", why="On second thoughts, no."))
    hand_in(graded, "wrong", second=adding("x = 1", notebook=answered("second")))
    for _ in range(2):
        right, wrong = regrade(graded).grades
        assert (right.score, right.to_review, right.is_final) == (17, ["why"], False)
        assert (wrong.score, wrong.is_final, wrong.exercises["why"][0].comment) == (
            17,
            True,
            "Good.",
        )
    mark(graded, "right", 1)
    assert regrade(graded).grades[0].is_final


def test_marks_outlast_a_damaged_resubmission(graded, regrade):
    mark(graded, "right", 4)
    hand_in(graded, "right", second="{")
    assert regrade(graded).grades[0].score is None
    hand_in(graded, "right")
    assert regrade(graded).grades[0].score == 17


def test_edits_to_the_source_regrade_the_notebook_that_they_touch(graded, regrade):
    with editing(graded.source / "unit" / "second.ipynb") as source:
        cell_named(source, "double_test").metadata.nbgrader.points = 5
        source.cells += [
            answer_cell("half", "### BEGIN SOLUTION\nhalf = 0.5\n### END SOLUTION"),
            grading_cell("half_test", "assert half == 0.5", 1),
            grading_cell("double_bonus", "double(int(open('bonus.txt').read())) / 8", 2),
        ]
    (graded.source / "unit" / "bonus.txt").write_text("2")
    update_class(graded)
    assert {result.state for result in read_grades(graded, "unit")} == {GradeState.NOT_GRADED}
    right = regrade(graded).grades[0]
    assert (right.score, right.max_score) == (15.5, 22)
    assert right.concerns == [
        "second: found no answer cell for half: deleted, or from an older handout"
    ]

    before = printed(graded, "right")
    with editing(graded.source / "unit" / "second.ipynb") as source:
        model = cell_named(source, "double")
        model.source = model.source.replace("2 * x", "2 * x if x is not None else None")
        cell_named(source, "double_test").source += "\nassert double(None) is None"
    update_class(graded)
    assert read_grades(graded, "unit")[0].score is None
    assert regrade(graded).changed_scores["right"] == (15.5, 10.5)
    assert printed(graded, "right") == before
    (graded.source / "unit" / "second.ipynb").unlink()
    right = regrade(graded).grades[0]
    assert (right.score, right.max_score, right.status) == (10, 10, "graded")


def test_attempts_lateness_names_and_absences(unit_class, regrade):
    hand_in(unit_class, "=lms")
    hand_in(unit_class, "after", {"timestamp.txt": "2027-01-02 12:30:00.000000 UTC"})
    hand_in(unit_class, "before", {"timestamp.txt": "2027-01-02T12:30:00+01:00\n"})
    hand_in(unit_class, "odd", {"timestamp.txt": "soon"})
    with unit_class.gradebook() as gradebook:
        gradebook.update_or_create_assignment("unit", duedate="2027-01-02 12:00:00 UTC")
        gradebook.add_student("absent", first_name="=1+1", last_name="名")
    regrade(unit_class)
    table = rows(unit_class)
    assert {student: (row["attempt"], row["late"]) for student, row in table.items()} == {
        "'=lms": ("", ""),
        "absent": ("", ""),
        "after": ("2027-01-02 12:30:00", "yes"),
        "before": ("2027-01-02 11:30:00", "no"),
        "odd": ("", ""),
    }
    absent = table["absent"]
    assert (absent["status"], absent["score"], absent["name"]) == ("not handed in", "", "'=1+1 名")
    assert "timestamp.txt could not be understood" in table["odd"]["status"]


def test_feedback_is_laid_out_for_nbgraders_exchange(unit_class, regrade):
    receipts = {"timestamp.txt": "2027-01-02 12:30:00.000000 UTC", "submission_secret.txt": "s"}
    hand_in(unit_class, "exchange", receipts)
    regrade(unit_class)
    names = {path.name for path in (unit_class.feedback / "exchange" / "unit").iterdir()}
    assert names == {"feedback.html", "first.html", "second.html", *receipts}


def test_stock_nbgrader_gives_the_same_scores(graded, tmp_path):
    def automatic_scores():
        with graded.gradebook() as gradebook:
            notebooks = gradebook.find_submission("unit", "wrong").notebooks
            return {grade.name: grade.auto_score for each in notebooks for grade in each.grades}

    ours = automatic_scores()
    with graded.gradebook() as gradebook:
        gradebook.remove_submission("unit", "wrong")
    nbgrader("autograde", "unit", "--student", "wrong", "--force", cwd=graded.root)
    assert automatic_scores() == ours


def test_nothing_to_grade_says_where_work_goes(unit_class, regrade):
    with pytest.raises(CourseError, match="STUDENT"):
        regrade(unit_class)


def test_a_second_run_at_the_same_time_is_refused(unit_class):
    with unit_class.lock():
        assert "Another pca-course command" in run(grade_command(unit_class), expect=1)


def test_without_fork_it_grades_and_survives_a_crash(unit_class, monkeypatch):
    monkeypatch.setattr(launcher, "CAN_FORK", False)
    crashing = answered(four_point_covariance="import os\ncov = os._exit(0)")
    hand_in(unit_class, "crashes", first=crashing, second=None)
    with unit_class.sandbox(Confine.NEVER, "unit") as spawner:
        [result] = grade_class(unit_class, "unit", spawner).grades
    assert result.score == 7 and "four_point_covariance made Python crash" in result.status


def wait_for(condition):
    deadline = time.monotonic() + 600  # only so that a failure ends
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def findings(classroom, student):
    with classroom.store() as db:
        return repr(read_findings(db, "unit").get(student, ""))[2:]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@on_linux
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, 9], ids=["ctrl-c", "term", "kill"])
def test_a_run_that_is_stopped_leaves_nothing_running_and_loses_nothing(
    graded, regrade, stop, tmp_path, monkeypatch
):
    mark(graded, "right", 4)
    hand_in(graded, "right", second=answered("second", why="Changed."))
    hand_in(graded, "wrong")
    hand_in(graded, "z-loops", first=adding("open('looping', 'w')\nwhile True: pass"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = subprocess.Popen(
        grade_command(graded, "--timeout", "86400"),  # the loop lasts until the signal
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a CI may ignore it
    )
    with command, ExitStack() as cleanup:
        cleanup.callback(command.kill)
        wait_for(lambda: "Changed." in findings(graded, "right"))
        # Unlike Path.glob, this allows for folders that vanish meanwhile.
        wait_for(lambda: glob("*/*/looping", root_dir=tmp_path))  # noqa: PTH207
        descendants = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(stop)
        wait_for(lambda: all(map(is_gone, descendants)))
        assert b"Traceback" not in command.stderr.read()
    assert not list(tmp_path.iterdir())
    assert not read_grades(graded, "unit")[0].is_final
    assert not findings(graded, "z-loops")
    shutil.rmtree(graded.submitted / "z-loops")
    right, wrong = regrade(graded).grades
    assert (right.score, right.to_review, wrong.score) == (17, ["why"], 13)


def test_formgrader_does_not_go_on_showing_work_from_a_stopped_run(unit_class, regrade):
    hand_in(unit_class, "one")
    regrade(unit_class)
    path = unit_class.autograded_path("one", "unit", "second")
    shown = path.read_bytes()
    hand_in(unit_class, "one", second=answered("second", why="The wrong file."))
    with patch.object(whole_class, "enter_findings", side_effect=KeyboardInterrupt):
        assert main(["class", "grade", str(unit_class.root), "unit", "--trust-submissions"]) == 130
    assert path.read_bytes() != shown
    hand_in(unit_class, "one")
    regrade(unit_class)
    assert path.read_bytes() == shown


@on_linux
def test_a_write_that_fails_leaves_a_sound_gradebook(unit_class, regrade):
    for number in range(20):
        hand_in(unit_class, f"s{number}", second=None)
    update_class(unit_class)
    room = unit_class.database.stat().st_size

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    failed = subprocess.run(grade_command(unit_class), preexec_fn=fill_disk, capture_output=True)
    assert failed.returncode == 1 and b"Traceback" not in failed.stderr, failed.stderr
    with closing(sqlite3.connect(unit_class.database)) as database:
        assert database.execute("pragma integrity_check").fetchall() == [("ok",)]
    assert {result.score for result in read_grades(unit_class, "unit")} - {10} == {None}
    summary = regrade(unit_class)
    assert {result.score for result in summary.grades} == {10}
