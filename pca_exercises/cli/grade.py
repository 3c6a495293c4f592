"""Grade the work in submitted/, and write the gradebook, the feedback and a CSV of grades."""

import argparse
from collections import Counter
from typing import TYPE_CHECKING

from pca_exercises.cli.arguments import add_class_and_assignment, add_timeout
from pca_exercises.cli.downloads import add_download_arguments, take_in_downloads
from pca_exercises.cli.output import print_list, print_removed

if TYPE_CHECKING:
    from pca_exercises.grading.whole_class import ClassGraded

MOST_NAMED = 10  # a concern that more learners share is listed once


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_class_and_assignment(parser)
    add_timeout(parser)
    parser.add_argument("--force", action="store_true", help="also grade what has not changed")
    parser.add_argument(
        "--trust-submissions",
        action="store_true",
        help="run learners' code unconfined, with your rights (needed on Windows and macOS)",
    )
    add_download_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from pca_exercises.classroom.folder import open_class
    from pca_exercises.export.views import csv_path, feedback_path, refresh
    from pca_exercises.grading.whole_class import grade_class
    from pca_exercises.scoring.sandbox.messages import Confine

    assignment = arguments.assignment
    classroom = open_class(arguments.folder, assignment)
    confine = Confine.NEVER if arguments.trust_submissions else Confine.ALWAYS
    sandbox = classroom.sandbox(confine, assignment, arguments.timeout)
    with classroom.lock():
        with sandbox:
            if arguments.downloads:
                sandbox.start()  # it loads during the import
            take_in_downloads(classroom, arguments)
            summary = grade_class(classroom, assignment, sandbox, arguments.force)
        _print_summary(assignment, summary)
        print_removed(refresh(classroom, {assignment: summary.grades}))
    loose = [*classroom.submitted.glob("*.ipynb"), *classroom.submitted.glob("*/*.ipynb")]
    print_list(
        f"Not graded, as they are not in a folder submitted/STUDENT/{assignment}",
        [path.relative_to(classroom.root).as_posix() for path in sorted(loose)],
    )
    print(f"\nGrades:   {csv_path(classroom, assignment)}")
    print(f"Feedback: {feedback_path(classroom, assignment, 'STUDENT')}")


def _print_summary(assignment: str, summary: "ClassGraded") -> None:
    from pca_exercises.classroom.grades import points_text

    grades = summary.grades
    states = Counter(grade.state for grade in grades)
    handed_in = len([grade for grade in grades if grade.handed_in])
    print(
        f"{assignment}: {', '.join(f'{count} {state}' for state, count in sorted(states.items()))}"
        f" ({summary.graded} new or changed, {handed_in - summary.graded} as before)."
    )
    if scores := [grade.score for grade in grades if grade.score is not None]:
        print(f"Mean score: {sum(scores) / len(scores):.1f} of {grades[0].max_score:g}.")
    print_list("Taken in from source/", summary.source_changes)
    print_list(
        "Scores that changed",
        [
            f"{student_id}: {points_text(old) or 'none'} -> {points_text(new) or 'none'}"
            for student_id, (old, new) in summary.changed_scores.items()
        ],
    )
    print_list(
        "Late penalties",
        [f"{grade.student_id}: {points_text(grade.penalty)}" for grade in grades if grade.penalty],
    )
    waiting = Counter(name for grade in grades for name in grade.to_mark)
    print_list(
        "To mark, with `pca-course class marking` or in formgrader",
        [f"{name}: {count} of {handed_in}" for name, count in waiting.items()],
    )
    sharing = Counter(concern for grade in grades for concern in grade.concerns)
    common = {concern: count for concern, count in sharing.items() if count > MOST_NAMED}
    lines = [f"{count} learners (see the CSV): {concern}" for concern, count in common.items()]
    for grade in grades:
        if own := [concern for concern in grade.concerns if concern not in common]:
            lines.append(f"{grade.student_id}: {'; '.join(own)}")
    print_list("Needs a look", lines)
