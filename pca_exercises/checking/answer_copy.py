"""A copy of a learner's answer, which can be edited and run without touching the original.

Each function of the copy has a namespace of its own, with copies of the data that it reads. Its
code reports every call, every round of a loop and every value to the copy's `Bounds`.
"""

import ast
import builtins
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from dis import get_instructions
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from pca_exercises.checking.blaming import names_used_by, own_functions
from pca_exercises.checking.bounding import Bounds, bounded_numpy, bounded_version
from pca_exercises.checking.function_text import FunctionText, NotEditable, is_beside_the_point
from pca_exercises.checking.plain import Opaque, to_plain

# Code that uses anything else may draw, ask or write, which must not happen hundreds of times.
HARMLESS_LIBRARIES = {
    *("numpy", "scipy", "sklearn", "pandas", "pca_exercises", "builtins", "math", "statistics"),
    *("collections", "copy", "functools", "itertools", "operator", "_functools", "_operator"),
}
HARMFUL_NAMES = {
    *("open", "input", "exec", "eval", "globals", "breakpoint", "display", "show", "plot", "seed"),
    *("save", "savez", "savetxt", "tofile", "dump", "to_csv", "save_scores", "check", "hint"),
}
NOWHERE: dict[str, Any] = {"lineno": 1, "col_offset": 0}  # the place of a node that is added

Numbers = dict[ast.expr, int]


@dataclass(eq=False)
class CopiedFunction:
    """One function of the copy."""

    source: FunctionText
    space: dict[str, Any]
    live: FunctionType
    expressions: Numbers = field(default_factory=dict)  # those that can be replaced
    values: dict[int, Any] = field(default_factory=dict)  # the last that each had, in one run


class Copy:
    def __init__(self, answer: Any, exercises: Mapping[str, Callable[..., Any] | None]) -> None:
        """The answers to `exercises` are not edited. Where one has a model, that is used."""
        if not isinstance(answer, FunctionType) or not own_functions(answer):
            raise NotEditable
        self.bounds = Bounds()
        self.editable: list[CopiedFunction] = []
        self.names: set[str] = set()  # all that its functions mention, also after a dot
        self._exercises = exercises
        self._copies: dict[FunctionType, FunctionType] = {}
        self.answer = self._function(answer, is_editable=True)

    @contextmanager
    def noting_values(self) -> Iterator[None]:
        def noting_in(values: dict[int, Any]) -> Callable[[int, Any], Any]:
            def note(number: int, value: Any) -> Any:
                values[number] = value
                return value

            return note

        for function in self.editable:
            function.space["_note_"] = noting_in(function.values)
        try:
            yield
        finally:
            for function in self.editable:
                function.space["_note_"] = {}.get  # the fastest way to return a second argument

    def _function(self, original: FunctionType, is_editable: bool) -> FunctionType:
        if original in self._copies:
            return self._copies[original]
        self.names.update(names_used_by(original.__code__))
        if self.names & HARMFUL_NAMES:
            raise NotEditable
        space: dict[str, Any] = {"_step_": self.bounds.step, "_note_": {}.get}
        space |= {"_read_": self.bounds.read, "_computed_": self.bounds.computed}
        space |= {"_edited_": (), "_locals_": locals, "__builtins__": vars(builtins)}
        live = self._copies[original] = FunctionType(_empty.__code__, space, original.__name__)
        function = CopiedFunction(FunctionText.of(original.__code__), space, live)
        live.__code__ = _compiled(function.source, function.expressions if is_editable else None)
        live.__defaults__ = tuple(self._value("", each) for each in original.__defaults__ or ())
        live.__kwdefaults__ = deepcopy(original.__kwdefaults__)
        if is_editable:
            self.editable.append(function)
        for name, value in _outer_values(original).items():
            space[name] = self._value(name, value, is_editable)
        return live

    def _value(self, name: str, value: Any, is_editable: bool = False) -> Any:
        if model := self._exercises.get(name):
            return model
        if isinstance(value, FunctionType) and own_functions(value):
            return self._function(value, is_editable and name not in self._exercises)
        if isinstance(value, ModuleType):
            _require_harmless(value.__name__)
        elif callable(value):
            _require_harmless(getattr(value, "__module__", None) or type(value).__module__)
        elif isinstance(value, np.random.Generator) or not isinstance(to_plain(value), Opaque):
            return deepcopy(value)
        else:
            raise NotEditable
        return bounded_version(value)


@contextmanager
def with_expressions(function: CopiedFunction, texts: Mapping[Any, str]) -> Iterator[None]:
    """This compiles only the new expressions, which is several times as fast as the function."""
    space, numbers = function.space, function.expressions
    codes = {numbers[node]: compile(text, "<edit>", "eval") for node, text in texts.items()}

    def edit(number: int, variables: dict[str, Any]) -> Any:
        code = codes[number]
        for name in variables.keys() & names_used_by(code):
            space["_read_"](variables[name])
        return space["_computed_"](eval(code, {**space, "np": bounded_numpy, **variables}))

    space["_edited_"], space["_edit_"] = codes, edit
    try:
        yield
    finally:
        space["_edited_"] = ()


