"""No edit of an answer can grow without bound, and the search can cost no points."""

import tracemalloc
from contextlib import suppress

import pytest

from pca_exercises.catalog import find_exercise
from pca_exercises.checking.answer_copy import Copy
from pca_exercises.checking.bounding import STEPS_IN_A_RUN, OutOfBounds
from pca_exercises.checking.edit_search import all_edits
from pca_exercises.checking.exercise import GENERAL
from pca_exercises.checking.trying import Tries
from pca_exercises.classroom.reading_grades import read_grades
from pca_exercises.cli import main
from pca_exercises.handouts.copies import read_notebook, worked_copy
from pca_exercises.handouts.new_class import new_class
from tests.checking.test_edit_search import SPECTRAL_NORM, WRONG, notebook
from tests.grading.lesson import cell_named, write_files
from tests.notebooks import NOTEBOOKS

# Each stays small enough to fail this test, and not the machine, if it is not stopped.
GROWING = [
    "for _ in range(20): values += values",
    "for _ in range(20): values.extend(values)",
    "for _ in range(20): values = [values, values]",
    "values[0] = values; len(values)",
    "for _ in range(4): values = np.outer(values, values)",
    "for _ in range(20): n *= n",
    "n = [n]\n    for _ in range(20): n[0] *= n[0]",
    "n ** n ** n",
    "text = 'ab'\n    for _ in range(20): text = f'{text}{text}'",
    "sum(range(n ** 14))",
    "np.ones([n] * 13)",
    "np.tile(1.0, [n] * 13)",
    "np.arange(0, 1, 1e-6)",
    "import itertools; list(itertools.product(values, repeat=12))",
    "for _ in range(200): np.linalg.svd(np.eye(40))",
    "columns = np.c_; [columns]",
    "while True:\n        try: values += values\n        except: pass",
]
OVERWRITES_ITS_TOTAL = """
def explained_variance_ratio(eigenvalues):
    parts = [*eigenvalues]
    for at, part in enumerate(parts):
        parts[at] = parts[at] / np.sum(parts)
    return np.asarray(parts)
"""
JOINS_COLUMNS = """
def length_changes(centred, scores):
    lengths = np.c_[np.linalg.norm(centred, axis=1), np.linalg.norm(scores, axis=1)]
    return np.vstack([np.empty((0, 2)), np.c_[lengths]]) @ [1, 1]
"""


@pytest.mark.parametrize("line", GROWING)
def test_a_run_that_grows_is_stopped(line):
    copy = Copy(notebook(f"def grow(values, n):\n    {line}\n")["grow"], {})
    copy.bounds.steps_left = STEPS_IN_A_RUN
    with pytest.raises(OutOfBounds):
        copy.answer([1.0, 2.0, 3.0], 3)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("explained_variance_ratio", OVERWRITES_ITS_TOTAL),
        ("length_changes", JOINS_COLUMNS),
        *((name, code) for name, code, _ in WRONG),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_every_edit_ends_and_needs_little_memory(name, code):
    tries = Tries(find_exercise(name), Copy(notebook(code)[name], {}))
    case = tries.cases(GENERAL)[0]
    tries.note_values(case)
    edits = list(all_edits(tries.copy))
    tracemalloc.start()
    try:
        for edit in edits:
            with suppress(SyntaxError), edit.applied():
                tries.result(case.args)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(edits) > 10
    assert peak < 10e6


def test_a_search_that_ends_the_process_costs_no_points(tmp_path):
    handed_in = worked_copy(read_notebook(NOTEBOOKS["05"]))
    # The first line cannot be repeated in the same folder, as it would be after a restart.
    cell_named(handed_in, "total_error").source = f"""
import os; os.mkdir("results")
from pca_exercises.checking import investigating
investigating.Copy = lambda *arguments: os._exit(1)
{SPECTRAL_NORM}"""
    plain = worked_copy(read_notebook(NOTEBOOKS["05"]))
    cell_named(plain, "total_error").source = SPECTRAL_NORM
    classroom = new_class(tmp_path / "class", {"pca2": [NOTEBOOKS["05"]]})
    for student, work in {"ada": handed_in, "bob": plain}.items():
        write_files(classroom.submitted / student / "pca2", {NOTEBOOKS["05"].name: work})
    assert main(["class", "grade", str(tmp_path / "class"), "pca2"]) == 0
    crashed, searched = (grade.exercises for grade in read_grades(classroom, "pca2"))
    assert {result.mistake for result in searched["total_error"]} == {"wrong_option"}
    assert "wrong_option" not in {result.mistake for result in crashed["total_error"]}
    for name, results in searched.items():
        assert [each.points for each in crashed[name]] == [each.points for each in results]
