"""The small edits that are tried on the expressions of a wrong answer, the likeliest first.

A rule looks at one expression and at the value that it had, and gives texts to put in its place.
"""

import ast
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np

from pca_exercises.checking.exercise import Mistake
from pca_exercises.checking.function_text import FunctionText

OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@"}
OPERATORS |= {ast.FloorDiv: "//", ast.Pow: "**", ast.BitAnd: "&", ast.BitOr: "|"}
CONFUSED_OPERATORS = {"+": "- *", "-": "+ /", "*": "@ / + **", "/": "* -", "@": "*", "//": "/"}
CONFUSED_OPERATORS |= {"**": "*", "&": "|", "|": "&"}
CONFUSED_FUNCTIONS = (
    "sum mean max min median linalg.norm trace cumsum prod",
    "var std mean",
    "argmax argmin max min",
    "argsort sort argmin",
    "nanmean nanmedian mean nansum",
    "sqrt square abs log exp",
    "log log2 log10",
    "ceil floor round int",
    "sin cos tan",
    "arccos arcsin arctan cos",
    "degrees radians rad2deg deg2rad",
    "dot outer multiply",
    "zeros ones eye",
    "any all sum",
    "maximum minimum",
    "cov corrcoef",
    "quantile percentile",
    "len size sum",
    "hstack vstack column_stack array concatenate",
    "diag trace",
    "linalg.det linalg.inv linalg.pinv",
)
REDUCTIONS = {"sum", "mean", "max", "min", "median", "norm", "var", "std", "argmax", "argmin"}
REDUCTIONS |= {"nanmean", "nanmedian", "any", "all", "quantile", "ptp", "average", "amax", "amin"}
WITH_AN_AXIS = REDUCTIONS | {"sort", "argsort", "cumsum", "delete", "flip", "concatenate", "stack"}
WITH_AN_AXIS |= {"append", "permuted"}
NEVER_THE_CAUSE = {"array", "asarray", "range", "len", "float", "append", "set"}
OPTIONS = {
    "var": ["ddof=1"],
    "std": ["ddof=1"],
    "cov": ["rowvar=False"],
    "svd": ["full_matrices=False"],
    "qr": ["mode='economic'"],
    "sorted": ["reverse=True"],
    "array": ["dtype=float"],
    "zeros_like": ["dtype=float"],
    "triu_indices": ["k=1"],
}


@dataclass(frozen=True)
class Invocation:
    """A call. For a method of an array, the array is the first of the arguments."""

    name: str
    callee: str
    arguments: list[str]
    options: dict[str, str]
    is_method: bool

    def text(self, arguments: list[str] | None = None, **options: str | None) -> str:
        """The same call with other arguments or options. None takes an option away."""
        given = self.arguments if arguments is None else arguments
        return f"{self.callee}({self.listed(given[1:] if self.is_method else given, options)})"

    def listed(self, arguments: list[str], options: Mapping[str, str | None]) -> str:
        named = [f"{name}={text}" for name, text in {**self.options, **options}.items() if text]
        return ", ".join(arguments + named)


