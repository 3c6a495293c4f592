"""How close together a table's values can lie. The closer, the more a match of them proves."""

from decimal import Decimal
from itertools import combinations

import numpy as np

from pca_exercises.reference import Array

DIGITS = 7  # further digits may be noise: float32 turns 2.9 into 2.900000095
NOISE = 10.0 ** (1 - DIGITS)
FEWEST_PAIRS = 7  # in fewer rows, columns go together by chance
MOST_VALUES = 60  # among more, the gaps that repeat show the step
MOST_STEPS = 1000  # finer steps would fit a few values by chance
LEEWAY = 4  # hidden steps and shares are rough, so their effect is divided by this


def last_digit(value: float) -> float:
    """What the last digit is worth: 0.01 for 3.25, and 1 for 300."""
    exponent = Decimal(f"{value:.{DIGITS}g}").as_tuple().exponent if np.isfinite(value) else 0
    return max(10.0 ** min(int(exponent), 0), abs(value) * NOISE)


def common_step(rows: Array) -> Array:
    """The step that each column's digits go in, such as 0.01 or 25."""
    unit = NOISE * 10 ** np.floor(np.log10(np.fmax.reduce(np.abs(rows), initial=1e-99)))
    return unit * np.gcd.reduce(np.nan_to_num(rows / unit).round().astype(np.int64))


def scaled_step(column: Array) -> float:
    """The step of rounded values that were shifted or scaled later, as from cm to inches."""
    values = np.unique(column[np.isfinite(column)])
    if not 2 < len(values) <= MOST_VALUES:
        return 0
    steps = np.ptp(values) / np.arange(1, MOST_STEPS)
    counts = (values[:, None] - values[0]) / steps
    return steps[np.isclose(counts, counts.round(), NOISE, 0).all(axis=0)].max(initial=0)


def hidden_step(value: float, column: Array) -> float:
    """The step around one of a column's values, as shown by values and gaps that repeat.

    Logarithms of answers from 1 to 5 have many digits, but there are still only five of them.
    """
    values = np.sort(column[np.isfinite(column)])
    gaps = np.diff(values)
    if not gaps.any():
        return 0
    sizes = (gaps / gaps.max()).round(4)
    is_regular = (sizes == 0) | ((sizes == sizes[:, None]).sum(axis=1) > 1)
    if not is_regular[(values[1:] == value) | (values[:-1] == value)].any():
        return 0
    step = min(np.abs(values[values != value] - value).min(), np.median(gaps[gaps > 0]))
    regular_share = (is_regular.sum() - 1) / len(gaps)  # a true minimum repeats one value
    return step * regular_share / LEEWAY


def own_shares(rows: Array) -> Array:
    """The share of each column's spread that no earlier column explains.

    It is near 0 for the next wavelength of a spectrum. Medians keep totals from bending it.
    """
    changes = (rows - np.roll(rows, len(rows) // 2, axis=0)).T
    shares = np.ones(len(changes))
    for earlier, later in combinations(range(len(changes)), 2):
        is_usable = np.isfinite(changes[later] / changes[earlier])
        x, y = changes[earlier, is_usable], changes[later, is_usable]
        if len(x) >= FEWEST_PAIRS:
            unexplained = np.abs(y - np.median(y / x) * x)
            shares[later] = np.fmin(shares[later], np.median(unexplained) / np.median(np.abs(y)))
    return np.fmin(LEEWAY * shares, 1)
