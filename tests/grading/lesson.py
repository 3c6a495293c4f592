"""A small assignment with every kind of cell, and the means to answer and spoil it."""

import json
from copy import deepcopy

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from pca_exercises.handouts.copies import learner_copy
from tests.handouts.small_course import SECRET, answer_cell, cell_named, graded, grading_cell

CENTRE = """\
def centre(rows):
    table = np.asarray(rows, dtype=float)
    return table - table.mean(axis=0)"""
PROJECTEER = """\
def projecteer(rows, state):
    return (np.asarray(rows, dtype=float) - state["mean"]) @ state["components"]"""
ANSWERS = {
    "centre": CENTRE,
    "four_point_covariance": "cov = np.cov(points.T)",
    "projecteer": PROJECTEER,
    "double": "def double(x):\n    return 2 * x",
    "why": "Because the mean is not the spread.",
}
WRONG_CENTRE = "def centre(rows):\n    return np.asarray(rows, dtype=float)"
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ"
    "AAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
SETUP = """\
import numpy as np

from pca_exercises import check, datasets

points = datasets.four_points()"""
DEMO = """\
import matplotlib.pyplot as plt

doubled = 2 * points
plt.plot(*doubled.T)"""


def _function(name):
    head, body = ANSWERS[name].split("\n", 1)
    return answer_cell(
        name, f"{head}\n    ### BEGIN SOLUTION\n{body}  # {SECRET}\n    ### END SOLUTION"
    )


def _test(name, visible, hidden, points):
    return grading_cell(
        name, f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS", points
    )


def _check(name, part, points):
    call = f'check("{name}", {name}, part="{part}"'
    return _test(f"{name}_{part}", f"{call})", f"{call}, seed=4711)", points)


def _notebook(title, setup, *cells):
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    opening = [new_markdown_cell(f"# {title}"), graded(new_code_cell(setup), "setup")]
    return new_notebook(cells=[*opening, *cells], metadata={"kernelspec": kernelspec})


def sources():
    """`first` has 10 points from the course's checks; `second` 3 from plain tests and 4 by hand."""
    value = f"cov = ...\n### BEGIN SOLUTION\n{ANSWERS['four_point_covariance']}\n### END SOLUTION"
    why = f"=== BEGIN SOLUTION ===\n{SECRET}\n=== END SOLUTION ==="
    first = _notebook(
        "Centring",
        SETUP,
        _function("centre"),
        _check("centre", "example", 1),
        _check("centre", "general", 2),
        new_code_cell(DEMO, metadata={"tags": ["demo"]}),
        new_markdown_cell("Now by hand."),
        answer_cell("four_point_covariance", value),
        grading_cell("four_point_covariance_test", 'check("four_point_covariance", cov)', 3),
        _function("projecteer"),
        _check("projecteer", "general", 4),
    )
    second = _notebook(
        "Doubling",
        "import numpy as np\n\nsample = 21",
        _function("double"),
        _test(
            "double_test",
            "assert np.isclose(double(sample), 42), 'twice 21 is 42'",
            f"assert abs(double(-1.5) + 3) < 1e-9, '{SECRET}'",
            3,
        ),
        new_code_cell(
            "import matplotlib.pyplot as plt\nplt.plot([1, 2])", metadata={"tags": ["demo"]}
        ),
        new_markdown_cell("Why centre?"),
        graded(new_markdown_cell(why), "why", solution=True, points=4),
    )
    return {"first": first, "second": second}


HANDOUTS = {name: learner_copy(source) for name, source in sources().items()}


def answered(name="first", **answers):
    """The handout with the right answers, except where others are given. None leaves the stub."""
    notebook = deepcopy(HANDOUTS[name])
    for cell in notebook.cells:
        if text := (ANSWERS | answers).get(cell.metadata.get("nbgrader", {}).get("grade_id")):
            cell.source = text
    return notebook


def position(notebook, name):
    return [cell.metadata.get("nbgrader", {}).get("grade_id") for cell in notebook.cells].index(
        name
    )


def adding(code, after="setup", notebook=None):
    notebook = notebook or answered()
    cell = new_code_cell(code) if isinstance(code, str) else code
    notebook.cells.insert(position(notebook, after) + 1, cell)
    return notebook


def changing(name, notebook=None, **fields):
    notebook = notebook or answered()
    cell_named(notebook, name).update(fields)
    return notebook


def without(*names, notebook=None):
    notebook = notebook or answered()
    for name in names:
        del notebook.cells[position(notebook, name)]
    return notebook


def write_files(folder, files):
    for name, content in files.items():
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def hand_in(classroom, student, files=None, **notebooks):
    """Both notebooks, answered rightly, unless others are given. None leaves a file out."""
    notebooks = {name: answered(name) for name in HANDOUTS} | notebooks
    files = {f"{name}.ipynb": notebook for name, notebook in notebooks.items()} | (files or {})
    folder = classroom.submitted / student / "unit"
    folder.mkdir(parents=True, exist_ok=True)
    write_files(folder, {name: content for name, content in files.items() if content is not None})
    return folder
