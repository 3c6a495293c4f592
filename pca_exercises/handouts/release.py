"""An assignment as learners get it: its folder in `release/`, and the handout zip."""

from pathlib import Path

from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import find_all_files

from pca_exercises.handouts.copies import learner_copy, notebook_bytes
from pca_exercises.handouts.files import replace_file

# Beside nbgrader's own list: hidden files, and editors' backups, which hold the solutions.
NOT_FOR_LEARNERS = [*CourseDirectory().ignore, ".*", "*.ipynb", "*.ipynb.*", "*~"]


def release_files(folder: Path, notebooks: dict[str, NotebookNode]) -> dict[str, bytes]:
    """The learner's copies of a source folder's notebooks, and the data files beside them."""
    files = {
        f"{stem}.ipynb": notebook_bytes(learner_copy(source)) for stem, source in notebooks.items()
    }
    for path in sorted(map(Path, find_all_files(str(folder), NOT_FOR_LEARNERS))):
        files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files


def write_release(folder: Path, files: dict[str, bytes]) -> list[str]:
    """Makes `folder` hold these files and no others, and names those that changed."""
    wanted = {folder / name for name in files}
    stale = [path for path in folder.rglob("*") if path.is_file() and path not in wanted]
    for path in stale:
        path.unlink()
    written = [name for name, content in files.items() if replace_file(folder / name, content)]
    return written + [path.relative_to(folder).as_posix() for path in stale]
