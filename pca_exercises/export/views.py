"""Every file that shows grades, written from the store and never read back.

Each command ends with `refresh`, so the CSVs, the feedback, the reports and the exports agree.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from pca_exercises.classroom.digests import digest_of, files_digest, files_in, package_digest
from pca_exercises.classroom.folder import Classroom
from pca_exercises.classroom.grades import Grade
from pca_exercises.classroom.reading_grades import read_grades
from pca_exercises.classroom.store import read_input_digests, save_input_digests
from pca_exercises.classroom.submitted import copy_receipts, submitted_folders
from pca_exercises.export.grades_csv import grades_csv, totals_csv
from pca_exercises.files import remove_file, replace_file
from pca_exercises.pages.feedback import feedback_page
from pca_exercises.pages.outline import read_outline
from pca_exercises.pages.report import report_page

PAGES_FOR_ALL_CORES = 40
TOTALS = "all"  # an assignment of this name keeps the file for itself


def csv_path(classroom: Classroom, assignment: str) -> Path:
    return classroom.grades / f"{assignment}.csv"


def report_path(classroom: Classroom, assignment: str, named: bool = True) -> Path:
    return classroom.grades / f"{assignment}-{'report' if named else 'lecture'}.html"


def feedback_path(classroom: Classroom, assignment: str, student_id: str) -> Path:
    return classroom.feedback / student_id / assignment / "feedback.html"


def export_digest(grades: list[Grade]) -> str:
    return digest_of(package_digest(), grades)


def refresh(classroom: Classroom, known: dict[str, list[Grade]] | None = None) -> list[Path]:
    """Writes the views of all graded assignments, and of those whose grades are given.

    Returns the exported files that it had to remove. The caller holds the lock.
    """
    with classroom.store() as db:
        graded = {name for [name] in db.execute("SELECT DISTINCT assignment FROM pca_findings")}
    known, removed = known or {}, []
    names = sorted({*known, *filter(classroom.sources, graded - known.keys())})
    grades = {name: known.get(name) or read_grades(classroom, name) for name in names}
    for name in names:
        _write_pages(classroom, _pages(classroom, name, grades[name]))
        removed += _write_exports(classroom, name, grades[name])
        # Last, as a spreadsheet that has it open may stop the write.
        replace_file(csv_path(classroom, name), grades_csv(grades[name]))
    totals = {name: each for name, each in grades.items() if name in graded}
    if totals and TOTALS not in names:
        replace_file(csv_path(classroom, TOTALS), totals_csv(totals))
    return removed


class _Page(NamedTuple):
    path: Path
    shown: str  # a digest of all that it shows
    make: Callable[[], str]

    def state(self) -> str:
        status = self.path.stat()
        return digest_of(self.shown, status.st_size, status.st_mtime_ns)


def _pages(classroom: Classroom, assignment: str, grades: list[Grade]) -> Iterator[_Page]:
    files = files_in(classroom.release / assignment)
    released = {name: path for name, path in files.items() if path.suffix == ".ipynb"}
    setting = digest_of(package_digest(), files_digest(released))
    outline = cache(partial(read_outline, classroom, assignment))

    def feedback(grade: Grade) -> str:
        return feedback_page(assignment, grade, outline())

    def report(named: bool) -> str:
        return report_page(assignment, grades, outline(), named)

    shown = {grade.student_id: digest_of(setting, grade) for grade in grades}
    for named in True, False:
        path = report_path(classroom, assignment, named)
        yield _Page(path, digest_of(setting, shown), partial(report, named))
    folders = submitted_folders(classroom, assignment)
    for grade in grades:
        path = feedback_path(classroom, assignment, grade.student_id)
        if grade.notebooks or path.parent.exists():
            for each in _prepare_feedback(path, folders.get(grade.student_id), released.values()):
                yield _Page(each, shown[grade.student_id], partial(feedback, grade))


def _prepare_feedback(path: Path, submitted: Path | None, released: Iterable[Path]) -> set[Path]:
    """Clears up a learner's feedback folder, and says under which names the page belongs in it."""
    paths = {path}
    if submitted and copy_receipts(submitted, path.parent):
        # nbgrader's exchange returns a page for each notebook that went through it.
        paths |= {path.with_stem(notebook.stem) for notebook in submitted.glob("*.ipynb")}
    # Pages by nbgrader's own generate_feedback would go on showing the scores of their day.
    for stock in {path.with_stem(notebook.stem) for notebook in released} - paths:
        remove_file(stock)
    return paths


def _write_pages(classroom: Classroom, pages: Iterable[_Page]) -> None:
    """Makes a page again only if what it shows has changed, or the file has."""
    with classroom.store() as db:
        states = read_input_digests(db)
    outdated = {}
    for page in pages:
        key = ascii(page.path.relative_to(classroom.root).as_posix())
        if not page.path.exists() or states.get(key) != page.state():
            outdated[key] = page

    def write(key: str) -> tuple[str, str]:
        replace_file(outdated[key].path, outdated[key].make().encode(errors="replace"))
        return key, outdated[key].state()

    if len(outdated) < PAGES_FOR_ALL_CORES:
        states = dict(map(write, outdated))
    else:
        from pca_exercises.scoring.workers import in_parallel

        with in_parallel(write, [(key,) for key in outdated]) as written:
            states = dict(written)
    with classroom.store() as db:
        save_input_digests(db, states)


def _write_exports(classroom: Classroom, assignment: str, grades: list[Grade]) -> list[Path]:
    with classroom.store() as db:
        exports = db.execute(
            "SELECT request, digest FROM pca_export WHERE assignment = ?", [assignment]
        ).fetchall()
    removed = []
    for request, digest in exports:
        if digest != export_digest(grades):
            from pca_exercises.export.exporting import export_again

            removed += export_again(classroom, assignment, request, grades)
    return removed
