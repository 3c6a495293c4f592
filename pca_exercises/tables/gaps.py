"""Missing values: reported, dropped or filled, as the learner chooses."""

import numpy as np

from pca_exercises.reference import Array
from pca_exercises.tables.table import TableError, count, listing, on_lines


def settle_gaps(
    rows: Array, names: list[str], lines: np.ndarray, missing: str | None
) -> tuple[np.ndarray, list[str]]:
    """Which rows stay, and a note on what was done. Filling changes `rows` in place."""
    if not np.isnan(rows.min()):
        return np.ones(len(rows), bool), []
    gaps = np.isnan(rows)
    complete = np.asarray(~gaps.any(axis=1))
    counts = {name: int(n) for name, n in zip(names, gaps.sum(axis=0), strict=True) if n}
    by_column = listing([f"{name} ({n:,})" for name, n in counts.items()], 12)
    affected = lines[~complete]
    worst = max(counts, key=counts.__getitem__)
    if counts[worst] == len(rows):
        raise TableError(f"Column {worst!r} has no values. Pass exclude={[worst]}.")
    if missing == "mean":
        np.copyto(rows, np.nanmean(rows, axis=0), where=gaps)
        return np.ones_like(complete), [
            f"Filled {count(sum(counts.values()), 'missing value')} with the column's mean, "
            f"on {on_lines(affected)}: {by_column}."
        ]
    if missing == "drop" and complete.any():
        return complete, [
            f"Dropped {count(len(affected), 'row')} with missing values: {on_lines(affected)}."
        ]
    choices = [
        f'  missing="drop" leaves those rows out, and keeps {complete.sum():,}',
        '  missing="mean" fills each gap with the mean of its column',
        f"  exclude={[worst]} takes a column as a label, gaps and all",
    ]
    raise TableError(
        f"Values are missing in {len(affected):,} of {count(len(rows), 'row')}, "
        f"on {on_lines(affected)}.\nBy column: {by_column}.\n"
        "PCA needs a number in every cell. Choose what to do:\n"
        + "\n".join(choices if complete.any() else choices[1:])
    )
