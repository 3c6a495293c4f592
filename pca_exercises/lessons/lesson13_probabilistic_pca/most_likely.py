"""The fit of the largest likelihood. W is judged by W Wᵀ, so that any rotation passes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pca_exercises.checking.choice import choice
from pca_exercises.checking.comparing import (
    Fault,
    close,
    expect_close,
    numbers,
    resembles,
    shape_complaint,
    unpack,
)
from pca_exercises.checking.exercise import (
    EDGE_CASES,
    GENERAL,
    Case,
    Exercise,
    Mistake,
    Rng,
    own_work,
)
from pca_exercises.checking.stages import Stage, slips
from pca_exercises.further.probabilistic import fit_ppca
from pca_exercises.lessons.shared.axes import as_columns
from pca_exercises.lessons.shared.cases import orthonormal, table_with_spreads
from pca_exercises.lessons.shared.mistakes import (
    CORRELATION_NOT_COVARIANCE,
    GRAM_MATRIX,
    NO_DIVISOR,
    NOT_CENTRED,
    SINGULAR_VALUES_NOT_SQUARED,
    VECTORS_NOT_REORDERED,
)
from pca_exercises.lessons.shared.pairs import incomplete, swapped
from pca_exercises.lessons.shared.real_parts import in_any_number_type
from pca_exercises.reference import Array


def _judge(value: Any, case: Case) -> None:
    mean, weights, noise_variance = unpack(value, "mean", "weights", "noise_variance")
    right_mean, right_weights, right_noise = fit_ppca(*case.args.values())
    expect_close("`mean`", mean, right_mean, case.tolerance, meaning="the mean of each column")

    by_n = 1 - 1 / len(case.args["rows"])
    factor = (
        by_n if resembles(numbers("`noise_variance`", noise_variance), by_n * right_noise) else 1
    )
    meaning = "the mean of the d - k dropped eigenvalues"
    expect_close(
        "`noise_variance`", noise_variance, factor * right_noise, case.tolerance, meaning=meaning
    )

    got = numbers("`weights`", weights)
    if got.shape != right_weights.shape:
        raise Fault(shape_complaint("`weights`", got, right_weights.shape))
    expect_close(
        "`weights @ weights.T`",
        got @ got.T,
        factor * right_weights @ right_weights.T,
        case.tolerance,
        meaning="such that M has the first k eigenvectors and eigenvalues of C",
    )


def _is_unsorted_by_eig(rows: Array, k: int) -> bool:
    values = np.linalg.eigvals(np.cov(rows.T))
    return bool(values[:k].min() < values[k:].max())


def _cases(rng: Rng) -> list[Case]:
    def drawn(n: int, d: int) -> Array:
        spreads = np.geomspace(7, 1.6, d) * rng.uniform(0.95, 1.05, d)
        return table_with_spreads(rng, n, list(spreads)) + rng.uniform(4, 12, d)

    def case(rows: Array, k: int, part: str = GENERAL) -> Case:
        label = f"{len(rows)} rows of {rows.shape[1]} features, with k = {k}"
        return Case(label, {"rows": rows, "k": k}, part)

    # np.linalg.eig often happens to sort, which would hide an answer that does not.
    unsorted = drawn(12, 7)
    while not _is_unsorted_by_eig(unsorted, 5):
        unsorted = drawn(12, 7)
    return [
        case(drawn(8, 5), 2),
        case(drawn(6, 4), 1),  # here a product with all d eigenvalues runs
        case(unsorted, 5),
        case(drawn(5, 2), 1, EDGE_CASES),
        case(drawn(4, 3) @ orthonormal(rng, 6, 3).T, 1, EDGE_CASES),
    ]


def _descending(cov: Array) -> tuple[Array, Array]:
    values, vectors = np.linalg.eigh(cov)
    return values[::-1], vectors[:, ::-1]


def _with_roots(cov: Array, factor: float) -> tuple[Array, Array]:
    values, vectors = _descending(cov)
    return np.sqrt(np.abs(values) * factor), vectors


def _spoilt(change: Callable[..., Any]) -> tuple[Callable[..., Any]]:
    """A wrong answer, which `change` makes from the three right results."""
    return (lambda rows, k: change(*fit_ppca(rows, k)),)


def _has_other_noise(value: Any, case: Case) -> bool:
    right, by_n = fit_ppca(*case.args.values())[2], 1 - 1 / len(case.args["rows"])
    return not any(resembles(value[2], right * factor) for factor in (1, by_n))


def _has_other_lengths(value: Any, case: Case) -> bool:
    right = fit_ppca(*case.args.values())[1]
    share = np.linalg.norm(value[1]) / np.linalg.norm(right)
    by_n = 1 - 1 / len(case.args["rows"])
    return _spans_the_same(value, right) and not np.isclose(share**2, [1, by_n], 1e-3).any()


def _has_other_axes(value: Any, case: Case) -> bool:
    right = fit_ppca(*case.args.values())[1]
    if np.shape(value[1]) != right.shape:
        return False
    return not close(right @ np.linalg.pinv(right) @ value[1], value[1], 0.02)


def _has_product_of(value: Any, weights: Array) -> bool:
    got = as_columns(value[1], len(weights))
    return close(got @ got.T, weights @ weights.T)


def _spans_the_same(value: Any, axes: Array) -> bool:
    got = as_columns(value[1], len(axes))
    return got.shape == axes.shape and close(axes @ np.linalg.pinv(axes) @ got, got)


SPECTRUM = (
    Stage(
        "divisor",
        lambda rows: len(rows) - 1,
        {NO_DIVISOR: lambda: 1},
        also_right=(lambda rows: len(rows),),
    ),
    Stage(
        "cov",
        lambda rows, divisor: np.cov(rows.T) * (len(rows) - 1) / divisor,
        {
            NOT_CENTRED: lambda rows, divisor: rows.T @ rows / divisor,
            CORRELATION_NOT_COVARIANCE: lambda rows: np.corrcoef(rows.T),
            GRAM_MATRIX: lambda rows: np.cov(rows),
        },
    ),
    Stage(
        "pairs",
        _descending,
        {
            Mistake(
                "ascending_order",
                "You take the eigenvalues in the order of np.linalg.eigh, the smallest first.",
                "Keep the k largest. `fit_pca` puts them first.",
            ): lambda cov: np.linalg.eigh(cov),
            Mistake(
                "not_sorted",
                "You take the eigenvalues in the order of np.linalg.eig, which does not sort.",
                "Keep the k largest. `fit_pca` puts them first.",
            ): lambda cov: tuple(each.real for each in np.linalg.eig(cov)),
            SINGULAR_VALUES_NOT_SQUARED: [
                lambda cov, divisor: _with_roots(cov, divisor),
                lambda cov, divisor: _with_roots(cov, 1 / divisor),
            ],
        },
    ),
    Stage("values", lambda pairs: pairs[0]),
)

NOISE = (
    Stage(
        "noise",
        lambda values, k: values[k:].mean(),
        {
            Mistake(
                "wrong_divisor_of_noise",
                "You do not divide the sum of the dropped eigenvalues by their number, d - k.",
                "The noise variance is their mean.",
            ): [
                lambda values, k: values[k:].sum(),
                lambda values, k: values[k:].sum() / len(values),
                lambda values, k: values[k:].sum() / k,
                lambda values, k, rows: values[k:].sum() / (len(rows) - k),
                lambda values, k: values[k:].sum() / (len(values) - k + 1),
            ],
            Mistake(
                "wrong_eigenvalues_for_noise",
                "Your noise variance does not come from exactly the dropped eigenvalues.",
                "With the largest first, these are `eigenvalues[k:]`. Take their mean.",
            ): [
                lambda values: values.mean(),
                lambda values, k: values[:k].mean(),
                lambda values, k: values[k + 1 :].mean(),
                lambda values, k: values[k - 1 :].mean(),
                lambda values, k: values[-k:].mean(),
                lambda values, k: values[k],
                lambda values: values[-1],
            ],
            Mistake(
                "zero_eigenvalues_left_out",
                "With fewer rows than features, you leave out eigenvalues that are 0.",
                "C has d eigenvalues, also if an SVD gives fewer. Divide the sum of the dropped "
                "ones by d - k.",
            ): [
                lambda values, k, rows: values[k : len(rows)].mean(),
                lambda values, k, rows: values[k : len(rows) - 1].mean(),
            ],
        },
    ),
    Stage(
        "reported",
        lambda noise: noise,
        {
            Mistake(
                "noise_variance_converted",
                "You return the root or the square of the noise variance.",
                "Eigenvalues are variances, so their mean is σ² already. Return it as it is.",
            ): [lambda noise: np.sqrt(noise), lambda noise: noise**2],
        },
        agrees=lambda value, reported: close(np.real(value[2]), reported),
    ),
)

WEIGHTS = (
    Stage(
        "axes",
        lambda pairs, k: pairs[1][:, :k],
        {
            VECTORS_NOT_REORDERED: lambda pairs, k: pairs[1][:, ::-1][:, :k],
            Mistake(
                "rows_not_columns",
                "You mix up the rows and the columns of the eigenvector matrix.",
                "np.linalg.eigh puts each eigenvector in a column, and an SVD's Vᵀ in a row.",
            ): [
                lambda pairs, k: pairs[1][::-1, ::-1][:, :k],
                lambda pairs, k: pairs[1][::-1, ::-1][:k].T,
                lambda pairs, k: pairs[1][:k].T,
                lambda pairs, k: pairs[1][::-1, :k],
            ],
        },
        agrees=_spans_the_same,
    ),
    Stage("kept", lambda values, k: values[:k]),
    Stage(
        "squares",
        lambda kept, noise: kept - noise,
        {
            Mistake(
                "noise_not_subtracted",
                "You do not subtract the noise variance from the kept eigenvalues.",
                "The noise adds σ² along every direction, also along the components. W must "
                "supply only the rest of each eigenvalue.",
            ): [lambda kept: kept, lambda kept, noise: kept + noise],
            Mistake(
                "wrong_amount_subtracted",
                "What you subtract from the kept eigenvalues is not your noise variance.",
                "Subtract σ² as it is. Use one divisor, n - 1 or n, for all the eigenvalues.",
            ): [
                lambda kept, noise: kept - np.sqrt(noise),
                lambda kept, noise, rows: kept * len(rows) / (len(rows) - 1) - noise,
                lambda kept, noise, rows: kept * (len(rows) - 1) / len(rows) - noise,
            ],
        },
    ),
    Stage(
        "weights",
        lambda axes, squares: axes * np.sqrt(squares),
        {
            Mistake(
                "lengths_without_root",
                "You use a variance as the length of each column of W.",
                "W Wᵀ squares the lengths, so take the square root.",
            ): lambda axes, squares: axes * squares,
            Mistake(
                "root_before_subtracting",
                "You take the root first, and subtract the noise afterwards.",
                "Variances add up, and standard deviations do not. Subtract σ² from the "
                "eigenvalue, and then take the root.",
            ): [
                lambda axes, kept, noise: axes * (np.sqrt(kept) - np.sqrt(noise)),
                lambda axes, kept, noise: axes * (np.sqrt(kept) - noise),
            ],
            Mistake(
                "columns_not_scaled",
                "You do not multiply each component by the length that it needs.",
                "Along component j, the model's variance is the squared length of column j, "
                "plus σ². Choose the length so that this equals the eigenvalue.",
            ): [
                lambda axes: axes,
                lambda axes, squares: axes / np.sqrt(squares),
                lambda axes, squares: axes @ np.sqrt(squares)[:, None] * np.ones(len(squares)),
            ],
        },
        agrees=_has_product_of,
    ),
    Stage(
        "laid_out",
        lambda weights: weights,
        {
            Mistake(
                "transposed_components",
                "Your `weights` has the shape (k, d).",
                "W has a row for each feature, shape (d, k). Transpose it.",
            ): lambda weights: weights.T,
        },
        agrees=lambda value, laid_out: np.shape(value[1]) == laid_out.shape,
    ),
)

FIT_PPCA = Exercise(
    "fit_ppca",
    "The most likely model",
    in_any_number_type(_judge),
    cases=_cases,
    model=fit_ppca,
    off_limits=own_work(fit_ppca),
    shapes="Here C has the shape (d, d). You keep k of its eigenvectors, as (d, k), and each needs "
    "one length. A diagonal matrix of the k lengths scales the columns from the right.",
    hints=(
        "If column j of W is l times the component v, what is M v? Compare that with λ v.",
        "`fit_pca` gives all d eigenvalues, and `eigenvalues[k:]` are the dropped ones. "
        "`components * lengths` multiplies each column by its own length.",
        "In outline:\nstate = fit_pca(rows, k)\nnoise_variance = the mean of the dropped "
        "eigenvalues\nlengths = the root of (each kept eigenvalue minus noise_variance)\n"
        "return the mean, components * lengths, noise_variance",
    ),
    mistakes=(
        swapped(fit_ppca, mean=1, weights=2, noise_variance=0),
        Mistake(
            "state_not_model",
            "You return a dict, like the state of earlier notebooks.",
            "A model is a tuple. End with `return mean, weights, noise_variance`.",
            _spoilt(lambda mean, weights, noise: {"mean": mean, "weights": weights}),
            lambda value, _case: isinstance(value, dict),
        ),
        Mistake(
            "noise_not_one_number",
            "Your `noise_variance` is an array.",
            "It is the single number σ²: the mean of the dropped eigenvalues.",
            _spoilt(lambda mean, weights, noise: (mean, weights, noise * np.eye(len(mean)))),
            lambda value, _case: isinstance(value, list) and np.size(value[2]) > 1,
        ),
        incomplete(fit_ppca, "mean", "weights", "noise_variance"),
        *slips(
            ("rows", "k"),
            *SPECTRUM,
            *NOISE,
            *WEIGHTS,
            Stage(
                "mean",
                lambda rows: rows.mean(axis=0),
                {
                    Mistake(
                        "mean_after_centring",
                        "Your mean is that of the centred rows, which is 0.",
                        "Take the mean before you subtract it, and return that.",
                    ): lambda rows: np.zeros(rows.shape[1]),
                },
            ),
            Stage(
                "result",
                lambda mean, laid_out, reported: (mean, laid_out, reported),
                agrees=lambda value, mean: np.allclose(value[0], mean),
            ),
        ),
        Mistake(
            "weights_flattened",
            "Your `weights` is a flat array, so its k columns were added up or lost.",
            "`components @ lengths` adds the columns. `components * lengths` scales each one.",
            _spoilt(lambda mean, weights, noise: (mean, weights.sum(axis=1), noise)),
            lambda value, _case: len(value) == 3 and np.ndim(value[1]) == 1,
        ),
        Mistake(
            "wrong_noise_variance",
            "Your noise variance is not the mean of the dropped eigenvalues of C.",
            "Add up the d - k smallest eigenvalues, and divide by d - k.",
            _spoilt(lambda mean, weights, noise: (mean, weights, noise + 0.37)),
            _has_other_noise,
        ),
        Mistake(
            "root_of_a_negative_number",
            "You take the root of a negative number, which gives NaN.",
            "Subtract σ² as it is, and only from the k kept eigenvalues. Do so before you put "
            "them into a matrix.",
            _spoilt(lambda mean, weights, noise: (mean, weights * np.nan, noise)),
            lambda value, _case: bool(np.isnan(value[1]).any()),
            sporadic=True,
        ),
        Mistake(
            "wrong_lengths",
            "Your W spans the right subspace, but its columns have the wrong lengths.",
            "Along component j, the model's variance is the squared length of column j, plus σ². "
            "Choose the length so that this equals the eigenvalue.",
            _spoilt(lambda mean, weights, noise: (mean, 1.37 * weights, noise)),
            _has_other_lengths,
        ),
        Mistake(
            "scores_not_components",
            "Your `weights` has a row for each of the n rows, and needs one for each feature.",
            "After an SVD of the table, the components are in Vt, and not in U.",
            (lambda rows, k: (rows.mean(axis=0), rows[:, :k], fit_ppca(rows, k)[2]),),
            lambda value, case: np.shape(value[1]) == (len(case.args["rows"]), case.args["k"]),
        ),
        Mistake(
            "wrong_axes",
            "The columns of your W do not lie along the first k components.",
            "np.linalg.eigh puts each eigenvector in a column, the smallest first. An SVD puts "
            "each in a row of Vt, so you need `Vt[:k].T`.",
            _spoilt(lambda mean, weights, noise: (mean, weights + 1, noise)),
            _has_other_axes,
        ),
    ),
)

TURNED_WEIGHTS = choice(
    "turned_weights",
    "What the data can say about W",
    right="b",
    because="(W R)(W R)ᵀ = W R Rᵀ Wᵀ = W Wᵀ, so both models have the same M. Data can fix the "
    "subspace and the variances in it, but not the meaning of a single hidden trait.",
    wrong={
        "a": "Perpendicular columns are convenient, but the likelihood depends on W only through "
        "M. Compute M with W R in place of W.",
        "c": "More rows help only if two models give different probabilities to some rows. "
        "Compute M for both.",
        "d": "R mixes the k columns with each other. Every new column is a combination of the "
        "old ones, so it lies in the same subspace.",
    },
    hints=(
        "The likelihood of a row depends only on the mean and on M.",
        "Put W R in place of W in your formula for M.",
        "The transpose of W R is Rᵀ Wᵀ, and R Rᵀ is the identity matrix.",
    ),
)
