"""Which of the handed-in files is which notebook, and what else came with them."""

import re
import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from pca_exercises.course import SOLUTIONS, assignments, source_notebooks
from pca_exercises.scoring import documents
from pca_exercises.scoring.blueprint import Blueprint, Question
from pca_exercises.scoring.listing import CHECKPOINTS, Listing, has_notebook_name
from pca_exercises.scoring.lookalikes import holds_notebook, may_hold_work
from pca_exercises.scoring.notebooks import Empty, Role, SavedCell, Unreadable, read_cells
from pca_exercises.scoring.repair import Cell, Repaired, repair
from pca_exercises.scoring.result import Note, NotebookState
from pca_exercises.scoring.statements import PLAIN_LIBRARIES

MOST_NAMED = 5
MOST_DOCUMENTS_READ = 10
NEVER_GRADED = {SOLUTIONS, CHECKPOINTS}  # folders


@dataclass
class HandedIn:
    """What was handed in for one notebook. Without `repaired`, the notes say why."""

    blueprint: Blueprint
    repaired: Repaired | None = None
    path: Path | None = None
    notes: list[Note] = field(default_factory=list)
    is_unreadable: bool = False  # it may be in a file that was not read, so no score is final
    files: dict[str, Path] = field(default_factory=dict)  # data and modules, for a quick run
    # For a run in full, which sees the whole submission as it was laid out:
    place: str = ""  # the notebook's subfolder, with a slash at the end
    beside: dict[str, Path] = field(default_factory=dict)
    subfolders: list[str] = field(default_factory=list)

    def all_files(self) -> dict[str, Path]:
        """As the learner had them, except for the handout's files that a plain test relies on."""
        flat = {self.place + name: path for name, path in self.files.items()}
        kept = {name: path for name, path in flat.items() if self.blueprint.relies_on(path.stem)}
        return flat | self.beside | kept

    def answer_to(self, question: Question) -> Cell | None:
        """Its cell, if there is work in it."""
        return (
            self.repaired.answers.get(question.answer)
            if self.repaired and question.answer
            else None
        )

    @property
    def state(self) -> NotebookState:
        if self.repaired:
            return "graded"
        return "unreadable" if self.is_unreadable else "missing"


@dataclass
class Submission:
    notebooks: dict[str, HandedIn]  # by the source notebook's name
    notes: list[Note]


def read_submission(
    listing: Listing,
    blueprints: list[Blueprint],
    given: Mapping[str, Path] = {},
    in_progress: bool = False,
) -> Submission:
    """The handout's `given` files replace the learner's of the same name.

    In a folder of work `in_progress`, only the notebooks at the top count.
    """
    contents = _Contents(listing, blueprints, in_progress)
    notebooks = {blueprint.name: contents.choose(blueprint) for blueprint in blueprints}
    chosen = {name: each.path for name, each in notebooks.items() if each.path}
    # A quick run has one folder, so files that lay beside any notebook move along.
    files = {
        name.removeprefix(place): contents.paths[name]
        for place in dict.fromkeys(["", *(each.place for each in notebooks.values())])
        for name in contents.other_files
        if name.startswith(place)
    }
    for each in notebooks.values():
        # A browser or an LMS may have renamed the notebook that another one runs.
        renamed = {f"{each.place}{name}.ipynb": path for name, path in chosen.items()}
        each.beside, each.subfolders = renamed | contents.paths, listing.subfolders
        each.files = {**given, **files, **given}  # the handout's are copied first
    has_all = all(each.repaired and each.repaired.has_work for each in notebooks.values())
    notes = contents.notes(has_all)
    modules = {name.split("/")[0].removesuffix(".py") for name in files if name.endswith(".py")}
    if shadows := sorted(modules & (PLAIN_LIBRARIES | sys.stdlib_module_names)):
        notes.append(Note(f"files named like a library were not imported ({', '.join(shadows)})"))
    return Submission(notebooks, notes)


