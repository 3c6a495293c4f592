"""A learner's grade for one assignment. Every view of a grade is made from this."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import msgspec

from pca_exercises.classroom.lateness import Timing
from pca_exercises.scoring.result import Note, Result, ScoredNotebook, total


class GradeState(StrEnum):
    GRADED = "graded"
    TO_MARK = "to mark"  # the score so far lacks a mark by hand, or has one to confirm
    NOT_GRADED = "not graded"  # no score; the notes say why
    ABSENT = "not handed in"  # in the gradebook's students, but with no submission


@dataclass(frozen=True)
class Grade:
    student_id: str
    name: str  # from the gradebook; may be empty
    max_score: float
    notebooks: list[ScoredNotebook] = field(default_factory=list)  # none if absent or stale
    general_notes: list[Note] = field(default_factory=list)
    handed_in: bool = True
    attempt: tuple[int, int] | None = None  # its number, and how many were imported
    timing: Timing = Timing()
    penalty: float = 0
    # A marker's, on the answer cells that have no test or points, by notebook and cell.
    other_comments: dict[tuple[str, str], str] = field(default_factory=dict)

    @cached_property
    def exercises(self) -> dict[str, list[Result]]:
        """The results of each, by its name. Where two share a name, the notebook's goes first."""
        grouped = defaultdict(list)
        for notebook in self.notebooks:
            for result in notebook.results:
                grouped[notebook.name, result.exercise].append(result)
        uses = Counter(name for _, name in grouped)
        return {
            name if uses[name] == 1 else f"{notebook}/{name}": results
            for (notebook, name), results in grouped.items()
        }

    @cached_property
    def to_mark(self) -> list[str]:
        """The exercises that wait for a mark by hand."""
        graded = {notebook.name for notebook in self.notebooks if notebook.state == "graded"}
        return [
            name
            for name, results in self.exercises.items()
            if any(each.earned is None and each.notebook in graded for each in results)
        ]

    @cached_property
    def to_review(self) -> list[str]:
        """The exercises whose mark by hand needs another look."""
        exercises = self.exercises.items()
        return [name for name, results in exercises if any(r.is_mark_stale for r in results)]

    @cached_property
    def state(self) -> GradeState:
        states = {notebook.state for notebook in self.notebooks}
        if "unreadable" in states or "graded" not in states:
            return GradeState.NOT_GRADED if self.handed_in else GradeState.ABSENT
        return GradeState.TO_MARK if self.to_mark or self.to_review else GradeState.GRADED

    @cached_property
    def score(self) -> float | None:
        """The points so far, less any late penalty. None if the work was not graded in full."""
        if self.state in (GradeState.NOT_GRADED, GradeState.ABSENT):
            return None
        return round(sum(total(notebook.results) for notebook in self.notebooks) - self.penalty, 6)

    @property
    def is_final(self) -> bool:
        """Whether the score may go to the LMS."""
        return self.state is GradeState.GRADED

    @cached_property
    def notes(self) -> list[Note]:
        """Every repair and fault, each with the notebook's name where it concerns one."""
        return [*self.general_notes, *self.timing.notes] + [
            msgspec.structs.replace(note, text=f"{notebook.name}: {note.text}")
            for notebook in self.notebooks
            for note in notebook.notes
            if not note.if_shared  # where it is shared, it is among the general notes
        ]

    @property
    def concerns(self) -> list[str]:
        """Why a person should look at this submission, apart from routine marking."""
        reviews = [
            f"the answer, tests or points of {name} changed after it was marked"
            for name in self.to_review
        ]
        return reviews + [note.text for note in self.notes if note.needs_look]

    @property
    def status(self) -> str:
        """The state, and then all that there is to know."""
        details = [f"{name} waits for a mark" for name in self.to_mark] + self.concerns
        if self.penalty:
            details.append(f"a late penalty of {self.penalty:g} is taken off")
        details += [note.text for note in self.notes if not note.needs_look]
        return f"{self.state}: {'; '.join(details)}" if details else str(self.state)


def points_text(points: float | None) -> str:
    """Points as every view writes them."""
    return "" if points is None else f"{points:.10g}"
