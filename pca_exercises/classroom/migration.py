"""From format 1, which kept some facts in JSON files, to the one store.

One transaction takes in all the facts. The old files go only afterwards, and the format is raised
last. So a killed run loses nothing, and the next command finishes it.
"""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import msgspec

from pca_exercises.classroom.attempts import Attempt, Identity, Learner, System, save_learners
from pca_exercises.classroom.digests import tests_digest
from pca_exercises.classroom.entering_grades import (
    Findings,
    learners_rows,
    same_points,
    save_findings,
    scores_digest,
)
from pca_exercises.classroom.folder import Classroom
from pca_exercises.classroom.store import FORMAT, Store, read_sql, stored_format
from pca_exercises.errors import CourseError
from pca_exercises.scoring.listing import Listing, has_notebook_name, list_files
from pca_exercises.scoring.result import Note, Result, ScoredNotebook

RECORDS, SET_ASIDE = "autograded/*/*/grading.json", "marks_set_aside.json"
OLD_FILES = [RECORDS, SET_ASIDE]  # as patterns within the class's folder
OLD_FILES += ["attempts/*/ledger.json", "submitted/*/*/attempt.json", "attempts/*/*/*/attempt.json"]
OLD_FILES += ["submitted/*/*/.imported.json", "attempts/*/*/*/.imported.json"]


def migrate(db: Store, classroom: Classroom) -> None:
    if stored_format(db) is None:
        _take_facts(db, classroom)
    _clear_old_files(classroom)
    db.execute("UPDATE pca_format SET version = ?", [FORMAT])


def _take_facts(db: Store, classroom: Classroom) -> None:
    with db:
        db.executescript(f"BEGIN IMMEDIATE; {read_sql('tables.sql')}")
        db.execute("INSERT INTO pca_format VALUES (1)")
        _take_ledgers(db, classroom)
        _take_marks_set_aside(db, classroom.root / SET_ASIDE)
        for path in classroom.root.glob(RECORDS):
            try:
                _take_record(db, classroom, path)
            except (ValueError, LookupError, TypeError):
                continue  # format 1 also graded the work again if its record was damaged


def _clear_old_files(classroom: Classroom) -> None:
    for pattern in OLD_FILES:
        for path in classroom.root.glob(pattern):
            path.unlink()
    # Format 1 did not keep what an export was made from, so these cannot follow the grades.
    for pattern in "*-canvas.csv", "*-moodle.csv", "*-feedback.zip":
        for path in list(classroom.grades.glob(pattern)):
            (classroom.grades / "earlier exports").mkdir(exist_ok=True)
            path.replace(classroom.grades / "earlier exports" / path.name)


def _take_ledgers(db: Store, classroom: Classroom) -> None:
    """Format 1 kept the attempts in a ledger for each assignment."""
    for path in classroom.attempts.glob("*/ledger.json"):
        assignment = path.parent.name
        try:
            learners = {
                student_id: _learner(old, classroom.submitted / student_id / assignment)
                for student_id, old in json.loads(path.read_bytes()).items()
            }
        except (ValueError, LookupError, TypeError) as error:
            raise CourseError(
                f"{path} is damaged ({error}). Restore it, or remove it and import each "
                "download again."
            ) from None
        save_learners(db, assignment, learners)


def _learner(old: dict[str, Any], submitted: Path) -> Learner:
    learner = Learner(msgspec.convert(old["owners"], list[Identity]))
    learner.needs_placing = old["unsettled"]
    for each in old["attempts"]:
        system = System.CANVAS if each["canvas_files"] else learner.identities[0].system
        changed = {
            "system": None if each["by_hand"] else system,
            "late": each["late"] if system is System.CANVAS else None,  # it was False if unknown
            "is_chosen": each["chosen"],
            "is_placed": each["label"] == old["placed"],
        }
        learner.attempts.append(msgspec.convert(each | changed, Attempt))
    if (record := submitted / ".imported.json").exists():
        learner.placed_files = json.loads(record.read_bytes())["digests"]
    return learner


