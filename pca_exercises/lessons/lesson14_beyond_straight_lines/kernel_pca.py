"""Scores from a kernel matrix: those of the training rows, and those of new rows."""

from typing import Any

import numpy as np

from pca_exercises.checking.comparing import close, matches
from pca_exercises.checking.exercise import EDGE_CASES, Case, Exercise, Mistake, Rng, own_work
from pca_exercises.checking.stages import Stage, slips
from pca_exercises.further.nonlinear import (
    centre_kernel,
    gaussian_kernel,
    kernel_scores,
    new_kernel_scores,
)
from pca_exercises.lessons.lesson14_beyond_straight_lines.kernels import (
    KERNEL_PCA,
    points,
    random_kernel,
)
from pca_exercises.lessons.shared.axes import point_along, unit_columns
from pca_exercises.lessons.shared.last_resorts import columns_added, wrong_lengths
from pca_exercises.lessons.shared.mistakes import VECTORS_NOT_REORDERED
from pca_exercises.lessons.shared.real_parts import in_any_number_type
from pca_exercises.lessons.shared.scores import has_these_scores, judge_scores
from pca_exercises.reference import Array, fit_pca, projecteer

VARIANCES_NOT_EIGENVALUES = Mistake(
    "eigenvalues_divided",
    "You use the variances of the scores in place of the eigenvalues μ.",
    "μ is the sum of the squared scores, and not their average. Divide neither the kernel "
    "matrix nor μ by n or n - 1.",
)


def _unsorted_by_eig(rng: Rng, k: int) -> Array:
    """np.linalg.eig often happens to sort, which would hide an answer that does not."""
    while True:
        kernel = random_kernel(rng, 7)
        values = np.linalg.eigvals(centre_kernel(kernel)).real
        if (np.argsort(-values)[:k] != np.arange(k)).any():
            return kernel


def _training_cases(rng: Rng) -> list[Case]:
    rows = points(rng, 4, 3)
    return [
        Case("5 rows, with k = 2", {"kernel": random_kernel(rng, 5), "k": 2}),
        Case("7 rows, with k = 4", {"kernel": _unsorted_by_eig(rng, 4), "k": 4}),
        Case("a linear kernel, with k = 1", {"kernel": rows @ rows.T, "k": 1}, EDGE_CASES),
    ]


def _as_a_table(kernel: Array, k: int) -> Array:
    return projecteer(kernel, fit_pca(kernel, k))


def _lie_along(value: Any, u: Array) -> bool:
    """Apart from a column whose eigenvalue is 0: its root may be 0, tiny or NaN."""
    got = np.nan_to_num(np.real(value))
    got = got if got.shape == u.shape else got.T
    lengths = np.linalg.norm(got, axis=0)
    is_seen = lengths > 1e-7 * lengths.max()
    return got.shape == u.shape and point_along(got[:, is_seen], u[:, is_seen])


def _has_other_axes(value: Any, case: Case) -> bool:
    right = kernel_scores(*case.args.values())
    if np.shape(value) != right.shape:
        return False
    cosines = (unit_columns(np.nan_to_num(np.real(value))) * unit_columns(right)).sum(axis=0)
    return not (np.abs(cosines) > 0.99).all()


def _has_axes_of_a_table(value: Any, case: Case) -> bool:
    kernel, k = case.args.values()
    state = fit_pca(centre_kernel(kernel), k)
    scaled = state["components"] * np.sqrt(state["eigenvalues"][:k])
    return point_along(value, _as_a_table(kernel, k)) or close(np.abs(value), np.abs(scaled))


