"""An assignment as learners get it: their copies of the notebooks, and the data beside them."""

from fnmatch import fnmatch
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory

from pca_exercises.handouts.copies import REGION_MARKER, learner_copy, notebook_bytes
from pca_exercises.handouts.files import replace_file

IGNORED = [*CourseDirectory().ignore, ".*"]


def _files_in(folder: Path) -> dict[str, Path]:
    paths = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        name.as_posix(): path
        for name, path in paths.items()
        if not any(fnmatch(part, pattern) for part in name.parts for pattern in IGNORED)
    }


def release_files(
    source: Path, notebooks: dict[str, NotebookNode]
) -> tuple[dict[str, bytes], list[str]]:
    """The files to release from a source folder, and the names of those held back.

    An editor's backup, a paired script or a notebook in a subfolder would give the answers away.
    """
    files = {
        f"{stem}.ipynb": notebook_bytes(learner_copy(notebook))
        for stem, notebook in notebooks.items()
    }
    held_back = []
    for name, path in _files_in(source).items():
        if name not in files:
            content = path.read_bytes()
            if ".ipynb" in name.lower() or REGION_MARKER.search(content.decode("latin-1")):
                held_back.append(name)
            else:
                files[name] = content
    return files, held_back


def write_release(folder: Path, files: dict[str, bytes]) -> list[str]:
    """Makes `folder` hold these files and no others, and names those that changed."""
    stale = {name: path for name, path in _files_in(folder).items() if name not in files}
    for path in stale.values():
        path.unlink()
    written = [name for name, content in files.items() if replace_file(folder / name, content)]
    return [*written, *stale]
