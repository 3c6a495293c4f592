"""Shows verdicts and hints, in a notebook, in a terminal and under pytest."""

import sys
import traceback
from types import TracebackType
from typing import Any

from pca_exercises.checking.exercise import Exercise
from pca_exercises.checking.verdict import Verdict, fill

BOLD, GREEN, RESET = "\x1b[1m", "\x1b[32m", "\x1b[0m"


class CheckFailed(AssertionError):
    """The answer is not right yet. `mistake` is the id of the known mistake that fits, or None."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict
        self.mistake = verdict.mistake

    def __str__(self) -> str:
        return self.verdict.text()

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        headline, *rest = str(self).splitlines()
        return [f"{BOLD}{headline}{RESET}" if rest else headline, *rest]


class NotStarted(NotImplementedError):
    """A cell called a function that is still a stub."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def show_pass(verdict: Verdict) -> None:
    _say(f"{GREEN}✓{RESET} {verdict.text()}" if _shell() else verdict.text())


def show_hint(exercise: Exercise, step: int) -> None:
    total = len(exercise.hints)
    prose, *outline = exercise.hints[step - 1].split("\n")
    lines = [fill(f"Hint {step} of {total}: {prose}"), *(f"    {line}" for line in outline)]
    if step < total:
        lines.append("Run this again for the next hint.")
    _say("\n".join(lines))


def calm_stubs() -> None:
    """In IPython, report a call of an unanswered stub in one line."""
    if shell := _shell():
        shell.set_custom_exc((NotImplementedError,), _report_stub)


def _report_stub(
    shell: Any, kind: type, error: BaseException, trace: TracebackType, tb_offset: Any = None
) -> None:
    *_, (frame, _) = traceback.walk_tb(trace)
    # It stays an error either way: nbgrader gives full points to a test cell without one.
    if kind is NotImplementedError and not error.args and frame.f_globals is shell.user_global_ns:
        name = frame.f_code.co_name
        waiting = "your answer" if name == "<module>" else f"your {name}, which is not started"
        shell.showtraceback((NotStarted, NotStarted(f"This cell waits for {waiting}."), None))
    else:
        shell.showtraceback((kind, error, trace), tb_offset=tb_offset)


def _shell() -> Any:
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def _say(text: str) -> None:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))
