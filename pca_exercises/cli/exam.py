"""Make an exam with a different paper for each learner, as notebooks and for print, with a key.

Run it again with a larger N to add papers. Those that were issued stay as they are.
"""

import argparse

from pca_exercises.cli.arguments import user_path
from pca_exercises.cli.output import print_list, print_removed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=user_path, help="the class")
    parser.add_argument("name", metavar="NAME", help="the new assignment's name, such as midterm")
    parser.add_argument(
        "--papers", metavar="N", type=int, required=True, help="how many papers there are in all"
    )
    parser.add_argument(
        "--kinds",
        metavar="KIND",
        nargs="+",
        action="extend",
        default=[],
        help="the kind of each question, as listed in practice.ipynb "
        "(default: 45 minutes on the whole course)",
    )
    parser.add_argument("--pencil", action="store_true", help="only kinds that need no computer")


def run(arguments: argparse.Namespace) -> None:
    from pca_exercises.classroom.folder import open_class
    from pca_exercises.exams.issuing import issue, plan_exam
    from pca_exercises.export.views import refresh
    from pca_exercises.grading.source_changes import take_in_edits
    from pca_exercises.scoring.sandbox.messages import Confine

    classroom, name = open_class(arguments.folder), arguments.name
    kinds = " ".join(arguments.kinds).replace(",", " ").split()
    with classroom.lock(), classroom.sandbox(Confine.IF_POSSIBLE) as sandbox:
        planned = plan_exam(classroom, name, arguments.papers, kinds, arguments.pencil)
        # First, so that a fault in another source stops the command before it has made anything.
        changes = take_in_edits(classroom, sandbox)
        exam = issue(
            classroom, planned, arguments.papers, lambda: take_in_edits(classroom, sandbox)
        )
        print_removed(refresh(classroom))
    before, count = len(planned.papers), len(exam.papers)
    print(
        f"{name} has the papers 001 to {count:03} ({count - before} new, {before} as before). "
        f"Each takes about {exam.minutes} minutes."
    )
    print(f"Questions: {' '.join(exam.kinds)}")
    print_list("Taken in from source/", changes)
    print(f"\nHand out, and give each learner a number: {classroom.handout(name)}")
    print(f"Or print: {classroom.exams / name / 'papers.html'}")
    print(f"Keep to yourself: key.html and key.csv in {classroom.exams / name}")
