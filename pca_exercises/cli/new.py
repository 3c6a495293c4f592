"""Make a class: a plain nbgrader course, with a handout zip for each assignment."""

import argparse

from pca_exercises.cli.common import (
    user_path,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=user_path, help="where to make the class")


def run(arguments: argparse.Namespace) -> None:
    from pca_exercises.handouts.classroom import new_class

    classroom = new_class(arguments.folder)
    print(f"Made a class in {classroom.root}. Give your learners these handouts:")
    for name, notebooks in classroom.assignments().items():
        handout = classroom.handout(name).relative_to(classroom.root)
        print(f"  {handout}  {', '.join(path.stem for path in notebooks)}")
    print("To change an assignment, edit it in source/ and run `pca-course class update`.")
    print("To grade one, run `pca-course class grade`.")
