"""An exam in the class's store. Nothing that has been issued is ever changed."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec

from pca_exercises.classroom.folder import Classroom
from pca_exercises.errors import CourseError
from pca_exercises.exams.paper import LABEL, Paper


@dataclass(frozen=True)
class Exam:
    name: str
    kinds: list[str]
    minutes: int
    secret: bytes = field(repr=False)
    source: bytes = b""  # the source notebook, as it was first written
    frame: bytes = b""  # its released copy, into which each paper's questions are put
    papers: dict[str, bytes] = field(default_factory=dict, repr=False)  # packed, by label, in order

    def paper(self, label: str) -> Paper:
        return decode_paper(self.papers[label])

    def first_paper(self) -> Paper:
        """All papers have the same parts, with the same names and forms."""
        return self.paper(next(iter(self.papers)))


class UnknownPaper(CourseError):
    """A notebook is none of the papers that were issued."""


def paper_in(exam: Exam, texts: Iterable[str]) -> Paper:
    """The issued paper whose label stands in these texts of a notebook's cells."""
    labels = sorted({label for text in texts for label in LABEL.findall(text)})
    issued = [label for label in labels if label in exam.papers]
    if len(issued) == 1:
        return exam.paper(issued[0])
    if issued:
        raise UnknownPaper(
            f"the notebook names several papers ({', '.join(issued[:5])}), and must name only "
            "the one that was given to this learner"
        )
    cure = "a cell must hold the first line of the paper that was given to this learner"
    if labels:
        known = (
            f"{exam.name} has the papers 001 to {len(exam.papers):03}, each with its own letters"
        )
        raise UnknownPaper(f"paper {labels[0][-20:]} was never issued ({known}), and {cure}")
    raise UnknownPaper(f"the notebook does not say which paper it is, and {cure}")


def encode_paper(paper: Paper) -> bytes:
    return zlib.compress(msgspec.json.encode(paper), level=3)


def decode_paper(packed: bytes) -> Paper:
    return msgspec.json.decode(zlib.decompress(packed), type=Paper)


def read_exam(classroom: Classroom, name: str) -> Exam | None:
    with classroom.store() as db:
        row = db.execute("SELECT * FROM pca_exam WHERE name = ?", [name]).fetchone()
        query = "SELECT label, content FROM pca_paper WHERE exam = ? ORDER BY number"
        papers = dict(map(tuple, db.execute(query, [name])))
    return row and Exam(**dict(row) | {"kinds": row["kinds"].split()}, papers=papers)


def exam_of(classroom: Classroom, assignment: str) -> Exam | None:
    """None for an assignment that is the same for all learners."""
    return read_exam(classroom, assignment) if assignment in classroom.exam_names() else None


def save_exam(classroom: Classroom, exam: Exam) -> None:
    row = exam.name, " ".join(exam.kinds), exam.minutes, exam.secret, exam.source, exam.frame
    papers = [(exam.name, i, *each) for i, each in enumerate(exam.papers.items(), start=1)]
    with classroom.store() as db:
        db.execute("INSERT OR REPLACE INTO pca_exam VALUES (?, ?, ?, ?, ?, ?)", row)
        db.executemany("INSERT OR IGNORE INTO pca_paper VALUES (?, ?, ?, ?)", papers)