@dataclass(frozen=True, eq=False)
class Site:
    """An expression, and what is known of it from one run."""

    node: ast.expr
    source: FunctionText
    values: Mapping[ast.expr, Any]  # of all expressions that the run has computed
    variables: Mapping[str, Any]

    def text_of(self, node: ast.expr) -> str:
        return f"({self.source.text_of(node)})"

    @cached_property
    def text(self) -> str:
        return self.text_of(self.node)

    @cached_property
    def value(self) -> Any:
        return self.values.get(self.node)

    @cached_property
    def axes(self) -> int | None:
        return axes_of(self.value)

    @cached_property
    def is_count(self) -> bool:
        return is_count(self.value)

    @cached_property
    def is_quantity(self) -> bool:
        """Whether it is numbers, and the best place for a further step with them."""
        match self.node, self.parent:
            case ast.Constant(), _:
                return False
            case ast.Name(name), _ if self.source.reads[name] == 1 and name in self.source.assigned:
                return False  # the step is tried where the name gets its value
            case _, ast.Subscript(table, _, ast.Store()) if table is self.node:
                return False
            case _, ast.Attribute(attr="T" | "shape" | "copy" | "reshape"):
                return False
            case _, ast.Call(ast.Name("len" | "float") | ast.Attribute(attr="array" | "asarray")):
                return False
        return self.axes is not None

    @property
    def is_a_typed_size(self) -> bool:
        match self.node, self.parent:
            case _, ast.BinOp(op=ast.Pow()) | ast.keyword() | ast.Subscript():
                return False
            case ast.Constant(int(number)), ast.Tuple():  # a shape, unless it is an index
                return number > 1 and not isinstance(
                    self.source.parents[self.parent], ast.Subscript
                )
            case ast.Constant(int(number)), _:
                return number > 1
        return False

    @property
    def parent(self) -> ast.AST:
        return self.source.parents[self.node]

    @cached_property
    def call(self) -> Invocation | None:
        match self.node:
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name) as callee, args, keywords):
                if ast.Starred in map(type, args) or not all(each.arg for each in keywords):
                    return None
                owner = callee.value if isinstance(callee, ast.Attribute) else callee
                is_method = isinstance(self.values.get(owner), np.ndarray | np.generic)
                arguments = [self.text_of(each) for each in ([owner, *args] if is_method else args)]
                options = {str(each.arg): self.text_of(each.value) for each in keywords}
                return Invocation(name, self.text_of(callee), arguments, options, is_method)
        return None


def axes_of(value: Any) -> int | None:
    """None for anything but numbers."""
    if isinstance(value, np.ndarray | np.number):
        return value.ndim if value.dtype.kind in "iuf" else None
    return 0 if type(value) in (int, float) else None


def is_count(value: Any) -> bool:
    return type(value) is int or isinstance(value, np.integer)


def idle_steps(tree: ast.AST) -> int:
    """How many operations do nothing, or wipe out what they work on."""
    count = 0
    for node in ast.walk(tree):
        match node:
            case (
                ast.BinOp(_, ast.Mult() | ast.Div() | ast.Pow(), ast.Constant(1))
                | ast.BinOp(ast.Constant(1), ast.Mult() | ast.Pow(), _)
                | ast.BinOp(right=ast.Constant(0))
                | ast.BinOp(left=ast.Constant(0))
                | ast.Slice(step=ast.Constant(1))
            ):
                count += 1
    return count


def _other_axis(site: Site) -> Iterator[str]:
    if (call := site.call) and call.name in WITH_AN_AXIS:
        for axis in ("0", "1", None):
            if call.options.get("axis") != (axis and f"({axis})"):
                yield call.text(axis=axis)
                if not call.is_method and call.callee[1:-1] == call.name and axis:
                    yield f"np.{call.name}({call.listed(call.arguments, {'axis': axis})})"
        if call.name in REDUCTIONS:
            yield call.text(axis="1", keepdims="True")


def _other_option(site: Site) -> Iterator[str]:
    if isinstance(site.node, ast.Constant) and isinstance(site.node.value, bool):
        yield str(not site.node.value)
    if call := site.call:
        for option in OPTIONS.get(call.name, []):
            name, value = option.split("=")
            yield call.text(None, **{name: value})
        for name in sorted(call.options.keys() - {"axis", "dtype"}):
            yield call.text(None, **{name: None})
        if call.name == "pad" and len(call.arguments) == 2:
            yield call.text([call.arguments[0], f"(0, {call.arguments[1]})"])
        if call.name in (*REDUCTIONS, "range", "arange", "enumerate") and call.arguments[1:]:
            yield call.text(call.arguments[:-1] if call.name != "range" else call.arguments[1:])


