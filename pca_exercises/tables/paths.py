"""Paths as learners type or paste them."""

import os
from pathlib import Path

from pca_exercises.tables.table import TableError


def typed_path(path: str | os.PathLike[str]) -> Path:
    """The path, without the quotes that Windows' "Copy as path" puts around it."""
    if not isinstance(path, str | os.PathLike):
        raise TableError(f'Give the name of a file, as in "data.csv", not a {type(path).__name__}.')
    if isinstance(path, str):
        path = path.strip(" \n\u202a\u202c")
        if path[:1] == path[-1:] and path[:1] in "\"'":
            path = path[1:-1]
        if "://" in path:
            raise TableError("That is a web address. Download the file, and give its name.")
    if any(character < " " for character in str(path)):
        raise TableError(
            'Python read a backslash in this path as a code. Put r before it: r"C:\\data\\new.csv".'
        )
    return Path(path).expanduser()
