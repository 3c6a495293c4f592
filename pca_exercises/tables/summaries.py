"""Finds the rows that hold statistics of other rows, such as totals and means."""

import re

import numpy as np

from pca_exercises.reference import Array
from pca_exercises.tables import candidates
from pca_exercises.tables.candidates import LARGE_TABLE, MOST_ROWS_AHEAD, SMALL_TABLE
from pca_exercises.tables.chance import chance_of_match, statistics
from pca_exercises.tables.grid import Grid
from pca_exercises.tables.options import Options
from pca_exercises.tables.spacing import own_shares, scaled_step
from pca_exercises.tables.table import Table, TableError

SURE, POSSIBLE, SLIGHT = 1e-4, 2e-2, 0.1  # the most that a match of each grade owes to chance
# A row is set apart if it follows an empty line, or lacks the label or number that others have.
NAMED, SET_APART, AT_AN_END = 0.01, 0.05, 0.1
NEARBY = 100  # so many rows on each side of a row show how its values are spaced
# A name only makes a row look like a summary. Its numbers decide, so the list need not be whole.
_NAME = re.compile(
    r"(?i)(.* )?((grand|sub|eind)?-?tota+l[es]?|(gesamt|zwischen)?sum(me|a)?|(ins)?gesamt\w*|mean"
    r"|m[eé]dia[ane]*|average|avg|mittelwert|gemiddelde?|moyenne|promedio|sd|st(d|dev|d\.? dev)"
    r"|count|deviation|m(in|ax)(imum)?|(over)?all|итого|среднее"
    r"|[合总小]计|[合小総]計|平均值?|最[大小]值?)\W*"
)


def without_summaries(table: Table, grid: Grid, options: Options) -> Table:
    """Names the summaries in the notes, or asks if the numbers cannot decide."""
    looks, is_open = _looks(table, options.skip), ~np.isin(table.lines, options.keep)
    with np.errstate(all="ignore"):
        search = _Search(table, looks, is_open)
        search.run(candidates.label_groups(table))
    is_left = is_open & ~search.is_summary
    is_suspect = (looks <= SET_APART) | search.is_summary.any()

    if asked := table.lines[is_left & search.is_doubtful & is_suspect].tolist():
        raise TableError(
            f"These may be statistics of other rows, or match them by chance: {grid.shown(asked)}.",
            f"Pass {options.adding('skip', asked)} if they are statistics, "
            f"or {options.adding('keep', asked)} if they are observations.",
        )
    if odd := table.lines[is_left & (search.is_doubtful | (looks <= NAMED))].tolist()[:50]:
        undo = f"If they are totals, pass {options.adding('skip', odd)}."
        grid.notes.append(f"Kept as observations: {grid.shown(odd)}. {undo}")
    if gone := table.lines[search.is_summary].tolist():
        keep = options.adding("keep", gone)
        grid.notes.append(f"Left out as statistics: {grid.shown(gone)}. To keep, pass {keep}.")
    return table.without(search.is_summary) if gone else table


def _looks(table: Table, skipped: list[int]) -> Array:
    """How likely each row is to be an observation, by its looks alone."""
    lines = table.lines
    is_apart = _follows_gap(lines) & ~np.isin(lines - 1, skipped)
    is_named = np.isinf(table.rows[:, 0])  # it has a word in place of the row's number
    labels = list(table.labels.values())
    for cells in labels[:3]:
        names = [cell for cell in set(cells) if _NAME.fullmatch(cell.strip())]
        is_named |= np.isin(cells, names)
    # Later labels may be free comments. Where many rows lack the first, that is nothing special.
    if labels and (is_empty := labels[0] == "").sum() <= min(len(lines) / 2, 10):
        is_apart |= is_empty
    if labels and len(lines) <= LARGE_TABLE:  # such as "Medel" below "Lake 1" to "Lake 9"
        lacks_number = np.array([not re.search(r"\d", cell) for cell in labels[0]])
        is_apart |= lacks_number & (lacks_number.mean() < 1 / 3)
    is_named &= is_named.mean() < 0.7  # in a table of statistics, "mean" is a row like any other
    looks = np.select([is_named, is_apart], [NAMED, SET_APART], 1.0)
    looks[[0, -1]] *= AT_AN_END
    return looks


def _follows_gap(lines: np.ndarray) -> np.ndarray:
    """Some programs write an empty line after every row, and that sets none apart."""
    steps = np.abs(np.diff(lines, prepend=lines[0]))
    return steps > max(1, np.median(steps))