class _Contents:
    """A folder's files, sorted into notebooks, other files, and those that were not read."""

    def __init__(self, listing: Listing, blueprints: list[Blueprint], in_progress: bool) -> None:
        self.paths, self._unread, self._in_progress = listing.paths, listing.unread, in_progress
        self._known_names = _known_names(tuple(blueprint.name for blueprint in blueprints))
        self._dropped_names = self._known_names - {blueprint.name for blueprint in blueprints}
        self.other_files: list[str] = []
        self._cells: dict[str, list[SavedCell]] = {}
        self._faults: dict[str, Unreadable] = {}
        self._set_aside: dict[str, str] = {}
        for name, path in self.paths.items():
            if not (has_notebook_name(name) or holds_notebook(path)):
                self.other_files.append(name)
            elif folders := NEVER_GRADED.intersection(name.split("/")[:-1]):
                self._set_aside[name] = f"lies in a folder named {max(folders)}"
            elif not (in_progress and "/" in name):
                try:
                    self._cells[name] = read_cells(path)
                except Unreadable as fault:
                    self._faults[name] = fault.with_traceback(None)
        self._matches = {n: _matches(n, cells, blueprints) for n, cells in self._cells.items()}

    def choose(self, blueprint: Blueprint) -> HandedIn:
        """The version with the most answers and, among equals, the one saved last."""
        matching = [name for name in self._cells if blueprint in self._matches[name]]
        graded = [name for name in matching if not self._is_helper(name, matching)] or matching
        versions = {name: repair(blueprint, self._cells[name]) for name in graded}
        answers = {n: {cell.saved.text for cell in v.answers.values()} for n, v in versions.items()}
        has_work = any(version.has_work for version in versions.values())
        if not has_work and (doubts := self._doubts(blueprint, bool(versions))):
            return HandedIn(blueprint, notes=_as_notes(doubts), is_unreadable=True)
        if not versions:
            return HandedIn(blueprint, notes=[Note("not handed in", needs_look=True)])
        saved_at = {name: self.paths[name].stat().st_mtime for name in versions}
        counts = {name: (len(each.answers), each.has_work) for name, each in versions.items()}
        best = max(versions, key=lambda name: (counts[name], saved_at[name], len(name)))
        usual = f"{blueprint.name}.ipynb"
        if self._in_progress and saved_at.get(usual, 0) > saved_at[best]:
            best = usual  # the learner has put the old one aside, to start again
        notes = _as_notes(self._broken(blueprint))
        if others := [_label(name) for name in versions if not answers[name] <= answers[best]]:
            text = f"graded {_label(best)}; {', '.join(others)} has other answers"
            notes.append(Note(text, needs_look=True))
        elif self.paths[best].name != usual:
            notes.append(Note(f"graded the file {_label(best)}"))
        place = best.removesuffix(self.paths[best].name)
        return HandedIn(
            blueprint, versions[best], self.paths[best], notes + versions[best].notes, place=place
        )

    def _is_helper(self, name: str, matching: list[str]) -> bool:
        """Whether another version runs or reads this notebook, which is then a part of it."""
        stem = re.escape(self.paths[name].stem)
        use = rf"(?m)^[^#\n]*(\b{stem}\.ipynb|%run\s+(\./)?{stem}\s*$)"
        others = (cell for other in matching if other != name for cell in self._cells[other])
        return any(cell.is_code and re.search(use, cell.text) for cell in others)

    def _broken(self, blueprint: Blueprint) -> dict[str, str]:
        faults = self._unread | self._faults
        return {name: str(faults[name]) for name in faults if _is_named(name, blueprint.name)}

    def _doubts(self, blueprint: Blueprint, has_blank_copy: bool) -> dict[str, str]:
        """The files that may hold the work on a notebook, and why each was not graded."""
        if (named := self._broken(blueprint)) or self._in_progress:
            return named
        doubts = dict(self._unread)
        for name, fault in self._faults.items():
            # A notebook without cells is mostly an Untitled.ipynb. No bytes may be a failed upload.
            has_bytes = self.paths[name].stat().st_size > 0
            if not (isinstance(fault, Empty) and self._cells and (has_bytes or has_blank_copy)):
                doubts[name] = str(fault)
        doubts = _not_named(doubts, self._known_names if has_blank_copy else self._dropped_names)
        for name in self.other_files:
            is_explained = has_blank_copy or _is_named(name, *self._known_names)
            text = self._documents.get(name)
            if may_hold_work(self.paths[name], text, blueprint, needs_evidence=is_explained):
                doubts[name] = "is not a notebook that can be graded, but may hold the work"
        if not has_blank_copy:
            shipped = {path.stem for path in source_notebooks()}
            doubts |= _not_named(self._unplaced(), shipped - {blueprint.name})
            others = self._known_names - {blueprint.name}
            doubts |= _not_named(self._set_aside, others)
        return doubts

    @cached_property
    def _documents(self) -> dict[str, str | None]:
        """The text of each PDF and Word file, but for the printed copies of other notebooks."""
        names = [name for name in self.other_files if name.lower().endswith(documents.ENDINGS)]
        names = [name for name in names if not _is_named(name, *self._known_names)]
        return {n: documents.document_text(self.paths[n]) for n in names[:MOST_DOCUMENTS_READ]}

    def _unplaced(self) -> dict[str, str]:
        return {
            name: "holds no work on this assignment that was recognised"
            for name, cells in self._cells.items()
            if not self._matches[name] and any(cell.text.strip() for cell in cells)
            if not _is_practice(name, cells)
        }

    def notes(self, has_all: bool) -> list[Note]:
        """On the files that belong to no notebook."""
        strays = self._unread | ({} if has_all else self._unplaced())
        return _as_notes(_not_named(strays, self._known_names))


