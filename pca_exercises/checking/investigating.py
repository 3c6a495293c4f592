"""Looks into the learner's own code, when its results alone do not tell what the mistake is.

This runs in the learner's process, on a copy of their code. No score depends on it.
"""

import ast
import math
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

from pca_exercises.checking.answer_copy import Copy
from pca_exercises.checking.calling import CappedText
from pca_exercises.checking.causes import Cause
from pca_exercises.checking.edit_search import EditSearch
from pca_exercises.checking.exercise import GENERAL, Case, Exercise
from pca_exercises.checking.ignoring import ignored_input
from pca_exercises.checking.statement_edits import RETURNS_IN_LOOP
from pca_exercises.checking.trying import Tries, size_of
from pca_exercises.checking.verdict import Doubt

PRINTS_ON_GAPS = {"lstsq", "polyfit"}  # LAPACK writes its complaint straight to the terminal


def investigate(
    exercise: Exercise, answer: Any, others: Mapping[str, Callable[..., Any] | None], doubt: Doubt
) -> list[Cause]:
    """`others` names the earlier exercises, each with a model if the learner's answer is wrong."""
    if not exercise.model_answer or sys.getprofile() is not None:
        return []
    try:
        with _without_traces():
            return _causes(Tries(exercise, Copy(answer, others)), doubt)
    except Exception:  # it is not editable, or one of the learner's objects raises when it is read
        return []


def _causes(tries: Tries, doubt: Doubt) -> list[Cause]:
    if doubt is Doubt.LITTLE:
        return _early_return(tries.copy)
    on_general_data = tries.first_failure(GENERAL)
    failed = on_general_data or tries.first_failure(None)
    if not failed or _has_gaps(failed) and tries.copy.names & PRINTS_ON_GAPS:
        return []
    tries.measure(failed)
    if not on_general_data:
        return EditSearch(tries, failed, None).quickly()
    search = EditSearch(tries, failed, GENERAL)
    causes = search.thoroughly() if doubt is Doubt.MUCH else search.quickly()
    if any(cause.mistake == RETURNS_IN_LOOP.id for cause in causes):
        return causes
    return _early_return(tries.copy) or causes or ignored_input(tries)


def _early_return(copy: Copy) -> list[Cause]:
    """A loop that cannot reach its second round is a mistake, even if moving a line is no cure."""
    for source in (function.source for function in copy.editable):
        for node in source.parents:
            match node:
                case ast.For(
                    body=[*_, ast.Return() as last]
                    | [*_, ast.If(body=[*_, ast.Return()], orelse=[*_, ast.Return() as last])]
                ):
                    skips = ast.Continue in map(type, ast.walk(node))
                    takes_first_match = ast.Compare in map(type, ast.walk(node.iter))
                    if not skips and not takes_first_match:
                        return [Cause(RETURNS_IN_LOOP.id, source.tree.name, [source.line_of(last)])]
    return []


def _has_gaps(case: Case) -> bool:
    arrays = [value for value in case.args.values() if isinstance(value, np.ndarray)]
    return math.isnan(size_of(arrays))


@contextmanager
def _without_traces() -> Iterator[None]:
    """Nothing is printed, and NumPy's shared random numbers go on as if nothing had run."""
    state = np.random.get_state()  # noqa: NPY002
    try:
        with (
            redirect_stdout(CappedText()),
            redirect_stderr(CappedText()),
            np.errstate(all="ignore"),
            warnings.catch_warnings(action="ignore"),
        ):
            yield
    finally:
        np.random.set_state(state)  # noqa: NPY002
