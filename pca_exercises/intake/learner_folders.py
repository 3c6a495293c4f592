"""A download that has a folder for each learner. Where that is in doubt, it asks."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from pca_exercises.classroom.attempts import Attempt, Identity, System
from pca_exercises.course import SOLUTIONS
from pca_exercises.errors import CourseError
from pca_exercises.intake.archives import ARCHIVES, DATA, Entry
from pca_exercises.intake.lms_names import Upload
from pca_exercises.intake.safe_names import as_name
from pca_exercises.scoring.limits import NOTEBOOK_BYTES
from pca_exercises.scoring.listing import CHECKPOINTS

Folders = dict[str, list[Entry]]
ADVICE = (
    "Put each learner's notebooks straight in a folder of their own, and give --from the folder "
    "that holds those. To have a folder taken as one learner's, just as it is, run "
    "`nbgrader db student add FOLDER_NAME` in the class's folder."
)
# What a handout, Jupyter or a browser puts in a path, and what learners call versions and parts.
NOT_A_NAME = re.compile(
    r"(?<![^\W_])(old(er)?|new(er|est)?|final|latest|drafts?|backups?|copy( of ?|\d+)?|colab"
    r"|late|resubmissions?|extensions?"
    r"|data(sets?)?|practice|untitled\d*|(version|v|attempt|try|part)[ _-]?\d\d?)+(?![^\W_])"
    r"|\(\d+\)|(\.ipynb|\.zip|\.json|\.txt)+$",
    re.IGNORECASE,
)
GRADE_ID = re.compile(rb'"grade_id":\s*"([^"]+)"')
# What may differ between two uploads: all after a pair of ids, a copy's number, or a date.
UPLOAD_MARK = re.compile(
    r"(?<=\d-\d{4})\d* - .*|\W*\(\d+\)$|[\W_]+(20\d\d\W\d\d\W\d\d|(\w+\W+){2}20\d\d\D+\d{3}).*"
)


class _PathClues(NamedTuple):
    """A notebook or an archive, and all in its path that may be a learner's name."""

    notebook: str  # which of the assignment's it is, if that is known
    is_renamed: bool
    places: tuple[str, ...]  # from its subfolders, and from an archive's own name
    name: str  # from a notebook's own name