@contextmanager
def with_source(
    function: CopiedFunction, source: FunctionText, is_editable: bool
) -> Iterator[None]:
    before = function.source, function.expressions, function.values, function.live.__code__
    function.space.setdefault("np", bounded_numpy)
    try:
        function.source, function.expressions, function.values = source, {}, {}
        function.live.__code__ = _compiled(source, function.expressions if is_editable else None)
        yield
    finally:
        function.source, function.expressions, function.values, function.live.__code__ = before


def _empty() -> None:
    pass


def _require_harmless(module: str) -> None:
    if module.partition(".")[0] not in HARMLESS_LIBRARIES:
        raise NotEditable


def _outer_values(function: FunctionType) -> dict[str, Any]:
    names = sorted(set(_globals_in(function.__code__)) & function.__globals__.keys())
    values = {name: function.__globals__[name] for name in names}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # the variable has no value yet
            values[name] = cell.cell_contents
    return values


def _globals_in(code: CodeType) -> Iterator[str]:
    """Not the names after a dot: a notebook may have an unrelated variable called `mean`."""
    yield from (each.argval for each in get_instructions(code) if each.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_in(constant)


def _compiled(source: FunctionText, expressions: Numbers | None) -> CodeType:
    """With bounds. Given a dict for them, it numbers the expressions and puts a switch at each."""
    tree = source.parse()
    tree.decorator_list = []
    _prepare(tree, source.tree if expressions is not None else None, expressions)
    module = compile(ast.Module([tree], []), "<copy>", "exec")
    return [each for each in module.co_consts if isinstance(each, CodeType)][-1]


def _prepare(node: Any, twin: Any, expressions: Numbers | None) -> Any:
    """`twin` is the same node in the source's own tree, or None where nothing is to be edited."""
    if twin and is_beside_the_point(node):
        twin = None
    if isinstance(node, ast.AugAssign):
        target = ast.parse(ast.unparse(node.target), mode="eval").body  # to be read
    for name in node._fields:
        child, twins = getattr(node, name, None), twin and getattr(twin, name, None)
        if isinstance(child, list):
            for place, item in enumerate(child):
                if isinstance(item, ast.AST):
                    child[place] = _prepare(item, twins and twins[place], expressions)
        elif name == "func" and isinstance(child, ast.Attribute):
            child.value = _prepare(child.value, twins and twins.value, expressions)
        elif name == "func" and isinstance(child, ast.Name) or name == "format_spec":
            continue
        elif isinstance(child, ast.AST) and child._fields:
            is_text = name in ("func", "annotation", "returns")
            setattr(node, name, _prepare(child, None if is_text else twins, expressions))
    match node:
        case ast.For() | ast.While() | ast.FunctionDef():
            node.body.insert(0, ast.Expr(_call("_step_"), **NOWHERE))
        case ast.comprehension():
            node.ifs.insert(0, _call("_step_"))
        case ast.Lambda():
            node.body = ast.BoolOp(ast.And(), [_call("_step_"), node.body], **NOWHERE)
        case ast.Import(aliases):
            for alias in aliases:
                _require_harmless(alias.name)
        case ast.ImportFrom(module):
            _require_harmless(module or "")
        case ast.AugAssign():
            return _measured_afterwards(node, target)
        case _ if twin and expressions is not None and _is_a_value(twin):
            return _switch(expressions.setdefault(twin, len(expressions)), _measured(node))
    return _measured(node)


def _measured(node: Any) -> Any:
    match node:
        case ast.Name(ctx=ast.Load()) if _is_a_value(node):
            return _call("_read_", node)
        case ast.Call() | ast.BinOp() | ast.Compare() | ast.JoinedStr() | ast.ListComp():
            return _call("_computed_", node)
        case ast.Subscript(ctx=ast.Load()):
            return _call("_computed_", node)
    return node


def _measured_afterwards(update: ast.AugAssign, target: ast.expr) -> ast.stmt:
    """`x *= x` makes a value that no expression has."""
    measuring = ast.Expr(_call("_computed_", target), **NOWHERE)
    return ast.If(ast.Constant(True, **NOWHERE), [update, measuring], [], **NOWHERE)


def _is_a_value(node: ast.AST) -> bool:
    match node:
        case ast.Name(id=name, ctx=context):
            return isinstance(context, ast.Load) and name not in ("np", "numpy", "math", "scipy")
        case ast.Attribute(ctx=context) | ast.Subscript(ctx=context):
            return isinstance(context, ast.Load)
        case ast.Tuple(items, context):
            return isinstance(context, ast.Load) and ast.Slice not in map(type, items)
        case ast.Constant(value):
            return isinstance(value, int | float)
        case ast.Call() | ast.Compare() | ast.BinOp() | ast.BoolOp() | ast.UnaryOp():
            return True
    return isinstance(node, ast.ListComp)


def _switch(number: int, node: ast.expr) -> ast.expr:
    """_edit_(number, _locals_()) if number in _edited_ else _note_(number, node)"""
    constant = ast.Constant(number, **NOWHERE)
    is_edited = ast.Compare(constant, [ast.In()], [_name("_edited_")], **NOWHERE)
    edited = _call("_edit_", constant, _call("_locals_"))
    return ast.IfExp(is_edited, edited, _call("_note_", constant, node), **NOWHERE)


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(_name(name), list(arguments), [], **NOWHERE)


@cache
def _name(name: str) -> ast.expr:
    return ast.Name(name, ast.Load(), **NOWHERE)