def _rows_for_columns(site: Site) -> Iterator[str]:
    match site.node:
        case ast.Subscript(table, index) if axes_of(site.values.get(table)) == 2:
            indices = index.elts if isinstance(index, ast.Tuple) else [index]
            first, second, *_ = [*map(site.source.text_of, indices), ":"]
            yield f"{site.text_of(table)}[{second}, {first}]"
            if len(indices) == 2 and ast.Slice not in map(type, indices):
                yield f"{site.text_of(table)}[np.ix_({first}, {second})]"
        case ast.Call(ast.Name("len"), [table]) if axes_of(site.values.get(table)) == 2:
            yield f"{site.text_of(table)}.shape[1]"
        case ast.Attribute(table, "T"):
            yield site.text_of(table)
        case ast.Call() if site.call and site.call.name == "reshape":
            yield f"{site.call.arguments[0]}.T"


def _other_slice(site: Site) -> Iterator[str]:
    if not isinstance(site.node, ast.Subscript):
        return
    index, text_of = site.node.slice, site.source.text_of
    indices = index.elts if isinstance(index, ast.Tuple) else [index]
    for part in indices:
        ends = [part.lower, part.upper] if isinstance(part, ast.Slice) else [part]
        bounds = [text_of(end).lstrip("-") for end in ends if end]
        is_one_end = len(bounds) == 1 and (isinstance(part, ast.Slice) or bounds[0] == "k")
        forms = (":{0}", "{0}:", "-{0}:", "1:{0} + 1") if is_one_end else ()
        others = [form.format(*bounds) for form in forms]
        if len(bounds) == 2:
            others = [f":{bounds[1]}", f":{bounds[1].removesuffix(' + 1')}"]
        for other in others:
            if other != text_of(part):
                texts = (other if each is part else text_of(each) for each in indices)
                yield f"{site.text_of(site.node.value)}[{', '.join(texts)}]"


def _transposed(site: Site) -> Iterator[str]:
    if site.is_quantity and site.axes == 2:
        yield f"{site.text}.T"


def _other_operator(site: Site) -> Iterator[str]:
    match site.node:
        case ast.BinOp(left, operator, right):
            first, second = site.text_of(left), site.text_of(right)
            for other in CONFUSED_OPERATORS.get(OPERATORS.get(type(operator), ""), "").split():
                if other != "**" or site.values.get(right) is not None and second == "(2)":
                    yield f"{first} {other} {second}"
            is_product = isinstance(operator, ast.Mult | ast.MatMult)
            if is_product and axes_of(site.values.get(left)) == 1:
                yield f"np.outer({first}, {second})"
        case ast.BoolOp(_, [left, right]):
            for other in ("and", "or", "=="):
                yield f"{site.text_of(left)} {other} {site.text_of(right)}"
        case ast.Compare(left, [_], [right]):
            for other in (">=", ">", "<=", "<", "==", "!="):
                yield f"{site.text_of(left)} {other} {site.text_of(right)}"
            if site.text_of(right).lower().endswith("nan)"):
                yield f"np.isnan({site.text_of(left)})"
                yield f"~np.isnan({site.text_of(left)})"


def _swapped(site: Site) -> Iterator[str]:
    match site.node:
        case ast.BinOp(left, ast.Sub() | ast.Div() | ast.MatMult() as operator, right):
            yield f"{site.text_of(right)} {OPERATORS[type(operator)]} {site.text_of(left)}"
        case ast.Tuple([first, second]):
            yield f"{site.text_of(second)}, {site.text_of(first)}"
        case ast.Call() if (call := site.call) and len(given := call.arguments) > 1:
            if call.is_method:
                yield f"{given[1]}.{call.name}({given[0]})"
                return
            for at in range(len(given) - 1):
                yield call.text([*given[:at], given[at + 1], given[at], *given[at + 2 :]])


