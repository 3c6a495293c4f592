"""The known ways to get a fit wrong, in the order in which they are best mended.

The stages find out which matrix was decomposed, and what was made of its eigenvalues, whatever
happened afterwards. Solvers differ in their order and their signs, so the later choices (order,
rows or columns, count, length and type) are not tried out, but read from the state itself.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from pca_exercises.checking.comparing import ROUGHLY, Fault, close, numbers
from pca_exercises.checking.diagnosing import ROUNDED
from pca_exercises.checking.exercise import Case, Mistake
from pca_exercises.checking.stages import Stage, slips
from pca_exercises.lessons.shared import moments
from pca_exercises.lessons.shared.mistakes import SINGULAR_VALUES_NOT_SQUARED
from pca_exercises.lessons.shared.rough_state import (
    AbsoluteEntries,
    RoughState,
    is_among,
    values_of,
    vectors_of,
)
from pca_exercises.lessons.shared.states import (
    CLOSE_EIGENVALUES,
    STATE_KEYS,
    components_fault,
    truth,
)
from pca_exercises.reference import Array

SQUARED_EIGENVALUES = Mistake(
    "squared_eigenvalues",
    "You square numbers that are variances already.",
    "Square only the singular values of the centred table. The eigenvalues of C, and its "
    "singular values, are the variances as they are.",
)
GRAM_MATRIX = Mistake(
    "gram_matrix",
    "Your result describes the n rows, and it should describe the d features.",
    "Follow the shapes: X @ X.T is (n, n) and X.T @ X is (d, d). If you use np.cov, give it "
    "rowvar=False. After an SVD of the table, the components are in Vt. U and the scores "
    "have n rows.",
)
SHARES_NOT_VARIANCES = Mistake(
    "shares_not_variances",
    "Your eigenvalues are shares of the total variance.",
    "Return the variances themselves, without dividing by their sum.",
)
RUNNING_TOTALS = Mistake(
    "cumulative_ratio",
    "Your eigenvalues are running totals.",
    "Leave np.cumsum out: each component has its own variance.",
)


def _eigenpairs(sums: Array) -> tuple[Array, Array]:
    values, vectors = np.linalg.eigh(sums)
    return values[::-1], vectors[:, ::-1]


class _Seen:
    """What the stages need of a state. Order, signs, rows and columns do not matter to them."""

    def __init__(self, state: Any) -> None:
        self.mean = state["mean"]
        self.values = np.sort(values_of(state))[::-1]
        self.shape = vectors_of(state).shape
        self.entries = AbsoluteEntries(vectors_of(state))
        proportions = self.values.clip(0) / self.values[0]
        self.proportions = np.array([proportions, proportions**2, np.sqrt(proportions)])


def _has_room_for(value: _Seen, sums: Array) -> bool:
    return len(value.values) <= len(sums) and len(sums) in (len(value.values), *value.shape)


def _may_come_from(value: _Seen, pairs: tuple[Array, Array]) -> bool:
    """By the proportions of the values, or by the vectors. This rules most matrices out."""
    proportions = np.maximum(pairs[0][: len(value.values)] / pairs[0][0], 0)
    misses = np.abs(value.proportions - proportions) - ROUGHLY * (proportions + 0.01)
    return bool(misses.max(axis=1).min() <= 0) or _has_vectors_of(value, pairs)


def _has_these_values(value: _Seen, variances: Array) -> bool:
    """The largest value alone rules most routes out, and is much quicker to test."""
    largest, others = float(value.values[0]), variances.tolist()
    limit = ROUGHLY * (abs(largest) + abs(others[0]) / 100)
    is_near = any(abs(other - largest) <= limit for other in others)
    return is_near and is_among(value.values, variances)


def _has_vectors_of(value: _Seen, pairs: tuple[Array, Array]) -> bool:
    return len(pairs[0]) in value.shape and value.entries.are_from(pairs[1])


def _show_spectrum(value: Any, case: Case) -> None:
    moments.show_mean(value["mean"], case)
    state = RoughState(value, case)
    values = np.sort(state.values)[::-1]
    if len(values) > len(state.spectrum) or not is_among(values, state.spectrum):
        what = "The eigenvalues should be those of the covariance matrix."
        raise Fault(what, values, state.spectrum, headings=("yours, sorted", "expected"))
    state.show_shape()


_STAGES = slips(
    ("rows", "k"),
    moments.mean_stage(lambda seen: seen.mean),
    moments.CENTRING,
    moments.SCALING,
    replace(moments.summing(GRAM_MATRIX), agrees=_has_room_for),
    Stage("pairs", _eigenpairs, agrees=_may_come_from),
    Stage(
        "squares",
        lambda pairs: pairs[0],
        {
            SINGULAR_VALUES_NOT_SQUARED: [
                lambda pairs: np.sqrt(pairs[0].clip(0)),
                lambda pairs: pairs[0].clip(0) ** 0.25,
            ]
        },
    ),
    moments.DIVIDING,
    Stage(
        "variances",
        lambda squares, divisor: squares / divisor,
        {
            SINGULAR_VALUES_NOT_SQUARED: lambda squares, divisor: (
                (squares / divisor).clip(0) ** 0.5
            ),
            moments.WITHOUT_BRACKETS: lambda squares, divisor: squares / (divisor + 1) - 1,
            SQUARED_EIGENVALUES: [
                lambda squares, divisor: (squares / divisor) ** 2,
                lambda squares, divisor: (squares / divisor) ** 2 / divisor,
            ],
            RUNNING_TOTALS: lambda squares, divisor: squares.cumsum() / divisor,
            SHARES_NOT_VARIANCES: [
                lambda squares: squares / squares.sum(),
                lambda squares: squares / squares.sum() * 100,
                lambda squares: squares.cumsum() / squares.sum(),
                lambda squares: squares.cumsum() / squares.sum() * 100,
                lambda squares, k: squares / squares[:k].sum(),
            ],
        },
        agrees=_has_these_values,
    ),
    Stage(
        "state",
        lambda mean, pairs, variances, k: {
            "mean": mean,
            "components": pairs[1][:, :k],
            "eigenvalues": variances,
        },
        agrees=_has_vectors_of,
    ),
    shown_by=_show_spectrum,
    read=_Seen,
)


def _read(
    id: str,
    diagnosis: str,
    advice: str,
    fits: Callable[[RoughState], Any],
    shown_by: Callable[[RoughState], None],
    sporadic: bool = True,  # a solver's own order can be the right one by luck
) -> Mistake:
    return Mistake(
        id,
        diagnosis,
        advice,
        fits=lambda value, case: fits(RoughState(value, case)),
        sporadic=sporadic,
        shown_by=lambda value, case: shown_by(RoughState(value, case)),
    )


def _holds_vectors_as_values(state: RoughState) -> bool:
    values = np.abs(state.value["eigenvalues"])
    has_unit_lines = any(
        np.allclose(np.linalg.norm(values, axis=axis), 1) for axis in range(values.ndim)
    )
    return values.ndim > 1 and has_unit_lines and len(state.spectrum) > 1


def _has_the_size_of_the_rows(value: Any, case: Case) -> bool:
    (n, d), shape = np.shape(case.args["rows"]), vectors_of(value).shape
    return n in shape and d not in shape


def _has_another_factor(value: Any, case: Case) -> bool:
    state = RoughState(value, case)
    values = np.sort(state.values)[::-1]
    rescaled = values * state.spectrum[0] / values[0]
    return is_among(rescaled, state.spectrum) and not is_among(values, state.spectrum)


def _has_foreign_values(value: Any, case: Case) -> bool:
    """Whether some eigenvalue is far from all of C's. Zeros may stand for those left out."""
    state = RoughState(value, case)
    misses = np.abs(state.values[:, None] - np.append(state.spectrum, 0)).min(axis=1)
    return bool(misses.max() > 0.01 * state.spectrum[0]) and not state.is_nearly_right()


