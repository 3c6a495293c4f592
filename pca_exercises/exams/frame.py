"""An exam's source notebook, which has no numbers, and the notebook of each paper."""

import json
from typing import Any

import msgspec
import numpy as np

from pca_exercises.exams.paper import Paper, PaperPart

CellJson = dict[str, Any]

FRAME_TITLE = """\
# {name}

This notebook is the frame of the exam, and has no questions. The papers are in `{name}.zip`."""
RULES = """\
This paper has {count} questions, is worth {points} points, and takes about {minutes} minutes. \
Its numbers are yours alone. Make sure that the number above is the one that you were given, \
and do not change it.

- Put each answer in place of the three dots. You may type a number or code that computes it. \
Type a matrix row by row, such as `[[5, 2], [2, 2]]`.
- {conventions}
- The cell below each answer tells you if the answer has the wrong form. It does not know \
whether the answer is right.
- Run the next cell first. Run a question's data cell when you start on that question, because \
several questions use the same names.
- At the end, save this notebook and hand it in."""
CONVENTIONS = (
    "Where a result is not exact, give at least two decimals, or a fraction such as 43/3. "
    "Variances divide by n\xa0−\xa01. Either sign of an eigenvector that you work out is right."
)
SETUP = '''\
import numpy as np


def check_form(answer, shape, form):
    """Says whether an answer has the right form. It cannot tell whether the answer is right."""
    try:
        has_form = (np.array(answer) + 0.0).shape == shape
    except (TypeError, ValueError):
        has_form = False
    if answer is ...:
        print("Not answered yet.")
    elif has_form:
        print("Your answer has the form that is asked for.")
    else:
        print(f"Your answer should be {form}.")'''
# The hidden lines are for stock nbgrader. `class grade` takes the value and judges it elsewhere.
TEST = """\
check_form({name}, {shape}, "{form}")
### BEGIN HIDDEN TESTS
from pca_exercises.exams.stock import judge_answer

judge_answer({exam!r}, "{name}", {name})
### END HIDDEN TESTS"""
ANSWER = "{name} = ...  # {form}\n### BEGIN SOLUTION\n### END SOLUTION"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def source_notebook(name: str, paper: Paper, minutes: int) -> bytes:
    """Any paper will do: all have the same cells, forms and points."""
    rules = RULES.format(
        count=len(paper.questions),
        points=sum(part.points for part in paper.parts()),
        minutes=minutes,
        conventions=CONVENTIONS,
    )
    cells = [
        _markdown("title", FRAME_TITLE.format(name=name)),
        _markdown("rules", rules),
        _graded("setup", SETUP, locked=True),
    ]
    for question in paper.questions:
        cells.append(_markdown(f"{question.parts[0].name}-heading", f"## {question.heading}"))
        for part in question.parts:
            words = {"name": part.name, "form": part.key.form}
            test = TEST.format(exam=name, shape=np.shape(part.key.model), **words)
            cells += [
                _graded(part.name, ANSWER.format(**words), solution=True),
                _graded(name_of_test(part.name), test, grade=True, locked=True, points=part.points),
            ]
    return _as_bytes({"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5})


def paper_notebook(name: str, frame: bytes, paper: Paper) -> bytes:
    """The frame with the paper's own cells. Its label stands twice, in case one cell is lost."""
    before = {}
    for question in paper.questions:
        for part in question.parts:
            before[part.name] = [_markdown(f"{part.name}-ask", f"{part.ask} *({worth(part)})*")]
        first = question.parts[0].name
        data = [_code(f"{first}-data", question.data)] if question.data else []
        before[first][:0] = [_markdown(f"{first}-question", question.text), *data]
    notebook = json.loads(frame)
    _, *cells = notebook["cells"]
    notebook["cells"] = [
        _markdown("title", f"# {name}: paper {paper.label}"),
        *(each for cell in cells for each in [*before.get(cell["id"], []), cell]),
        _markdown(
            "end", f"---\n\nThis is the end of paper {paper.label}. Save it, and hand it in."
        ),
    ]
    return _as_bytes(notebook)


def name_of_test(answer: str) -> str:
    return f"{answer}_test"


def worth(part: PaperPart) -> str:
    return "1\xa0point" if part.points == 1 else f"{part.points}\xa0points"


def _markdown(id: str, text: str) -> CellJson:
    return {"cell_type": "markdown", "id": id, "metadata": {}, "source": text.splitlines(True)}


def _code(id: str, text: str) -> CellJson:
    return _markdown(id, text) | {"cell_type": "code", "execution_count": None, "outputs": []}


def _graded(id: str, text: str, **role: object) -> CellJson:
    plain = {"grade": False, "locked": False, "solution": False, "task": False}
    nbgrader = plain | role | {"grade_id": id, "schema_version": 3}
    return _code(id, text) | {"metadata": {"nbgrader": nbgrader}}


def _as_bytes(notebook: dict[str, Any]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(notebook), indent=1) + b"\n"