KERNEL_SCORES = Exercise(
    "kernel_scores",
    "The scores of kernel PCA",
    in_any_number_type(
        judge_scores(kernel_scores, "the training rows' scores on the first k components")
    ),
    cases=_training_cases,
    model=kernel_scores,
    off_limits=(*own_work(kernel_scores), *KERNEL_PCA),
    shapes="Here you keep k eigenvectors, as (n, k), and only their k eigenvalues.",
    hints=(
        "Put the formula for v into Φ v. Which matrix appears, and what does it do to u?",
        "The scores are u times the root of μ. np.linalg.eigh puts the smallest eigenvalue "
        "first, and each eigenvector in a column.",
        "In outline:\nvalues, vectors = the eigenpairs of centre_kernel(kernel)\n"
        "keep the k largest values and their columns, the largest first\n"
        "return each column times the root of its value",
    ),
    mistakes=(
        Mistake(
            "kernel_taken_for_table",
            "You run ordinary PCA on the kernel matrix, as if it were a table of data.",
            "It holds dot products already. Take the eigenvectors of the centred matrix itself.",
            (_as_a_table,),
            _has_axes_of_a_table,
        ),
        *slips(
            ("kernel", "k"),
            Stage(
                "centred",
                centre_kernel,
                {
                    Mistake(
                        "not_centred",
                        "You take the eigenvectors of a kernel matrix that is not fully centred.",
                        "Use `centre_kernel` first.",
                    ): [
                        lambda kernel: kernel,
                        lambda kernel: kernel - kernel.mean(axis=0),
                        lambda kernel: kernel - kernel.mean(),
                    ],
                },
            ),
            Stage(
                "pairs",
                lambda centred: [each[..., ::-1] for each in np.linalg.eigh(centred)],
                {
                    Mistake(
                        "ascending_order",
                        "You keep the order of np.linalg.eigh, the smallest eigenvalue first.",
                        "Reverse the eigenvalues and the columns, and then keep the first k.",
                    ): [
                        lambda centred: np.linalg.eigh(centred),
                        lambda centred, k: [each[..., -k:] for each in np.linalg.eigh(centred)],
                    ],
                    Mistake(
                        "not_sorted",
                        "You keep the order of np.linalg.eig, which does not sort.",
                        "Use np.linalg.eigh, and put the largest eigenvalue first.",
                    ): lambda centred: [each.real for each in np.linalg.eig(centred)],
                },
            ),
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
                        "`vectors[:, order]` moves columns, and `vectors[order]` moves rows. "
                        "np.flip without `axis` reverses both.",
                    ): [
                        lambda pairs, k: pairs[1][::-1, ::-1][:, :k],
                        lambda pairs, k: pairs[1][::-1, ::-1][:k].T,
                        lambda pairs, k: pairs[1][:k].T,
                        lambda pairs, k: pairs[1][::-1, :k],
                    ],
                    Mistake(
                        "wrong_component_count",
                        "You return the scores on all the components.",
                        "Keep only the first k.",
                    ): lambda pairs: pairs[1],
                },
                agrees=_lie_along,
            ),
            Stage(
                "values",
                lambda pairs, u: np.abs(pairs[0][: u.shape[1]]),
                {
                    VARIANCES_NOT_EIGENVALUES: [
                        lambda pairs, k, u: pairs[0][:k] / (len(u) - 1),
                        lambda pairs, k, u: pairs[0][:k] / len(u),
                    ],
                    Mistake(
                        "eigenvalues_not_sorted",
                        "You put the eigenvectors in order, but not their eigenvalues.",
                        "Column j belongs to eigenvalue j. Apply one order to both.",
                    ): [
                        lambda pairs, k: np.abs(pairs[0][::-1][:k]),
                        lambda pairs, k: pairs[0][:k][::-1],
                    ],
                },
            ),
            Stage(
                "result",
                lambda u, values: u * np.sqrt(values),
                {
                    Mistake(
                        "wrong_length_of_scores",
                        "Your columns are the right eigenvectors, but have the wrong lengths.",
                        "Φ v is the centred kernel matrix times u, divided by the root of μ. "
                        "That leaves u times the root of μ.",
                    ): [
                        lambda u: u,
                        lambda u, values: u * values,
                        lambda u, values: u / np.sqrt(values),
                        lambda u, values: u / values,
                        lambda u, values: u * values**1.5,
                        lambda u, values: u * np.sqrt(values * (len(u) - 1)),
                        lambda u, values: u * np.sqrt(values * len(u)),
                    ],
                },
                agrees=lambda value, result: has_these_scores(np.nan_to_num(value), result),
            ),
        ),
        Mistake(
            "uncentred_kernel_projected",
            "You multiply the eigenvectors by the kernel matrix that is not centred.",
            "The scores need the centred matrix too. Each column of scores must add up to 0.",
            (lambda kernel, k: kernel @ kernel_scores(kernel, k),),
            lambda value, case: point_along(
                value, case.args["kernel"] @ kernel_scores(*case.args.values())
            ),
        ),
        wrong_lengths(
            kernel_scores, "Multiply each unit eigenvector by the root of its eigenvalue."
        ),
        columns_added(kernel_scores),
        Mistake(
            "wrong_eigenvectors",
            "Your columns are not the first k eigenvectors of the centred kernel matrix.",
            "np.linalg.eigh puts them in its last columns. The largest is at place -1, the next "
            "at -2, and place -0 is place 0.",
            (lambda kernel, k: np.cos(kernel_scores(kernel, k)),),
            _has_other_axes,
            vague=True,
        ),
    ),
)


