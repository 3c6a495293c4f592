"""10: a whole analysis. No exercise here depends on the learner's file."""

from dataclasses import replace
from typing import Any

import numpy as np

from pca_exercises.checking.choice import choice
from pca_exercises.checking.comparing import close, matches, resembles
from pca_exercises.checking.exercise import (
    EDGE_CASES,
    EXAMPLE,
    GENERAL,
    Case,
    Exercise,
    Mistake,
    Rng,
    own_work,
)
from pca_exercises.checking.stages import Stage, slips
from pca_exercises.datasets import four_points, ten_points
from pca_exercises.lessons.shared.cases import random_table
from pca_exercises.lessons.shared.mistakes import DIVIDES_BY_N, NOT_CENTRED
from pca_exercises.lessons.shared.moments import centre
from pca_exercises.lessons.shared.residuals import ROW_ERROR_STAGES
from pca_exercises.lessons.shared.rough_state import AbsoluteEntries
from pca_exercises.lessons.shared.scores import NOT_PROJECTED, has_these_scores, judge_scores
from pca_exercises.lessons.shared.states import are_eigenvectors
from pca_exercises.orientation import orient
from pca_exercises.reference import (
    Array,
    State,
    components_needed,
    explained_variance_ratio,
    fit_pca,
    fit_scaler,
    projecteer,
    reconstrueer,
    standardize,
)


def _filled_with(rows: Array, values: Array | np.floating) -> Array:
    return np.where(np.isnan(rows), values, rows)


def _fill_gaps(rows: Array) -> Array:
    return _filled_with(rows, np.nanmean(rows, axis=0))


def _changes_known_values(value: Any, case: Case) -> bool:
    known = ~np.isnan(case.args["rows"])
    return not close(np.asarray(value)[known], case.args["rows"][known], 0.02)


def _gap_cases(rng: Rng) -> list[Case]:
    def drawn(n: int, d: int, gaps: int, part: str = GENERAL) -> Case:
        rows = random_table(rng, n, d)
        rows[np.arange(gaps) % (n - 1), (np.arange(gaps) + 1) % d] = np.nan
        rows[-1, 0] = 0  # a measured 0 is no gap
        return Case(f"{n} rows with {gaps} gaps", {"rows": rows}, part)

    example = np.array([[1.0, 10.0], [np.nan, 20.0], [5.0, np.nan]])
    return [
        Case("three rows", {"rows": example}, EXAMPLE),
        *(drawn(*sizes) for sizes in [(5, 3, 2), (4, 4, 2), (12, 3, 14)]),
        drawn(3, 2, 0, EDGE_CASES),
    ]


FILL_GAPS = Exercise(
    "fill_gaps",
    "Filling missing values with the column's mean",
    matches(_fill_gaps, "the table, with each nan replaced by the mean of the rest of its column"),
    cases=_gap_cases,
    hints=(
        "An ordinary mean of a column with a nan is nan, and `== np.nan` is never true.",
        "np.nanmean skips the gaps, and np.isnan finds them. np.where(test, a, b) makes a new "
        "array, and broadcasts.",
        "In outline:\nmeans = the mean of each column, gaps skipped\n"
        "return np.where(where the gaps are, means, rows)",
    ),
    mistakes=(
        Mistake(
            "gaps_remain",
            "The gaps are still there.",
            "Find the gaps with np.isnan, since nan equals nothing, not even itself. Fill them "
            "with a mean that leaves the gaps out, as np.nanmean does.",
            (np.copy,),
            lambda value, case: np.array_equal(value, case.args["rows"], equal_nan=True),
        ),
        Mistake(
            "wrong_axis",
            "You fill a gap with the mean of its row, which mixes different features.",
            "Take the means with axis=0.",
            (lambda rows: _fill_gaps(rows.T).T,),
        ),
        Mistake(
            "global_mean",
            "One mean of the whole table fills every gap.",
            "Each column needs its own: give np.nanmean the argument axis=0.",
            (lambda rows: _filled_with(rows, np.nanmean(rows)),),
        ),
        Mistake(
            "gaps_count_as_zero",
            "You treat a gap as the number 0, in the result or in the mean.",
            "0 would be a measurement, and a very unlikely one. Average the known values only.",
            (np.nan_to_num, lambda rows: _filled_with(rows, np.nan_to_num(rows).mean(axis=0))),
        ),
        Mistake(
            "rows_dropped",
            "You drop the rows with a gap. That is the other way to deal with them.",
            "Keep all n rows here, and fill the gaps.",
            (lambda rows: rows[~np.isnan(rows).any(axis=1)],),
        ),
        Mistake(
            "median_not_mean",
            "You fill a gap with the median of its column.",
            "That is a usual choice too, but here the mean is asked for: see np.nanmean.",
            (lambda rows: _filled_with(rows, np.nanmedian(rows, axis=0)),),
        ),
        Mistake(
            "known_values_changed",
            "You also replace values that are known.",
            "Only the places that np.isnan finds are gaps. A 0 is a measurement.",
            fits=_changes_known_values,
            vague=True,
        ),
        Mistake(
            "wrong_fill_value",
            "You find the gaps, but what you put in them is not the mean of their own column.",
            "A gap in column j gets the sum of the known values in column j, divided by their "
            "number. np.nanmean with axis=0 gives all d of those.",
            fits=lambda value, case: (
                not resembles(value, _fill_gaps(case.args["rows"]))
                and not _changes_known_values(value, case)
            ),
            vague=True,
        ),
    ),
)