def _other_brackets(site: Site) -> Iterator[str]:
    def sign(node: ast.BinOp) -> str:
        return OPERATORS.get(type(node.op), "%")

    if isinstance(outer := site.node, ast.BinOp):
        if isinstance(inner := outer.left, ast.BinOp):
            a, b, c = map(site.text_of, (inner.left, inner.right, outer.right))
            yield f"{a} {sign(inner)} ({b} {sign(outer)} {c})"
            if sign(inner) != sign(outer):
                yield f"({a} {sign(inner)} {c}) {sign(outer)} {b}"
                yield f"({a} {sign(outer)} {c}) {sign(inner)} {b}"
        if isinstance(inner := outer.right, ast.BinOp):
            a, b, c = map(site.text_of, (outer.left, inner.left, inner.right))
            yield f"({a} {sign(outer)} {b}) {sign(inner)} {c}"
        # A square or a division that belongs inside a call, as in sum(x) ** 2.
        inside = Site(outer.left, site.source, site.values, site.variables).call
        if inside and inside.arguments:
            first, *others = inside.arguments
            moved = f"({first} {sign(outer)} {site.text_of(outer.right)})"
            callee = f"{moved}.{inside.name}" if inside.is_method else inside.callee
            yield f"{callee}({inside.listed(others if inside.is_method else [moved, *others], {})})"


def _square_elsewhere(site: Site) -> Iterator[str]:
    match site.node:
        case ast.BinOp(ast.BinOp(a, ast.Add() | ast.Sub() as op, b), ast.Pow(), _):
            yield f"{site.text_of(a)} ** 2 {OPERATORS[type(op)]} {site.text_of(b)} ** 2"
        case ast.BinOp(ast.BinOp(a, ast.Pow()), ast.Sub(), ast.BinOp(b, ast.Pow())):
            yield f"({site.text_of(a)} - {site.text_of(b)}) ** 2"


def _other_function(site: Site) -> Iterator[str]:
    if not (call := site.call) or not call.arguments:
        return
    name = {"amax": "max", "amin": "min", "acos": "arccos", "average": "mean"}.get(call.name)
    names = {name or call.name, f"linalg.{call.name}"}
    families = [family.split() for family in CONFUSED_FUNCTIONS]
    others = [other for family in families if names.intersection(family) for other in family]
    is_builtin = call.callee in ("(max)", "(min)")
    for other in dict.fromkeys(others):
        if other not in names and other not in ("int", "len"):
            prefix = "" if is_builtin and other in ("max", "min") else "np."
            yield f"{prefix}{other}({call.listed(call.arguments, {})})"
    if call.name in ("norm", "sum", "mean", "max"):
        yield f"np.abs({call.arguments[0]}).max({call.listed([], {})})"
        yield f"np.sum({call.arguments[0]} ** 2, {call.listed([], {})})"
    if call.name in ("int", "round"):
        yield f"int(np.ceil({call.arguments[0]}))"


def _other_number(site: Site) -> Iterator[str]:
    match site.node:
        case ast.Constant(0 | 1 as axis) if getattr(site.parent, "arg", "") == "axis":
            yield str(axis + 1 if axis else -1)
        case ast.Constant(int(number)) if not isinstance(number, bool):
            others = (number + 1, number - 1, 1, 0, -1, *([0.5] if number == 2 else []))
            yield from (str(other) for other in dict.fromkeys(others) if other != number)
            yield from (name for name, value in site.variables.items() if is_count(value))
        case ast.Constant(float(number)):
            yield from map(str, (0, 1, 2, 2 * number, number / 2))
            yield from (name for name, value in site.variables.items() if axes_of(value) == 0)


def _size_for_number(site: Site) -> Iterator[str]:
    if not site.is_a_typed_size:
        return
    for name, value in site.variables.items():
        if axes_of(value):
            yield f"len({name})"
        if axes_of(value) == 2:
            yield f"{name}.shape[1]"
    yield from (name for name, value in site.variables.items() if is_count(value))


