"""Grade the work in submitted/, and write the gradebook, the feedback and a CSV of grades."""

import argparse
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from pca_exercises.cli.downloads import add_download_arguments, take_in_downloads
from pca_exercises.grading.limits import CELL_SECONDS

if TYPE_CHECKING:
    from pca_exercises.grading.batch import Summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the class")
    parser.add_argument("assignment", metavar="ASSIGNMENT", help="such as pca1")
    add_timeout(parser)
    parser.add_argument("--force", action="store_true", help="also grade what has not changed")
    parser.add_argument(
        "--trust-submissions",
        action="store_true",
        help="run learners' code unconfined, with your rights (needed on Windows and macOS)",
    )
    add_download_arguments(parser)


def add_timeout(parser: argparse.ArgumentParser) -> None:
    def seconds(text: str) -> float:
        if not 0 < float(text) <= 86_400:
            raise ValueError(text)
        return float(text)

    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=seconds,
        default=CELL_SECONDS,
        help="how long one cell may compute (default: %(default)g)",
    )


def run(arguments: argparse.Namespace) -> None:
    from pca_exercises.grading.warming import launcher_for_class
    from pca_exercises.handouts.classroom import open_class

    classroom, assignment = open_class(arguments.folder.expanduser()), arguments.assignment
    confined = not arguments.trust_submissions
    with classroom.lock(), launcher_for_class(classroom, assignment, confined) as launcher:
        from pca_exercises.grading.batch import grade_class
        from pca_exercises.grading.publishing import csv_path, feedback_path

        take_in_downloads(classroom, arguments)
        summary = grade_class(classroom, assignment, launcher, arguments.timeout, arguments.force)
    _print_summary(assignment, summary)
    print(f"\nGrades:   {csv_path(classroom, assignment)}")
    print(f"Feedback: {feedback_path(classroom, assignment, 'STUDENT')}")


def printable(text: str) -> str:
    """A learner's text must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)


def _print_list(heading: str, lines: list[str]) -> None:
    if lines:
        print(printable("\n  ".join([f"\n{heading}:", *lines])))


def _print_summary(assignment: str, summary: "Summary") -> None:
    results = summary.results
    states = Counter(result.state for result in results)
    handed_in = sum(result.handed_in for result in results)
    print(
        f"{assignment}: {', '.join(f'{count} {state}' for state, count in sorted(states.items()))}"
        f" ({summary.graded} new or changed, {handed_in - summary.graded} as before)."
    )
    if scores := [result.score for result in results if result.score is not None]:
        print(f"Mean score: {sum(scores) / len(scores):.1f} of {results[0].max_score:g}.")
    _print_list("Taken in from source/", summary.source_changes)
    changes = summary.changed_scores.items()
    _print_list(
        "Scores that changed",
        [f"{student}: {old or 'none'} -> {new or 'none'}" for student, (old, new) in changes],
    )
    waiting = Counter(name for result in results for name in result.to_mark)
    _print_list(
        "To mark in formgrader, and then run this again",
        [f"{name}: {count} of {handed_in}" for name, count in waiting.items()],
    )
    _print_list(
        "Needs a look", [f"{r.student_id}: {'; '.join(r.concerns)}" for r in results if r.concerns]
    )
