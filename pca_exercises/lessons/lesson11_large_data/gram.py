"""Wide data, through the Gram matrix."""

from dataclasses import replace
from typing import Any

import numpy as np

from pca_exercises.checking.exercise import EDGE_CASES, Case, Exercise, Mistake, Rng, own_work
from pca_exercises.checking.stages import Stage, slips
from pca_exercises.further.large_data import fit_pca_gram
from pca_exercises.lessons.lesson11_large_data.common_stages import (
    CENTRING,
    FIRST_K_EIGENVALUES,
    PACKING,
    WRONG_COMPONENT_COUNT,
)
from pca_exercises.lessons.lesson11_large_data.memory import LARGE, limited
from pca_exercises.lessons.shared.axes import (
    NOT_UNIT_LENGTH,
    as_columns,
    has_unit_columns,
    matches_state,
    point_along,
    unit_columns,
)
from pca_exercises.lessons.shared.cases import random_table
from pca_exercises.lessons.shared.mistakes import (
    DIVIDES_BY_D,
    DIVIDES_BY_N,
    NO_DIVISOR,
    VECTORS_NOT_REORDERED,
)
from pca_exercises.lessons.shared.pairs import only_wrong
from pca_exercises.lessons.shared.states import STATE_KEYS
from pca_exercises.reference import Array

Eigenpairs = tuple[Array, Array]


def _unsorted_by_eig(rng: Rng, k: int) -> Array:
    """np.linalg.eig often happens to sort, which would hide an answer that does not."""
    while True:
        rows = random_table(rng, 7, 9)
        centred = rows - rows.mean(axis=0)
        values = np.linalg.eigvals(centred @ centred.T).real
        if (np.argsort(-values)[:k] != np.arange(k)).any():
            return rows


def _gram_cases(rng: Rng) -> list[Case]:
    wide = rng.normal(size=(5, LARGE)) * rng.uniform(1, 3, (5, 1)) + rng.uniform(2, 9, LARGE)
    advice = "`centred.T @ centred` and np.cov have d × d entries. G is `centred @ centred.T`."
    return [
        Case("4 rows of 6 features", {"rows": random_table(rng, 4, 6), "k": 2}),
        Case("5 rows of 8 features", {"rows": random_table(rng, 5, 8), "k": 3}),
        limited(f"5 rows of {LARGE} features", {"rows": wide, "k": 2}, advice),
        Case("7 rows of 9 features", {"rows": _unsorted_by_eig(rng, 5), "k": 5}),
        Case(
            "two rows, with k = 1",
            {"rows": random_table(rng, 2, 4), "k": 1},
            EDGE_CASES,
            advice="Slice with `:k`. An index drops an axis.",
        ),
    ]


def _descending(gram: Array) -> Eigenpairs:
    values, vectors = np.linalg.eigh(gram)
    return values[::-1], vectors[:, ::-1]


def _unsorted(gram: Array, step: int) -> Eigenpairs:
    values, vectors = np.linalg.eig(gram)
    return values.real[::step], vectors.real[:, ::step]


def _has_lengths_of(value: Any, components: Array) -> bool:
    got = as_columns(value["components"], len(components))
    return has_unit_columns(got) == has_unit_columns(components)


