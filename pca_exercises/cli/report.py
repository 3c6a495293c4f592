"""Write one page on how the class did: what to teach again, the scores, and what needs a look."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the class")
    parser.add_argument("assignment", metavar="ASSIGNMENT", help="such as pca1")


def run(arguments: argparse.Namespace) -> None:
    from pca_exercises.handouts.classroom import open_class
    from pca_exercises.reporting.page import write_report

    classroom = open_class(arguments.folder.expanduser())
    with classroom.lock():
        path = write_report(classroom, arguments.assignment)
    print(f"Report: {path}")
