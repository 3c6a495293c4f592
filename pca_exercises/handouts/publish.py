"""From `source/` to the gradebook, the release and the handouts."""

from pca_exercises.handouts.copies import gradebook_copy, read_notebook
from pca_exercises.handouts.gradebook import GradebookEdit
from pca_exercises.handouts.layout import Classroom
from pca_exercises.handouts.marks import MarksSetAside
from pca_exercises.handouts.release import release_files, write_release


def publish(classroom: Classroom) -> list[str]:
    sources = {
        name: {path.stem: read_notebook(path) for path in paths}
        for name, paths in classroom.assignments().items()
    }
    with classroom.gradebook() as gradebook, gradebook.db.no_autoflush:
        edit = GradebookEdit(classroom, gradebook.db(), MarksSetAside(classroom))
        for name, notebooks in sources.items():
            edit.record_assignment(name, {k: gradebook_copy(v) for k, v in notebooks.items()})
        gradebook.db.commit()
    classroom.handouts.mkdir(exist_ok=True)
    for name, notebooks in sources.items():
        write_release(classroom.release / name, release_files(classroom.source / name, notebooks))
    return edit.changes
