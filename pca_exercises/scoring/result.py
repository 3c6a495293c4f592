"""What scoring finds: a flat result for each graded cell, and notes on each notebook."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

NotebookState = Literal["graded", "missing", "unreadable"]


class Note(Struct, frozen=True, omit_defaults=True):
    """A repair or a fault, worded for the learner and the instructor alike."""

    text: str
    needs_look: bool = False
    is_private: bool = False  # for the instructor only
    if_shared: str = ""  # the note holds only if another learner's has the same key here


class RubricLine(Struct, frozen=True):
    text: str  # in Markdown
    max_points: float
    points: float = 0


class Result(Struct, frozen=True, omit_defaults=True):
    """What one graded cell earned, and why."""

    # What its tests found.
    points: float | None  # None where only a person can say
    mistake: str | None = None
    diagnosis: str = ""  # empty if the tests passed
    evidence: str = ""  # laid out for a fixed-width font
    advice: str = ""
    started: bool = True
    blames: str = ""  # the earlier exercise whose wrong answer made this one fail

    # Which cell it is, and the answer that it grades.
    notebook: str = ""
    cell: str = ""
    part: str = ""
    max_points: float = 0
    by_hand: bool = False
    exercise: str = ""
    title: str = ""
    answer: str = ""
    is_code: bool = True
    pictures: str = ""  # a digest of those pasted into the answer
    question: str = ""  # in Markdown, where each learner has their own
    solution: str = ""  # likewise

    # What a marker gave. A class reads this from its gradebook each time.
    mark: float | None = None
    extra_credit: float = 0
    comment: str = ""
    is_mark_stale: bool = False
    marker: str = ""
    rubric: tuple[RubricLine, ...] = ()  # as ticked on a marking sheet

    @property
    def earned(self) -> float | None:
        """Without extra credit. A mark takes the place of the tests' points."""
        return self.points if self.mark is None else self.mark

    def text(self) -> str:
        return "\n\n".join(filter(None, [self.diagnosis, self.evidence, self.advice]))


class ScoredNotebook(Struct, frozen=True):
    name: str
    title: str
    state: NotebookState
    notes: list[Note]
    results: list[Result]
    fingerprint: str = ""  # of everything that the results depend on


def total(results: Iterable[Result]) -> float:
    """The points so far, with extra credit."""
    counted = (each.earned + each.extra_credit for each in results if each.earned is not None)
    return round(sum(counted), 6)


def maximum(results: Iterable[Result]) -> float:
    return round(sum(result.max_points for result in results), 6)
