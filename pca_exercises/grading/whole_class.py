"""Grading an assignment for a whole class.

Each learner is entered in the store as soon as they are graded, in one transaction. A run that is
cut short therefore leaves it sound, and the next one goes on with the others.
"""

from dataclasses import dataclass

from pca_exercises.classroom import digests
from pca_exercises.classroom.entering_grades import (
    Findings,
    enter_findings,
    forget_setting,
    read_findings,
    scores_digest,
    swap_announced_scores,
)
from pca_exercises.classroom.folder import Classroom
from pca_exercises.classroom.grades import Grade
from pca_exercises.classroom.reading_grades import read_grades
from pca_exercises.classroom.submitted import copy_receipts, submitted_folders
from pca_exercises.errors import CourseError
from pca_exercises.grading.source_changes import take_in_edits
from pca_exercises.scoring.listing import Listing, list_files
from pca_exercises.scoring.sandbox.launcher import Sandbox


@dataclass(frozen=True)
class ClassGraded:
    grades: list[Grade]
    graded: int  # how many submissions were new or had changed
    changed_scores: dict[str, tuple[float | None, float | None]]  # since the last run: from, to
    source_changes: list[str]


def grade_class(
    classroom: Classroom, assignment: str, sandbox: Sandbox, force: bool = False
) -> ClassGraded:
    """The caller holds the class's lock."""
    folders = submitted_folders(classroom, assignment)
    if not folders:
        place = classroom.submitted / "STUDENT" / assignment
        raise CourseError(f"There is nothing to grade. Each learner's notebooks go in {place}.")
    with classroom.store() as db:
        earlier = {} if force else read_findings(db, assignment)
    if folders.keys() - earlier.keys():
        sandbox.start()  # it loads while the files are read
    source_changes = take_in_edits(classroom, sandbox)
    listings = {student_id: list_files(folder) for student_id, folder in folders.items()}
    graded = _grade_what_changed(classroom, assignment, sandbox, listings, earlier)
    for student_id, folder in folders.items():
        copy_receipts(folder, classroom.autograded / student_id / assignment)
    grades = read_grades(classroom, assignment, {k: v.digest for k, v in listings.items()})
    scores = {grade.student_id: grade.score for grade in grades if grade.handed_in}
    with classroom.store() as db:
        before = swap_announced_scores(db, assignment, scores)
    changed = {k: (before[k], new) for k, new in scores.items() if before.get(k, new) != new}
    return ClassGraded(grades, graded, changed, source_changes)


def _grade_what_changed(
    classroom: Classroom,
    assignment: str,
    sandbox: Sandbox,
    listings: dict[str, Listing],
    earlier: dict[str, Findings],
) -> int:
    """Grades the learners whose findings are not current, and counts them."""
    # Every notebook's results depend on the surroundings. The setting adds all the sources.
    data = digests.files_digest(digests.released_data(classroom, assignment))
    options = sandbox.cell_seconds, sandbox.confine.name
    surroundings = digests.digest_of(digests.package_digest(), data, options)
    sources = {path.name: path for path in classroom.notebooks(assignment)}
    setting = digests.digest_of(surroundings, digests.files_digest(sources))
    tasks = []
    with classroom.store() as db:
        tests = digests.tests_digest(db, classroom, assignment)
        for student_id, listing in listings.items():
            old = earlier.get(student_id)
            is_current = (
                old is not None
                and old.setting_digest == setting
                and old.scores_digest
                == scores_digest(db, assignment, student_id, listing.digest, tests)
                and all(
                    classroom.autograded_path(student_id, assignment, notebook.name).exists()
                    for notebook in old.notebooks
                    if notebook.state == "graded"
                )
            )
            if not is_current:
                reusable = old.notebooks if old and old.setting_digest else []
                tasks.append((student_id, listing, reusable))
                forget_setting(db, assignment, student_id)
    if not tasks:
        return 0
    sandbox.start()
    # Loaded only here, so that a run with nothing to grade is quick.
    from tqdm import tqdm

    from pca_exercises.grading.one_submission import Grader
    from pca_exercises.scoring.workers import in_parallel

    grader = Grader(classroom, assignment, sandbox, surroundings)
    with in_parallel(grader.grade, tasks, sandbox) as done:
        progress = tqdm(done, assignment, len(tasks), unit=" learners", disable=None)
        for student_id, findings in progress:
            findings.setting_digest = setting
            with classroom.store() as db:
                enter_findings(db, assignment, student_id, findings, tests)
    return len(tasks)
