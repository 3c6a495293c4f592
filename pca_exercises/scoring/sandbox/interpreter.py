"""Carrying out the grader's requests, inside the learner's process. It judges nothing."""

import ast
import builtins
import io
import math
import numbers
import sys
import warnings
from collections import ChainMap, defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from typing import Any, BinaryIO, Literal

from msgspec import json

from pca_exercises import datasets
from pca_exercises.catalog import blame, find_exercise, helper_models
from pca_exercises.checking.calling import Observation, run_answer
from pca_exercises.checking.exercise import Exercise
from pca_exercises.checking.investigating import investigate
from pca_exercises.checking.plain import to_plain
from pca_exercises.checking.verdict import Doubt
from pca_exercises.checking.wire import causes_to_json, to_json
from pca_exercises.scoring.sandbox.givens import Givens
from pca_exercises.scoring.sandbox.messages import (
    Assertions,
    Audit,
    Blame,
    Check,
    Code,
    Investigate,
    Reply,
    Request,
    Value,
    WarmUp,
)
from pca_exercises.scoring.sandbox.observing import error_text
from pca_exercises.scoring.sandbox.shell import UnattendedShell

TOOLS = "builtins", "math", "numpy", "numpy.linalg", "numpy.testing", "pca_exercises"


class Interpreter:
    def __init__(self) -> None:
        warnings.simplefilter("ignore")
        self._shell = UnattendedShell.instance()
        self._observer = self._shell.observer
        self._givens = Givens(self._shell.user_ns)
        self._blame: Callable[[], Observation] = Observation  # for the last check
        self._investigate: Callable[[Doubt], str] = lambda doubt: ""  # likewise
        self._causes: dict[tuple[str, Any, Doubt], str] = {}  # an exercise's parts share these
        self._decode, self._encode = json.Decoder(Request).decode, json.Encoder().encode
        self._tools = [(vars(module), dict(vars(module))) for module in map(import_module, TOOLS)]

    def warm_up(self, plan: WarmUp) -> None:
        """Fills the caches. No notebook's own code runs: it could change a library for all."""
        # Once confined, Matplotlib could not read its list of fonts, and would search for them.
        for statement in ["import matplotlib.font_manager", *plan.statements]:
            with suppress(Exception):
                exec(statement, {"datasets": datasets})
        for check in plan.checks:
            with suppress(Exception):
                # Python also compiles further what it has run, and no fork has to do that again.
                exercise = find_exercise(check.exercise)
                to_json(
                    run_answer(exercise, exercise.model_answer, part=check.part, seed=check.seed)
                )
        self._shell.transform_cell("%time")

    def serve(self, requests: BinaryIO, replies: BinaryIO, jupyter_place: str | None) -> None:
        sys.stdin = io.StringIO()
        sys.stdout = sys.stderr = self._observer
        if jupyter_place is not None:
            self._shell.act_like_jupyter(jupyter_place)
        for request in map(self._decode, requests):
            try:
                self._carry_out(request, self._observer.reply)
            except BaseException as error:
                self._observer.note_error(error)
                self._observer.reply.error = error_text(error) or "an error"
            replies.write(self._encode(self._observer.take_reply(request.token)) + b"\n")
            replies.flush()

    def _carry_out(self, request: Request, reply: Reply) -> None:
        is_plain_test, in_full = isinstance(request.action, Assertions), self._shell.runs_in_full
        if is_plain_test:
            for current, original in self._tools:
                current.update(original)  # a test's tools are not the learner's to replace
        if request.reset:
            self._givens.reset()
        lent = request.lend if is_plain_test or not in_full else frozenset()
        try:
            with self._givens.scope(lent, helpers_only=in_full) as scope:
                match request.action:
                    case Code(code, defines_only=False) if in_full:
                        self._shell.run_in_full(code)
                    case Code() as cell:
                        self._shell.run_statements(cell, scope)
                        reply.figures = self._shell.display_pub.figures() if cell.draws else []
                    case Assertions(code):
                        reply.points = self._run_assertions(code, scope)
                    case Check() as check:
                        reply.observation = to_json(self._run_check(check, scope))
                    case Value(code):
                        reply.observation = to_json(Observation(value=to_plain(eval(code, scope))))
                    case Blame():
                        reply.observation = to_json(self._blame())
                    case Investigate(doubt):
                        reply.causes = self._investigate(doubt)
                    case Audit():
                        reply.changed = self._givens.changed()
        finally:
            self._givens.keep(request.keep)
            self._shell.display_pub.forget()

    def _run_assertions(self, code: str, scope: dict[str, Any]) -> float | Literal["nan"] | None:
        """Unlike a cell, a test is excused nothing. It gives the number that it ends in."""
        name, statements = self._shell.parse(code)
        last = statements[-1]
        body = statements[:-1] if isinstance(last, ast.Expr) else statements
        exec(compile(ast.Module(body, []), name, "exec"), scope)
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), name, "eval"), scope)
            if isinstance(value, numbers.Real) and not isinstance(value, bool):
                return float(value) if math.isfinite(value) else "nan"
        return None

    def _run_check(self, check: Check, scope: dict[str, Any]) -> Observation:
        answer = eval(check.answer, scope)
        # An earlier answer whose cell is broken counts as blank, and does not spoil this one.
        given = eval(check.given, scope, ChainMap(scope, vars(builtins), defaultdict(lambda: ...)))
        exercise = find_exercise(check.exercise)
        observation = run_answer(exercise, answer, part=check.part, seed=check.seed, given=given)
        self._blame = cache(  # the search needs it too, and must not run the answer itself again
            partial(blame, exercise, answer, observation, part=check.part, seed=check.seed)
        )
        self._investigate = partial(self._find_causes, exercise, answer)
        for call in observation.calls:
            if call.raised:
                self._observer.note(call.raised.kinds, call.raised.message)
        return observation

    def _find_causes(self, exercise: Exercise, answer: Any, doubt: Doubt) -> str:
        key = exercise.name, answer, doubt
        if key not in self._causes:
            others = helper_models(exercise, self._blame())
            self._causes[key] = causes_to_json(investigate(exercise, answer, others, doubt))
        return self._causes[key]
