"""A calculation by hand: its steps, the slips that they invite, and their answer keys."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from pca_exercises.checking.answer_key import Branch, Explanation, StepKey, near
from pca_exercises.checking.exercise import Mistake
from pca_exercises.reference import Array

Work = Mapping[str, Any]  # the data, and the result of each step by its key
StepRule = Callable[[Work], Any] | Any  # a function of the work, or just its result

ROUNDED_ONCE = 0.006  # to two decimals
ROUNDED_TWICE = 0.012  # to two decimals, and worked from values that were rounded too


@dataclass(frozen=True)
class Slip:
    id: str
    diagnosis: str
    advice: str
    rules: Iterable[StepRule]  # one for each way to make it
    any_length: bool = False  # it also fits right vectors of any other length

    @classmethod
    def of(cls, mistake: Mistake, *rules: StepRule) -> "Slip":
        return cls(mistake.id, mistake.diagnosis, mistake.advice, rules)


@dataclass(frozen=True)
class Step:
    key: str
    rule: StepRule
    slips: Sequence[Slip] = ()
    needs: tuple[str, ...] = ()  # the keys of the results that it is worked from
    tolerance: float = ROUNDED_ONCE  # what rounding in this and all earlier steps can add up to
    choices: Callable[[Array], list[Array]] = lambda result: [result]  # of sign or order
    other_rules: Sequence[StepRule] = ()  # as right, but they lead elsewhere from a wrong value
    entries: Sequence[Sequence[str]] = ()  # the names along each axis of its result
    form: str = ""  # completes "Your answer should be"; without it, the shape is described


class Walkthrough:
    """Steps that are worked from some data. A need that is no step here is part of the data."""

    def __init__(self, data: Mapping[str, Any], steps: Iterable[Step]) -> None:
        self.steps = {step.key: step for step in steps}
        self.model = dict(data)
        for step in self.steps.values():
            self.model[step.key] = _apply(step.rule, self.model)

    def tells_slips_apart(self) -> bool:
        """Whether no slip comes near a right result or another slip's, even with rounding."""
        for step in self.steps.values():
            branch = self.branch(step, {})
            for first, second in combinations([branch.results, *branch.slipped.values()], 2):
                # The choices of sign and order are the same for both, so one of each rule will do.
                for result in first[:: len(branch.results)]:
                    if near(np.asarray(result), second, 2 * step.tolerance + 0.01):
                        return False
        return True

    def keys(self, slips_followed: int = 0) -> dict[str, StepKey]:
        """Each step's key. It has a branch for every way there with at most so many slips."""
        keys = {}
        routes: list[tuple[int, dict[str, Any]]] = [(0, {})]  # the slips so far, and the results
        for step in self.steps.values():
            needs = {need: self.steps[need].tolerance for need in step.needs if need in self.steps}
            branches: dict[str, Branch] = {}
            onward = []
            for slips, route in routes:
                earlier = {need: route[need] for need in needs}
                may_slip = slips < slips_followed
                if (branch := branches.get(known := repr(earlier))) is None:
                    branch = self._branch_after(step, earlier, slips, may_slip)
                    branches[known] = branch
                onward += [(slips, {**route, step.key: each}) for each in branch.results]
                for results in branch.slipped.values() if may_slip else ():
                    onward += [(slips + 1, {**route, step.key: each}) for each in results]
            keys[step.key] = self._key(step, needs, list(branches.values()))
            routes = self._worth_following(onward, done=keys)
        return keys

    def branch(self, step: Step, earlier: Mapping[str, Any], with_slips: bool = True) -> Branch:
        """What a step leads to from these values, and from the model's for those not given."""
        work = self.model | {need: np.asarray(value) for need, value in earlier.items()}
        slips = step.slips if with_slips else ()
        slipped = {slip.id: _results(step, slip.rules, work) for slip in slips}
        return Branch(
            earlier={need: np.asarray(value).tolist() for need, value in earlier.items()},
            is_sound=True,
            tolerance=step.tolerance,
            results=_results(step, [step.rule], work),
            slipped={slip: results for slip, results in slipped.items() if results},
        )

    def _branch_after(
        self, step: Step, earlier: dict[str, Any], slips: int, may_slip: bool
    ) -> Branch:
        branch = self.branch(step, earlier, with_slips=may_slip or not slips)
        if not slips:
            return branch
        # After a slip the numbers are no longer round, and a learner goes on with two decimals.
        exact = self.model | {need: np.asarray(value) for need, value in earlier.items()}
        rounded = exact | {need: exact[need].round(2) for need in earlier}
        results = branch.results + _results(step, step.other_rules, exact)
        if any(np.abs(rounded[need] - exact[need]).max() > 1e-9 for need in earlier):
            results += _results(step, [step.rule, *step.other_rules], rounded)
        tolerance = 2 * step.tolerance + np.abs(results).max(initial=0) / 200
        return Branch(earlier, False, round(float(tolerance), 4), results, branch.slipped)

    def _worth_following(
        self, routes: list[tuple[int, dict[str, Any]]], done: Iterable[str]
    ) -> list[tuple[int, dict[str, Any]]]:
        """One of all routes that differ in nothing that a later step needs; the soundest first."""
        later = [step for key, step in self.steps.items() if key not in done]
        needed = [key for key in done if any(key in step.needs for step in later)]
        distinct: dict[str, tuple[int, dict[str, Any]]] = {}
        for slips, route in sorted(routes, key=lambda each: each[0]):
            kept = {key: route[key] for key in needed}
            distinct.setdefault(repr(kept), (slips, kept))
        return list(distinct.values())

    def _key(self, step: Step, needs: dict[str, float], branches: list[Branch]) -> StepKey:
        return StepKey(
            form=step.form or form_of(self.model[step.key].shape),
            entries=[list(names) for names in step.entries],
            needs=needs,
            branches=branches,
            slips={s.id: Explanation(s.diagnosis, s.advice, s.any_length) for s in step.slips},
        )


def form_of(shape: tuple[int, ...]) -> str:
    match shape:
        case (count,):
            return f"a list of {count} numbers"
        case (rows, columns):
            return f"a list of {rows} lists, each with {columns} numbers"
    return "a single number"


def _apply(rule: StepRule, work: Work) -> Array:
    return np.asarray(rule(work) if callable(rule) else rule)


def _results(step: Step, rules: Iterable[StepRule], work: Work) -> list[Any]:
    """A slip can lead to the root of a negative number, and then there is no result."""
    with np.errstate(all="ignore"):
        results = [_apply(rule, work) for rule in rules]
    finite = (result.round(6) for result in results if np.isfinite(result).all())
    return [(choice + 0).tolist() for result in finite for choice in step.choices(result)]
