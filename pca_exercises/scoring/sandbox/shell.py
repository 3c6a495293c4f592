"""An IPython shell for a notebook that nobody is watching. It runs cells quickly, or in full."""

import ast
import builtins
import codeop
import linecache
import os
import pkgutil
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from IPython.core.error import StdinNotImplementedError, UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.extensions.storemagic import StoreMagics
from traitlets.config import Config

from pca_exercises.scoring.names import WRAPPING_MAGIC
from pca_exercises.scoring.sandbox.messages import Code, Obstacle
from pca_exercises.scoring.sandbox.observing import (
    Observer,
    PictureKeeper,
    error_text,
)
from pca_exercises.scoring.statements import PLAIN_LIBRARIES

INSTALLING_MAGICS = "pip conda mamba micromamba uv"
SCREEN_MAGICS = "matplotlib debug pdb pinfo pinfo2 clear less more man autosave connect_info"
SKIPPED_MAGICS = "timeit load_ext reload_ext autoreload reset"  # in a quick run
LOOP_COUNT = re.compile(r"\s*(-\w+\s+(\d+\s+)?)*-[a-z]*n")
INPUTS_BEFORE_END_OF_FILE = 100  # or `while input() != "q"` would never end


class UnattendedShell(InteractiveShell):
    """Nothing is typed, installed or handed to the system's shell."""

    display_pub: PictureKeeper

    def __init__(self, **options: Any) -> None:
        config = Config({"HistoryManager": {"enabled": False}})
        super().__init__(config=config, display_pub_class=PictureKeeper, **options)
        self.observer = Observer()
        self.runs_in_full = self._lacks_a_file = False
        self._inputs = self._cells = 0
        self._store_kind = type(self.db)
        self._compile: Any = codeop.Compile()  # it remembers `from __future__ import ...`
        self._compile.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._skipped = {name: self.find_line_magic(name) for name in SKIPPED_MAGICS.split()}
        for name in INSTALLING_MAGICS.split():
            self.register_magic_function(self._refusing(Obstacle.INSTALLING), "line", name)
        for name in f"{SCREEN_MAGICS} {SKIPPED_MAGICS}".split():
            self.register_magic_function(_do_nothing, "line_cell", name)
        self.system = self.getoutput = self._refusing(Obstacle.SHELL)  # type: ignore
        self.user_ns.update(exit=sys.exit, quit=sys.exit)
        sys.breakpointhook = _do_nothing
        vars(builtins).update(input=self._input, get_ipython=self.get_ipython)

    def init_virtualenv(self) -> None:
        """The import path is the grader's."""

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        """`%pylab` asks for a window or the inline backend. Figures stay in memory here."""
        return None, "agg"

    def showtraceback(self, *arguments: Any, **options: Any) -> None:
        """`error_text` is shorter, and far quicker."""

    def act_like_jupyter(self, place: str) -> None:
        """From now on, cells go through IPython's own loop, and the skipped magics work."""
        self.runs_in_full = True
        os.chdir(place or ".")
        _import_from_here()
        sys.addaudithook(self.observer.note_event)
        self.db = self._store_kind(Path(".ipython-store").absolute())
        self.register_magics(StoreMagics)
        for name, magic in self._skipped.items():
            if magic:
                self.register_magic_function(magic, "line", name)
        timeit = self._skipped["timeit"]

        def time_briefly(line: str, cell: str | None = None) -> Any:
            """Left to itself, `%timeit` repeats a statement until the cell's time is nearly up."""
            return timeit(line if LOOP_COUNT.match(line) else f"-n1 {line}", cell)

        self.register_magic_function(time_briefly, "line_cell", "timeit")

    def _refusing(self, obstacle: Obstacle) -> Callable[..., None]:
        return lambda *arguments, **options: self.observer.meet(obstacle)

    def _input(self, prompt: object = "") -> str:
        self.observer.meet(Obstacle.INPUT)
        self._inputs += 1
        if self.runs_in_full:
            raise StdinNotImplementedError("nobody types during grading")
        if self._inputs % INPUTS_BEFORE_END_OF_FILE == 0:
            raise EOFError("nobody types during grading")
        return ""

    def parse(self, code: str) -> tuple[str, list[ast.stmt]]:
        """Gives the code a file name under which tracebacks and `inspect` find its lines."""
        self._cells += 1
        name = f"<cell {self._cells}>"
        try:
            statements = ast.parse(code, name).body
        except SyntaxError:
            code = self.transform_cell(WRAPPING_MAGIC.sub("", code))
            statements = ast.parse(code, name).body
        linecache.cache[name] = len(code), None, code.splitlines(keepends=True), name
        return name, statements

    def run_in_full(self, code: str) -> None:
        result = self.run_cell(code, store_history=True)
        if error := result.error_before_exec or result.error_in_exec:
            self.observer.note_error(error)
            self.observer.reply.error = error_text(error)

    def run_statements(self, cell: Code, scope: dict[str, Any]) -> None:
        """Runs every statement, as one that fails here may work at home. Notes the first error."""
        reply, has_failed = self.observer.reply, False
        try:
            name, statements = self.parse(cell.code)
        except SyntaxError as error:
            reply.error, reply.is_invalid = error_text(error), True
            return
        for statement in filter(_only_defines, statements) if cell.defines_only else statements:
            obstacles_before, reply.went_on = len(reply.obstacles), has_failed
            try:
                if pending := eval(self._compile(ast.Module([statement], []), name, "exec"), scope):
                    self.loop_runner(pending)
            except (Exception, SystemExit) as error:
                has_failed = True
                self.observer.note_error(error)
                if not self._is_excused(error, reply.obstacles[obstacles_before:]):
                    reply.error = reply.error or error_text(error)

    def _is_excused(self, error: BaseException, obstacles: list[Obstacle]) -> bool:
        """A learner's own data stays at home, so the lack of what was made from it is no error."""
        self._lacks_a_file |= Obstacle.MISSING_FILE in obstacles
        if self._lacks_a_file and isinstance(error, NameError):
            self.observer.meet(Obstacle.MISSING_FILE)
            return True
        if Obstacle.FORBIDDEN in obstacles:
            self.observer.write(f"{error_text(error)}\n")
        return isinstance(error, UsageError) or bool(set(obstacles) - {Obstacle.LIMIT})


def _import_from_here() -> None:
    """A kernel imports from its folder after the standard library, but before any other."""
    packages = [index for index, path in enumerate(sys.path) if path.endswith("-packages")]
    sys.path.insert(min(packages, default=0), "")
    own = {module.name for module in pkgutil.iter_modules(["."])}
    own -= PLAIN_LIBRARIES | sys.stdlib_module_names
    for name in [name for name in sys.modules if name.partition(".")[0] in own]:
        del sys.modules[name]


def _only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)


def _do_nothing(*arguments: object, **options: object) -> None:
    pass
