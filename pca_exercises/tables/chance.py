"""How likely a row is to equal a statistic of other rows by chance."""

import numpy as np

from pca_exercises.reference import Array
from pca_exercises.tables.spacing import NOISE, common_step, hidden_step, last_digit

MISFIT = 30.0  # a match counts so much less for each cell that does not fit
FINER = 0.2  # and it counts more for each cell that has more digits than its column
ONE_BOX = 0.05  # the chance that a respondent gives the same answer to every question
SUM, MEAN, COUNT, SD = 0, 1, 2, 10  # their places among the statistics


def statistics(rows: Array) -> Array:
    """A row for each statistic of the columns. Gaps are passed over."""
    ordered = np.sort(rows.T)
    n, total = np.isfinite(ordered).sum(axis=1), np.nansum(ordered, axis=1)
    mean = total / n
    variances = np.nansum((ordered - mean[:, None]) ** 2, axis=1) / [n - 1, n]
    sd = np.sqrt(variances)
    places = np.outer([0, 0.25, 0.5, 0.75, 1], n - 1)  # np.nanquantile is ten times as slow
    below, above = (ordered[range(len(n)), end(places).astype(int)] for end in (np.floor, np.ceil))
    quartiles = below + places % 1 * (above - below)
    # Of two rows and their total, each row would be the range of the rest.
    ranges = np.where(n > 2, [quartiles[4] - quartiles[0], quartiles[3] - quartiles[1]], np.nan)
    spreads = variances, sd, sd[0] / n**0.5, 100 * sd[0] / mean, *ranges
    return np.vstack([total, mean, n, quartiles, *spreads])


def chance_of_match(
    row: Array, expected: Array, usual: Array, nearby: Array, own: Array, scaled: Array
) -> float:
    """How many rows like the `usual` ones would fit an `expected` statistic as well as this one.

    It is infinite if the row fits none. A row of totals may hold some means and ratios too.
    `nearby` is the part of the table around the row. `own` and `scaled` are the columns'
    `own_shares` and `scaled_step`.
    """
    is_filled, digit = np.isfinite(row), np.array(list(map(last_digit, row)))
    misses = np.abs(expected - row)
    fits = misses < 0.999 * digit
    fits[[SUM, MEAN]] |= misses[[SUM, MEAN]] < NOISE * expected[SD]  # 1e-17 in a centred column
    # A total of values that were rounded afterwards is a little off.
    fits[SUM] |= misses[SUM] < np.minimum(0.002 * np.abs(row), digit * expected[COUNT] ** 0.5)
    is_total = fits[SUM].copy()
    fits[SUM], misses[SUM] = fits[SUM] | fits[MEAN], np.fmin(misses[SUM], misses[MEAN])
    misfits = (is_filled & ~fits).sum(axis=1)
    best = misfits.argmin() if 0 in misfits else SUM
    if 2 * misfits[best] >= is_filled.sum():
        return np.inf
    # The nearer other rows come to these numbers, the less they prove.
    step = common_step(usual[:30])
    # Shares add up to 1.000, which is saved as 1.
    precision = np.fmin(digit, step) if is_total[is_filled].all() else digit
    # A tiny step is lost beside a total.
    shared_step = np.fmin(common_step(np.array([row, step])), step)
    hidden = np.array(list(map(hidden_step, row, nearby.T)))
    width = np.fmax.reduce([precision, 2 * misses[best], shared_step, hidden, scaled])
    # Among the other rows, a match in one column brings on a match in those that go with it.
    is_among = (nearby >= row).sum(axis=0) > 1
    hits = np.fmin(width / np.abs(usual - row) / np.where(is_among, own, 1), 1)
    # More digits than the column has are no sign of a statistic if another row has them too.
    is_repeat = (usual == row).any(axis=0) & (expected[COUNT] > 1)
    hits[:, (step > 9 * digit) & ~is_repeat] *= FINER
    chance = hits[:, fits[best]].prod(axis=1).sum() * MISFIT ** misfits[best]
    # 2, 2, 2 fits any spread near 2 and any count of 2, and that is one coincidence, not three.
    is_one_box = np.ptp(row[is_filled]) == 0 and row[is_filled][0] in range(11)
    return max(chance, ONE_BOX) if is_one_box and best != SUM else chance
