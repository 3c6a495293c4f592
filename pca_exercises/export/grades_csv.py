"""`grades/ASSIGNMENT.csv`, and the totals in `grades/all.csv`."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable

from pca_exercises.classroom.grades import Grade, GradeState, points_text
from pca_exercises.scoring.result import Result, total
from pca_exercises.spreadsheets import as_spreadsheet_text

WORST_FIRST = GradeState.NOT_GRADED, GradeState.TO_MARK, GradeState.GRADED, GradeState.ABSENT
LATE = {True: "yes", False: "no", None: ""}
MARKING_COLUMNS = ["late_penalty", "comments", "marked_by"]
FIRST_COLUMNS = ["student_id", "status", "score", "max_score"]


def grades_csv(grades: list[Grade]) -> bytes:
    exercises = list(dict.fromkeys(name for grade in grades for name in grade.exercises))
    rows = [[*FIRST_COLUMNS, *exercises, "attempt", "late", "name", *MARKING_COLUMNS]]
    for grade in grades:
        points = [_points(grade.exercises.get(name, [])) for name in exercises]
        comments = [
            f"{name}: {parts[0].comment}"
            for name, parts in grade.exercises.items()
            if parts[0].comment
        ]
        comments += [f"{cell}: {text}" for (_, cell), text in grade.other_comments.items()]
        rows.append(
            [
                grade.student_id,
                grade.status,
                *map(points_text, [grade.score, grade.max_score, *points]),
                _attempt(grade),
                LATE[grade.timing.late],
                grade.name,
                points_text(grade.penalty or None),
                "\n".join(comments),
                ", ".join(sorted({parts[0].marker for parts in grade.exercises.values()} - {""})),
            ]
        )
    return _as_csv(rows)


def _points(parts: list[Result]) -> float | None:
    return total(parts) if parts and all(part.earned is not None for part in parts) else None


def _attempt(grade: Grade) -> str:
    """Which of the imported attempts was graded, or else when the work was handed in."""
    return "{} of {}".format(*grade.attempt) if grade.attempt else str(grade.timing.timestamp or "")


def totals_csv(assignments: dict[str, list[Grade]]) -> bytes:
    """An assignment that was not handed in counts as 0. One without a score holds back the sum."""
    learners: dict[str, dict[str, Grade]] = defaultdict(dict)
    for assignment, grades in assignments.items():
        for grade in grades:
            learners[grade.student_id][assignment] = grade
    rows = [[*FIRST_COLUMNS, *assignments, "name"]]
    for student_id, own in sorted(learners.items()):
        states = {assignment: grade.state for assignment, grade in own.items()}
        state = next(each for each in WORST_FIRST if each in states.values())
        details = [
            f"{name} {each}" for name, each in states.items() if each is not GradeState.GRADED
        ]
        if unknown := [name for name in assignments if name not in own]:
            state = GradeState.NOT_GRADED
            details.append(f"{', '.join(unknown)} may be under another id; see docs/lms.md")
        has_score = state in (GradeState.GRADED, GradeState.TO_MARK)
        score = round(sum(grade.score or 0 for grade in own.values()), 6) if has_score else None
        max_score = round(sum(grades[0].max_score for grades in assignments.values()), 6)
        scores = [own[name].score if name in own else None for name in assignments]
        status = f"{state}: {'; '.join(details)}" if details else str(state)
        name = next(iter(own.values())).name
        rows.append([student_id, status, *map(points_text, [score, max_score, *scores]), name])
    return _as_csv(rows)


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _as_csv(rows: list[list[str]]) -> bytes:
    content = csv_text(map(as_spreadsheet_text, row) for row in rows)
    return content.encode("ascii" if content.isascii() else "utf-8-sig")  # as Excel needs it
