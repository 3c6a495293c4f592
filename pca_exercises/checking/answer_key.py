"""The judge of one step of a calculation by hand.

It works from an answer key, which is plain data. So the key of an exam can be stored, and gives
the same verdicts whatever happens to the rules that made it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np

from pca_exercises.checking.comparing import Fault, numbers
from pca_exercises.reference import Array

CARRIED_OVER = "carried_over"


@dataclass(frozen=True)
class Branch:
    """What a step leads to from one set of earlier values. Values are numbers or nested lists."""

    earlier: dict[str, Any]
    is_sound: bool  # whether the earlier values are right
    tolerance: float
    results: list[Any]  # of the step done rightly, with each choice of sign and order
    slipped: dict[str, list[Any]]  # the results of each slip, by its id


@dataclass(frozen=True)
class Explanation:
    diagnosis: str
    advice: str
    any_length: bool = False  # it fits right vectors of any length


@dataclass(frozen=True)
class StepKey:
    form: str  # completes "Your answer should be"
    entries: list[list[str]]  # the names along each axis of the result, if they have any
    needs: dict[str, float]  # the earlier steps that it builds on, with their tolerances
    branches: list[Branch]  # the first is that of the model answer
    slips: dict[str, Explanation]

    @property
    def model(self) -> Any:
        return self.branches[0].results[0]


class Outcome(Enum):
    RIGHT = auto()
    CARRIED_OVER = auto()  # done rightly, from a wrong earlier value
    SLIPPED = auto()  # the result of a known slip
    WRONG = auto()
    BLANK = auto()


@dataclass(frozen=True)
class Judgement:
    outcome: Outcome
    mistake: str | None = None
    diagnosis: str = ""
    advice: str = ""


DECIMAL_COMMAS = Judgement(
    Outcome.WRONG,
    "decimal_commas",
    "Your numbers seem to have decimal commas. Python reads 1,5 as two numbers, 1 and 5.",
    "Write a decimal point, as in 1.5. Commas go only between numbers.",
)


def judge_step(key: StepKey, value: Any, answers: Mapping[str, Any]) -> Judgement:
    """`value` and the learner's `answers` to earlier steps are plain data."""
    if value is ...:
        return Judgement(Outcome.BLANK, diagnosis="Put your answer in place of the three dots.")
    try:
        got = numbers("Your answer", value)
    except Fault as fault:
        return Judgement(Outcome.WRONG, diagnosis=fault.what)
    taken = branches_taken(key, usable_answers(key, answers))
    sound = [branch for branch in taken if branch.is_sound]
    right = sound or [branch for branch in key.branches if branch.is_sound]
    if any(near(got, branch.results, branch.tolerance) for branch in right):
        return Judgement(Outcome.RIGHT)
    if not sound and any(near(got, branch.results, branch.tolerance) for branch in taken):
        return Judgement(Outcome.CARRIED_OVER, CARRIED_OVER)
    if slip := _slip_in(got, key, sound or taken + right):
        return Judgement(Outcome.SLIPPED, slip, key.slips[slip].diagnosis, key.slips[slip].advice)
    if got.shape != np.shape(key.model):
        return _wrong_form(key, value)
    return _unknown_slip(key, got, right, follows_a_slip=not sound)


def near(value: Array, results: list[Any], tolerance: float) -> bool:
    if not results or np.shape(results[0]) != value.shape:
        return False
    misses = np.abs(np.asarray(results) - value).reshape(len(results), -1)
    return bool(misses.max(axis=1).min() <= tolerance)


def usable_answers(key: StepKey, answers: Mapping[str, Any]) -> dict[str, Array]:
    """The earlier values that this step needs, as far as they can be computed with."""
    usable = {}
    for name, model in key.branches[0].earlier.items():
        try:
            value = numbers(name, answers.get(name))
        except Fault:
            continue
        if value.shape == np.shape(model):
            usable[name] = value
    return usable


def branches_taken(key: StepKey, given: Mapping[str, Array]) -> list[Branch]:
    """Those whose earlier values the learner has. Rounding adds up more after a slip."""

    def has(branch: Branch, name: str) -> bool:
        tolerance, value = key.needs[name], given[name]
        if not branch.is_sound:
            tolerance = 10 * tolerance + np.abs(value).max() / 100
        return near(value, [branch.earlier[name]], tolerance)

    return [branch for branch in key.branches if all(has(branch, name) for name in given)]


def _slip_in(got: Array, key: StepKey, branches: list[Branch]) -> str | None:
    for branch in branches:
        for slip, results in branch.slipped.items():
            if near(got, results, branch.tolerance):
                return slip
    for slip, explanation in key.slips.items():
        if explanation.any_length and got.ndim and np.abs(got).max(axis=-1, initial=0).all():
            unit = got / np.abs(got).max(axis=-1, keepdims=True)  # first, or squares may overflow
            unit /= np.linalg.norm(unit, axis=-1, keepdims=True)
            lengths = np.abs(got).max(axis=-1) / np.abs(unit).max(axis=-1)
            is_scaled = np.abs(lengths - 1).max() > branches[0].tolerance
            if is_scaled and any(near(unit, b.results, 3 * b.tolerance) for b in branches):
                return slip
    return None


def has_decimal_commas(value: Any, right: Any) -> bool:
    typed, model = np.asarray(value), np.asarray(right)
    has_decimals = bool((model % 1).any())
    return has_decimals and typed.dtype.kind == "i" and model.size < typed.size <= 2 * model.size


def _wrong_form(key: StepKey, value: Any) -> Judgement:
    if has_decimal_commas(value, key.model):
        return DECIMAL_COMMAS
    return Judgement(Outcome.WRONG, diagnosis=f"Your answer should be {key.form}.")


def _unknown_slip(key: StepKey, got: Array, right: list[Branch], follows_a_slip: bool) -> Judgement:
    """Says where the value differs from the nearest right one, and not what that is."""
    misses = [np.abs(got - result) for branch in right for result in branch.results]
    wrong_places = np.argwhere(min(misses, key=np.max) > right[0].tolerance).tolist()
    diagnosis = "This is not the right answer."
    if key.entries:
        places = [
            " ".join(names[i] for names, i in zip(key.entries, index, strict=True))
            for index in wrong_places
        ]
        listed = "; ".join(places[:4]) + (" and more" if len(places) > 4 else "")
        diagnosis = f"There is a slip in this step. Look at: {listed}."
    advice = "Work this step again, and look at each sign and each sum."
    if follows_a_slip:
        advice = "An earlier value is wrong as well, so start with that step."
    return Judgement(Outcome.WRONG, diagnosis=diagnosis, advice=advice)
