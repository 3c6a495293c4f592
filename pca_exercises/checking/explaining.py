"""Words a failure: what is wrong, the evidence of just that, and what to try."""

from dataclasses import replace

from pca_exercises.checking.calling import Raised
from pca_exercises.checking.comparing import UNFIT, Fault, TypeFault
from pca_exercises.checking.crashes import REFUSES_VALID_INPUT, is_about_sizes, speaks_for_itself
from pca_exercises.checking.diagnosing import (
    MISSING_VALIDATION,
    PLAIN_MISTAKES,
    TOO_FEW_DIGITS,
    Finding,
    Trial,
    diagnose,
)
from pca_exercises.checking.exercise import BAD_INPUT, GENERAL, Exercise
from pca_exercises.checking.number_text import beside, labelled
from pca_exercises.checking.plain import as_float64
from pca_exercises.checking.verdict import Doubt, Verdict

FEW_WAYS = 3  # a mistake that can be made in more ways does not tell which of them it was
NEEDS_RESULTS = "Your function refuses all bad input. This part needs right results too."


def explain(
    verdict: Verdict, exercise: Exercise, failures: list[Trial], trials: list[Trial]
) -> Verdict:
    verdict = _explain_failures(verdict, exercise, failures, trials)
    if verdict.part == BAD_INPUT and not failures[0].case.refusal:
        return replace(verdict, evidence=(*verdict.evidence, NEEDS_RESULTS))
    return verdict


def _explain_failures(
    verdict: Verdict, exercise: Exercise, failures: list[Trial], trials: list[Trial]
) -> Verdict:
    first = failures[0]
    assert first.fault
    general = [trial for trial in trials if trial.case.part == GENERAL and not trial.case.tidy]
    # A case's own advice is about what makes it special: of no use if general data fails too.
    only_special = not any(trial.fault for trial in general)
    if first.case.refusal:
        found: Finding | None = Finding(MISSING_VALIDATION, first)
    else:
        found = diagnose(exercise.mistakes, trials)
    if not found:
        return replace(
            verdict,
            diagnosis=_joined(first.fault.what, _guess(first.fault, general)),
            evidence=tuple(_evidence(first, exercise.typed, verdict.hidden, (first.fault.what,))),
            advice=_joined(first.fault.advice, first.case.advice if only_special else ""),
            doubt=Doubt.NONE if exercise.typed else Doubt.MUCH,
        )

    shown = replace(found.trial, fault=_fault_that_shows(found, exercise))
    said = (found.mistake.diagnosis, found.mistake.advice)
    evidence = _evidence(shown, exercise.typed, verdict.hidden, said)
    if first.call.raised and not shown.call.raised and not verdict.hidden:
        evidence += [f"On {first.case.label} it stops:", *_crash_lines(first.call.raised, False)]
    if first.case.refusal:
        advice = _joined(first.fault.advice or found.mistake.advice, first.case.advice)
    else:
        # An exercise's own mistake says more about the cause than the case can.
        special = only_special and found.mistake not in exercise.mistakes
        advice = _joined(
            found.mistake.advice,
            exercise.shapes if _stops_at_a_shape(found, exercise) else "",
            shown.case.advice if special and found.mistake is not REFUSES_VALID_INPUT else "",
        )
    return replace(
        verdict,
        mistake=found.mistake.id,
        diagnosis=found.mistake.diagnosis,
        evidence=tuple(evidence),
        advice=advice,
        doubt=_doubt(found, exercise, only_special),
        is_vague=found.mistake.vague or found.may_be_chance,
    )


def _doubt(found: Finding, exercise: Exercise, only_special: bool) -> Doubt:
    mistake, raised = found.mistake, found.trial.call.raised
    if exercise.typed or mistake in PLAIN_MISTAKES or raised and speaks_for_itself(raised):
        return Doubt.NONE
    if mistake.vague or mistake not in exercise.mistakes:
        return Doubt.MUCH
    has_many_ways = mistake.fits or len(mistake.examples) > FEW_WAYS
    # An argument that is changed on the way can give the result of quite another slip.
    is_unsure = has_many_ways or found.trial.call.changed or found.may_be_chance
    if only_special:
        return Doubt.NONE
    return Doubt.SOME if is_unsure else Doubt.LITTLE


def _stops_at_a_shape(found: Finding, exercise: Exercise) -> bool:
    """And no slip of this exercise is known to be behind it."""
    raised = found.trial.call.raised
    return bool(raised and is_about_sizes(raised)) and found.mistake not in exercise.mistakes


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _guess(fault: Fault, general: list[Trial]) -> str:
    """A guess at the cause, unless another wrong result speaks against it."""
    guesses = {trial.fault.guess for trial in general if trial.fault and trial.returned_wrong}
    return fault.guess if guesses <= {fault.guess} else ""


def _fault_that_shows(found: Finding, exercise: Exercise) -> Fault | None:
    """The exercise's judge stops at its first fault, which may come from another mistake."""
    trial = found.trial
    if not trial.returned_wrong:
        return trial.fault
    try:
        if found.mistake.shown_by:
            found.mistake.shown_by(trial.call.value, trial.case)
        if isinstance(trial.fault, TypeFault) and found.mistake is not TOO_FEW_DIGITS:
            exercise.judge(as_float64(trial.call.value), trial.case)
    except Fault as fault:
        return fault
    except UNFIT:
        pass
    return trial.fault


def _evidence(trial: Trial, typed: bool, hidden: bool, said: tuple[str, ...]) -> list[str]:
    """`said` holds what the diagnosis and the advice say already."""
    case, call, fault = trial.case, trial.call, trial.fault
    assert fault
    if typed:
        return []  # the expected value would be the whole answer
    if hidden:
        return _crash_lines(call.raised, hidden) if call.raised else []
    lines = [f"On {case.label}:"]
    for name, value in case.args.items():
        lines += labelled(name, value)
    if not any(fault.what in text for text in said):
        lines += [fault.what]
    if call.raised:
        lines += _crash_lines(call.raised, hidden)
    elif fault.got is not None:
        lines += beside(fault.got, fault.expected, fault.headings)
    if call.printed.strip():
        lines += ["Your code printed:", *(f"    {x}" for x in call.printed.splitlines()[:12])]
    return lines


def _crash_lines(raised: Raised, hidden: bool) -> list[str]:
    """A message can quote the input, so a hidden case shows the line alone."""
    lines = [f"    in {raised.function}:  {raised.line}"] if raised.line else []
    if not hidden:
        message = f"{raised.kinds[0]}: {raised.message}".removesuffix(": ")
        lines += [f"    {line}" for line in message.splitlines()[:6]]
        if sides := raised.operands:
            lines += [f"The two sides have the shapes {sides.left} and {sides.right}."]
    if raised.helper:
        lines += [f"The error arises in the call of `{raised.helper}`."]
    return lines