def _off_by_one(site: Site) -> Iterator[str]:
    match site.parent:
        case ast.BinOp(_, ast.Add() | ast.Sub(), ast.Constant()):
            return  # another number says it better
        case ast.Assign(value=ast.Call(ast.Name("len")) | ast.Subscript(ast.Attribute(_, "shape"))):
            return  # the size is right, and the slip is where it is used
    # After rounding, another function says it better.
    is_rounded = isinstance(site.node, ast.Call) and any(
        isinstance(site.values.get(argument), float) for argument in site.node.args
    )
    is_a_place = site.is_quantity or isinstance(site.node, ast.Name)
    if site.is_count and is_a_place and not is_rounded:
        yield from (f"{site.text} - 1", f"{site.text} + 1")


def _other_variable(site: Site) -> Iterator[str]:
    def kind(value: Any) -> object:
        return is_count(value), axes_of(value), axes_of(value) is None and type(value)

    match site.node:
        case ast.Name(name) if name in site.variables:
            alike = [n for n, value in site.variables.items() if kind(value) == kind(site.value)]
            yield from (other for other in alike if other != name)
        case ast.Subscript(owner, ast.Constant(str())) if isinstance(site.values.get(owner), dict):
            yield from (f"{site.text_of(owner)}[{key!r}]" for key in site.values[owner])
        case ast.Attribute(owner) if isinstance(site.values.get(owner), SimpleNamespace):
            yield from (f"{site.text_of(owner)}.{name}" for name in vars(site.values[owner]))


def _variable_for_expression(site: Site) -> Iterator[str]:
    if site.is_quantity and not isinstance(site.node, ast.Name):
        for name, value in site.variables.items():
            if axes_of(value) == site.axes and np.shape(value) == np.shape(site.value):
                yield name


def _without_a_step(site: Site) -> Iterator[str]:
    match site.node:
        case ast.BinOp(left, _, right):
            kept = [side for side in (left, right) if not isinstance(side, ast.Constant)]
            yield from map(site.text_of, kept)
        case ast.UnaryOp(_, inner) | ast.Subscript(inner):
            yield site.text_of(inner)
        case ast.Call() if site.call and site.call.arguments:
            if site.call.name not in NEVER_THE_CAUSE:
                yield site.call.arguments[0]


def _copied(site: Site) -> Iterator[str]:
    is_alias = isinstance(site.node, ast.Name | ast.Subscript | ast.Attribute) and site.axes
    match site.node:
        case ast.BinOp(ast.List([item]), ast.Mult(), count) if not isinstance(item, ast.Constant):
            yield f"[{site.text_of(item)} for _ in range({site.text_of(count)})]"
    if is_alias and isinstance(site.parent, ast.Assign | ast.Tuple):
        yield f"{site.text}.copy()"


def _flattened(site: Site) -> Iterator[str]:
    if isinstance(site.parent, ast.Return) and site.axes == 2 and 1 in site.value.shape:
        yield f"np.ravel({site.text})"


def _reversed(site: Site) -> Iterator[str]:
    if site.is_quantity and site.axes == 1:
        yield f"{site.text}[::-1]"
    if site.is_quantity and site.axes == 2 and not isinstance(site.node, ast.BinOp):
        yield f"{site.text}[:, ::-1]"


def _negated(site: Site) -> Iterator[str]:
    if site.is_quantity and not site.is_count:
        yield f"-{site.text}"
    if isinstance(site.value, np.ndarray) and site.value.dtype == bool:
        yield f"~{site.text}"


def _wrapped(*forms: str, axes: tuple[int, ...] = (0, 1, 2, 3)) -> "Rewrite":
    def rule(site: Site) -> Iterator[str]:
        if site.is_quantity and not site.is_count and site.axes in axes:
            yield from (form.format(site.text) for form in forms)

    return rule


def _one_item(site: Site) -> Iterator[str]:
    if isinstance(site.value, tuple) and not isinstance(site.node, ast.Tuple):
        yield from (f"{site.text}[{place}]" for place in range(len(site.value)))