def _has_own_entries(value: Any, case: Case) -> bool:
    return AbsoluteEntries(vectors_of(value)).are_from(np.linalg.eigh(truth(case)[0])[1])


def _is_rounded(state: RoughState) -> bool:
    pieces = [state.values, state.vectors]
    return state.is_nearly_right() and any(
        np.array_equal(piece, piece.round(8)) and not np.array_equal(piece, piece.round())
        for piece in pieces
    )


def _has_not_converged(state: RoughState) -> bool:
    return (
        close(state.value["mean"], np.mean(state.case.args["rows"], axis=0))
        and state.is_nearly_right()
        and bool(components_fault(state.columns, state.case))
        and (state.case.label == CLOSE_EIGENVALUES or not state.has_exact_values())
    )


def _show_type(state: RoughState) -> None:
    for key in STATE_KEYS:
        numbers(f"`{key}`", state.value[key])


NOT_PADDED = _read(
    "eigenvalues_not_padded",
    "You leave out eigenvalues that are 0, as when there are fewer rows than features.",
    "There are always d. A thin SVD leaves out some that are 0, so put zeros after the others.",
    RoughState.lacks_zeros,
    RoughState.show_count,
)

FIT_MISTAKES = (
    _read(
        "unpacked_backwards",
        "Your eigenvalues hold eigenvectors: the solver's results are unpacked in the wrong order.",
        "eig and eigh return the values first and the vectors second. svd returns U, the "
        "singular values and Vt, in that order.",
        _holds_vectors_as_values,
        RoughState.show_count,
        sporadic=False,
    ),
    _read(
        "positions_not_values",
        "Your eigenvalues are the positions that np.argsort gives.",
        "Use the positions as an index: `values[order]`.",
        lambda state: sorted(state.values) == list(range(len(state.spectrum))),
        RoughState.show_accuracy,
        sporadic=False,
    ),
    _read(
        "component_repeated",
        "All your components are the same eigenvector.",
        "Each column needs an eigenvector of its own. If you iterate, subtract λ v vᵀ from the "
        "matrix before you look for the next one.",
        RoughState.repeats_a_vector,
        RoughState.show_variances,
        sporadic=False,
    ),
    _read(
        "later_pairs_wrong",
        "Your first eigenvalue and component are right, and the later ones are not eigenpairs.",
        "If you iterate, subtract λ v vᵀ from the matrix after each pair. That is "
        "`value * np.outer(v, v)`: for a flat v, `v @ v.T` is a single number.",
        RoughState.has_only_the_first_pair,
        RoughState.show_accuracy,
        sporadic=False,
    ),
    *_STAGES,
    replace(GRAM_MATRIX, fits=_has_the_size_of_the_rows, shown_by=_show_spectrum, sporadic=True),
    replace(moments.WRONG_FACTOR, fits=_has_another_factor, shown_by=_show_spectrum),
    replace(
        moments.RIDGE,
        fits=lambda value, case: moments.is_shifted(
            np.sort(values_of(value))[::-1], truth(case)[1]
        ),
    ),
    _read(
        "diagonal_entry_not_eigenvalue",
        "Your eigenvalues are the diagonal entries of C, the variances of the features.",
        "Return the values that the solver gives: the variances along the components.",
        lambda state: is_among(state.values, np.diag(state.cov)),
        RoughState.show_accuracy,
        sporadic=False,
    ),
    moments.mean_after_centring(lambda state: state["mean"]),
    moments.unknown_mean(lambda state: state["mean"]),
    Mistake(
        "wrong_matrix",
        "Your mean is right, but neither your eigenvalues nor your components belong to the "
        "covariance matrix. So the first mistake is in what you decompose, or in your own solver.",
        "Print the matrix that you give to the solver. eigh needs the covariance matrix of the "
        "rows, and an SVD needs the centred rows.",
        fits=lambda value, case: (
            _has_foreign_values(value, case) and not _has_own_entries(value, case)
        ),
        vague=True,
        shown_by=_show_spectrum,
    ),
    Mistake(
        "wrong_eigenvalues",
        "You decompose the right matrix, but what you return as eigenvalues is something else.",
        "Follow them from the solver to the state. Those of eigh only need sorting, and a "
        "singular value σ of the centred rows becomes σ² / (n - 1).",
        fits=lambda value, case: _has_foreign_values(value, case) and _has_own_entries(value, case),
        vague=True,
        shown_by=_show_spectrum,
    ),
    _read(
        "ascending_order",
        "Your eigenvalues run from the smallest to the largest, and the components with them.",
        "The largest variance comes first. np.linalg.eigh and np.argsort put the smallest first, "
        "so reverse the eigenvalues and the columns before you take k. An SVD needs no reversing.",
        lambda state: state.ascends() and not state.has_leading_vectors(),
        RoughState.show_order,
        sporadic=False,
    ),
    _read(
        "eigenvalues_not_sorted",
        "Your components are in the right order, but your eigenvalues were not sorted with them.",
        "Find one order, the largest eigenvalue first, and apply it to the eigenvalues too.",
        lambda state: state.is_unsorted() and state.has_leading_vectors() and not state.is_paired(),
        RoughState.show_order,
    ),
    _read(
        "not_sorted",
        "Your eigenvalues are not sorted, so the largest is not always first.",
        "np.linalg.eig does not sort, and an iteration need not either. Find the order with "
        "np.argsort, the largest first, and apply it to the eigenvalues and to the columns.",
        # An iteration that has not separated close eigenvalues may also swap them.
        lambda state: state.is_unsorted() and state.case.label != CLOSE_EIGENVALUES,
        RoughState.show_order,
    ),
    _read(
        "signs_of_entries_changed",
        "Single entries of your components have changed their sign, which changes the direction.",
        "You may flip a whole column, but not a part of it. Take no absolute values.",
        RoughState.differs_in_signs_only,
        RoughState.show_directions,
    ),
    _read(
        "rows_not_columns",
        "You mix up the rows and the columns of the eigenvector matrix.",
        "eig and eigh put each eigenvector in a column: `vectors[:, order]` picks columns, and "
        "`vectors[order]` picks rows. np.flip needs axis=1. svd puts each eigenvector in a row of "
        "Vt: take `vt[:k].T`.",
        lambda state: state.is_rearranged() and state.is_perpendicular(),
        RoughState.show_directions,
    ),
    _read(
        "entries_shuffled",
        "Your components hold the entries of the eigenvectors, but not in their places.",
        "Move whole columns, as in `vectors[:, order]`. np.sort and `reshape` move single entries.",
        RoughState.is_rearranged,
        RoughState.show_directions,
    ),
    _read(
        "vectors_not_reordered",
        "Your eigenvalues are sorted, but your components are not in the same order.",
        "Column j belongs to eigenvalue j. Find one order, apply it to both, and only then "
        "keep the first k columns.",
        lambda state: state.has_eigenvectors() and not state.has_leading_vectors(),
        RoughState.show_variances,
    ),
    _read(
        "transposed_components",
        "Your components lie in rows, shape (k, d), and they should lie in columns.",
        "This course keeps each component in a column, shape (d, k). Transpose them.",
        lambda state: state.lies_in_rows,
        RoughState.show_shape,
    ),
    _read(
        "only_k_eigenvalues",
        "Only k of the eigenvalues come back.",
        "Keep all d of them: the dropped ones tell how much variance is lost.",
        lambda state: len(state.values) == state.k < len(state.spectrum) or state.is_cut_at_k(),
        RoughState.show_count,
        sporadic=False,
    ),
    _read(
        "not_unit_length",
        "Your components point the right way, but do not have length 1.",
        "The solver's vectors already have length 1, so leave them unscaled. Divide any other "
        "vector by its own length.",
        lambda state: state.has_leading_vectors() and not state.has_unit_lengths(),
        RoughState.show_lengths,
        sporadic=False,
    ),
    _read(
        "wrong_component_count",
        "The number of components is not k.",
        "`[:, :k]` keeps exactly the first k columns.",
        lambda state: state.has_eigenvectors() and state.columns.shape[1] != state.k,
        RoughState.show_shape,
    ),
    NOT_PADDED,
    _read(
        "complex_output",
        "Your eigenvalues or components have a complex type, though a variance is always real.",
        "eig is for any matrix and can return complex numbers. np.linalg.eigh is for "
        "symmetric ones, such as C, and its results are real.",
        lambda state: any(np.iscomplexobj(state.value[key]) for key in STATE_KEYS),
        _show_type,
    ),
    _read(
        "not_perpendicular",
        "Where eigenvalues are equal, your eigenvectors are not perpendicular to each other.",
        "np.linalg.eig does not make them so. np.linalg.eigh, which is for symmetric matrices, "
        "does. If you iterate, keep each new vector perpendicular to the earlier ones.",
        RoughState.is_skewed,
        RoughState.show_angles,
    ),
    _read(
        ROUNDED.id,
        ROUNDED.diagnosis,
        ROUNDED.advice,
        _is_rounded,
        RoughState.show_accuracy,
        sporadic=False,
    ),
    _read(
        "not_converged",
        "Your result is near the right one, but not exact, as when an iteration stops too early.",
        "The closer two eigenvalues are, the more steps an iteration needs. Go on until "
        "C @ v equals λ v to about eight digits, or use np.linalg.eigh.",
        _has_not_converged,
        RoughState.show_accuracy,
    ),
    replace(
        _read(
            "wrong_components",
            "Your mean and your eigenvalues are right, but your components are not eigenvectors.",
            "Follow them from the solver to the state: only their order and their number may "
            "change. Do not multiply them by the data, or by another matrix.",
            lambda state: state.has_exact_values() and not state.has_eigenvectors(),
            RoughState.show_directions,
            sporadic=False,
        ),
        vague=True,
    ),
)
