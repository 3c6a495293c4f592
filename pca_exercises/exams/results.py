"""Scoring a paper for `class grade`.

The learner's process only hands over each answer's value. The key stays out here, so nothing in
that process can read it, and no choice between runs or versions of an answer depends on it.
"""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace as changed

from pca_exercises.checking.answer_key import Judgement, Outcome
from pca_exercises.checking.comparing import Fault, numbers
from pca_exercises.checking.number_text import labelled
from pca_exercises.checking.wire import from_json
from pca_exercises.exams.exam import Exam, UnknownPaper, paper_in
from pca_exercises.exams.follow_through import EARNS_POINTS, judge_question
from pca_exercises.exams.frame import name_of_test
from pca_exercises.exams.paper import Paper, PaperPart
from pca_exercises.problems.writing import paragraphs
from pca_exercises.scoring.blueprint import Blueprint
from pca_exercises.scoring.notebooks import as_text
from pca_exercises.scoring.result import Note, Result
from pca_exercises.scoring.sandbox.launcher import Sandbox
from pca_exercises.scoring.sandbox.messages import Value
from pca_exercises.scoring.scorer import Scored, score, scored_notebook
from pca_exercises.scoring.submission import HandedIn

FOLLOWED_THROUGH = (
    "**Your answer follows rightly from your slip in an earlier part, so it earns its points.** "
    "Without that slip, the steps are these."
)


def ask_for_values(exam: Exam, blueprint: Blueprint) -> None:
    """Makes each test of the exam's notebook ask for a value, and nothing else."""
    parts = {name_of_test(part.name): part for part in exam.first_paper().parts()}
    for test, question in blueprint.question_of.items():
        if part := parts.get(test.name):
            question.title, test.probes = part.title, [Value(part.name)]


def score_paper(exam: Exam, sandbox: Sandbox, work: HandedIn) -> Scored:
    if not work.repaired:
        return score(sandbox, work)
    try:
        paper = paper_in(exam, (cell.saved.text for cell in work.repaired.cells))
    except UnknownPaper as error:
        notes = [*work.notes, Note(str(error), needs_look=True)]
        return Scored(scored_notebook(HandedIn(work.blueprint, is_unreadable=True), {}, notes))
    scored = score(sandbox, work)
    shared = Note(f"paper {paper.number} was also handed in by others", if_shared=paper.label)
    notes = [*scored.notebook.notes, shared]
    scored.notebook = changed(scored.notebook, notes=notes, results=_results(paper, scored))
    return scored


def _results(paper: Paper, scored: Scored) -> list[Result]:
    results = {result.cell: result for result in scored.notebook.results}
    sent = {test.name: each.value for test, each in scored.tested.items()}
    values = {part.name: _value(sent.get(name_of_test(part.name))) for part in paper.parts()}
    for question in paper.questions:
        for part, found in judge_question(question, values):
            if result := results.get(name_of_test(part.name)):  # the instructor may have dropped it
                asked = paragraphs(f"*Paper {paper.label}*", question.text, part.ask)
                result = changed(result, question=asked, solution=_solution(part, found))
                results[result.cell] = _judged(result, found, values[part.name])
    return list(results.values())


def _value(sent: str | None) -> Any:
    try:
        return from_json(sent).value if sent else ...
    except ValueError:
        return None  # the learner's process may send anything, and it earns nothing


def _solution(part: PaperPart, found: Judgement) -> str:
    follows = found.outcome is Outcome.CARRIED_OVER
    return paragraphs(FOLLOWED_THROUGH, part.working) if follows else part.working


def _judged(result: Result, found: Judgement, value: Any) -> Result:
    if found.outcome is Outcome.BLANK:
        return changed(result, points=0)  # it says already why there is no value
    if found.outcome in EARNS_POINTS:
        return changed(result, mistake=found.mistake)
    evidence = []
    with suppress(Fault):  # an answer may be code, which does not show its value
        evidence = labelled("yours", numbers("", value))
    return changed(
        result,
        points=0,
        mistake=found.mistake,
        diagnosis=as_text(found.diagnosis),
        evidence="\n".join(evidence),
        advice=found.advice,
    )
