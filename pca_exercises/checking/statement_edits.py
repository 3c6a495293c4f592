"""The small edits that are tried on the statements of a wrong answer."""

import ast
from collections.abc import Iterator

from pca_exercises.checking.edits import CONFUSED_OPERATORS, OPERATORS
from pca_exercises.checking.exercise import Mistake
from pca_exercises.checking.function_text import FunctionText, Node, is_beside_the_point

Loop = ast.For | ast.While

RETURNS_IN_LOOP = Mistake(
    "returns_in_the_loop",
    "Your `return` is inside the loop, so the loop ends in its first round.",
    "Move this line to after the loop. By then the loop must have collected all that you return.",
)
DONE_EVERY_ROUND = Mistake(
    "done_every_round",
    "A step is done in every round of a loop, and should be done once.",
    "Move this line to after the loop.",
)
RESET_EVERY_ROUND = Mistake(
    "reset_every_round",
    "A variable starts afresh in every round of a loop, so the earlier rounds are lost.",
    "Move this line to before the loop.",
)
DONE_ONCE = Mistake(
    "done_once",
    "A step is done once, outside a loop, and is needed in every round.",
    "Move this line into the loop.",
)
NOT_RESET = Mistake(
    "not_reset",
    "A running value is set once, before a loop, and must start afresh in every round.",
    "This line sets several variables. Move the start of the running one into the loop.",
)
LOOP_GOES_ON = Mistake(
    "loop_goes_on",
    "Your loop goes on after it has found what it looks for.",
    "Put `break` after this line.",
)
BEST_NOT_KEPT = Mistake(
    "best_not_kept",
    "You compare with the best value so far, and never update that value.",
    "Under this line, also store the better value.",
)
LINE_TOO_MANY = Mistake(
    "line_too_many", "One line does a step that does not belong there.", "Take this line out."
)
CHANGED_TOO_EARLY = Mistake(
    "changed_too_early",
    "You change a variable, and the next line still needs its old value.",
    "Swap this line with the next one.",
)
LOOP_ENDS_EARLY = Mistake("break_not_continue", "You mix up `break` and `continue`.", "")
OVERWRITTEN = Mistake("overwritten", "You overwrite a value in a loop, and should add to it.", "")
WRONG_UPDATE = Mistake("wrong_update", "You update a variable with the wrong operator.", "")
CHANGED_IN_PLACE = Mistake(
    "changed_in_place", "You change an array in place, and another name still refers to it.", ""
)
RESULT_DROPPED = Mistake("result_dropped", "You compute a value, and do not keep it.", "")
UNPACKED_BACKWARDS = Mistake("names_swapped", "You unpack two results in the wrong order.", "")
STATEMENT_MISTAKES = (
    RETURNS_IN_LOOP,
    DONE_EVERY_ROUND,
    RESET_EVERY_ROUND,
    DONE_ONCE,
    NOT_RESET,
    LOOP_GOES_ON,
    BEST_NOT_KEPT,
    LINE_TOO_MANY,
    CHANGED_TOO_EARLY,
    LOOP_ENDS_EARLY,
    OVERWRITTEN,
    WRONG_UPDATE,
    CHANGED_IN_PLACE,
    RESULT_DROPPED,
    UNPACKED_BACKWARDS,
)


# The advice of a mistake says what to do with the first node, unless it only gets a new text.
StatementEdit = tuple[Mistake, dict[Node, str]]


def statement_edits(source: FunctionText) -> Iterator[StatementEdit]:
    yield from _in_block(source, source.tree.body, in_loop=False)


def _in_block(
    source: FunctionText, block: list[ast.stmt], in_loop: bool
) -> Iterator[StatementEdit]:
    for place, statement in enumerate(block):
        if is_beside_the_point(statement):
            continue
        if isinstance(statement, Loop):
            yield from _moves(source, block[:place], statement, block[place + 1 :])
        for mistake, text in _rewrites(source, statement, in_loop):
            yield mistake, {statement: text}
        yield from _swaps(source, block[place : place + 2])
        if in_loop and isinstance(statement, ast.If):
            yield from _additions(source, statement)
        for inner in (getattr(statement, "body", []), getattr(statement, "orelse", [])):
            yield from _in_block(source, inner, in_loop or isinstance(statement, Loop))


