"""Runs a copy of an answer on an exercise's cases, and keeps count of the work that this takes.

Work is counted in calls of functions, of which about 2,500 take a millisecond. It is never read
from a clock, so the same answer always gets the same message.
"""

import math
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

import numpy as np

from pca_exercises.checking import bounding
from pca_exercises.checking.answer_copy import Copy
from pca_exercises.checking.bounding import STEPS_IN_A_RUN, OutOfBounds
from pca_exercises.checking.calling import fresh_copy
from pca_exercises.checking.comparing import UNFIT
from pca_exercises.checking.exercise import Case, Exercise
from pca_exercises.checking.plain import to_plain

WORK_TO_JUDGE = 250
WORK_OF_A_STEP = 6
SPARE_STEPS = 200  # beyond a few times as many as the answer takes unedited
ANY_ERROR = (Exception, SystemExit, OutOfBounds)


class Tries:
    def __init__(self, exercise: Exercise, copy: Copy) -> None:
        self.exercise, self.copy = exercise, copy
        self.work = 0
        self._work_to_run = 0
        self._steps = self._steps_for_an_edit = STEPS_IN_A_RUN

    def cases(self, part: str | None, seed: int = 0) -> list[Case]:
        cases = self.exercise.cases_to_run(part, seed)
        small = [case for case in cases if not case.memory_limit and not case.refusal]
        return sorted(small, key=lambda case: case.tidy)

    def first_failure(self, part: str | None, seed: int = 0) -> Case | None:
        return next((case for case in self.cases(part, seed) if not self._passes(case)), None)

    def result(self, args: Mapping[str, Any], answer: Any = None) -> Any:
        """Of the copy, unless another answer is given. None stands for an error.

        To compute a nan or an infinity is an error too, since LAPACK does not take them well.
        """
        try:
            with np.errstate(all="raise", under="ignore"):
                return self._run(answer or self.copy.answer, args)
        except ANY_ERROR:
            return None
        finally:
            steps = self._steps - self.copy.bounds.steps_left
            self.work += self._work_to_run + WORK_OF_A_STEP * steps

    def first_result(self, args: Mapping[str, Any]) -> Any:
        """Of an edit, on the case that was measured. Most endless loops are cut short here."""
        self._steps = self._steps_for_an_edit
        try:
            return self.result(args)
        finally:
            self._steps = STEPS_IN_A_RUN

    def note_values(self, case: Case) -> None:
        with self.copy.noting_values(), suppress(*ANY_ERROR):
            self._run(self.copy.answer, case.args)

    def measure(self, case: Case) -> None:
        """An error cuts the answer's own run short, so the model's run counts too."""
        if self.result(case.args) is not None:
            taken = STEPS_IN_A_RUN - self.copy.bounds.steps_left
            self._steps_for_an_edit = min(SPARE_STEPS + 4 * taken, STEPS_IN_A_RUN)
        work = []
        for answer in (self.copy.answer, self.exercise.model_answer):
            self.result(case.args, answer)  # a first run may import something
            with _counting_calls() as calls, suppress(*ANY_ERROR):
                self._run(answer, case.args)
            work.append(len(calls))
        self._work_to_run = max(work[0], work[1] // 2)

    def _passes(self, case: Case) -> bool:
        self.work += WORK_TO_JUDGE
        try:
            self.exercise.judge(self.result(case.args), case)
        except UNFIT:
            return False
        return True

    def _run(self, answer: Any, args: Mapping[str, Any]) -> Any:
        self.copy.bounds.steps_left = self._steps
        return to_plain(answer(*map(fresh_copy, args.values())), self.exercise.fields)


def size_of(value: Any) -> float:
    """The sum of all squares. It is quick, and the same for every sign, order and rotation."""
    match value:
        case np.ndarray():
            return float(np.vdot(value, value).real)
        case float() | int():
            return float(value) * float(value)
        case list():
            return sum(map(size_of, value))
        case dict():
            return sum(map(size_of, value.values()))
    return math.nan


@contextmanager
def _counting_calls() -> Iterator[list[None]]:
    """The list gets an item for each call."""
    calls: list[None] = []

    def count(frame: FrameType, event: str, _argument: object) -> None:
        if event in ("call", "c_call") and frame.f_globals is not vars(bounding):
            calls.append(None)

    sys.setprofile(count)
    try:
        yield calls
    finally:
        sys.setprofile(None)
