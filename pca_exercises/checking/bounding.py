"""Keeps an edited copy of an answer small and short, whatever the edit makes it do.

Every value that the copy reads or computes is measured before it is used. One operation can at
most combine each entry of a value with each entry of another, so nothing grows very large.
"""

import math
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

MOST_ENTRIES = 2_000  # of one value. It is also the largest integer that may be computed.
STEPS_IN_A_RUN = 1_000
ENTRIES_IN_A_STEP = 200
ITEMS_IN_A_STEP = 50  # those of a list take longer to count
NUMBERS = {float, np.float64, bool, np.bool_, type(None)}


class OutOfBounds(BaseException):
    """A run has gone beyond its bounds. `except Exception` in a learner's code lets this pass."""


class Bounds:
    """Each call, each round of a loop and each large value uses up some of a run's steps."""

    def __init__(self) -> None:
        self.steps_left = 0

    def step(self) -> bool:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise OutOfBounds
        return True

    def read(self, value: Any) -> Any:
        """A variable may hold a large integer that the learner typed, such as a limit on rounds."""
        kind = type(value)
        return value if kind is np.ndarray or kind is int else self.computed(value)

    def computed(self, value: Any) -> Any:
        kind = type(value)
        if kind in NUMBERS:
            return value
        if kind is np.ndarray and not value.dtype.hasobject:
            size = value.size
        elif kind is int or isinstance(value, np.integer):
            if -MOST_ENTRIES <= value <= MOST_ENTRIES:
                return value
            raise OutOfBounds
        elif kind.__module__ == "itertools":  # it may never end
            return (item for item in value if self.step())
        else:
            size = _entries(value)
            self.steps_left -= size // ITEMS_IN_A_STEP
        self.steps_left -= size // ENTRIES_IN_A_STEP
        if size > MOST_ENTRIES or self.steps_left < 0:
            raise OutOfBounds
        return value


def _entries(value: Any) -> int:
    """At all depths. The count ends above the limit, since a list may contain itself."""
    count, waiting = 0, [value]
    while waiting and count <= MOST_ENTRIES:
        item = waiting.pop()
        if isinstance(item, list | tuple | set | dict):
            count += len(item)
            inner = item.values() if isinstance(item, dict) else item
            waiting += [each for each in inner if type(each) not in NUMBERS]
        elif isinstance(item, int):
            count += item.bit_length() // 8
        elif isinstance(item, np.ndarray) and item.dtype.hasobject:
            waiting.append(item.tolist())
        elif isinstance(item, str | bytes):
            count += len(item)
        elif isinstance(item, type):
            continue
        elif isinstance(size := getattr(item, "size", None), int):
            count += size
        elif hasattr(item, "__getitem__") and not hasattr(item, "__iter__"):
            raise OutOfBounds  # such as np.c_, which has an item at every position
    return count


def _refusing_much(make: Callable[..., Any], size: Callable[..., float]) -> Callable[..., Any]:
    def bounded(*arguments: Any, **options: Any) -> Any:
        if size(*arguments, **options) > MOST_ENTRIES:
            raise OutOfBounds
        return make(*arguments, **options)

    return bounded


def _in_shape(shape: Any, *_: Any, **_options: Any) -> float:
    return shape if isinstance(shape, int) else math.prod(map(float, np.ravel(shape)))


def _in_range(start: Any = 0, stop: Any = 0, step: Any = 1, *_: Any, **_options: Any) -> float:
    return abs((float(stop) - float(start)) / float(step))


# These make a huge array from a few small numbers, so its size is worked out beforehand.
SIZES: dict[str, Callable[..., float]] = {
    **dict.fromkeys(("zeros", "ones", "empty", "full"), _in_shape),
    "tile": lambda A, reps: np.size(A) * _in_shape(reps),
    "arange": _in_range,
}
bounded_numpy = ModuleType("numpy")
vars(bounded_numpy).update(vars(np))
vars(bounded_numpy).update(
    {name: _refusing_much(getattr(np, name), size) for name, size in SIZES.items()}
)


def bounded_version(value: Any) -> Any:
    """For NumPy, or for a function that was imported from it."""
    if value is np:
        return bounded_numpy
    name = getattr(value, "__name__", "")
    return getattr(bounded_numpy, name) if name in SIZES and value is getattr(np, name) else value