def _new_cases(rng: Rng) -> list[Case]:
    def drawn(new: int, n: int, signs: list[int]) -> dict[str, Any]:
        rows, new_rows = points(rng, n, 2), points(rng, new, 2) + 0.5
        kernel = gaussian_kernel(rows, rows, 1.3)
        return {
            "new_kernel": gaussian_kernel(new_rows, rows, 1.3),
            "kernel": kernel,
            "scores": kernel_scores(kernel, len(signs)) * signs,
        }

    return [
        Case("3 new rows and 5 training rows", drawn(3, 5, [-1, 1])),
        Case("6 new rows and 6 training rows", drawn(6, 6, [1, -1, -1])),
        Case("one new row", drawn(1, 4, [-1]), EDGE_CASES),
    ]


def _with_other_signs(new_kernel: Array, kernel: Array, scores: Array) -> Array:
    return new_kernel_scores(new_kernel, kernel, kernel_scores(kernel, scores.shape[1]))


def _with_lengths_of_rows(new_kernel: Array, kernel: Array, scores: Array) -> Array:
    centred = new_kernel - kernel.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    return centred @ (scores / (scores**2).sum(axis=1, keepdims=True))


def _is_shifted(value: Any, case: Case) -> bool:
    """Whether only the columns' means are off, apart from their scale."""
    got, right = np.asarray(value), new_kernel_scores(*case.args.values())
    return point_along(got - got.mean(axis=0), right - right.mean(axis=0)) and not point_along(
        got, right
    )


