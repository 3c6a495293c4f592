"""Making an exam, and issuing its papers. A run that is cut short is finished by the next."""

import re
import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from pca_exercises import course
from pca_exercises.checking.exercise import UnknownName
from pca_exercises.classroom.folder import Classroom
from pca_exercises.errors import CourseError
from pca_exercises.exams import printing
from pca_exercises.exams.exam import Exam, decode_paper, encode_paper, read_exam, save_exam
from pca_exercises.exams.frame import paper_notebook, source_notebook
from pca_exercises.exams.paper import Paper, draw_paper
from pca_exercises.files import create_file, replace_file, replace_zip
from pca_exercises.problems.bank import find_kind
from pca_exercises.problems.kind import Family, Kind
from pca_exercises.scoring.workers import in_parallel

MOST_PAPERS = 3000
MOST_QUESTIONS = 60
NAME = re.compile(r"[^\W_][\w-]{0,59}")

_EVERY_PAPER = [
    "covariance",
    "variance_along",
    "scores",
    "eigenpairs",
    "shares",
    "singular_values",
    "standardising",
    "biplot",
    "choose_k",
    "silhouette",
]
DEFAULT_KINDS = [*_EVERY_PAPER, "mistyped_row"]
DEFAULT_PENCIL_KINDS = [*_EVERY_PAPER, "leak", "which_cloud"]


class _Issued(NamedTuple):
    """One paper in all its forms."""

    number: int
    label: str
    packed: bytes
    notebook_path: str
    notebook: bytes
    printed: str
    printed_key: str
    key_rows: list[tuple[str, str, str]]


def plan_exam(
    classroom: Classroom, name: str, count: int, kinds: Sequence[str], pencil: bool
) -> Exam:
    """The exam of this name, or a new one without papers. Refuses bad input, and writes nothing."""
    if not 1 <= count <= MOST_PAPERS:
        raise CourseError(f"An exam has from 1 to {MOST_PAPERS} papers, not {count}.")
    if len(kinds) > MOST_QUESTIONS:
        raise CourseError(f"A paper has at most {MOST_QUESTIONS} questions, not {len(kinds)}.")
    exam = read_exam(classroom, name)
    if exam and kinds and list(kinds) != exam.kinds:
        _kinds(kinds)  # a typing error is the likelier cause
        raise CourseError(
            f"The name {name} is taken by an exam with other kinds: {' '.join(exam.kinds)}. "
            "Choose another name, or leave out --kinds to add papers to it."
        )
    if exam is None:
        _require_free(classroom, name)
        names = list(kinds or (DEFAULT_PENCIL_KINDS if pencil else DEFAULT_KINDS))
        exam = Exam(name, names, minutes=0, secret=secrets.token_bytes(32))
    chosen = _kinds(exam.kinds)
    if pencil and (computed := [kind.name for kind in chosen if kind.family is Family.DETECT]):
        raise CourseError(
            f"--pencil does not fit {name}, because these of its kinds need a computer: "
            f"{', '.join(computed)}."
        )
    minutes = exam.minutes or sum(kind.minutes for kind in chosen)
    sample = draw_paper(exam.secret, chosen, 0)
    if count > len(exam.papers) > 0 and _forms(sample) != _forms(exam.first_paper()):
        raise CourseError(
            f"This release asks the questions of {name} in another form, so it cannot add papers. "
            "The issued ones still work. Make another exam for the other learners."
        )
    return replace(
        exam, minutes=minutes, source=exam.source or source_notebook(name, sample, minutes)
    )


def issue(classroom: Classroom, exam: Exam, count: int, update: Callable[[], object]) -> Exam:
    """Brings the exam up to `count` papers, and writes its files. `update` takes in `source/`."""
    save_exam(classroom, exam)
    notebook = Path(exam.name, f"{exam.name}.ipynb")
    create_file(classroom.source / notebook, exam.source)
    update()
    exam = replace(exam, frame=exam.frame or (classroom.release / notebook).read_bytes())
    packed = [*exam.papers.values(), *[b""] * (count - len(exam.papers))]
    with in_parallel(partial(_issue_one, exam), list(enumerate(packed, start=1))) as done:
        progress = tqdm(done, exam.name, len(packed), unit=" papers", disable=None)
        issued = sorted(progress, key=lambda each: each.number)
    exam = replace(exam, papers={each.label: each.packed for each in issued})
    save_exam(classroom, exam)  # first, so that no paper is ever handed out without its key
    _write_files(classroom, exam.name, issued)
    return exam


def _kinds(names: Iterable[str]) -> list[Kind]:
    try:
        return [find_kind(name) for name in names]
    except UnknownName as error:
        raise CourseError(str(error)) from None


def _forms(paper: Paper) -> list[tuple[str, str]]:
    return [(part.name, part.key.form) for part in paper.parts()]


def _require_free(classroom: Classroom, name: str) -> None:
    if not NAME.fullmatch(name):
        raise CourseError(
            f"{name!r} cannot be the name of an exam. Use at most 60 letters, digits, - and _, "
            "and begin with a letter or a digit."
        )
    with classroom.store() as db:
        rows = db.execute("SELECT name FROM assignment UNION SELECT name FROM pca_exam")
        taken = {known for [known] in rows}
    folders = classroom.source, classroom.release, classroom.exams
    taken |= {path.name for folder in folders for path in folder.glob("*")}
    taken |= {path.stem for path in [*classroom.handouts.glob("*"), *course.practice_notebooks()]}
    # Windows and macOS take names that differ only in case for one name.
    if name.casefold() in {each.casefold() for each in [*taken, *course.NOTEBOOK_NUMBERS]}:
        raise CourseError(f"The name {name} is taken in {classroom.root}. Choose another one.")


def _issue_one(exam: Exam, number: int, packed: bytes) -> _Issued:
    paper = decode_paper(packed) if packed else draw_paper(exam.secret, _kinds(exam.kinds), number)
    return _Issued(
        number,
        paper.label,
        packed or encode_paper(paper),
        f"{exam.name}/{paper.number}/{exam.name}.ipynb",
        paper_notebook(exam.name, exam.frame, paper),
        printing.printed_paper(exam.name, paper, exam.minutes),
        printing.printed_key(exam.name, paper),
        printing.key_rows(paper),
    )


def _write_files(classroom: Classroom, name: str, issued: list[_Issued]) -> None:
    replace_zip(classroom.handout(name), {each.notebook_path: each.notebook for each in issued})
    files = {
        "papers.html": printing.page(name, (each.printed for each in issued)),
        "key.html": printing.page(f"Key to {name}", (each.printed_key for each in issued)),
        "key.csv": printing.key_csv(row for each in issued for row in each.key_rows),
    }
    for file, content in files.items():
        replace_file(classroom.exams / name / file, content)
