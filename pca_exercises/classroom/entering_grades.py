"""Entering what grading found: the scores in nbgrader's tables, and the reasons in ours."""

import math
from sqlite3 import Row

import msgspec
from msgspec import Struct

from pca_exercises.classroom.digests import digest_of
from pca_exercises.classroom.store import Store
from pca_exercises.scoring.result import Note, Result, RubricLine, ScoredNotebook

Place = tuple[str, str]  # the names of a notebook and of a cell in it
NEW_ID = "lower(hex(randomblob(16)))"


class Findings(Struct):
    """What grading found in one learner's submission."""

    work_digest: str  # of the files that were graded
    setting_digest: str  # of the sources, the package and the options that they were graded with
    notes: list[Note]
    notebooks: list[ScoredNotebook]
    scores_digest: str = ""  # the scores are stale once the function of this name gives another


class Marking(Struct):
    """A mark as it came from a marking sheet."""

    marker: str
    points: float
    rubric: list[RubricLine]


def read_findings(db: Store, assignment: str, student_id: str = "") -> dict[str, Findings]:
    """Everybody's or one student's, by student id."""
    query = "SELECT * FROM pca_findings WHERE assignment = :assignment"
    query += " AND student_id = :student_id" if student_id else ""
    rows = db.execute(query, {"assignment": assignment, "student_id": student_id})
    return {row["student_id"]: msgspec.json.decode(row["findings"], type=Findings) for row in rows}


def scores_digest(db: Store, assignment: str, student_id: str, work: str, tests: str) -> str:
    """Of the digests of the work and of the tests, and of the automatic scores in the store."""
    scores = [
        (row["notebook"], row["cell"], row["auto_score"])
        for row in learners_rows(db, "cell_score", assignment, student_id).values()
    ]
    return digest_of(work, tests, sorted(scores))


def learners_rows(db: Store, view: str, assignment: str, student_id: str) -> dict[Place, Row]:
    """From the view `cell_score` or `cell_comment`."""
    query = f"SELECT * FROM {view} WHERE assignment = ? AND student_id = ?"
    rows = db.execute(query, [assignment, student_id])
    return {(row["notebook"], row["cell"]): row for row in rows}


def enter_findings(
    db: Store, assignment: str, student_id: str, findings: Findings, tests: str
) -> None:
    """Marks by hand stay. One whose answer or automatic score has changed is flagged."""
    db.execute("INSERT OR IGNORE INTO student (id) VALUES (?)", [student_id])
    if any(notebook.state == "graded" for notebook in findings.notebooks):
        db.execute(
            "INSERT OR IGNORE INTO submitted_assignment (id, assignment_id, student_id) "
            f"SELECT {NEW_ID}, id, ? FROM assignment WHERE name = ?",
            [student_id, assignment],
        )
        add_missing_rows(db, assignment, student_id)
    marks = learners_rows(db, "cell_score", assignment, student_id)
    comments = learners_rows(db, "cell_comment", assignment, student_id)
    earlier = read_findings(db, assignment, student_id).get(student_id, findings)
    unread = {notebook.name for notebook in findings.notebooks if notebook.state == "unreadable"}
    for result in (result for notebook in findings.notebooks for result in notebook.results):
        mark = marks.get((result.notebook, result.cell))
        if mark and result.notebook in unread:  # the mark waits until the file is mended
            _enter_score(db, mark, result, is_changed=False)
        elif mark:
            is_same_work = earlier.work_digest == findings.work_digest
            _enter_score(db, mark, result, _record_answer(db, mark, result, is_same_work))
        if comment_row := comments.get((result.notebook, result.exercise)):
            text = None if result.answer or result.started else "No response."
            db.execute(
                "UPDATE comment SET auto_comment = ? WHERE id = ?", [text, comment_row["id"]]
            )
    findings.scores_digest = scores_digest(db, assignment, student_id, findings.work_digest, tests)
    save_findings(db, assignment, student_id, findings)


def save_findings(db: Store, assignment: str, student_id: str, findings: Findings) -> None:
    db.execute(
        "INSERT INTO pca_findings (assignment, student_id, findings) VALUES (?, ?, ?) "
        "ON CONFLICT (assignment, student_id) DO UPDATE SET findings = excluded.findings",
        [assignment, student_id, msgspec.json.encode(findings)],
    )


