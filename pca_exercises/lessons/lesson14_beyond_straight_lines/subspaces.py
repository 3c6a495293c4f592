"""The angle between two subspaces."""

from functools import cache
from typing import Any

import numpy as np

from pca_exercises.checking.comparing import matches
from pca_exercises.checking.exercise import EDGE_CASES, Case, Exercise, Mistake, Rng, own_work
from pca_exercises.checking.stages import Stage, slips
from pca_exercises.further.nonlinear import subspace_angle
from pca_exercises.lessons.shared.axes import unit_columns
from pca_exercises.lessons.shared.cases import orthonormal
from pca_exercises.reference import Array


def _basis(columns: Array) -> Array:
    return np.linalg.qr(columns)[0]


def _basis_by_svd(columns: Array) -> Array:
    return np.linalg.svd(columns, full_matrices=False)[0]


def _largest_sines(first: Array, second: Array) -> list[Any]:
    """The sine of the largest angle between two orthonormal bases, by each usual formula."""
    onto_first, onto_second = first @ first.T, second @ second.T
    gaps = second - onto_first @ second, first - onto_second @ first, onto_first - onto_second
    return [np.linalg.norm(gap, 2) for gap in gaps]


def _cosines(first: Array, second: Array) -> Array:
    return np.linalg.svd(first.T @ second, compute_uv=False)


@cache
def _cosine_rounded_above_1() -> dict[str, Any]:
    """One line, in two lengths. It is the same for all seeds, so a visible check tells of it."""
    rng = np.random.default_rng(0)
    ways = (_basis, unit_columns, _basis_by_svd)
    while True:
        first = rng.normal(size=(4, 1))
        if all(_cosines(basis(first), basis(-2 * first))[0] > 1 for basis in ways):
            return {"first": first, "second": -2 * first}


@cache
def _sine_rounded_above_1() -> dict[str, Any]:
    """Two perpendicular subspaces, for an answer that takes the angle from its sine."""
    rng = np.random.default_rng(0)
    while True:
        first, second = (x @ rng.normal(size=(3, 3)) for x in np.hsplit(orthonormal(rng, 6, 6), 2))
        sines = [_largest_sines(basis(first), basis(second)) for basis in (_basis, _basis_by_svd)]
        if np.min(sines) > 1:
            return {"first": first, "second": second}


def _cases(rng: Rng) -> list[Case]:
    def drawn(d: int, *degrees: float) -> dict[str, Any]:
        k, angles = len(degrees), np.radians(degrees + rng.uniform(-4, 4, len(degrees)))
        here, away = np.split(orthonormal(rng, d, 2 * k), 2, axis=1)
        bases = here, here * np.cos(angles) + away * np.sin(angles)
        # Short columns keep the cosines below 1 also if they are not made orthonormal.
        first, second = (x * np.linspace(0.9, 0.5, k) @ orthonormal(rng, k) for x in bases)
        return {"first": first, "second": second}

    return [
        Case("two planes in 4 dimensions", drawn(4, 20, 55)),
        Case("two subspaces of 3 dimensions in 7", drawn(7, 10, 30, 70)),
        Case("two lines", drawn(3, 35), EDGE_CASES),
        Case("the same line twice", _cosine_rounded_above_1(), EDGE_CASES),
        Case("two perpendicular subspaces", _sine_rounded_above_1(), EDGE_CASES),
    ]


def _angles(cosines: Array) -> Array:
    return np.arccos(np.clip(cosines, -1, 1))


def _angle_from_unclipped_sine(first: Array, second: Array) -> float:
    return np.degrees(np.arcsin(_largest_sines(_basis(first), _basis(second))[0]))