def _not_named(reasons: dict[str, str], notebooks: set[str]) -> dict[str, str]:
    return {name: why for name, why in reasons.items() if not _is_named(name, *notebooks)}


def _as_notes(reasons: dict[str, str]) -> list[Note]:
    notes = [Note(f"{_label(name)} {why}", needs_look=True) for name, why in reasons.items()]
    return notes[:MOST_NAMED]


def _label(name: str) -> str:
    return "the folder" if name == "." else name.encode(errors="backslashreplace").decode()


@cache
def _signs(blueprints: tuple[Blueprint, ...]) -> dict[Blueprint, set[str]]:
    """The ids and texts that tell each notebook from the others."""
    signs = {
        blueprint: {cell.name for cell in blueprint.cells if cell.role in (Role.ANSWER, Role.TEST)}
        | {cell.handout for cell in blueprint.cells if cell.visible_probes}
        for blueprint in blueprints
    }
    uses = Counter(sign for each in signs.values() for sign in each)
    return {blueprint: {s for s in each if uses[s] == 1} for blueprint, each in signs.items()}


@cache
def _known_names(names: tuple[str, ...]) -> set[str]:
    """With those that the instructor dropped from the assignment, which learners still hand in."""
    shipped = [{path.stem for path in paths} for paths in assignments().values()]
    return set(names).union(*(each for each in shipped if each & set(names)))


def _is_named(file: str, *notebooks: str) -> bool:
    """Whether the file's name holds that of one of the notebooks."""
    name = file.rpartition("/")[2].casefold()
    return any(notebook.casefold() in name for notebook in notebooks)


def _is_practice(name: str, cells: list[SavedCell]) -> bool:
    """Whether it is the ungraded notebook that comes with every handout."""
    return _is_named(name, "practice") and any("practice" in cell.names.imports for cell in cells)


def _matches(name: str, cells: list[SavedCell], blueprints: list[Blueprint]) -> list[Blueprint]:
    """The notebooks that a file may be: by its cells, else its name, else what it defines."""
    found = {cell.grade_id for cell in cells} | {cell.text for cell in cells}
    by_cells = [each for each, signs in _signs(tuple(blueprints)).items() if signs & found]
    named = [each for each in blueprints if _is_named(name, each.name)]
    by_name = sorted(named, key=lambda each: len(each.name))[-1:]
    if by_cells or by_name or any(cell.nbgrader.get("grade") for cell in cells):
        return by_cells or by_name
    if _is_practice(name, cells):  # its examples use names that exercises ask for too
        return []
    return [b for b in blueprints if any(answer.is_code for answer in repair(b, cells).answers)]
