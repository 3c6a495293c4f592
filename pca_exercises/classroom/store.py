"""The one store of a class: nbgrader's `gradebook.db`, with tables of our own beside nbgrader's.

Plain SQL serves both. Importing nbgrader's own API takes longer than most commands do, and it
commits cell by cell.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from pca_exercises.errors import CourseError

if TYPE_CHECKING:
    from pca_exercises.classroom.folder import Classroom

Store = sqlite3.Connection

FORMAT = 2


@contextmanager
def transaction(classroom: "Classroom") -> Iterator[Store]:
    """Commits on leaving, unless something went wrong. An older format is migrated first."""
    try:
        with closing(sqlite3.connect(classroom.database, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            db.executescript(read_sql("joins.sql"))
            _bring_to_format(db, classroom)
            with db:
                db.execute("BEGIN IMMEDIATE")
                yield db
    except sqlite3.ProgrammingError:
        raise
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise CourseError(
                f"Another program, such as formgrader, is writing to {classroom.database}. "
                "Let it finish, and run this command again."
            ) from error
        raise CourseError(f"Cannot use {classroom.database}: {error}.") from error


def stored_format(db: Store) -> int | None:
    """None if the gradebook has only nbgrader's tables."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'pca_format'").fetchone():
        return None
    return db.execute("SELECT version FROM pca_format").fetchone()[0]


def _bring_to_format(db: Store, classroom: "Classroom") -> None:
    version = stored_format(db) or 1
    if version < FORMAT:
        from pca_exercises.classroom.migration import migrate

        migrate(db, classroom)
    elif version > FORMAT:
        raise CourseError(
            f"{classroom.root} was last used with a newer pca-course. Install that release."
        )


def read_sql(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def read_input_digests(db: Store) -> dict[str, str]:
    """Of what each generated file or folder was made from, by its path within the class."""
    return dict(map(tuple, db.execute("SELECT path, digest FROM pca_made")))


def save_input_digests(db: Store, digests: dict[str, str]) -> None:
    db.executemany("INSERT OR REPLACE INTO pca_made VALUES (?, ?)", digests.items())
