"""Which rows are worth trying as statistics, as trying every row of a long table is slow."""

from collections import Counter

import numpy as np

from pca_exercises.reference import Array
from pca_exercises.tables.chance import SUM, statistics
from pca_exercises.tables.table import Table

SMALL_TABLE, LARGE_TABLE = 60, 2000  # the more rows, the fewer of them are tried
MOST_ROWS_AHEAD = 10_000  # how far a subtotal is looked for
SMALLEST_GROUP = 4  # by label. In a series of doses, 3 is the sum of 0, 1 and 2.


def label_groups(table: Table) -> list[np.ndarray]:
    """For each of the commonest labels, such as a species, whether each row has it."""
    columns = list(table.labels.values())[:3] if len(table.rows) <= LARGE_TABLE else []
    common = [(cells, *label) for cells in columns for label in Counter(cells).most_common(10)]
    return [cells == label for cells, label, count in common if count >= SMALLEST_GROUP]


def likely_rows(rows: Array, looks: Array) -> set[int]:
    """The places of the rows that are worth trying against all others."""
    n = len(rows)
    if n <= SMALL_TABLE:
        return set(range(n))
    places = {*range(n - 10, n), *np.flatnonzero(looks < 1)[-50:]}
    if n <= LARGE_TABLE:
        # A median is central in every column. Extremes and most spreads are at the edge of each.
        ranks = rows.argsort(axis=0).argsort(axis=0)
        central_first = np.abs(ranks - n / 2).sum(axis=1).argsort()
        places |= {*central_first[:2], *central_first[-5:]}
        return places | _nearest(rows, np.nansum(rows, axis=0) - rows, n - 1)
    rough = statistics(rows[1:-10])
    rough = np.vstack([rough, rough[SUM] / 2])  # a total in the middle is half of that sum
    places.add(np.nan_to_num(rows[:, -1]).argmax())
    return {p for p in places if np.isclose(rows[p], rough, 0.01).mean(axis=1).max() > 0.5}


def likely_subtotals(rows: Array, start: int) -> set[int]:
    ahead = rows[start : start + MOST_ROWS_AHEAD]
    return {start + step for step in near_running_total(ahead, np.ones(len(ahead), bool))}


def near_running_total(rows: Array, is_counted: np.ndarray) -> set[int]:
    """The rows that come nearest to the total or the mean of the counted rows above them."""
    counted = np.where(is_counted[:, None], np.nan_to_num(rows), 0)
    counts = is_counted.cumsum() - is_counted
    return _nearest(rows, counted.cumsum(axis=0) - counted, counts[:, None])


def _nearest(rows: Array, totals: Array, counts: np.ndarray | int) -> set[int]:
    """The rows that come nearest to their total, and those nearest to their mean."""
    misses = (np.fmin(np.abs(rows / expected - 1), 0.1) for expected in (totals, totals / counts))
    most = 3 if len(rows) <= LARGE_TABLE else 1
    return {place for miss in misses for place in miss.sum(axis=1).argsort()[:most]}
