"""Looks for one or two small edits that make a wrong answer right."""

import ast
import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pca_exercises.checking.answer_copy import CopiedFunction, Copy, with_expressions, with_source
from pca_exercises.checking.causes import Cause, Mends
from pca_exercises.checking.edits import EDITS, OFTEN_REPEATED, STEP_TOO_MANY, Site, idle_steps
from pca_exercises.checking.exercise import EXAMPLE, GENERAL, Case, Mistake
from pca_exercises.checking.function_text import Node
from pca_exercises.checking.statement_edits import statement_edits
from pca_exercises.checking.trying import Tries, size_of

WORK_FOR_A_QUICK_LOOK = 36_000
WORK_FOR_ONE_EDIT = 46_000
WORK_FOR_TWO_EDITS = 62_000  # with that for one
WORK_FOR_A_SECOND_EDIT = 16_000
WORK_FOR_A_BETTER_EDIT = 10_000
WORK_TO_COMPILE_AN_EXPRESSION = 60
WORK_TO_COMPILE_A_LINE = 100
WORK_TO_MARK_AN_EXPRESSION = 80
# Any other edit that helps on a special case alone is most often a trick, and not the cause.
FOR_SPECIAL_CASES = {"off_by_one", "wrong_operator", "wrong_option", "break_not_continue"}


@dataclass(frozen=True)
class Edit:
    mistake: Mistake
    function: CopiedFunction
    texts: dict[Node, str]  # the first is the one to show

    @property
    def is_of_statements(self) -> bool:
        return any(isinstance(node, ast.stmt) for node in self.texts)

    @property
    def work(self) -> int:
        if self.is_of_statements:
            return WORK_TO_COMPILE_A_LINE * len(self.function.source.lines)
        return WORK_TO_COMPILE_AN_EXPRESSION * len(self.texts)

    def applied(self, for_more_edits: bool = False) -> AbstractContextManager[None]:
        if self.is_of_statements or for_more_edits:
            source = self.function.source.with_texts(self.texts)
            return with_source(self.function, source, for_more_edits)
        return with_expressions(self.function, self.texts)

    def is_a_trick(self) -> bool:
        """Nobody writes `x ** 0` or `x * 1`. If that helps, the real mistake is another one."""
        source = self.function.source
        return idle_steps(source.with_texts(self.texts).tree) > idle_steps(source.tree)

    def as_cause(self) -> Cause:
        source = self.function.source
        if self.mistake.advice:  # which says where the line should go
            return Cause(
                self.mistake.id, source.tree.name, [source.line_of(next(iter(self.texts)))]
            )
        return Cause(self.mistake.id, source.tree.name, *source.lines_with(self.texts))


