"""Write the final scores as a file that your LMS imports, and the feedback as one zip."""

import argparse
from pathlib import Path

from pca_exercises.cli.downloads import encoding, user_path
from pca_exercises.cli.grade import _print_list


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the class")
    parser.add_argument("assignment", metavar="ASSIGNMENT", help="such as pca1")
    parser.add_argument("--to", required=True, type=str.lower, choices=["canvas", "moodle"])
    parser.add_argument(
        "--worksheet",
        metavar="FILE",
        type=user_path,
        help="Moodle's grading worksheet (required), or Canvas's gradebook export; CSV or .xlsx",
    )
    parser.add_argument("--title", help="the assignment's title in Canvas (default: ASSIGNMENT)")
    parser.add_argument(
        "--encoding", type=encoding, help="of a worksheet not in UTF-8 or Windows-1252, such as gbk"
    )


def run(arguments: argparse.Namespace) -> None:
    from pca_exercises.handouts.classroom import open_class
    from pca_exercises.lms.exporting import Request, export_class, export_paths
    from pca_exercises.lms.worksheets import WorksheetFile

    classroom, assignment = open_class(arguments.folder.expanduser()), arguments.assignment
    worksheet = arguments.worksheet and WorksheetFile(arguments.worksheet, arguments.encoding)
    request = Request(arguments.to, worksheet, arguments.title)
    with classroom.lock():
        export = export_class(classroom, assignment, request)
    print(f"{assignment}: {len(export.exported)} exported, {len(export.left_out)} left out.")
    _print_list("Left out", [f"{student}: {why}" for student, why in export.left_out.items()])
    remarks = [f"{remark}: {', '.join(ids)}" for remark, ids in export.remarks.items()]
    _print_list("Notes", export.notes + remarks)
    table, feedback = export_paths(classroom, assignment, arguments.to)
    print(f"\nGrades:   {table}\nFeedback: {feedback}")
    _print_list(f"In {arguments.to.title()}", export.steps if export.feedback else [])
