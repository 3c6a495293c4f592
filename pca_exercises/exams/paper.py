"""A paper as it is issued: its texts and its answer keys, as plain data."""

import hmac
import re
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from pca_exercises.checking.answer_key import StepKey
from pca_exercises.problems.kind import Draw, Family, Kind

LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
LABEL = re.compile(rf"\b\d+-[{LETTERS}]{{4}}\b")
LONGEST_SHORT_CHAIN = 4  # the ways through a longer chain of steps are too many to store


class PaperPart(Struct, frozen=True):
    name: str  # of the answer's variable and its cell
    step: str  # what later parts of the question call it
    title: str
    ask: str  # Markdown, as is the working
    working: str
    points: int
    key: StepKey


class PaperQuestion(Struct, frozen=True):
    heading: str
    text: str  # Markdown, with its figure
    data: str  # code that defines its arrays
    needs_computer: bool
    parts: list[PaperPart]


class Paper(Struct, frozen=True):
    label: str  # the number, and letters that a changed or foreign number would not match
    questions: list[PaperQuestion]

    @property
    def number(self) -> str:
        return self.label.partition("-")[0]

    def parts(self) -> Iterator[PaperPart]:
        return (part for question in self.questions for part in question.parts)


def draw_paper(secret: bytes, kinds: Sequence[Kind], number: int) -> Paper:
    """No use of the secret tells anything about another, or about the secret itself."""

    def derived(use: object) -> bytes:
        return hmac.digest(secret, f"{number} {use}".encode(), "sha256")

    letters = "".join(LETTERS[byte % len(LETTERS)] for byte in derived("label")[:4])
    questions = [
        as_question(place, kind, kind.draw(np.random.default_rng(int.from_bytes(derived(place)))))
        for place, kind in enumerate(kinds, start=1)
    ]
    return Paper(f"{number:03}-{letters}", questions)


def as_question(place: int, kind: Kind, draw: Draw) -> PaperQuestion:
    keys = draw.walkthrough.keys(2 if len(draw.parts) <= LONGEST_SHORT_CHAIN else 1)
    parts = [
        PaperPart(
            name=f"q{place}_{part.step.key}",
            step=part.step.key,
            title=f"{place}{letter}. {kind.title}",
            ask=ask,
            working=part.working,
            points=part.points,
            key=keys[part.step.key],
        )
        for part, ask, letter in zip(draw.parts, draw.asks(), draw.letters(), strict=True)
    ]
    # The data behind a figure would turn a question of reading into one call of NumPy.
    data = {} if kind.family is Family.READ else draw.data
    return PaperQuestion(
        heading=f"Question {place}: {kind.title}",
        text=draw.question(),
        data="\n".join(f"{name} = {_as_code(value)}" for name, value in data.items()),
        needs_computer=kind.family is Family.DETECT,
        parts=parts,
    )


def _as_code(value: object) -> str:
    array = np.asarray(value)
    if array.ndim == 0:
        return repr(array.item())
    if array.ndim == 1 or array.size <= 12:
        return f"np.array({array.tolist()})"
    return "np.array([\n" + "".join(f"    {row},\n" for row in array.tolist()) + "])"