class _Search:
    """A summary is doubtful too, and a doubtful row is a match. Kept rows are not open."""

    def __init__(self, table: Table, looks: Array, is_open: np.ndarray) -> None:
        rows = table.rows[:, : 12 if len(looks) <= LARGE_TABLE else 4]  # evidence enough
        rows = np.where(np.isinf(rows), np.nan, rows)
        # A column of 0 and 1 fits nearly any statistic when it is rounded, so it is no evidence.
        is_evidence = ((rows != 0) & (rows != 1) & ~np.isnan(rows)).any(axis=0)
        self.rows = rows[:, is_evidence] if is_evidence.any() else rows
        self.own = own_shares(self.rows[:: len(rows) // LARGE_TABLE + 1])
        self.scaled = np.array(list(map(scaled_step, self.rows.T)))
        self.lines, self.looks, self.is_open = table.lines, looks, is_open
        # In a calibration series all columns rise in step, so together they prove no more than one.
        steps = np.diff(self.rows[-SMALL_TABLE:], axis=0)
        growth = steps / steps[:1]
        self.can_be_sure = not np.allclose(growth, np.abs(growth[:, :1]), rtol=0.05)
        self.is_summary, self.is_doubtful, self.is_match = np.zeros((3, len(rows)), bool)

    def run(self, groups: list[np.ndarray]) -> None:
        self._sweep(everything := np.arange(len(self.rows)))
        for is_member in groups:  # a group's total or mean may stand far below its rows
            places = candidates.near_running_total(self.rows, is_member & ~self.is_summary)
            for place in sorted(places):
                if len(above := np.flatnonzero(is_member[:place])) >= candidates.SMALLEST_GROUP:
                    self._judge(everything[place : place + 12], above)
        if self.is_summary[-4:].any() and len(self.rows) > 6:  # an unknown statistic may follow
            self.is_doubtful[np.flatnonzero(self.is_summary)[-1] :] = True
        if len(self.rows) <= MOST_ROWS_AHEAD:  # totals may also head their groups
            self._sweep(np.flatnonzero(~self.is_summary)[::-1])
        if 0 < self.is_doubtful.mean() < 1:  # a grand total may match only without the subtotals
            self._sweep(np.flatnonzero(~self.is_doubtful))

    def _sweep(self, order: np.ndarray) -> None:
        """Tries rows against the rows since each recent summary or gap, and against all others."""
        rows = self.rows.T.take(order, axis=1).T
        gaps = np.flatnonzero(_follows_gap(self.lines[order]))
        starts = {0, 1, *gaps[:20]}  # a grand total may be first
        likely = candidates.likely_rows(rows, self.looks[order])
        places = likely.union(*(candidates.likely_subtotals(rows, start) for start in starts))
        while places:
            places.remove(place := min(places))
            for start in sorted(start for start in starts if start < place)[-12:]:
                chance = self._judge(order[place : place + 12], order[start:place])
                if start and chance <= POSSIBLE / 10:  # then the match that it follows is real too
                    self.is_doubtful[order[start - 1]] |= self.is_match[order[start - 1]]
            if place in likely:
                for block in (slice(place, place + size) for size in range(1, 5)):
                    self._judge(order[block], np.delete(order, block))
            if self.is_match[order[place]] and place + 1 < len(order):
                starts.add(place + 1)
                places |= {place + 1, *candidates.likely_subtotals(rows, place + 1)}

    def _judge(self, block: np.ndarray, group: np.ndarray) -> float:
        """Statistics stand together, so the first rows of a block that match are judged as one."""
        others = self.rows[group[~self.is_summary[group]]]
        if len(others) < (1 if self.looks[block[0]] <= NAMED else 2):
            return 1
        block = block[self.is_open[block]]
        expected, chances = statistics(others), []
        for index in block:
            usual = np.vstack([others, self._trends(index)])
            nearby = self.rows[max(index - NEARBY, 0) : index + NEARBY]
            chance = chance_of_match(
                self.rows[index], expected, usual, nearby, self.own, self.scaled
            )
            if np.isinf(chance):
                break
            chances.append(min(chance * self.looks[index], 1))
        matched, chance = block[: len(chances)], np.prod(chances)
        self.is_match[matched] |= chance <= SLIGHT
        self.is_doubtful[matched] |= chance <= POSSIBLE
        if chance <= SURE and self.can_be_sure and not self._may_be_at_limit(matched, others):
            self.is_summary[matched] |= np.less(chances, SLIGHT)
        return float(chance)

    def _may_be_at_limit(self, matched: np.ndarray, others: Array) -> bool:
        """A learner with full marks equals the maximum, which several others reach too."""
        row, stands_out = self.rows[matched[0]], self.looks[matched[0]] <= SET_APART
        if stands_out or len(matched) > 1 or (others < row).any() and (others > row).any():
            return False
        return bool(((others == row).sum(axis=0) > 1).mean() >= 0.25)

    def _trends(self, index: int) -> Array:
        """What a steady series would hold here, if it is near. Row 3 of one is row 1 plus row 2."""
        around = self.rows.take(range(index - 2, index + 3), axis=0, mode="wrap")
        trends = np.array([[-1, 2, 0, 0, 0], [0, 0.5, 0, 0.5, 0], [0, 0, 0, 2, -1]]) @ around
        return trends[np.isclose(trends, self.rows[index], rtol=0.03).mean(axis=1) > 0.5]