def _take_marks_set_aside(db: Store, path: Path) -> None:
    place = ":assignment, :student, :notebook, :cell"
    statements = {
        "grade": f"pca_mark_aside VALUES ({place}, :manual_score, :extra_credit, NULL, NULL, NULL)",
        "comment": f"pca_comment_aside VALUES ({place}, :manual_comment)",
    }
    try:
        for entry in json.loads(path.read_bytes()) if path.exists() else []:
            values = {"manual_score": None, "extra_credit": None} | entry
            db.execute(f"INSERT OR REPLACE INTO {statements[entry['kind']]}", values)
    except (ValueError, LookupError, TypeError) as error:
        raise CourseError(f"{path} is damaged ({error}). Repair it, or move it away.") from error


def _take_record(db: Store, classroom: Classroom, path: Path) -> None:
    """A score that was current in format 1 stays current, and one that was stale stays stale."""
    assignment, student_id = path.parent.name, path.parent.parent.name
    record = json.loads(path.read_bytes())
    notebooks = list(map(_notebook, record["notebooks"]))
    results = {(each.notebook, each.cell): each for nb in notebooks for each in nb.results}
    marks = learners_rows(db, "cell_score", assignment, student_id)
    # A run that was cut short left these: the gradebook had not yet heard of the new answers.
    exercises = [each for notebook in record["notebooks"] for each in notebook["exercises"]]
    changed = [exercise["name"] for exercise in exercises if exercise["answer_changed"]]
    db.executemany(
        "UPDATE grade SET needs_manual_grade = TRUE WHERE id = ? AND manual_score IS NOT NULL",
        [[marks[key]["id"]] for key in marks.keys() & results if results[key].exercise in changed],
    )
    is_current = not changed and all(
        notebook["checksums"] == _checksums(db, assignment, notebook["name"])
        for notebook in record["notebooks"]
    )
    if any(notebook.state == "graded" for notebook in notebooks):
        is_current &= marks.keys() == results.keys() and all(
            same_points(mark["auto_score"], results[key].points)
            and mark["max_points"] == results[key].max_points
            for key, mark in marks.items()
        )
    folder, work = classroom.submitted / student_id / assignment, ""
    if folder.is_dir():
        listing = list_files(folder)
        work = listing.digest if _old_digest(listing) == record["files"] else ""
    findings = Findings(work, "", [Note(**note) for note in record["notes"]], notebooks)
    if is_current:
        tests = tests_digest(db, classroom, assignment)
        findings.scores_digest = scores_digest(db, assignment, student_id, work, tests)
    save_findings(db, assignment, student_id, findings)


def _notebook(old: dict[str, Any]) -> ScoredNotebook:
    results = [
        Result(
            **part["outcome"],
            notebook=old["name"],
            cell=part["cell"],
            part=part["title"],
            max_points=part["max_points"],
            by_hand=part["by_hand"],
            exercise=exercise["name"],
            title=exercise["title"],
            answer=exercise["answer"],
            is_code=exercise["is_code"],
        )
        for exercise in old["exercises"]
        for part in exercise["parts"]
    ]
    notes = [Note(**note) for note in old["notes"]]
    return ScoredNotebook(old["name"], old["title"], old["state"], notes, results)


def _checksums(db: Store, assignment: str, notebook: str) -> str:
    rows = db.execute(
        "SELECT checksum FROM source_cell JOIN notebook ON notebook.id = notebook_id "
        "JOIN assignment ON assignment.id = assignment_id "
        "WHERE assignment.name = ? AND notebook.name = ? AND checksum != '' ORDER BY checksum",
        [assignment, notebook],
    )
    return hashlib.sha256(" ".join(checksum for [checksum] in rows).encode()).hexdigest()


def _old_digest(listing: Listing) -> str:
    """As format 1 took it. Where the two differ over an odd file, the work is graded again."""
    files = [
        name
        for name in listing.digests
        if not any(part.startswith(".") or part == "solutions" for part in name.split("/"))
    ]
    digests = [
        hashlib.sha256(os.fsencode(name) + bytes.fromhex(listing.digests[name])).hexdigest()
        for name in sorted(files, key=has_notebook_name, reverse=True)
    ]
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()