def _with_a_variable(site: Site) -> Iterator[str]:
    if site.is_quantity and not site.is_count:
        for name, value in site.variables.items():
            if (axes := axes_of(value)) is not None and f"({name})" != site.text:
                signs = "/*" if is_count(value) else "-+/*" if axes <= (site.axes or 0) else ""
                yield from (f"{site.text} {sign} {name}" for sign in signs)


def _kind(id: str, diagnosis: str) -> Mistake:
    return Mistake(id, diagnosis, "")


Rewrite = Callable[[Site], Iterator[str]]
WRONG_WAY_ROUND = _kind("rows_for_columns", "You take rows for columns, or columns for rows.")
WRONG_VARIABLE = _kind("wrong_variable", "You use one value where another one belongs.")
WRONG_BRACKETS = _kind("wrong_brackets", "Two operations are done in the wrong order.")
STEP_TOO_MANY = _kind("step_too_many", "You do a step that does not belong there.")
POWER_MISSING = _kind("power_missing", "A square or a square root is missing.")
NOT_COMBINED = _kind("not_combined", "You use several values, where one is needed.")
EDITS: tuple[tuple[Mistake, Rewrite], ...] = (
    (_kind("not_copied", "You change an array or a list that is also used elsewhere."), _copied),
    (_kind("not_flat", "You return a table with one column or row, not a flat array."), _flattened),
    (_kind("other_axis", "One step runs along the wrong axis."), _other_axis),
    (WRONG_WAY_ROUND, _rows_for_columns),
    (_kind("wrong_slice", "A slice picks the wrong part."), _other_slice),
    (WRONG_BRACKETS, _square_elsewhere),
    (STEP_TOO_MANY, _without_a_step),
    (
        _kind("wrong_option", "A call lacks an argument, or has one that it should not."),
        _other_option,
    ),
    (_kind("wrong_operator", "You combine or compare with the wrong operator."), _other_operator),
    (WRONG_BRACKETS, _other_brackets),
    (_kind("operands_swapped", "Two values stand in the wrong order."), _swapped),
    (_kind("off_by_one", "A count or a position is off by one."), _off_by_one),
    (_kind("size_typed", "You type a size that must come from the input."), _size_for_number),
    (_kind("wrong_number", "A number that you typed is not the right one."), _other_number),
    (NOT_COMBINED, _one_item),
    (_kind("wrong_function", "You call one function where another one belongs."), _other_function),
    (WRONG_VARIABLE, _other_variable),
    (WRONG_WAY_ROUND, _transposed),
    (_kind("constant_missing", "A constant factor is missing."), _wrapped("2 * {}", "{} / 2")),
    (POWER_MISSING, _wrapped("{} ** 2", "np.sqrt({})")),
    (_kind("sign_kept", "You keep a sign, where only the size counts."), _wrapped("np.abs({})")),
    (_kind("opposite", "You use the opposite of the value that is needed."), _negated),
    (_kind("order_reversed", "Your values stand in the reverse order."), _reversed),
    (
        _kind("flat_not_column", "You use a flat array, where a column or a matrix is needed."),
        _wrapped("{}[:, None]", "np.diag({})", axes=(1,)),
    ),
    (NOT_COMBINED, _wrapped("{}.sum()", "{}.mean()", "{}.max()", "{}.min()", axes=(1,))),
    (NOT_COMBINED, _wrapped("{}.sum()", "{}.sum(axis=1)", "np.diag({})", axes=(2,))),
    (WRONG_VARIABLE, _variable_for_expression),
    (_kind("term_missing", "A term or a factor is missing."), _with_a_variable),
)
OFTEN_REPEATED = {_other_axis, _rows_for_columns, _other_option, _without_a_step, _other_operator}
OFTEN_REPEATED |= {_other_slice, _other_function, _other_variable, _size_for_number}
