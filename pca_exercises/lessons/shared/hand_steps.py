"""The steps of PCA by hand on two features, with the slips that each step invites.

Their data is `points`, and `scored`: the rows whose scores are asked for.
"""

from itertools import product

import numpy as np

from pca_exercises.checking.steps import ROUNDED_TWICE, Slip, Step, StepRule, Work
from pca_exercises.lessons.shared.mistakes import (
    CORRELATION_NOT_COVARIANCE,
    DIVIDES_BY_N,
    NO_DIVISOR,
    NOT_CENTRED,
    SUBTRACTED_BACKWARDS,
)
from pca_exercises.reference import Array

FEATURES, ROWS, COLUMNS = ("x1", "x2"), ("row 1,", "row 2,"), ("column 1", "column 2")
POINT_NAMES = [f"point {i}," for i in range(1, 11)]
SIGNS = np.array(list(product([1, -1], repeat=2)))


def _n(work: Work) -> int:
    return len(work["points"])


def _sums(work: Work) -> Array:
    return work["centred"].T @ work["centred"]


def _polynomial(work: Work, sign: int = -1) -> list[float]:
    (a, b), (c, d) = work["covariance"]
    return [a + d, a * d + sign * b * c]


def _roots(t: float, d: float) -> Array:
    return (t + np.array([1, -1]) * np.sqrt(t * t - 4 * d)) / 2


def _directions(work: Work) -> Array:
    (a, b), _ = work["covariance"]
    return np.array([[b, value - a] for value in work["eigenvalues"]])


def _directions_from_row_two(work: Work) -> Array:
    _, (b, c) = work["covariance"]
    return np.array([[value - c, b] for value in work["eigenvalues"]])