_FIT_PCA_GRAM_SLIPS = slips(
    ("rows", "k"),
    CENTRING,
    Stage(
        "gram",
        lambda centred: centred @ centred.T,
        {
            Mistake(
                "cov_of_the_rows",
                "You take np.cov of the rows, which is not the Gram matrix.",
                "np.cov would subtract each row's own mean, and divide by d - 1. Write the "
                "product `centred @ centred.T` yourself, and divide by n - 1.",
            ): [
                lambda centred: np.cov(centred) * (len(centred) - 1),
                lambda rows: np.cov(rows) * (len(rows) - 1),
            ],
        },
    ),
    Stage(
        "pairs",
        _descending,
        {
            Mistake(
                "ascending_order",
                "You take the eigenvalues in the order of np.linalg.eigh, the smallest first.",
                "Reverse the eigenvalues and the columns, and then keep the first k.",
            ): [
                lambda gram: np.linalg.eigh(gram),
                lambda gram, k: tuple(each[..., -k:] for each in np.linalg.eigh(gram)),
            ],
            Mistake(
                "not_sorted",
                "You take the eigenvalues in the order of np.linalg.eig, which does not sort.",
                "Use np.linalg.eigh, and put the largest eigenvalue first.",
            ): [lambda gram: _unsorted(gram, 1), lambda gram: _unsorted(gram, -1)],
        },
    ),
    Stage(
        "variances",
        lambda pairs, rows: pairs[0] / (len(rows) - 1),
        {
            # `gram / n - 1` has the same k eigenvalues as `gram / n`.
            replace(
                DIVIDES_BY_N, advice="Divide G by (n - 1), and write the brackets."
            ): lambda pairs, rows: pairs[0] / len(rows),
            NO_DIVISOR: lambda pairs: pairs[0],
            DIVIDES_BY_D: [
                lambda pairs, rows: pairs[0] / (rows.shape[1] - 1),
                lambda pairs, rows: pairs[0] / rows.shape[1],
            ],
            Mistake(
                "eigenvalues_converted",
                "You treat the eigenvalues of G as if they still had to be converted.",
                "G is already divided by n - 1, so its eigenvalues are those of C as they "
                "are. Do not square them, take their root or divide them again.",
            ): [
                lambda pairs, rows: pairs[0] ** 2 / (len(rows) - 1) ** 3,
                lambda pairs, rows: pairs[0] / (len(rows) - 1) ** 2,
                lambda pairs, rows: np.sqrt(np.abs(pairs[0]) / (len(rows) - 1)),
            ],
        },
    ),
    FIRST_K_EIGENVALUES,
    Stage(
        "u",
        lambda pairs, k: pairs[1][:, :k],
        {
            VECTORS_NOT_REORDERED: [
                lambda pairs, k: pairs[1][:, ::-1][:, :k],
                lambda pairs, k: pairs[1][:, :k][:, ::-1],
            ],
            Mistake(
                "rows_not_columns",
                "You mix up the rows and the columns of the eigenvector matrix.",
                "eigh puts each eigenvector in a column: `vectors[:, order]` moves columns, "
                "and `vectors[order]` moves rows.",
            ): [
                lambda pairs, k: pairs[1][::-1, ::-1][:, :k],
                lambda pairs, k: pairs[1][::-1, ::-1][:k].T,
                lambda pairs, k: pairs[1][:k].T,
                lambda pairs, k: pairs[1][::-1, :k],
            ],
            WRONG_COMPONENT_COUNT: lambda pairs: pairs[1],
        },
    ),
    Stage(
        "directions",
        lambda centred, u: centred.T @ u,
        {
            Mistake(
                "gram_vectors_returned",
                "You return the eigenvectors of G, which have an entry for each row.",
                "A component has an entry for each feature. Multiply u by the transposed "
                "centred table, and scale the result to length 1.",
            ): lambda u: u,
            Mistake(
                "rows_scaled_not_columns",
                "You scale the rows of the component matrix to length 1, and not its columns.",
                "Each column is a component. Take the lengths with axis=0.",
            ): lambda centred, u: unit_columns(u.T @ centred).T,
        },
        agrees=lambda value, directions: point_along(value["components"], directions),
    ),
    Stage(
        "components",
        lambda directions: unit_columns(directions),
        {NOT_UNIT_LENGTH: lambda directions: directions},
        agrees=_has_lengths_of,
    ),
    *PACKING,
)

FIT_PCA_GRAM = Exercise(
    "fit_pca_gram",
    "PCA through the Gram matrix",
    matches_state(fit_pca_gram, "of C"),
    cases=_gram_cases,
    fields=STATE_KEYS,
    model=fit_pca_gram,
    off_limits=(*own_work(fit_pca_gram), "numpy.linalg.svd", "scipy.linalg.svd"),
    hints=(
        "An eigenvector u of G has n entries, and a component has d. Which product in the text "
        "turns the one into the other?",
        "np.linalg.eigh puts the smallest eigenvalue first. The component is centred.T @ u, "
        "scaled to length 1. np.linalg.norm(columns, axis=0) gives the length of each column.",
        "In outline:\nmean, centred = as always\nvalues, u = the eigenpairs of G\n"
        "keep the k largest values and their columns of u, the largest first\n"
        "directions = centred.T @ u\ncomponents = each column of directions over its length",
    ),
    mistakes=(
        *_FIT_PCA_GRAM_SLIPS,
        only_wrong(
            fit_pca_gram,
            "components",
            Mistake(
                "components_not_from_u",
                "Your eigenvalues are right, but the way from G's eigenvectors to the components "
                "is not.",
                "Take the column u that belongs to each eigenvalue, and leave its entries in "
                "their order. The component is centred.T @ u, scaled to length 1.",
            ),
        ),
        only_wrong(
            fit_pca_gram,
            "eigenvalues",
            Mistake(
                "eigenvalues_not_of_gram",
                "Your components are right, but your eigenvalues are not the k largest of G.",
                "Divide the whole matrix by (n - 1), and take its eigenvalues as they are.",
            ),
        ),
    ),
)
