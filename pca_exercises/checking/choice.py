"""Multiple-choice questions, in which each wrong option is a mistake with its own explanation."""

from collections.abc import Mapping
from typing import Any

from pca_exercises.checking.comparing import Fault
from pca_exercises.checking.exercise import Case, Exercise, Mistake


def choice(
    name: str,
    title: str,
    *,
    right: str,
    because: str,
    wrong: Mapping[str, str],
    hints: tuple[str, str, str],
) -> Exercise:
    """`wrong` explains each other letter, in words that make sense without the question."""
    letters = sorted([right, *wrong])

    def judge(value: Any, _case: Case) -> None:
        if _letter(value) != right:
            listed = ", ".join(f'"{letter}"' for letter in letters)
            raise Fault(f"The answer is one letter, in quotes: one of {listed}.")

    def mistake(letter: str) -> Mistake:
        return Mistake(
            f"{name}_{letter}",
            wrong[letter],
            "Choose again.",
            examples=(letter,),
            fits=lambda value, _case: _letter(value) == letter,
        )

    mistakes = tuple(mistake(letter) for letter in wrong)
    return Exercise(name, title, judge, hints, mistakes=mistakes, typed=True, praise=because)


def _letter(value: Any) -> str | None:
    return value.strip(" ().").lower() if isinstance(value, str) else None
