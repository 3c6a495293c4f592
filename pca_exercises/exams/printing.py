"""An exam for print: the papers, and the key for the marker."""

import csv
import io
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from markupsafe import Markup

from pca_exercises.checking.answer_key import StepKey
from pca_exercises.exams.frame import CONVENTIONS, worth
from pca_exercises.exams.paper import Paper
from pca_exercises.pages.rendering import template


@cache
def _macros() -> Any:
    helpers = {each.__name__: each for each in (box_names, examples, as_literal, worth)}
    return template("exam.html").make_module({"conventions": CONVENTIONS, **helpers})


def printed_paper(name: str, paper: Paper, minutes: int) -> str:
    return _macros().printed_paper(name, paper, minutes)


def printed_key(name: str, paper: Paper) -> str:
    return _macros().printed_key(name, paper)


def page(title: str, sheets: Iterable[str]) -> bytes:
    return _macros().page(title, map(Markup, sheets)).encode()


def key_rows(paper: Paper) -> list[tuple[str, str, str]]:
    return [(paper.number, part.name, as_literal(part.key.model, 6)) for part in paper.parts()]


def key_csv(rows: Iterable[tuple[str, str, str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([("paper", "question", "answer"), *rows])
    return text.getvalue().encode()


def as_literal(value: Any, decimals: int = 3) -> str:
    """A number or a nested list as a Python literal."""
    if isinstance(value, list):
        return f"[{', '.join(as_literal(item, decimals) for item in value)}]"
    return f"{round(value, decimals) + 0:.15g}"


def examples(key: StepKey, results: list[Any]) -> str:
    """The results of a slip, each with only the first of its choices of sign and order."""
    return " or ".join(map(as_literal, results[:: len(key.branches[0].results)]))


def box_names(key: StepKey) -> tuple[list[str], list[str]]:
    """A name for each row and each column of boxes that an answer is written in, or else ""."""
    rows, columns = np.atleast_2d(key.model).shape
    column_names = key.entries[-1] if key.entries else [""] * columns
    row_names = key.entries[0] if len(key.entries) == 2 else [""] * rows
    return [name.rstrip(",") for name in row_names[:rows]], column_names
