"""Finds out whether an answer fails because of the learner's earlier answers that it calls.

This runs in the learner's process. For a moment, it puts the model answer in place of each wrong
one, and observes the answer again.
"""

import sysconfig
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from pca_exercises.checking.calling import Observation, run_answer
from pca_exercises.checking.exercise import GENERAL, Case, Exercise
from pca_exercises.checking.judging import passes
from pca_exercises.checking.plain import identical

LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))


@dataclass(frozen=True, eq=False)
class Use:
    """A name that the learner's code reads, and its value. `assign` gives it another."""

    name: str
    value: Any
    assign: Callable[[Any], None]


def with_blame(
    exercise: Exercise,
    answer: Any,
    observation: Observation,
    nearby: Mapping[str, Exercise],
    *,
    part: str | None,
    seed: int,
) -> Observation:
    """For an answer that failed. `nearby` holds the exercises up to this one, in their order."""
    uses = _uses_of_answers(answer, nearby.keys() - {exercise.name})
    if exercise.typed or not uses:
        return observation

    def mended(names: Iterable[str]) -> Observation:
        with _models_for([nearby[name] for name in names], uses):
            return run_answer(exercise, answer, part=part, seed=seed)

    wrong: list[str] = []
    for name in filter(uses.__contains__, nearby):
        # With the earlier ones mended, since a helper too may fail only because of its helper.
        with _models_for([nearby[each] for each in wrong], uses):
            if nearby[name].model_answer and not _is_right(nearby[name], uses[name][0].value):
                wrong.append(name)
    if not wrong:
        return observation
    all_mended = mended(wrong)
    if _stops_anew(exercise.cases_to_run(part, seed), observation, all_mended):
        return observation  # the learner's function only shares its name with an exercise
    culprits = [name for name in wrong if not _alike(mended(set(wrong) - {name}), all_mended)]
    if not culprits:
        return observation
    return replace(observation, wrong_helpers=culprits, mended_calls=all_mended.calls)


def _alike(one: Observation, other: Observation) -> bool:
    return all(
        a.raised == b.raised and a.changed == b.changed and identical(a.value, b.value)
        for a, b in zip(one.calls, other.calls, strict=True)
    )


def _stops_anew(cases: list[Case], before: Observation, after: Observation) -> bool:
    return any(
        case.part == GENERAL and mended.raised and not call.raised
        for case, call, mended in zip(cases, before.calls, after.calls, strict=True)
    )


def _is_right(exercise: Exercise, answer: Callable[..., Any]) -> bool:
    parts = (GENERAL, None)  # most wrong answers fail on the few general cases
    return all(passes(exercise, run_answer(exercise, answer, part=p), part=p) for p in parts)


@contextmanager
def _models_for(exercises: list[Exercise], uses: Mapping[str, list[Use]]) -> Iterator[None]:
    replaced = [(use, each.model_answer) for each in exercises for use in uses[each.name]]
    try:
        for use, model in replaced:
            use.assign(model)
        yield
    finally:
        for use, _ in replaced:
            use.assign(use.value)


def _uses_of_answers(answer: Any, names: set[str]) -> dict[str, list[Use]]:
    """Where the answer, or a helper of it, reads the learner's answers to these exercises."""
    found: dict[str, list[Use]] = {}
    waiting, visited = own_functions(answer), set()
    while waiting:
        function = waiting.pop()
        if function in visited:
            continue
        visited.add(function)
        for use in _uses_in(function):
            functions = own_functions(use.value)
            waiting += functions
            if functions and use.value is not answer:
                for name in names & {use.name, getattr(use.value, "__name__", "")}:
                    found.setdefault(name, []).append(use)
    return found


def own_functions(value: Any) -> list[FunctionType]:
    """The learner's functions that run when this value, or a method of it, is called."""
    match value:
        case FunctionType():
            is_ours = str(value.__globals__.get("__name__")).startswith("pca_exercises.")
            is_library = value.__code__.co_filename.startswith(LIBRARY_FOLDERS)
            return [] if is_ours or is_library else [value]
        case partial(func=function) | MethodType(__func__=function):
            return own_functions(function)
        case type():
            methods = [each for each in vars(value).values() if isinstance(each, FunctionType)]
            return [function for method in methods for function in own_functions(method)]
    return []


def _uses_in(function: FunctionType) -> Iterator[Use]:
    names = set(names_used_by(function.__code__))
    values = [function.__globals__.get(name) for name in names]
    modules = [vars(value) for value in values if isinstance(value, ModuleType)]
    for space in [function.__globals__, *modules]:
        for name in names & space.keys():
            yield Use(name, space[name], partial(space.__setitem__, name))
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # the variable has no value yet
            yield Use(name, cell.cell_contents, partial(setattr, cell, "cell_contents"))


def names_used_by(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):  # a comprehension, or an inner function
            yield from names_used_by(constant)
