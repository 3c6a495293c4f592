"""Writing an assignment's final scores and feedback for the LMS. The caller holds the lock."""

from contextlib import suppress
from pathlib import Path

import msgspec

from pca_exercises.classroom.attempts import Learner, read_learners
from pca_exercises.classroom.folder import Classroom
from pca_exercises.classroom.grades import Grade, points_text
from pca_exercises.classroom.reading_grades import read_grades
from pca_exercises.errors import CourseError
from pca_exercises.export.grades_csv import csv_text
from pca_exercises.export.recipients import Export, Recipient
from pca_exercises.export.to_canvas import CanvasGradebook, export_canvas, read_canvas_gradebook
from pca_exercises.export.to_moodle import export_moodle
from pca_exercises.export.views import export_digest, feedback_path, refresh
from pca_exercises.files import remove_file, replace_file, replace_zip
from pca_exercises.intake.moodle_times import enter_times
from pca_exercises.intake.moodle_worksheet import MoodleWorksheet, read_worksheet
from pca_exercises.intake.placing import place_attempts
from pca_exercises.intake.worksheets import WorksheetFile

OUT_OF_DATE = ""  # the stored digest while the files change, so that a cut-short write is repeated


class ExportRequest(msgspec.Struct):
    """All that an export needs besides the grades. It is stored, to write the files again."""

    lms: str  # canvas or moodle
    title: str
    gradebook: CanvasGradebook | None = None
    worksheet: MoodleWorksheet | None = None
    with_later_upload: list[str] = []  # students of whom Moodle has a later upload


def export_paths(classroom: Classroom, assignment: str, lms: str) -> tuple[Path, Path]:
    """Of the grades and of the feedback."""
    stem = f"{assignment}-{lms}"
    return classroom.grades / f"{stem}.csv", classroom.grades / f"{stem}-feedback.zip"


def export_class(
    classroom: Classroom, assignment: str, lms: str, file: WorksheetFile | None, title: str | None
) -> Export:
    if file and file.path.resolve() == export_paths(classroom, assignment, lms)[0]:
        raise CourseError(f"The export would overwrite {file.path}. Give the LMS's own file.")
    request = ExportRequest(lms, title or assignment)
    if lms == "canvas":
        request.gradebook = read_canvas_gradebook(file) if file else None
    elif title:
        raise CourseError("--title is for Canvas. Moodle's worksheet is of one assignment.")
    elif not file:
        raise CourseError(
            'Moodle takes grades only in its own worksheet. Choose "Download grading worksheet" on '
            "the assignment's submissions page, and give that file with --worksheet. If the choice "
            'is missing, turn on "Offline grading worksheet" under its feedback types.'
        )
    else:
        request.worksheet = read_worksheet(file)
        request.with_later_upload = enter_times(
            classroom, assignment, request.worksheet, is_import=False
        )
        place_attempts(classroom, assignment)
    grades = read_grades(classroom, assignment)
    refresh(classroom, {assignment: grades})
    export = _write(classroom, assignment, request, grades)
    for note in file.notes if file else []:
        export.note(note)
    return export


def export_again(
    classroom: Classroom, assignment: str, stored: bytes, grades: list[Grade]
) -> list[Path]:
    """Files that cannot be brought up to date are removed, so that nobody uploads them.

    Returns those.
    """
    request = msgspec.json.decode(stored, type=ExportRequest)
    with suppress(CourseError):
        _write(classroom, assignment, request, grades)
        return []
    _save_request(classroom, assignment, request, OUT_OF_DATE)
    outdated = [path for path in export_paths(classroom, assignment, request.lms) if path.exists()]
    for path in outdated:
        remove_file(path)
    return outdated


def _write(
    classroom: Classroom, assignment: str, request: ExportRequest, grades: list[Grade]
) -> Export:
    if all(notebook.state != "graded" for grade in grades for notebook in grade.notebooks):
        raise CourseError(
            f"No work on {assignment} is graded, or it or its source has changed since. "
            f"Run `pca-course class grade DIR {assignment}` first."
        )
    if not (max_score := grades[0].max_score):
        raise CourseError(f"{assignment} has no points to export.")
    recipients = _recipients(classroom, assignment, grades)
    if request.worksheet:
        export = export_moodle(recipients, request.worksheet, request.with_later_upload)
    else:
        export = export_canvas(recipients, request.title, request.gradebook)
    is_nobody_found = len(export.left_out) == len(recipients) and not export.feedback
    if is_nobody_found and (request.worksheet or request.gradebook):
        student_id, reason = next(iter(export.left_out.items()))
        raise CourseError(
            f"The worksheet has nobody whose {assignment} can be exported ({student_id}: "
            f"{reason}). Is it the file of another assignment or course?"
        )
    not_final = {grade.student_id: grade.status for grade in grades if not grade.is_final}
    export.left_out = dict(sorted((export.left_out | not_final).items()))
    if export.out_of != max_score:
        export.note(
            f"Scores are scaled from {points_text(max_score)} points "
            f"to {request.lms.title()}'s {points_text(export.out_of)}."
        )
    for each in recipients:
        if each.grade.student_id in export.exported and each.grade.concerns:
            export.note(f"Exported, but worth a look ({'; '.join(each.grade.concerns)})", each)
    table, feedback = export_paths(classroom, assignment, request.lms)
    _save_request(classroom, assignment, request, OUT_OF_DATE)
    replace_zip(feedback, export.feedback)
    replace_file(table, csv_text(export.table).encode("utf-8-sig", "replace"))  # as an LMS does
    _save_request(classroom, assignment, request, export_digest(grades))
    return export


def _save_request(
    classroom: Classroom, assignment: str, request: ExportRequest, digest: str
) -> None:
    with classroom.store() as db:
        row = assignment, request.lms, msgspec.json.encode(request), digest
        db.execute("INSERT OR REPLACE INTO pca_export VALUES (?, ?, ?, ?)", row)


def _recipients(classroom: Classroom, assignment: str, grades: list[Grade]) -> list[Recipient]:
    with classroom.store() as db:
        learners = read_learners(db, assignment)
        rows = db.execute("SELECT id, ifnull(email, ''), ifnull(lms_user_id, '') FROM student")
        ids = {student_id: (email, lms_user_id) for student_id, email, lms_user_id in rows}
    return [
        Recipient(
            grade,
            learners.get(grade.student_id, Learner()),
            *ids.get(grade.student_id, ("", "")),
            feedback_path(classroom, assignment, grade.student_id),
        )
        for grade in grades
        if grade.handed_in
    ]