NOT_A_MEASUREMENT = choice(
    "not_a_measurement",
    "Numbers that are not measurements",
    right="b",
    because="Island 3 is not three times island 1. Keep such a column as a label, for colour.",
    wrong={
        "a": "Standardising removes a difference of units, but gives no meaning. The differences "
        "between codes stay arbitrary, and now weigh as much as a real measurement.",
        "c": "A column of codes is no use as a feature, but deleting it loses what it tells. As a "
        "label it can colour the scores.",
        "d": "PCA does not ignore a meaningless column. Once standardised it has as much variance "
        "as any other, and can get a component to itself.",
    },
    hints=(
        "Suppose that the islands had been numbered in another order. Should the result change?",
        "PCA works with differences. Is island 3 further from island 1 than island 2 is?",
        "A column can stay in your table without going into PCA.",
    ),
)


def _scaled(rows: Array) -> Array:
    return standardize(rows, fit_scaler(rows))


def _analyse(rows: Array, goal: float) -> Array:
    k = components_needed(fit_pca(_scaled(rows), 1)["eigenvalues"], goal)
    return projecteer(_scaled(rows), fit_pca(_scaled(rows), k))


def _reconstruction(rows: Array, goal: float) -> Array:
    scores = _analyse(rows, goal)
    return reconstrueer(scores, fit_pca(_scaled(rows), scores.shape[1]))


