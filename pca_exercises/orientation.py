"""One choice of signs, so that a figure looks the same on every machine."""

import numpy as np

from pca_exercises.reference import State
from pca_exercises.state import FittedState


def orient(state: State) -> FittedState:
    """The same state, with each component turned so that its largest entry is positive."""
    components = np.asarray(state["components"], dtype=float)
    # Rounded, so that noise does not decide between two entries of one size.
    largest = np.abs(components).round(9).argmax(axis=0)
    signs = np.sign(components[largest, np.arange(components.shape[1])])
    return FittedState(state, components=components * signs + 0.0)  # + 0.0 turns -0.0 into 0.0
