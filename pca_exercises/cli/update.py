"""Take in your edits to source/: rebuild the release and the handouts, and keep your marks."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the class")


def run(arguments: argparse.Namespace) -> None:
    from pca_exercises.handouts.classroom import open_class, update_class

    classroom = open_class(arguments.folder.expanduser())
    with classroom.lock():
        changes = update_class(classroom)
    print("\n".join(changes) or "Nothing has changed: the class is up to date.")
