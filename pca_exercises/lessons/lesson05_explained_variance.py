"""05: what the eigenvalues say."""

import numpy as np

from pca_exercises.checking.comparing import matches
from pca_exercises.checking.exercise import (
    EDGE_CASES,
    EXAMPLE,
    Case,
    Exercise,
    Mistake,
    Rng,
    own_work,
)
from pca_exercises.lessons.cases import NO_THRESHOLDS, table
from pca_exercises.reference import Array, explained_variance_ratio


def _spectrum(rng: Rng, d: int) -> Array:
    return np.cumsum(rng.uniform(0.5, 4, d))[::-1].round(2)


def _ratio_cases(rng: Rng) -> list[Case]:
    edges = {
        "a single eigenvalue": (_spectrum(rng, 1), "The result stays an array, shape (1,)."),
        "a list of integers": ([int(rng.integers(7, 20)), 4, 2], "A plain list is valid."),
        "an eigenvalue of 0": (
            np.append(_spectrum(rng, 2), 0),
            "It keeps its place, with share 0.",
        ),
        "equal eigenvalues": (np.repeat(_spectrum(rng, 2), 2), "Each has a share of its own."),
        "very small numbers": (_spectrum(rng, 3) * 1e-18, NO_THRESHOLDS),
        "very large numbers": (_spectrum(rng, 3) * 1e18, NO_THRESHOLDS),
    }
    return [
        Case("the ellipse", {"eigenvalues": np.array([9, 2.25])}, EXAMPLE),
        *(Case(f"{d} eigenvalues", {"eigenvalues": _spectrum(rng, d)}) for d in (3, 3, 6)),
        *(
            Case(label, {"eigenvalues": values}, EDGE_CASES, advice=advice)
            for label, (values, advice) in edges.items()
        ),
    ]


EXPLAINED_VARIANCE_RATIO = Exercise(
    "explained_variance_ratio",
    "Each component's share of the variance",
    matches(explained_variance_ratio, "each eigenvalue divided by the sum of all"),
    cases=_ratio_cases,
    off_limits=own_work(explained_variance_ratio),
    hints=(
        "The shares should add up to 1. What is the whole that they are shares of?",
        "The total variance is the sum of all eigenvalues. An array divided by one number is "
        "divided entry by entry.",
        "In outline:\nvariances = the eigenvalues as a float array\nreturn variances / their total",
    ),
    mistakes=(
        Mistake(
            "cumulative_ratio",
            "You return running totals, and each component's own share is asked for.",
            "Leave np.cumsum out. Whoever wants the running total can take it afterwards.",
            (lambda values: np.cumsum(explained_variance_ratio(values)),),
        ),
        Mistake(
            "squared_eigenvalues",
            "You square the eigenvalues before you take the shares.",
            "An eigenvalue is a variance already. Use it as it is.",
            (lambda values: explained_variance_ratio(table(values) ** 2),),
        ),
        Mistake(
            "percent_not_share",
            "Your shares are percentages: they add up to 100.",
            "Return fractions that add up to 1.",
            (lambda values: 100 * explained_variance_ratio(values),),
        ),
    ),
)

EXERCISES = (EXPLAINED_VARIANCE_RATIO,)