def _moves(
    source: FunctionText, before: list[ast.stmt], loop: Loop, after: list[ast.stmt]
) -> Iterator[StatementEdit]:
    """Of a line across the border of a loop, which is most often a slip in the indentation."""
    first, last, text_of = loop.body[0], loop.body[-1], source.text_of
    if isinstance(last, ast.Return) or len(loop.body) > 1 and not hasattr(last, "body"):
        mistake = RETURNS_IN_LOOP if isinstance(last, ast.Return) else DONE_EVERY_ROUND
        yield mistake, {last: _lines(loop, "pass", text_of(last))}
    if after and isinstance(after[0], ast.Assign | ast.AugAssign | ast.Expr):
        texts: dict[Node, str] = {last: _lines(last, text_of(last), text_of(after[0]))}
        yield DONE_ONCE, {after[0]: "pass", **texts}
    for start in before[-2:]:
        if _is_a_start(start):
            text = _lines(first, text_of(start), text_of(first))
            yield DONE_ONCE, {start: text_of(start), first: text}
        match start:
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)):
                for name, value in zip(names, values, strict=False):
                    text = _lines(first, f"{text_of(name)} = {text_of(value)}", text_of(first))
                    yield NOT_RESET, {start: text_of(start), first: text}
    if before and _is_a_start(first):
        text = _lines(loop, text_of(before[-1]), text_of(first))
        yield RESET_EVERY_ROUND, {first: "pass", before[-1]: text}


def _swaps(source: FunctionText, lines: list[ast.stmt]) -> Iterator[StatementEdit]:
    """Of a line that changes a variable with the next line, which reads it."""
    match lines:
        case [ast.Assign([ast.Name(name)], value) as first, ast.Assign() as second]:
            if name in _names(value) & _names(second.value) - _names(second.targets[0]):
                texts: dict[Node, str] = {first: source.text_of(second)}
                yield CHANGED_TOO_EARLY, {**texts, second: source.text_of(first)}


def _additions(source: FunctionText, test: ast.If) -> Iterator[StatementEdit]:
    """Of a line under an `if` in a loop."""
    last, text_of = test.body[-1], source.text_of
    if not isinstance(last, ast.Assign | ast.AugAssign):
        return
    yield LOOP_GOES_ON, {last: _lines(last, text_of(last), "break")}
    match test.test:
        case ast.Compare(value, [ast.Lt() | ast.Gt()], [ast.Name(best)]):
            stored = _lines(last, text_of(last), f"{best} = {text_of(value)}")
            yield BEST_NOT_KEPT, {test.test: text_of(test.test), last: stored}


def _rewrites(
    source: FunctionText, statement: ast.stmt, in_loop: bool
) -> Iterator[tuple[Mistake, str]]:
    text_of = source.text_of
    match statement:
        case ast.Break():
            yield LOOP_ENDS_EARLY, "continue"
        case ast.Continue():
            yield LOOP_ENDS_EARLY, "break"
        case ast.AugAssign(target, operator, value) if sign := OPERATORS.get(type(operator)):
            name, amount = text_of(target), text_of(value)
            yield WRONG_UPDATE, f"{name} {CONFUSED_OPERATORS[sign][0]}= {amount}"
            if isinstance(target, ast.Name):
                yield CHANGED_IN_PLACE, f"{name} = {name} {sign} ({amount})"
            yield LINE_TOO_MANY, "pass"
        case ast.Assign([ast.Tuple([first, *middle, last])], value):
            names = ", ".join(map(text_of, [last, *middle, first]))
            yield UNPACKED_BACKWARDS, f"{names} = {text_of(value)}"
        case ast.Assign([target], value):
            if _names(target) & _names(value) and isinstance(target, ast.Name):
                yield LINE_TOO_MANY, "pass"
            elif in_loop and _is_set_earlier(source, target):
                yield OVERWRITTEN, f"{text_of(target)} += {text_of(value)}"
        case ast.Expr(ast.Call(ast.Attribute(attr="append" | "extend"), [_])):
            pass
        case ast.Expr(value):
            used = [name for name in _names(value) if name not in ("np", "numpy")]
            for name in sorted(used, key=text_of(value).find)[:2]:
                yield RESULT_DROPPED, f"{name} = {text_of(value)}"
            yield LINE_TOO_MANY, "pass"


def _lines(level: ast.stmt, *texts: str) -> str:
    """Statements below each other. All but the first are indented as far as `level`."""
    return f"\n{' ' * level.col_offset}".join(texts)


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _is_a_start(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name)


def _is_set_earlier(source: FunctionText, target: ast.expr) -> bool:
    name = source.text_of(target).partition("[")[0]
    return any(line.strip().startswith(f"{name} =") for line in source.lines[: target.lineno - 1])