SUBSPACE_ANGLE = Exercise(
    "subspace_angle",
    "The angle between two subspaces",
    # Near 0°, the arc cosine keeps only half of the digits.
    matches(subspace_angle, "the largest principal angle, in degrees", scale=lambda *_: 1e4),
    cases=_cases,
    off_limits=(*own_work(subspace_angle), "scipy.linalg.subspace_angles"),
    hints=(
        "The largest angle has the smallest cosine.",
        "np.linalg.qr(columns)[0] is an orthonormal basis. np.linalg.svd(matrix)[1] holds the "
        "singular values, and np.clip keeps a number between two limits.",
        "In outline:\nq1, q2 = an orthonormal basis for each\n"
        "cosines = the singular values of q1.T @ q2\n"
        "return the arc cosine of the smallest (but at most 1), in degrees",
    ),
    mistakes=(
        Mistake(
            "all_angles_returned",
            "You return more than one number.",
            "Return only the largest of the k angles.",
            (lambda first, second: _cosines(first, second),),
            lambda value, _case: np.size(value) > 1,
        ),
        Mistake(
            "always_0",
            "Your cosine is always 1, so every angle comes out as 0.",
            "Compare two different bases, each of k columns: a basis of d columns spans "
            "everything. Take the smallest singular value, and lower it to 1 only if it is above "
            "1.",
            (lambda first, second: 0.0,),
            lambda value, _case: abs(value) < 1e-4,
        ),
        *slips(
            ("first", "second"),
            Stage(
                "bases",
                lambda first, second: (_basis(first), _basis(second)),
                {
                    Mistake(
                        "not_orthonormal",
                        "You do not make the columns of both matrices orthonormal.",
                        "Length 1 is not enough: they must be perpendicular too. Use the QR "
                        "decomposition on each.",
                    ): [
                        lambda first, second: (first, second),
                        lambda first, second: (unit_columns(first), unit_columns(second)),
                        lambda first, second: [x / np.linalg.norm(x) for x in (first, second)],
                        lambda first, second: (_basis(first), second),
                        lambda first, second: (first, _basis(second)),
                    ],
                    Mistake(
                        "triangle_not_basis",
                        "You take the wrong result of the decomposition.",
                        "np.linalg.qr returns (Q, R). The orthonormal basis is Q, the first of "
                        "the two.",
                    ): lambda first, second: (np.linalg.qr(first)[1], np.linalg.qr(second)[1]),
                },
            ),
            Stage("products", lambda bases: bases[0].T @ bases[1]),
            Stage(
                "cosines",
                lambda bases: _cosines(*bases),
                {
                    Mistake(
                        "axes_compared",
                        "You compare single columns, so your angle depends on the two bases.",
                        "Use the singular values of Q₁ᵀ Q₂, and not its entries or eigenvalues.",
                    ): [
                        lambda products: np.diag(products),
                        lambda products: np.abs(np.diag(products)),
                        lambda products: products,
                        lambda products: np.abs(products),
                        lambda products: np.abs(np.linalg.eigvals(products)),
                        lambda products: np.linalg.eigvals(products).real,
                    ],
                    Mistake(
                        "cosines_squared",
                        "You use the squares of the singular values.",
                        "The singular values themselves are the cosines.",
                    ): lambda bases: _cosines(*bases) ** 2,
                    Mistake(
                        "not_the_singular_values",
                        "Your cosines are not the singular values of Q₁ᵀ Q₂.",
                        "That product has the shape (k, k), while Q₁ Q₂ᵀ has the shape (d, d). "
                        "np.linalg.svd returns three results: the singular values are the second.",
                    ): [
                        lambda bases: _cosines(bases[0].T, bases[1].T),
                        lambda products: np.linalg.svd(products)[0],
                        lambda products: np.linalg.svd(products)[2],
                    ],
                },
            ),
            Stage(
                "angle",
                lambda cosines: _angles(cosines).max(),
                {
                    Mistake(
                        "not_the_largest_angle",
                        "You do not take the largest of the angles.",
                        "The largest angle has the smallest cosine.",
                    ): [
                        lambda cosines: _angles(cosines).min(),
                        lambda cosines: _angles(cosines).mean(),
                    ],
                    Mistake(
                        "no_arc_cosine",
                        "You do not turn the cosine into its angle.",
                        "Use np.arccos, and then np.degrees.",
                    ): [
                        lambda cosines: cosines.min(),
                        lambda cosines: np.cos(cosines.min()),
                        lambda cosines: np.pi / 2 - _angles(cosines).max(),
                    ],
                },
            ),
            Stage(
                "result",
                lambda angle: np.degrees(angle),
                {
                    Mistake(
                        "radians_not_degrees",
                        "Your angle is not in degrees.",
                        "np.arccos gives radians. Convert them with np.degrees.",
                    ): [
                        lambda angle: angle,
                        lambda angle: np.radians(angle),
                        lambda angle: 180 * angle,
                        lambda angle: 2 * np.degrees(angle),
                    ],
                    Mistake(
                        "pi_rounded", "You use 3.14 for π.", "Use np.pi, or np.degrees."
                    ): lambda angle: angle * 180 / 3.14,
                },
                # The search asks this over a thousand times, and np.allclose is slow on one number.
                agrees=lambda value, result: abs(value - result) <= 1e-5 * (1 + abs(result)),
            ),
        ),
        Mistake(
            "nan_at_90_degrees",
            "Your result is NaN when the two subspaces are perpendicular.",
            "Rounding can put a sine a little above 1, or a squared cosine a little below 0. "
            "Keep that number between 0 and 1 first, for example with np.clip.",
            (_angle_from_unclipped_sine,),
            lambda value, case: bool(np.isnan(value)) and subspace_angle(**case.args) > 89,
            sporadic=True,
        ),
        Mistake(
            "cosine_above_1",
            "One of your cosines is above 1, and its arc cosine is NaN.",
            "Rounding can give 1.0000000000000002 even with orthonormal bases. Limit the cosine "
            "to 1 first, for example with np.clip.",
            (lambda first, second: subspace_angle(first, second) or np.nan,),
            lambda value, _case: bool(np.isnan(value)),
            sporadic=True,
        ),
    ),
)
