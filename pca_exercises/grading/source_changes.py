"""Taking in the instructor's edits to `source/`, once the model answers have passed them."""

from pca_exercises.classroom.digests import update_digest
from pca_exercises.classroom.folder import Classroom
from pca_exercises.classroom.store import read_input_digests
from pca_exercises.scoring.sandbox.launcher import Sandbox


def take_in_edits(classroom: Classroom, sandbox: Sandbox, always: bool = False) -> list[str]:
    """Says what changed, a line each. The caller holds the lock."""
    with classroom.store() as db:
        is_edited = read_input_digests(db).get(classroom.release.name) != update_digest(
            db, classroom
        )
    if not (is_edited or always):
        return []
    # These load nbgrader, which takes longer than all else in a run with nothing to do.
    from pca_exercises.grading.rehearsal import rehearse
    from pca_exercises.handouts.update import apply_update, prepare_update

    releases = prepare_update(classroom)
    if is_edited:
        rehearse(classroom, releases, sandbox)
    return apply_update(classroom, releases)
