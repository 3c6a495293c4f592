"""A learner's feedback: one page that needs nothing else, and on which nothing can run."""

import re
from functools import cache

import mistune
from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from pca_exercises.grading.results import ExerciseResult, PartResult, Result
from pca_exercises.grading.table import number

LONGEST_FORMATTED = 20_000  # characters; beyond this, formatting costs more than it gives


class _TextOnly(mistune.HTMLRenderer):
    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f"[picture: {text}]"


_markdown = mistune.create_markdown(renderer=_TextOnly(escape=True), plugins=["table"])
_lexer, _formatter = PythonLexer(), HtmlFormatter(nowrap=True)


def feedback_page(assignment: str, result: Result) -> str:
    return _template().render(assignment=assignment, result=result)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=number,
        sentence=_sentence,
        code=_code,
        prose=_prose,
        standing=_standing,
        findings=_findings,
    )
    return environment.get_template("feedback.html")


def _code(text: str) -> str:
    return Markup(highlight(text, _lexer, _formatter)) if len(text) <= LONGEST_FORMATTED else text


def _sentence(text: str) -> str:
    """The checks put names between backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _prose(text: str) -> str:
    return Markup(_markdown(text)) if len(text) <= LONGEST_FORMATTED else text


def _standing(item: ExerciseResult | PartResult) -> str:
    if item.points is None:
        return "waiting"
    if item.points >= item.max_points and (item.points or not item.diagnosis):
        return "full"
    return "some" if item.points else "none" if item.started else "blank"


def _findings(exercise: ExerciseResult) -> list[PartResult]:
    """The tests that cost points, without saying the same thing twice."""
    failed = [p for p in exercise.parts if p.diagnosis and _standing(p) != "full"]
    first = {part.diagnosis: part for part in reversed(failed)}
    return [part for part in failed if first[part.diagnosis] is part]