def _starts_alike(value: Any, scores: Array) -> bool:
    """Whether the value holds the first columns of these scores, however many."""
    return has_these_scores(value, scores[:, : np.size(value) // len(scores)])


def _analysis_cases(rng: Rng) -> list[Case]:
    def drawn(n: int, d: int, k: int, part: str = GENERAL, largest_unit: int = 1000) -> Case:
        rows = random_table(rng, n, d) * np.geomspace(1, largest_unit, d).round()
        shares = explained_variance_ratio(fit_pca(_scaled(rows), 1)["eigenvalues"])
        goal = float(shares[:k].sum() - shares[k - 1] / 2)
        return Case(f"{n} rows of {d} features", {"rows": rows, "goal": goal}, part)

    def near_a_total(distance: float) -> Case:
        rows = ten_points()
        first_share = explained_variance_ratio(fit_pca(_scaled(rows), 1)["eigenvalues"])[0]
        args = {"rows": rows, "goal": float(first_share + distance)}
        advice = "Compare the totals with `goal` as they are, without rounding."
        return Case("a goal very near a total", args, EDGE_CASES, advice=advice)

    return [
        Case("the ten points", {"rows": ten_points(), "goal": 0.9}, EXAMPLE),
        *(drawn(*sizes) for sizes in [(7, 3, 2), (8, 4, 2), (16, 6, 4)]),
        drawn(16, 8, 6, largest_unit=9),
        drawn(7, 3, 3, EDGE_CASES),
        near_a_total(1e-6),
        near_a_total(-1e-6),
    ]


NOT_SCALED = Mistake(
    "not_scaled",
    "The rows are not standardised, or not in every step.",
    "Standardise once. Then fit, choose k and project on that table alone.",
)
WRONG_K = Mistake(
    "wrong_component_count",
    "The scores are right, but there are too few or too many columns of them.",
    "Turn all d eigenvalues into shares, and take their running total. Keep the smallest k at "
    "which that total reaches the goal. A position counts from 0, and k counts from 1.",
    (lambda rows, goal: _analyse(rows, 0), lambda rows, goal: _analyse(rows, 1)),
    lambda value, case: (
        np.size(value) != _analyse(*case.args.values()).size
        and _starts_alike(value, _analyse(case.args["rows"], 1))
    ),
)
ROWS_NOT_COLUMNS = Mistake(
    "rows_not_columns",
    "You take or sort the rows of the eigenvector matrix, and the eigenvectors are its columns.",
    "`vectors[:, order]` picks columns. `fit_pca` does that for you.",
)
NOT_SORTED = Mistake(
    "not_sorted",
    "Your components are not sorted by their eigenvalues.",
    "np.linalg.eig does not sort. `fit_pca` puts the largest first.",
)
WHITENED = Mistake(
    "scaled_by_eigenvalues",
    "All your columns of scores have the same spread, as the columns of an SVD's U have.",
    "Scores keep their own spread. `projecteer` gives them.",
)
SMALLEST_FIRST = Mistake(
    "ascending_order",
    "Your first scores belong to the components with the smallest variance.",
    "np.linalg.eigh puts the smallest eigenvalue first. `fit_pca` sorts them for you.",
)
RECONSTRUCTED = Mistake(
    "reconstruction_not_scores",
    "You go on from the scores back to the d features.",
    "Stop after projecting: the scores have shape (n, k).",
)


def _weights(value: Any, case: Case) -> Array:
    """What the centred rows must be multiplied by to give the value, whichever way it came."""
    rows, scores = case.args["rows"], np.real(value)
    return np.linalg.lstsq(centre(rows), centre(scores if len(scores) == len(rows) else scores.T))[
        0
    ]


def _are_perpendicular(columns: Array) -> bool:
    """And of one length."""
    products = columns.T @ columns
    return len(products) > 1 and close(products, products[0, 0] * np.eye(len(products)), 1e-3)


def _directions(value: Any, case: Case) -> Array:
    """What the standardised rows are projected on."""
    return _weights(value, case) * fit_scaler(case.args["rows"])[1][:, None]


def _components(case: Case) -> Array:
    rows = case.args["rows"]
    return fit_pca(_scaled(rows), rows.shape[1])["components"]


def _has_other_components(value: Any, case: Case) -> bool:
    directions = _directions(value, case)
    unit = directions / np.linalg.norm(directions, axis=0)
    right = _components(case)[:, : unit.shape[1]]
    return _are_perpendicular(directions) and not close(np.abs(unit), np.abs(right), 0.01)


def _takes_rows(value: Any, case: Case) -> bool:
    directions, cov = _directions(value, case), np.cov(_scaled(case.args["rows"]).T)
    has_right_entries = AbsoluteEntries(directions).are_from(_components(case))
    return has_right_entries and not are_eigenvectors(directions, cov)


# For an answer that no stages explain: the first step that its scores show to be wrong.
FIRST_WRONG_STEP = (
    replace(
        NOT_SCALED,
        diagnosis="The columns that you project are not divided by their own standard deviations.",
        fits=lambda value, case: _are_perpendicular(_weights(value, case)),
        sporadic=True,
    ),
    replace(
        NOT_CENTRED,
        diagnosis="The columns that you project are not centred: your scores do not have mean 0.",
        fits=lambda value, case: (
            len(value) == len(case.args["rows"]) and not close(value, centre(value), 0.01)
        ),
    ),
    replace(ROWS_NOT_COLUMNS, fits=_takes_rows, sporadic=True),
    Mistake(
        "wrong_components",
        "You project the standardised rows, but not onto their first principal components.",
        "Check the matrix that you decompose, and which of its eigenvectors you keep. "
        "`fit_pca` does both for you.",
        fits=_has_other_components,
        sporadic=True,
        vague=True,
    ),
)

ANALYSE = Exercise(
    "analyse",
    "A whole analysis in one function",
    judge_scores(_analyse, "the standardised rows' scores on as few components as reach the goal"),
    cases=_analysis_cases,
    model=_analyse,
    off_limits=own_work(),
    hints=(
        "Four steps that you know: standardise, fit, choose k, project.",
        "You need the eigenvalues before you know k. A fit with any k gives all d of them.",
        "In outline:\nscaled = the standardised rows\neigenvalues = those of fit_pca(scaled, 1)\n"
        "k = components_needed(eigenvalues, goal)\nreturn the scores of scaled, with that k",
    ),
    mistakes=(
        *slips(
            ("rows", "goal"),
            Stage(
                "scaled",
                _scaled,
                {
                    NOT_SCALED: [
                        lambda rows: rows,
                        lambda rows: rows / rows.var(axis=0, ddof=1),
                        lambda rows: rows / np.ptp(rows, axis=0),
                    ],
                    DIVIDES_BY_N: lambda rows: (rows - rows.mean(axis=0)) / rows.std(axis=0),
                },
            ),
            Stage(
                "state",
                lambda scaled: fit_pca(scaled, scaled.shape[1]),
                {NOT_SCALED: lambda rows: fit_pca(rows, rows.shape[1])},
            ),
            Stage(
                "scores",
                lambda scaled, state: projecteer(scaled, state),
                {
                    NOT_SCALED: [
                        lambda rows, state: projecteer(rows, state),
                        lambda rows, state: (rows - rows.mean(axis=0)) @ state["components"],
                    ],
                    NOT_CENTRED: lambda rows, state: (
                        rows / rows.std(axis=0, ddof=1) @ state["components"]
                    ),
                    NOT_SORTED: lambda scaled: scaled @ np.linalg.eig(np.cov(scaled.T))[1],
                    WHITENED: [
                        lambda scaled: np.linalg.svd(scaled, full_matrices=False)[0],
                        lambda scaled, state: (
                            projecteer(scaled, state) / np.sqrt(state["eigenvalues"])
                        ),
                    ],
                    SMALLEST_FIRST: lambda scaled, state: projecteer(scaled, state)[:, ::-1],
                },
                agrees=_starts_alike,
            ),
            Stage(
                "k",
                lambda state, goal: components_needed(state["eigenvalues"], goal),
                {
                    NOT_SCALED: lambda rows, goal: components_needed(
                        fit_pca(rows, 1)["eigenvalues"], goal
                    ),
                },
            ),
            Stage("result", lambda scores, k: scores[:, :k], agrees=has_these_scores),
        ),
        WRONG_K,
        RECONSTRUCTED.made_by(_reconstruction),
        NOT_PROJECTED,
        *FIRST_WRONG_STEP,
    ),
)


def _row_errors(rows: Array, state: State) -> Array:
    return ((rows - reconstrueer(projecteer(rows, state), state)) ** 2).sum(axis=1)


def _error_cases(rng: Rng) -> list[Case]:
    def drawn(n: int, d: int, k: int, part: str = GENERAL) -> Case:
        state = orient(fit_pca(random_table(rng, 12, d), k))
        return Case(
            f"{n} rows of {d} features", {"rows": random_table(rng, n, d), "state": state}, part
        )

    example = {
        "rows": np.array([[3.0, 4.0], [0.0, 0.0]]),
        "state": orient(fit_pca(four_points(), 1)),
    }
    return [
        Case("two rows, with the four points' state", example, EXAMPLE),
        *(drawn(*sizes) for sizes in [(4, 3, 1), (3, 3, 2), (9, 5, 2)]),
        drawn(1, 3, 2, EDGE_CASES),
    ]


BY_COLUMN = Mistake(
    "wrong_axis",
    "You sum down the columns, which gives an error for each feature.",
    "Sum with axis=1, for one error for each row.",
)
ONE_NUMBER = Mistake(
    "summed_over_everything",
    "You return one number for the whole table.",
    "Keep the rows apart: sum with axis=1, and take no mean.",
)

ROW_ERRORS = Exercise(
    "row_errors",
    "Finding the rows that reconstruct worst",
    matches(
        _row_errors,
        "each row's squared distance to its reconstruction, shape (n,)",
        lambda rows, state: ((rows - state["mean"]) ** 2).sum(axis=1).max(),
    ),
    cases=_error_cases,
    hints=(
        "This is `reconstruction_error` from 03, without its last step.",
        "Subtract the reconstruction from the rows, square, and sum along each row.",
        "In outline:\nresiduals = rows - reconstrueer(projecteer(...), state)\n"
        "return their squares, summed so that n numbers are left",
    ),
    mistakes=slips(
        ("rows", "state"),
        *ROW_ERROR_STAGES,
        Stage(
            "result",
            lambda errors: errors,
            {
                BY_COLUMN: lambda residuals: (residuals**2).sum(axis=0),
                ONE_NUMBER: [lambda errors: errors.mean(), lambda errors: errors.sum()],
            },
        ),
    ),
)

EXERCISES = (FILL_GAPS, NOT_A_MEASUREMENT, ANALYSE, ROW_ERRORS)