def _unit_rows(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _basis(work: Work) -> Array:
    return work["eigenvectors"][np.argsort(-work["eigenvalues"])].T


def _in_rows(work: Work) -> Array:
    """With the signs for which V is not symmetric. With the others, this slip does no harm."""
    basis = _basis(work)
    return (basis * [1, np.sign(np.linalg.det(basis))]).T


def _scores(work: Work) -> Array:
    return work["centred"][work["scored"]] @ work["basis"]


def _walks(work: Work) -> Array:
    """From the mean to row 1: along both components, and along the first alone."""
    return work["scores"][0] * [[1, 1], [1, 0]] @ work["basis"].T


def _with_other_signs(rule: StepRule) -> tuple[StepRule, ...]:
    def flipped(signs: Array) -> StepRule:
        return lambda work: rule({**work, "basis": work["basis"] * signs})

    return tuple(map(flipped, SIGNS[1:]))


MEAN = Step(
    "mean",
    lambda work: work["points"].mean(axis=0),
    [
        Slip(
            "sum_not_mean",
            "You give the sums, and not the means.",
            "Divide each by the number of points.",
            (lambda work: work["points"].sum(axis=0),),
        ),
        Slip(
            "divides_by_n_minus_1",
            "You divide by n - 1.",
            "n - 1 is for variances. A mean divides by n.",
            (lambda work: work["points"].sum(axis=0) / (_n(work) - 1),),
        ),
    ],
    entries=(FEATURES,),
)

CENTRED = Step(
    "centred",
    lambda work: work["points"] - work["mean"],
    [
        Slip(
            "mean_added",
            "You add the mean, which moves the cloud further from the origin.",
            "Subtract it: the centred values of a feature add up to 0.",
            (lambda work: work["points"] + work["mean"],),
        ),
        Slip.of(SUBTRACTED_BACKWARDS, lambda work: work["mean"] - work["points"]),
        Slip(
            "one_mean_for_both",
            "One feature is centred with the other's mean.",
            "Subtract the mean of x1 from x1, and the mean of x2 from x2.",
            (
                lambda work: work["points"] - work["mean"][0],
                lambda work: work["points"] - work["mean"][1],
                lambda work: work["points"] - work["mean"][::-1],
            ),
        ),
    ],
    ("mean",),
    entries=(POINT_NAMES, FEATURES),
)

COVARIANCE = Step(
    "covariance",
    lambda work: _sums(work) / (_n(work) - 1),
    [
        Slip.of(DIVIDES_BY_N, lambda work: _sums(work) / _n(work)),
        Slip.of(NO_DIVISOR, _sums),
        Slip.of(NOT_CENTRED, lambda work: work["points"].T @ work["points"] / (_n(work) - 1)),
        Slip.of(CORRELATION_NOT_COVARIANCE, lambda work: np.corrcoef(work["points"].T)),
        Slip(
            "signs_dropped",
            "You add a negative cross product as a positive one.",
            "Look for a point that lies above the mean in one feature and below it in the other.",
            (lambda work: np.abs(work["centred"]).T @ np.abs(work["centred"]) / (_n(work) - 1),),
        ),
    ],
    ("centred",),
    entries=(ROWS, COLUMNS),
)

POLYNOMIAL = Step(
    "polynomial",
    _polynomial,
    [
        Slip(
            "minus_sign_twice",
            "Your t has a minus sign, and the polynomial as written has one already.",
            "In λ² - t·λ + D, t is the sum of the two variances, a positive number.",
            (lambda work: np.multiply(_polynomial(work), [-1, 1]),),
        ),
        Slip(
            "determinant_adds",
            "Your determinant adds the product of the covariances, or leaves it out.",
            "It is the product of the diagonal minus the product of the other two entries.",
            (lambda work: _polynomial(work, 1), lambda work: _polynomial(work, 0)),
        ),
        Slip(
            "covariance_not_squared",
            "You subtract the covariance itself in the determinant.",
            "It stands in the matrix twice, so subtract its square.",
            (lambda w: np.subtract(_polynomial(w, 0), [0, w["covariance"][0, 1]]),),
        ),
    ],
    ("covariance",),
    entries=(("t", "D"),),
    form="the list [t, D]",
)

EIGENVALUES = Step(
    "eigenvalues",
    lambda work: _roots(*work["polynomial"]),
    [
        Slip(
            "negative_roots",
            "Both your eigenvalues have the wrong sign. A variance is never negative.",
            "The formula starts with minus the coefficient of λ, and that coefficient is -t.",
            (lambda work: -_roots(*work["polynomial"]),),
        ),
        Slip(
            "not_halved",
            "Both your eigenvalues are twice too large: they add up to 2t.",
            "The quadratic formula ends with a division by 2.",
            (lambda work: 2 * _roots(*work["polynomial"]),),
        ),
        Slip(
            "discriminant_slip",
            "Under the root you add 4·D, or leave out the 4.",
            "It is t² - 4·D. As a test, the product of the eigenvalues is D.",
            (
                lambda work: _roots(*work["polynomial"] * [1, -1]),
                lambda work: _roots(*work["polynomial"] * [1, 1 / 4]),
            ),
        ),
        Slip(
            "diagonal_entry_not_eigenvalue",
            "You give C's diagonal entries, which are eigenvalues only if the rest is 0.",
            "Solve λ² - t·λ + D = 0.",
            (lambda work: np.diag(work["covariance"]),),
        ),
    ],
    ("polynomial",),
    ROUNDED_TWICE,
    choices=lambda values: [values, values[::-1]],
    entries=(("the first", "the second"),),
)

EIGENVECTORS = Step(
    "eigenvectors",
    lambda work: _unit_rows(_directions(work)),
    [
        Slip(
            "not_unit_length",
            "Your vectors point the right way, but do not have length 1.",
            "Divide each by its length, √(x² + y²).",
            (
                _directions,
                lambda work: _directions(work) / _directions(work)[:, :1],
                lambda work: _directions(work) / _directions(work)[:, 1:],
            ),
            any_length=True,
        ),
        Slip(
            "minus_sign_lost",
            "Your vectors are not perpendicular: one entry has lost its minus sign.",
            "You may flip a whole vector, but not one entry. Their dot product must be 0.",
            (lambda work: np.abs(_unit_rows(_directions(work))),),
        ),
        Slip(
            "vectors_not_reordered",
            "Both vectors are right, but each stands with the other's eigenvalue.",
            "List them in the order of your eigenvalues.",
            (lambda work: _unit_rows(_directions(work))[::-1],),
        ),
        Slip(
            "entries_swapped",
            "In each vector, x and y have changed places or a sign has moved.",
            "Test a vector by putting it into (a - λ)·x + b·y, which must give 0.",
            (
                lambda work: _unit_rows(_directions(work))[:, ::-1],
                lambda work: _unit_rows(_directions(work)) * [1, -1],
            ),
        ),
    ],
    ("covariance", "eigenvalues"),
    ROUNDED_TWICE,
    choices=lambda vectors: list(vectors * SIGNS[:, :, None]),
    other_rules=[lambda work: _unit_rows(_directions_from_row_two(work))],
    entries=(("vector 1,", "vector 2,"), ("x", "y")),
    form="a list of two vectors, each a list of two numbers",
)

BASIS = Step(
    "basis",
    _basis,
    [
        Slip(
            "ascending_order",
            "The eigenvector of the smaller eigenvalue comes first.",
            "Swap the columns: PC1 is the one with the largest variance.",
            (lambda work: _basis(work)[:, ::-1],),
        ),
        Slip(
            "rows_not_columns",
            "Your eigenvectors lie in the rows of V, and they belong in its columns.",
            "The first list that you type holds the x of each vector, the second their y.",
            (_in_rows,),
        ),
    ],
    ("eigenvalues", "eigenvectors"),
    ROUNDED_TWICE,
    choices=lambda basis: list(basis * SIGNS[:, None]),
    entries=(ROWS, COLUMNS),
    form="the two rows of V, each a list of two numbers",
)

SCORES = Step(
    "scores",
    _scores,
    [
        Slip(
            "signs_changed",
            "Your scores belong to other signs than those that you chose in V.",
            "Either sign is right, but keep to it: multiply by the columns of your own V.",
            _with_other_signs(_scores),
        ),
        Slip(
            "not_centred",
            "You project the points as measured.",
            "Take the centred points: scores are measured from the mean.",
            (lambda work: work["points"][work["scored"]] @ work["basis"],),
        ),
        Slip(
            "ascending_order",
            "Each point's two scores have changed places.",
            "The score on V's first column comes first.",
            (lambda work: _scores(work)[:, ::-1],),
        ),
    ],
    ("centred", "basis"),
    entries=(POINT_NAMES, ("PC1", "PC2")),
)

BACK = Step(
    "back",
    lambda work: _walks(work) + work["mean"],
    [
        Slip(
            "mean_not_added_back",
            "Your points are still centred.",
            "Add the mean to both.",
            (_walks,),
        ),
        Slip(
            "nothing_lost",
            "Your point for PC1 alone is the measured point, so it has used both components.",
            "Leave the second score out. The result lies on PC1's axis.",
            (lambda work: work["points"][[0, 0]],),
        ),
        Slip(
            "signs_changed",
            "You walk the wrong way along a component: its sign differs from its score's.",
            "Use the same V as for the scores.",
            _with_other_signs(lambda work: _walks(work) + work["mean"]),
        ),
    ],
    ("mean", "basis", "scores"),
    entries=(("from both,", "from PC1 alone,"), FEATURES),
    form="two points, each a list of two numbers",
)

STEPS = (MEAN, CENTRED, COVARIANCE, POLYNOMIAL, EIGENVALUES, EIGENVECTORS, BASIS, SCORES, BACK)
