"""What a class's `nbgrader_config.py` adds to nbgrader's own commands."""

from nbgrader import preprocessors as stock
from traitlets.config import Config

from pca_exercises.handouts.copies import GRADEBOOK_TO_LEARNER, TO_GRADEBOOK


def use_course_steps(config: Config) -> None:
    config.GenerateAssignment.preprocessors = [
        stock.CheckCellMetadata,
        *TO_GRADEBOOK,
        stock.SaveCells,
        *GRADEBOOK_TO_LEARNER,
    ]