NEW_KERNEL_SCORES = Exercise(
    "new_kernel_scores",
    "Kernel PCA's scores of new rows",
    matches(new_kernel_scores, "the new rows' scores, on the components that `scores` came from"),
    cases=_new_cases,
    off_limits=(*own_work(new_kernel_scores), *KERNEL_PCA),
    shapes="Here the centred matrix has the shape (m, n), the u together have (n, k), and the μ "
    "have (k,).",
    hints=(
        "Only the training rows decide the mean feature vector. Which of the four terms of the "
        "centring come from `kernel`, and which from `new_kernel`?",
        "The means of the columns and of all entries come from `kernel`, and those of the rows "
        "from `new_kernel`. A column of `scores` is u times the root of μ, and u has length 1.",
        "In outline:\ncentred = new_kernel - the column means of kernel - its own row means\n"
        "    + the mean of kernel\nvalues = the sum of squares of each column of scores\n"
        "return centred @ scores / values",
    ),
    mistakes=(
        Mistake(
            "signs_not_kept",
            "You find the eigenvectors again, and some get another sign than in `scores`.",
            "New rows must land on the same axes as the training rows. Take u and μ from `scores`.",
            (_with_other_signs,),
            lambda value, case: close(
                np.abs(value), np.abs(new_kernel_scores(*case.args.values()))
            ),
        ),
        *slips(
            ("new_kernel", "kernel", "scores"),
            Stage(
                "centred",
                lambda new_kernel, kernel: new_kernel - kernel.mean(axis=0),
                {
                    Mistake(
                        "not_centred",
                        "You do not subtract the means of the training matrix's columns.",
                        "The mean feature vector comes from the training rows. Its dot product "
                        "with training row j is the mean of column j of `kernel`.",
                    ): lambda new_kernel: new_kernel,
                    Mistake(
                        "recentres_new_data",
                        "You centre the new rows on their own mean.",
                        "Take the means of the columns from `kernel`, and not from `new_kernel`.",
                    ): lambda new_kernel: new_kernel - new_kernel.mean(axis=0),
                    Mistake(
                        "row_means_as_a_row",
                        "You subtract the means of the new rows along the wrong axis.",
                        "Give them the shape (m, 1), with `keepdims=True`.",
                    ): lambda new_kernel, kernel: (
                        new_kernel - kernel.mean(axis=0) - new_kernel.mean(axis=1)
                    ),
                    Mistake(
                        "row_means_of_training_rows",
                        "You subtract the means of the rows of `kernel` from the new rows.",
                        "Each new row needs the mean of its own row of `new_kernel`.",
                    ): lambda new_kernel, kernel: (
                        new_kernel - kernel.mean(axis=0) - kernel.mean(axis=1, keepdims=True)
                    ),
                    Mistake(
                        "scores_of_training_rows",
                        "You return the scores of the training rows.",
                        "Centre `new_kernel`, and go on with that.",
                    ): lambda kernel: centre_kernel(kernel),
                },
            ),
            Stage("products", lambda centred, scores: centred @ scores),
            Stage(
                "values",
                lambda scores: (scores**2).sum(axis=0),
                {
                    VARIANCES_NOT_EIGENVALUES: [
                        lambda scores: scores.var(axis=0),
                        lambda scores: scores.var(axis=0, ddof=1),
                    ],
                    Mistake(
                        "wrong_eigenvalues",
                        "The μ that you use are not those of the columns of `scores`.",
                        "μ is the sum of squares of one column. Add up with axis=0.",
                    ): [
                        lambda scores: (scores**2).sum(),
                        lambda kernel, scores: np.linalg.eigvalsh(kernel)[::-1][: scores.shape[1]],
                    ],
                },
            ),
            Stage(
                "result",
                lambda products, values: products / values,
                {
                    Mistake(
                        "wrong_length_of_scores",
                        "Your columns point the right way, but are not divided by μ.",
                        "You need u divided by the root of μ. A column of `scores` is u times "
                        "that root, so divide it by μ.",
                    ): [
                        lambda products: products,
                        lambda products, values: products / np.sqrt(values),
                        lambda products, values: products / values**1.5,
                        lambda products, values: products / values**2,
                        lambda products, values: products * np.sqrt(values),
                        lambda products, values: products * values,
                    ],
                },
            ),
        ),
        Mistake(
            "wrong_axis",
            "You take the lengths of the rows of `scores`, and not of its columns.",
            "Each column belongs to one component. Add up its squares with axis=0.",
            (_with_lengths_of_rows,),
        ),
        Mistake(
            "divided_by_0",
            "You divide by a number that is 0, or nearly 0.",
            "Each column of `scores` adds up to 0. For μ, square its entries first, and then add.",
            (lambda *arguments: new_kernel_scores(*arguments) * 1e30,),
            lambda value, _case: bool((np.abs(value) > 1e12).any()),
            sporadic=True,
        ),
        wrong_lengths(
            new_kernel_scores,
            "μ is the sum of squares of a column of `scores`, and its length is the root of μ. "
            "Divide the product with that column by μ.",
        ),
        columns_added(new_kernel_scores),
        Mistake(
            "wrong_centre",
            "Your centring is wrong, so all new rows are shifted by the same amount.",
            "Subtract the means of the columns of `kernel` once. The means of the rows come from "
            "`new_kernel`, in the shape (m, 1).",
            (lambda *arguments: new_kernel_scores(*arguments) + 0.37,),
            _is_shifted,
        ),
    ),
)