class EditSearch:
    def __init__(self, tries: Tries, failed: Case, part: str | None) -> None:
        """An edit must make the answer right on `failed`, and on all cases of this part."""
        self._tries, self._failed, self._part = tries, failed, part
        self._right = tries.result(failed.args, tries.exercise.model_answer)
        self._right_size = size_of(self._right)
        self._tried: list[tuple[Edit, Any]] = []  # each with its result

    def quickly(self) -> list[Cause]:
        return [cause] if (cause := self._one_edit(WORK_FOR_A_QUICK_LOOK)) else []

    def thoroughly(self) -> list[Cause]:
        tries = self._tries
        if cause := self._one_edit(WORK_FOR_ONE_EDIT):
            return [cause]
        for first in self._steps_forward():
            tries.work += WORK_TO_MARK_AN_EXPRESSION * len(first.function.expressions)
            if tries.work > WORK_FOR_TWO_EDITS:
                break
            if first.is_a_trick():
                continue
            cause = first.as_cause()
            with first.applied(for_more_edits=True):
                limit = min(tries.work + WORK_FOR_A_SECOND_EDIT, WORK_FOR_TWO_EDITS)
                second = self._one_edit(limit)
            # Two edits together give a right count by luck too often, unless all cases agree.
            if not second or self._right_size.is_integer() and second.mends is not Mends.ALL:
                continue
            if first.mistake is STEP_TOO_MANY and second.lines == cause.mended_lines:
                return [replace(second, lines=cause.lines)]  # one thing takes another's place
            return [cause, second]
        return []

    def _one_edit(self, limit: int) -> Cause | None:
        """The first that mends all cases, or else the first that mends the general ones."""
        tries, partial = self._tries, None
        tries.note_values(self._failed)
        for edit in all_edits(tries.copy):
            if not self._part and edit.mistake.id not in FOR_SPECIAL_CASES:
                continue
            tries.work += edit.work
            if tries.work > limit:
                break
            with suppress(SyntaxError):
                with edit.applied():
                    result = tries.first_result(self._failed.args)
                    is_right = _is_near(size_of(result), self._right_size) and self._holds()
                    mends = self._cases_mended() if is_right else Mends.NONE
                if not is_right:
                    self._tried.append((edit, result))
                elif edit.is_a_trick():
                    continue
                elif mends is Mends.ALL:
                    return replace(edit.as_cause(), mends=mends)
                elif not partial:
                    partial = replace(edit.as_cause(), mends=mends)
                    limit = min(limit, tries.work + WORK_FOR_A_BETTER_EDIT)
        return partial

    def _cases_mended(self) -> Mends:
        return Mends.GENERAL if self._tries.first_failure(None) else Mends.ALL

    def _holds(self) -> bool:
        """Among hundreds of edits, one can be right by luck, above all where a count is asked."""
        seeds = range(1, 8 if self._right_size.is_integer() else 2)
        failure = self._tries.first_failure
        if failure(self._part) or any(failure(GENERAL, seed) for seed in seeds):
            return False
        # An error on the example is a further slip, as when it is a list. A wrong value is not.
        example = EXAMPLE in self._tries.exercise.parts and failure(EXAMPLE)
        return not example or self._tries.result(example.args) is None

    def _steps_forward(self) -> list[Edit]:
        """Edits that leave a known slip or a wrong factor, and then those that mend the form."""
        tries, args = self._tries, self._failed.args
        before = tries.result(args)
        mistakes = [mistake for mistake in tries.exercise.mistakes if not mistake.vague]
        examples = [example for mistake in mistakes for example in mistake.examples]
        known = []
        for example in examples:
            if tries.work < WORK_FOR_TWO_EDITS - WORK_FOR_A_SECOND_EDIT // 2:
                known.append(size_of(tries.result(args, example)))
        nearer, in_form, seen = [], [], {f"{size_of(before):.6g}", "nan", "0"}
        for edit, result in self._tried:
            size = size_of(result)
            if f"{size:.6g}" in seen:
                continue
            seen.add(f"{size:.6g}")
            if any(_is_near(size, each) for each in known) or _is_a_multiple(result, self._right):
                nearer.append(edit)
            elif _form_of(result) == _form_of(self._right) != _form_of(before):
                in_form.append(edit)
        return nearer + in_form


def _is_near(size: float, other: float) -> bool:
    return math.isclose(size, other, rel_tol=1e-6)


def _is_a_multiple(value: Any, right: Any) -> bool:
    if not isinstance(right, np.ndarray) or right.size < 3 or _form_of(value) != right.shape:
        return False
    return _is_near(size_of(np.vdot(value, right).item()), size_of(value) * size_of(right))


def _form_of(value: Any) -> Any:
    match value:
        case np.ndarray():
            return value.shape
        case list():
            return [_form_of(item) for item in value]
        case dict():
            return {key: _form_of(item) for key, item in value.items()}
    return () if isinstance(value, int | float) else None


def all_edits(copy: Copy) -> Iterator[Edit]:
    for function in copy.editable:
        for mistake, texts in statement_edits(function.source):
            yield Edit(mistake, function, texts)
    sites = {function: _sites(function) for function in copy.editable}
    twins = {function: _twins(sites[function]) for function in copy.editable}
    for mistake, rule in EDITS:
        for function in copy.editable:
            for site in sites[function]:
                for text in rule(site):
                    yield Edit(mistake, function, {site.node: text})
            for group in twins[function] if rule in OFTEN_REPEATED else []:
                nodes: list[Node] = [site.node for site in group]
                for each in zip(*map(rule, group), strict=False):
                    yield Edit(mistake, function, dict(zip(nodes, each, strict=True)))


def _sites(function: CopiedFunction) -> list[Site]:
    nodes = function.expressions
    values = {node: function.values[n] for node, n in nodes.items() if n in function.values}
    variables = {node.id: value for node, value in values.items() if isinstance(node, ast.Name)}
    return [Site(node, function.source, values, variables) for node in nodes]


def _twins(sites: list[Site]) -> list[list[Site]]:
    """Expressions that look alike. A slip in one of them is often in the others too."""
    groups = defaultdict(list)
    for site in sites:
        match site.node:
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
                groups["call", name].append(site)
            case ast.Subscript(_, part) | ast.BinOp(_, ast.Pow(), part):
                groups[type(site.node).__name__, site.source.text_of(part)].append(site)
            case ast.Name(name):
                groups["name", name].append(site)
            case ast.Constant() if site.is_a_typed_size:
                groups["size", site.text].append(site)
    return [
        group
        for group in groups.values()
        if len(group) > 1 and (len(group) < 4 or group[0].is_a_typed_size) and _are_apart(group)
    ]


def _are_apart(sites: list[Site]) -> bool:
    spans = sorted(site.source.span(site.node) for site in sites)
    return all(end <= start for (_, end), (start, _) in zip(spans, spans[1:], strict=False))
