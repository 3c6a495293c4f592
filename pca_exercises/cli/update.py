"""Take in your edits to source/: rebuild the release and the handouts, and keep your marks."""

import argparse

from pca_exercises.cli.common import (
    user_path,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=user_path, help="the class")


def run(arguments: argparse.Namespace) -> None:
    from pca_exercises.handouts.classroom import open_class, update_class

    classroom = open_class(arguments.folder)
    with classroom.lock():
        changes = update_class(classroom)
    print("\n".join(changes) or "Nothing has changed: the class is up to date.")
