"""What the answers to one question earn against its key."""

from collections.abc import Iterator, Mapping
from typing import Any

from pca_exercises.checking.answer_key import Judgement, Outcome, judge_step
from pca_exercises.exams.paper import PaperPart, PaperQuestion

EARNS_POINTS = Outcome.RIGHT, Outcome.CARRIED_OVER
FROM_UNKNOWN_VALUE = Judgement(
    Outcome.WRONG,
    diagnosis="This is not the right answer, and an earlier value that it builds on is wrong too.",
    advice="Start with that earlier part.",
)


def judge_question(
    question: PaperQuestion, values: Mapping[str, Any]
) -> Iterator[tuple[PaperPart, Judgement]]:
    """`values` are plain, by the names of the answers. Only a named slip is followed through."""
    answers = {part.step: values.get(part.name, ...) for part in question.parts}
    outcomes: dict[str, Outcome] = {}
    for part in question.parts:
        found = judge_step(part.key, answers[part.step], answers)
        earlier = {outcomes[need] for need in part.key.needs}
        if found.outcome is Outcome.CARRIED_OVER and Outcome.WRONG in earlier:
            found = FROM_UNKNOWN_VALUE
        outcomes[part.step] = found.outcome
        yield part, found
