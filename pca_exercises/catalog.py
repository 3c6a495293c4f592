"""Finds an exercise by its name, for `check` and `hint`."""

import pkgutil
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from typing import Any

from pca_exercises import lessons
from pca_exercises.checking.blaming import with_blame
from pca_exercises.checking.calling import Observation, run_answer
from pca_exercises.checking.exercise import Exercise, UnknownName
from pca_exercises.checking.judging import judge, passes
from pca_exercises.checking.showing import CheckFailed, show_hint, show_pass
from pca_exercises.checking.tally import last_passed
from pca_exercises.checking.verdict import Doubt

_hints_given: Counter[str] = Counter()


@cache
def _lesson_names() -> list[str]:
    names = sorted(module.name for module in pkgutil.iter_modules(lessons.__path__))
    return [f"{lessons.__name__}.{name}" for name in names if name.startswith("lesson")]


@cache
def _exercises_up_to(name: str | None) -> dict[str, Exercise]:
    """Those of the lesson with this exercise, and of all earlier ones. No other is imported."""
    found: dict[str, Exercise] = {}
    for lesson in _lesson_names():
        found |= {exercise.name: exercise for exercise in import_module(lesson).EXERCISES}
        if name in found:
            break
    return found


def all_exercises() -> dict[str, Exercise]:
    """Every exercise by its name, in the order of the course."""
    return _exercises_up_to(None)


def find_exercise(name: str) -> Exercise:
    if not isinstance(name, str):
        own = getattr(name, "__name__", "")
        name = own if own in all_exercises() else "fit_pca"
        raise UnknownName(
            f'The exercise\'s name goes in quotes: check("{name}", {name}), or hint("{name}").'
        )
    if name not in _exercises_up_to(name):
        from difflib import get_close_matches

        (nearest,) = get_close_matches(name, all_exercises(), n=1, cutoff=0)
        raise UnknownName(f'There is no exercise "{name}". Did you mean "{nearest}"?')
    return _exercises_up_to(name)[name]


def blame(
    exercise: Exercise, answer: Any, observation: Observation, *, part: str | None, seed: int
) -> Observation:
    """Adds what `judge` needs to tell that an earlier answer is the cause of a failure."""
    nearby = _exercises_up_to(exercise.name)
    return with_blame(exercise, answer, observation, nearby, part=part, seed=seed)


def helper_models(
    exercise: Exercise, observation: Observation
) -> dict[str, Callable[..., Any] | None]:
    """For `investigate`: the exercises so far, each with its model if the learner's is wrong."""
    return {
        name: other.model_answer if name in observation.wrong_helpers else None
        for name, other in _exercises_up_to(exercise.name).items()
    }


def check(
    name: str,
    answer: Any,
    *,
    part: str | None = None,
    seed: int = 0,
    given: Mapping[str, Any] | None = None,
) -> None:
    """Confirm a right answer, or raise `CheckFailed` with what is wrong and what to try.

    `answer` is a function, a value or the letter of an option. `part` limits the check to one
    part. Another `seed` than 0 draws other cases and keeps them out of the message. `given`
    holds your earlier values, where this step builds on them.
    """
    __tracebackhide__ = True  # pytest points at the caller
    exercise = find_exercise(name)
    observation = run_answer(exercise, answer, part=part, seed=seed, given=given)
    if not passes(exercise, observation, part=part, seed=seed):
        observation = blame(exercise, answer, observation, part=part, seed=seed)
    verdict = judge(exercise, observation, part=part, seed=seed)
    if verdict.doubt is not Doubt.NONE:
        from pca_exercises.checking.causes import with_causes
        from pca_exercises.checking.investigating import investigate

        causes = investigate(exercise, answer, helper_models(exercise, observation), verdict.doubt)
        verdict = with_causes(verdict, causes)
    last_passed[name, part] = verdict.passed
    if not verdict.passed:
        raise CheckFailed(verdict)
    show_pass(verdict)


def hint(name: str) -> None:
    """Show a hint. Each call goes a step further: a nudge, the method, an outline."""
    exercise = find_exercise(name)
    _hints_given[name] = min(_hints_given[name] + 1, len(exercise.hints))
    show_hint(exercise.hints, _hints_given[name])
