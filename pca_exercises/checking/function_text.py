"""The source text of a learner's function, with its syntax tree."""

import ast
import linecache
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from textwrap import dedent
from types import CodeType

Node = ast.expr | ast.stmt


class NotEditable(Exception):
    """This answer has no source, or it cannot be run many times without harm."""


@dataclass(frozen=True, eq=False)
class FunctionText:
    text: str  # of one `def`

    @classmethod
    def of(cls, code: CodeType) -> "FunctionText":
        last = max(end or 0 for _, end, _, _ in code.co_positions())
        lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 : last]
        source = cls(dedent("".join(lines)))
        try:
            if source.tree.name == code.co_name:
                return source
        except SyntaxError:
            pass
        raise NotEditable

    def parse(self) -> ast.FunctionDef:
        match ast.parse(self.text).body:
            case [ast.FunctionDef() as function]:
                return function
        raise NotEditable

    @cached_property
    def tree(self) -> ast.FunctionDef:
        return self.parse()

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    @cached_property
    def reads(self) -> Counter[str]:
        """How often each name is read."""
        names = (node for node in self.parents if isinstance(node, ast.Name))
        return Counter(name.id for name in names if isinstance(name.ctx, ast.Load))

    @cached_property
    def assigned(self) -> set[str]:
        """The names that stand alone before a `=`."""
        targets = (node.targets[0] for node in self.parents if isinstance(node, ast.Assign))
        return {target.id for target in targets if isinstance(target, ast.Name)}

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        """Where each line starts. The tree counts in bytes."""
        starts = [0]
        for line in self.lines:
            starts.append(starts[-1] + len(line.encode()) + 1)
        return starts

    def span(self, node: Node) -> tuple[int, int]:
        assert node.end_lineno is not None and node.end_col_offset is not None
        start = self._starts[node.lineno - 1] + node.col_offset
        return start, self._starts[node.end_lineno - 1] + node.end_col_offset

    def text_of(self, node: Node) -> str:
        return self.text.encode()[slice(*self.span(node))].decode()

    def line_of(self, node: Node) -> str:
        """The statement that holds this node, on one line. Of a loop or an `if`, its head."""
        return _head(self._statement_of(node))

    def lines_with(self, texts: dict[Node, str]) -> tuple[list[str], list[str]]:
        """The statements that these texts would change, as they are and as they would be."""
        old, new = (_heads(source.tree) for source in (self, self.with_texts(texts)))
        changed = [place for place, line in enumerate(old) if line != new[place]]
        return [old[place] for place in changed], [new[place] for place in changed]

    def _statement_of(self, node: ast.AST) -> ast.stmt:
        return node if isinstance(node, ast.stmt) else self._statement_of(self.parents[node])

    def with_texts(self, texts: dict[Node, str]) -> "FunctionText":
        """With these texts in place of these nodes, which do not overlap."""
        edited = self.text.encode()
        for node in sorted(texts, key=self.span, reverse=True):
            start, end = self.span(node)
            text = texts[node] if isinstance(node, ast.stmt) else f"({texts[node]})"
            edited = edited[:start] + text.encode() + edited[end:]
        return FunctionText(edited.decode())


def _heads(tree: ast.AST) -> list[str]:
    return [_head(node) for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def _head(statement: ast.stmt) -> str:
    """With the quotes that the course uses."""
    return ast.unparse(statement).partition("\n")[0].replace("'", '"')


def is_beside_the_point(node: ast.AST) -> bool:
    """Whether this piece of code only prints, or tests the input."""
    match node:
        case ast.If(body=[ast.Raise()], orelse=[]) | ast.Raise() | ast.Assert():
            return True
        case ast.Expr(ast.Call(ast.Name("print")) | ast.Constant()):
            return True
    return isinstance(node, ast.JoinedStr | ast.arguments | ast.pattern)
