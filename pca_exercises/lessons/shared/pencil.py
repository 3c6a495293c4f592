"""Makes an exercise of each step of an example that is worked with a pencil.

A step is right if it is near an exact result, or follows from earlier values that are. If it
follows from earlier values that are not, the slip was carried over.
"""

from dataclasses import replace
from functools import cache
from typing import Any

from pca_exercises.checking.answer_key import (
    CARRIED_OVER,
    DECIMAL_COMMAS,
    Judgement,
    Outcome,
    StepKey,
    branches_taken,
    judge_step,
    usable_answers,
)
from pca_exercises.checking.comparing import Fault
from pca_exercises.checking.exercise import Case, Exercise, Mistake
from pca_exercises.checking.steps import Walkthrough

ONE_STEP = 0.0016  # what rounding to three decimals within a single step can add up to

_keys = cache(Walkthrough.keys)


def step_exercise(walk: Walkthrough, key: str, title: str, hints: tuple[str, str, str]) -> Exercise:
    step = walk.steps[key]

    def judgement(value: Any, case: Case) -> Judgement:
        return judge_step(_with_own_branch(walk, key, case), value, case.args)

    def judge(value: Any, case: Case) -> None:
        if (found := judgement(value, case)).outcome is not Outcome.RIGHT:
            advice = found.advice and f"{found.advice} Keep three decimals throughout."
            raise Fault(found.diagnosis, advice=advice)

    def mistake(id: str, diagnosis: str, advice: str, examples: tuple[Any, ...] = ()) -> Mistake:
        return Mistake(
            id, diagnosis, advice, examples, lambda *tried: judgement(*tried).mistake == id
        )

    earlier = " and ".join(f"`hand_{need}`" for need in step.needs)
    carried_over = mistake(
        CARRIED_OVER,
        "This step follows correctly from your earlier values, but one of those is wrong.",
        f"See that {earlier} pass their checks, and then work this step again."
        if len(step.needs) > 1
        else f"Put {earlier} right first, and then work this step again.",
    )
    slips = [
        mistake(slip.id, slip.diagnosis, slip.advice, tuple(r(walk.model) for r in slip.rules))
        for slip in step.slips
    ]
    commas = mistake(str(DECIMAL_COMMAS.mistake), DECIMAL_COMMAS.diagnosis, DECIMAL_COMMAS.advice)
    mistakes = (commas, carried_over, *slips)
    return Exercise(f"hand_{key}", title, judge, hints, mistakes=mistakes, typed=True)


def _with_own_branch(walk: Walkthrough, key: str, case: Case) -> StepKey:
    """The step's key, with a branch that is worked from the learner's own earlier values."""
    step, exact = walk.steps[key], _keys(walk)[key]
    given = usable_answers(exact, case.args)
    taken = branches_taken(exact, given)
    if taken and step.tolerance <= ONE_STEP:
        return exact
    own = walk.branch(step, (taken or exact.branches)[0].earlier | given)
    tolerance = ONE_STEP if taken else max(step.tolerance, ONE_STEP)
    own = replace(own, is_sound=bool(taken), tolerance=tolerance)
    return replace(exact, branches=[*exact.branches, own])