@dataclass(frozen=True)
class FolderReader:
    assignment: str
    assignments: dict[str, list[Path]]  # the notebooks of each
    students: Collection[str]  # the names of folders that the class knows as learners'
    zip_name: str | None  # without its ending; None for a folder

    def uploads(self, entries: list[Entry]) -> list[Upload]:
        folders = _with_work(entries)
        while len(folders) == 1 and self._is_wrapping(*next(iter(folders.items()))):
            folders = _with_work(*folders.values())
        others = self.assignments.keys() - {self.assignment}
        folders = {
            name: own
            for name, files in sorted(folders.items())
            if (own := [entry for entry in files if entry.parts[0] not in others])
        }
        self._require_one_learner_each(folders)
        self._require_one_folder_each(folders)
        self._require_names(folders)
        return [
            Upload(
                Identity(System.FOLDERS, name, name, f"user:{name}"),
                Attempt(System.FOLDERS, time=max(entry.modified for entry in files)),
                files,
            )
            for name, files in folders.items()
        ]

    def _is_wrapping(self, name: str, entries: list[Entry]) -> bool:
        """Whether the only folder holds learners' folders, or is itself a learner's."""
        inner = sorted(_with_work(entries).keys() - {SOLUTIONS, *self.assignments})
        has_own_work = any(len(each.parts) == 1 and each.may_hold_notebook() for each in entries)
        if name in self.students or has_own_work or not inner:
            return False
        if name == self.assignment or any(each in self.students for each in inner):
            return True
        if len(inner) > 1 and not self._are_one_set(entries):
            return True
        if len(inner) == 1 and self.zip_name == name:
            return True  # a folder that was zipped gives the zip its name
        if len(inner) == 1 and self.zip_name is None:
            return False  # --from names the folder that holds the learners' folders
        raise CourseError(f"Is {name!r} or {inner[0]!r} the learner's folder? {ADVICE}")

    def _notebook_in(self, name: str) -> str:
        stems = (path.stem for path in self.assignments[self.assignment])
        return next((stem for stem in stems if stem in name), "")

    def _are_one_set(self, entries: list[Entry]) -> bool:
        """Whether they are the assignment's notebooks, each only once."""
        found = [self._notebook_in(e.parts[-1]) for e in entries if e.may_hold_notebook()]
        return len(found) > 1 and all(found) and len(set(found)) == len(found)

    def _require_one_learner_each(self, folders: Folders) -> None:
        """`late/carl` and `late/dora` may be two learners, but `ann/old` and `ann/new` are one."""
        work = {name: self._work_in(name, files) for name, files in folders.items()}
        uses = Counter(text for each in work.values() for text in {file.name for file in each})
        usual = {text for text, count in uses.items() if count > 2 or count == len(folders) > 1}
        doubts = []
        for name in sorted(folders.keys() - set(self.students)):
            owners = self._possible_owners(work[name], usual)
            if len(owners) > 1 or any(each in folders or each in self.students for each in owners):
                examples = " and ".join(map(repr, owners[:2]))
                doubts.append(f"{name!r} may hold the work of several learners: {examples}.")
        if doubts:
            raise CourseError(f"{' '.join(doubts)} {ADVICE}")

    def _require_names(self, folders: Collection[str]) -> None:
        for name in folders:
            if name not in self.students and not _without_non_names(name):
                raise CourseError(f"{name!r} does not say whose work it holds. {ADVICE}")

    def _work_in(self, folder: str, entries: list[Entry]) -> list[_PathClues]:
        """A scratch notebook shows no second learner, unless there are only such notebooks."""
        files = [e for e in entries if SOLUTIONS not in e.parts and e.may_hold_notebook()]
        found = {e: self._notebook_in(e.parts[-1]) or self._notebook_by_cells(e) for e in files}
        work = []
        for entry in [e for e in files if found[e] or e.ends_with(*ARCHIVES)] or files:
            *places, name = (self._possible_name(part, folder) for part in entry.parts)
            if entry.ends_with(*ARCHIVES):
                places, name = [*places, name], ""
            is_renamed = not self._notebook_in(entry.parts[-1])
            work.append(_PathClues(found[entry], is_renamed, tuple(filter(None, places)), name))
        return work

    def _notebook_by_cells(self, entry: Entry) -> str:
        if entry.ends_with(*ARCHIVES):
            return ""
        ids = set(GRADE_ID.findall(entry.head(NOTEBOOK_BYTES)))
        count, stem = max((len(ids & own), stem) for stem, own in self._grade_ids.items())
        return stem if count else ""

    @cached_property
    def _grade_ids(self) -> dict[str, set[bytes]]:
        paths = self.assignments[self.assignment]
        return {path.stem: set(GRADE_ID.findall(path.read_bytes())) for path in paths}

    def _possible_name(self, part: str, folder: str) -> str:
        """What is left of a part of a path without all that cannot name another learner."""
        for known in self._notebook_in(part), self.assignment:
            part = part.replace(known, "")
        rest = _without_non_names(as_name(part))
        return "" if rest.casefold() == folder.casefold() else rest

    def _possible_owners(self, work: list[_PathClues], usual: set[str]) -> list[str]:
        """A learner may rename the notebooks: all of them, or just as others in the class did."""
        named = {(file.notebook, file.name) for file in work if file.notebook and file.name}
        has_one_name_each = len(dict(named)) == len(named)
        everything = {path.stem for path in self.assignments[self.assignment]}
        is_whole_set = len(everything) > 2 and everything <= {file.notebook for file in work}
        is_whole_set &= len({file.places for file in work}) == 1
        paths = set()
        for file in work:
            is_explained = file.name in usual or is_whole_set and file.is_renamed
            name = "" if has_one_name_each and is_explained else file.name
            paths.add("/".join(filter(None, [*file.places, name])))
        above = {str(folder) for path in paths for folder in PurePosixPath(path).parents}
        return sorted(paths - above - {""})

    def _require_one_folder_each(self, folders: Folders) -> None:
        unknown = [name for name in folders if name not in self.students]
        alike = defaultdict(list)
        for name in unknown:
            alike[UPLOAD_MARK.sub("", name)].append(name)
        doubtful = [names for names in alike.values() if len(names) > 1]
        everything = [entry for name in unknown for entry in folders[name]]
        stems = {path.stem for path in self.assignments[self.assignment]}
        is_by_notebook = set(unknown) <= stems or self._are_one_set(everything)
        if len(unknown) == len(folders) > 1 and is_by_notebook:
            doubtful.append(unknown)
        for first, second, *_ in doubtful:
            raise CourseError(f"{first!r} and {second!r} may not be two learners. {ADVICE}")


def _with_work(entries: list[Entry]) -> Folders:
    """What each folder at the top holds, unless that is only data."""
    folders = defaultdict(list)
    for entry in entries:
        if len(entry.parts) > 1 and entry.parts[0] != CHECKPOINTS:
            folders[as_name(entry.parts[0])].append(replace(entry, parts=entry.parts[1:]))
    return {
        name: files
        for name, files in folders.items()
        if not all(entry.ends_with(*DATA) for entry in files)
    }


def _without_non_names(text: str) -> str:
    return NOT_A_NAME.sub("", text).strip(" _-.()")