def forget_setting(db: Store, assignment: str, student_id: str) -> None:
    """Call it before `autograded/` changes. If the run is cut short, the next one keeps nothing."""
    for findings in read_findings(db, assignment, student_id).values():
        findings.setting_digest = ""
        save_findings(db, assignment, student_id, findings)


def _record_answer(db: Store, mark: Row, result: Result, is_same_work: bool) -> bool:
    """Stores a digest of the answer and its score. Tells whether a mark needs another look."""
    # As a share of the points, so that lowering what a cell is worth does not change the digest.
    share = None if result.points is None else round(result.points / (result.max_points or 1), 6)
    answer = digest_of(result.answer, result.pictures, share)
    if mark["answer"]:
        is_changed = mark["answer"] != answer or result.max_points > mark["worth"]
    else:  # graded by stock nbgrader, or in format 1
        is_changed = not (is_same_work and same_points(mark["auto_score"], result.points))
    row = mark["id"], answer, result.max_points, None if is_changed else mark["marking"]
    db.execute("INSERT OR REPLACE INTO pca_answer VALUES (?, ?, ?, ?)", row)
    return is_changed


def _enter_score(db: Store, mark: Row, result: Result, is_changed: bool) -> None:
    if mark["manual_score"] is None:
        needs_person = result.points is None
    else:
        needs_person = is_changed or mark["needs_manual_grade"]
    db.execute(
        "UPDATE grade SET auto_score = ?, needs_manual_grade = ? WHERE id = ?",
        [result.points, needs_person, mark["id"]],
    )


def is_stale(mark: Row) -> bool:
    """Whether a mark by hand was given for another answer, other tests or other points."""
    if mark["manual_score"] is None:
        return False
    return bool(mark["needs_manual_grade"]) or mark["manual_score"] > mark["max_points"]


def enter_mark(db: Store, mark: Row, marking: Marking, comment: str) -> None:
    """Does what formgrader does, and keeps who marked and what they ticked."""
    db.execute(
        "UPDATE grade SET manual_score = ?, needs_manual_grade = FALSE WHERE id = ?",
        [marking.points, mark["id"]],
    )
    db.execute(
        "INSERT OR REPLACE INTO pca_answer VALUES (?, ?, ?, ?)",
        [mark["id"], mark["answer"], mark["worth"], msgspec.json.encode(marking)],
    )
    db.execute(
        "UPDATE comment SET manual_comment = ? "
        "WHERE id IN (SELECT id FROM cell_comment WHERE copy_id = ? AND cell = ?)",
        [comment or None, mark["copy_id"], mark["cell"]],
    )


def same_points(one: float | None, other: float | None) -> bool:
    if one is None or other is None:
        return one is other
    return math.isclose(one, other)


def add_missing_rows(db: Store, assignment: str, student_id: str) -> None:
    """nbgrader expects a submission to have a row for each notebook, graded cell and answer."""
    whose = "WHERE assignment = ? AND student_id = ?"
    for statement in (
        "INSERT OR IGNORE INTO submitted_notebook (id, assignment_id, notebook_id, flagged) "
        f"SELECT {NEW_ID}, submission.id, notebook.id, FALSE "
        f"FROM submission JOIN notebook USING (assignment_id) {whose}",
        "INSERT OR IGNORE INTO grade (id, cell_id, notebook_id, needs_manual_grade) "
        f"SELECT {NEW_ID}, cell_id, copy_id, TRUE "
        f"FROM learners_cell {whose} AND type != 'SolutionCell'",
        "INSERT OR IGNORE INTO comment (id, cell_id, notebook_id) "
        f"SELECT {NEW_ID}, cell_id, copy_id "
        f"FROM learners_cell {whose} AND type != 'GradeCell'",
    ):
        db.execute(statement, [assignment, student_id])


def swap_announced_scores(
    db: Store, assignment: str, scores: dict[str, float | None]
) -> dict[str, float | None]:
    """Keeps the scores that `class grade` announces now, and returns those of its last run."""
    rows = db.execute(
        "SELECT student_id, score FROM pca_announced WHERE assignment = ?", [assignment]
    )
    before = dict(map(tuple, rows))
    db.executemany(
        "INSERT OR REPLACE INTO pca_announced VALUES (?, ?, ?)",
        [(assignment, *item) for item in scores.items() - before.items()],
    )
    return before
