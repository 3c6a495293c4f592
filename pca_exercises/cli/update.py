"""Take in your edits to source/: rebuild the release and the handouts, and keep your marks."""

import argparse

from pca_exercises.cli.arguments import add_timeout, user_path
from pca_exercises.cli.output import print_removed, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=user_path, help="the class")
    add_timeout(parser)


def run(arguments: argparse.Namespace) -> None:
    from pca_exercises.classroom.folder import open_class
    from pca_exercises.export.views import refresh
    from pca_exercises.grading.source_changes import take_in_edits
    from pca_exercises.scoring.sandbox.messages import Confine

    classroom = open_class(arguments.folder)
    sandbox = classroom.sandbox(Confine.IF_POSSIBLE, cell_seconds=arguments.timeout)
    with classroom.lock(), sandbox:
        changes = take_in_edits(classroom, sandbox, always=True)
        print(printable("\n".join(changes)) or "Nothing has changed: the class is up to date.")
        print_removed(refresh(classroom))
