"""The course as it ships: where its source notebooks are, and which assignment each belongs to."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
NOTEBOOK_NUMBERS = {"pca1": range(0, 4), "pca2": range(4, 7), "pca3": range(7, 11)}


def source_folder() -> Path:
    """The notebooks inside the installed package or, in a checkout, those beside it."""
    installed = PACKAGE / "notebooks"
    return installed if installed.is_dir() else PACKAGE.parent / "notebooks"


def source_notebooks() -> list[Path]:
    """Every notebook of the course, in reading order."""
    return sorted(source_folder().glob("[0-9][0-9]_*.ipynb"))


def assignments() -> dict[str, list[Path]]:
    """The source notebooks of each assignment that has any."""
    notebooks = source_notebooks()
    grouped = {
        name: [path for path in notebooks if int(path.name[:2]) in numbers]
        for name, numbers in NOTEBOOK_NUMBERS.items()
    }
    return {name: paths for name, paths in grouped.items() if paths}
