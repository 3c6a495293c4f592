"""A class in format 1 opens whole.

`format_1.tar.xz` was made by the commands of 4a2cac4, from that release's notebooks without their
outputs. pca1 came from Canvas in two downloads, pca2 by hand and pca3 from Moodle. It was graded,
marked and exported, and then `iris_verdict` was cut, so its mark is set aside. The handouts' zips
are left out.
"""

import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from pca_exercises.classroom.folder import open_class
from pca_exercises.classroom.reading_grades import read_grades
from pca_exercises.cli import build_parser, main
from pca_exercises.cli.downloads import take_in_downloads
from pca_exercises.errors import CourseError
from tests.grading.classes import grade_command, rows, run
from tests.handouts.commands import nbgrader
from tests.intake.downloads import canvas, save_zip

ASSIGNMENTS = "pca1", "pca2", "pca3"


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return open_class(tmp_path / "class")


def tables(classroom):
    """The three CSVs, without the columns that format 1 lacks. It called unknown times on time."""
    return {
        (assignment, student): {
            name: value.partition(":")[0] if name == "status" else value.replace("no", "")
            for name, value in row.items()
            if name not in ("late_penalty", "comments", "marked_by")
        }
        for assignment in ASSIGNMENTS
        for student, row in rows(classroom, assignment).items()
    }


def report(classroom):
    assert main(["class", "report", str(classroom.root), "pca1"]) == 0


def test_every_score_mark_and_attempt_is_there_without_grading(old):
    before = tables(old)
    shutil.rmtree(old.grades)
    report(old)
    assert tables(old) == before
    assert before["pca1", "learnerone-101"]["attempt"] == "2 of 2"
    assert before["pca1", "learnertwo-102"]["late"] == "yes"
    assert rows(old, "pca3")["learner-four-11"]["comments"] == "conclusion: Héél goed"
    feedback = old.feedback / "learnertwo-102" / "pca1" / "feedback.html"
    assert "A marker changed that to 0.5" in feedback.read_text("utf-8")
    assert not [*old.root.rglob("grading.json"), *old.root.rglob("marks_set_aside.json")]
    assert not [path for path in old.root.rglob("*.json") if path.name != ".origins.json"]
    nbgrader("export", cwd=old.root)
    assert ",learner-four-11,Four,Learner,,42.5," in (old.root / "grades.csv").read_text()


def test_the_old_notebooks_are_graded_alike_and_a_mark_set_aside_returns(old):
    before = tables(old)
    for assignment in ASSIGNMENTS:
        assert "Scores that changed" not in run(grade_command(old, assignment=assignment))
    assert tables(old) == before
    shutil.copy(
        old.root / "09_with_iris_verdict.ipynb", old.source / "pca3/09_pca_and_kmeans.ipynb"
    )
    run(grade_command(old, assignment="pca3"))
    marked = rows(old, "pca3")["learner-four-11"]
    assert marked["status"].startswith("graded")
    assert (marked["score"], marked["iris_verdict"]) == ("45.5", "3")
    assert "Say what the twins show." in marked["comments"]


def test_importing_goes_on_where_format_1_left_off(old, tmp_path, capsys):
    folder = old.submitted / "learnertwo-102" / "pca1"
    files = {path.name: path.read_bytes() for path in folder.glob("*.ipynb")}
    again = {"01_covariance_matrix-1.ipynb": files["01_covariance_matrix.ipynb"] + b"\n"}
    download = save_zip(tmp_path, canvas("learnertwo_102", 10**9, again))
    words = ["class", "grade", str(old.root), "pca1", "--from", str(download)]
    take_in_downloads(old, build_parser().parse_args(words))
    said = capsys.readouterr().out
    assert "0 new, 1 updated" in said and "learnertwo-102: attempt 2 of 2" in said
    assert {path.name for path in folder.iterdir()} == set(files)


def test_an_old_export_does_not_go_on_showing_old_scores(old):
    exported = (old.grades / "pca1-canvas.csv").read_bytes()
    report(old)
    assert (old.grades / "earlier exports" / "pca1-canvas.csv").read_bytes() == exported
    assert not (old.grades / "pca1-canvas.csv").exists()


def test_work_that_had_changed_since_grading_stays_stale(old):
    (old.submitted / "learnertwo-102" / "pca1" / "helpers.py").write_text("x = 1")
    scores = {grade.student_id: grade.score for grade in read_grades(old, "pca1")}
    assert (scores["learnerone-101"], scores["learnertwo-102"]) == (42, None)


def file_names(classroom):
    return {path.relative_to(classroom.root) for path in classroom.root.rglob("*")}


@pytest.mark.parametrize(
    "step", ["migration.save_findings", "pathlib.Path.unlink", "pathlib.Path.replace"]
)
def test_a_migration_that_is_killed_is_done_by_the_next_command(old, tmp_path, step):
    before = tables(old)
    undisturbed = open_class(shutil.copytree(old.root, tmp_path / "undisturbed"))
    report(undisturbed)
    script = f"""
import os, pathlib
from pca_exercises.classroom import folder, migration
{step} = lambda *arguments, **options: os._exit(9)
folder.Classroom(pathlib.Path()).store().__enter__()"""
    assert subprocess.run([sys.executable, "-c", script], cwd=old.root).returncode == 9
    report(old)
    assert tables(old) == before
    assert file_names(old) == file_names(undisturbed)


def test_an_old_export_that_cannot_be_moved_is_moved_by_the_next_command(old):
    (in_the_way := old.grades / "earlier exports").touch()
    assert main(["class", "report", str(old.root), "pca1"]) == 1
    in_the_way.unlink()
    report(old)
    assert not (old.grades / "pca1-canvas.csv").exists()


def test_a_newer_format_is_refused(unit_class):
    with closing(sqlite3.connect(unit_class.database)) as db, db:
        db.execute("UPDATE pca_format SET version = version + 1")
    with pytest.raises(CourseError, match="newer pca-course"):
        read_grades(unit_class, "unit")
