"""Simulated tables in which something is hidden, to be found with NumPy."""

import numpy as np

from pca_exercises.checking.exercise import Rng
from pca_exercises.checking.steps import Slip, Step, Work
from pca_exercises.lessons.shared.mistakes import ROOT_TAKEN
from pca_exercises.problems.easy_numbers import random_basis, signs, simulated, whole
from pca_exercises.problems.kind import Draw, Family, Part, kind, require
from pca_exercises.problems.writing import equals, number, paragraphs, vector
from pca_exercises.reference import Array, fit_pca, projecteer, reconstrueer

FIT = (
    "centred = rows - rows.mean(axis=0)\n"
    "values, vectors = np.linalg.eigh(np.cov(rows.T))\n"
    "values, vectors = values[::-1], vectors[:, ::-1]"
)


def _code(*lines: str) -> str:
    return "\n".join(["```python", *lines, "```"])


def _eigenvalues(rows: Array) -> Array:
    return fit_pca(rows, 1)["eigenvalues"]


def _counts_from_one(index: int) -> Slip:
    return Slip(
        "counts_from_one",
        "You count from 1, and the question counts from 0, as NumPy does.",
        "Give the index as np.argmax returns it.",
        [index + 1],
    )


@kind(
    "How many hidden factors?",
    Family.DETECT,
    lesson=5,
    minutes=5,
    hints=(
        "Each hidden factor gives one eigenvalue that is far larger than those of the noise.",
        "Print all the eigenvalues of the covariance matrix, and look for the flat floor.",
        f"In outline:\n{FIT}\ncount the values above the floor, and take the mean of the others",
    ),
)
def hidden_factors(rng: Rng) -> Draw:
    n, d, factors = 24, 10, whole(rng, 2, 7)
    floor = rng.uniform(1, 2) * rng.uniform(0.85, 1.15, d - factors)
    spreads = np.concatenate(
        [np.geomspace(60, 15, factors) * rng.uniform(0.9, 1.1, factors), floor]
    )
    rows = (simulated(rng, n, spreads) @ random_basis(rng, d) + whole(rng, 150, 400, d)).round(1)
    values = _eigenvalues(rows)

    def dropped(work: Work) -> Array:
        return values[int(work["factors"]) :]

    def noise(work: Work) -> Array:
        return dropped(work).sum() / np.float64(len(dropped(work)))

    factor_slips = [
        Slip(
            "chosen_by_variance",
            "This many components keep 90% of the variance, but that rule drops a weak factor.",
            "Count every eigenvalue that stands far above the floor.",
            [np.argmax(values.cumsum() >= 0.9 * values.sum()) + 1],
        ),
        Slip(
            "one_too_many",
            "You count one too many, as happens if the rows are not centred.",
            "Centre the rows, and count no eigenvalue that belongs to the floor.",
            [factors + 1],
        ),
        Slip(
            "rank_not_factors",
            "This is the rank. Noise alone makes every eigenvalue larger than 0.",
            "Count only the eigenvalues that stand far above the floor.",
            [d],
        ),
    ]
    noise_slips = [
        Slip(
            "sum_not_mean",
            "This is the sum of the other eigenvalues.",
            "Divide it by their number.",
            [lambda work: dropped(work).sum()],
        ),
        Slip(
            "divides_by_n",
            "Your covariance matrix divides by n.",
            "This course divides by n - 1, as np.cov does.",
            [lambda work: noise(work) * (n - 1) / n],
        ),
    ]
    return Draw(
        {"rows": rows},
        f"The simulated table `rows` has {n} rows and {d} features, all in the same unit, so do "
        "not standardise it. The features are mixes of a few hidden factors of different "
        "strengths, plus weak noise of about the same size in every direction.",
        [
            Part(
                "How many hidden factors are there?",
                Step("factors", factors, factor_slips),
                paragraphs(
                    _code("np.linalg.eigvalsh(np.cov(rows.T))[::-1]"),
                    f"The first {factors} eigenvalues are ${vector(values[:factors], 0)}$. The "
                    f"others, ${vector(values[factors:], 2)}$, are a flat floor far below them.",
                ),
                points=1,
            ),
            Part(
                "Find the variance of the noise: the mean of the eigenvalues that belong to no "
                "factor.",
                Step("noise", noise, noise_slips, ("factors",)),
                f"The {d - factors} other eigenvalues add up to {number(values[factors:].sum())}. "
                f"Their mean is ${number(values[factors:].sum())} / {d - factors} "
                f"{equals(values[factors:].mean())}$.",
            ),
        ],
    )


@kind(
    "The component that predicts the label",
    Family.DETECT,
    lesson=8,
    minutes=6,
    hints=(
        "PCA never sees the labels, so a component with little variance may be the useful one.",
        "Work out the scores on all components. Compare the two groups on each.",
        f"In outline:\n{FIT}\nscores = centred @ vectors\n"
        "for each column of scores, find its correlation with the labels",
    ),
)
def telling_component(rng: Rng) -> Draw:
    n, d, place = 24, 8, whole(rng, 1, 6)
    labels = rng.permutation(np.arange(n) % 2)
    spreads = np.geomspace(25, 1.5, d) * rng.uniform(0.92, 1.08, d)
    columns = simulated(rng, n, np.ones(d), first=labels + rng.uniform(-0.25, 0.25, n))
    rows = np.roll(columns, place, axis=1) * spreads @ random_basis(rng, d)
    rows = (rows + whole(rng, 60, 99, d)).round(1)
    state = fit_pca(rows, d)
    values = state["eigenvalues"]
    correlations = np.abs(np.corrcoef(labels, projecteer(rows, state).T)[0, 1:])
    require(correlations[place] > 0.9)

    def variance(work: Work) -> Array:
        return values[int(work["component"]) - 1]

    component_slips = [
        Slip(
            "most_variance",
            "PC1 has the most variance, but the two groups lie in the same place along it.",
            "Compare the groups on every component.",
            [1],
        ),
        Slip(
            "ascending_order",
            "You count the components from the smallest eigenvalue up.",
            "np.linalg.eigh puts PC1 last, so reverse its order.",
            [d - place],
        ),
    ]
    variance_slips = [
        Slip(
            "divides_by_n",
            "Your variance divides by n.",
            "Give np.var the argument ddof=1, or read off the eigenvalue.",
            [lambda work: variance(work) * (n - 1) / n],
        ),
        Slip(
            "root_taken",
            "This is the standard deviation.",
            "Square it, or read off the eigenvalue.",
            [lambda work: np.sqrt(variance(work))],
        ),
    ]
    return Draw(
        {"rows": rows, "labels": labels},
        f"The simulated table `rows` has {n} rows and {d} features, all in the same unit, so do "
        "not standardise it. `labels` puts each row in group 0 or group 1. The scores on one "
        "principal component separate the two groups.",
        [
            Part(
                "Which component is it? Give 1 for PC1, 2 for PC2, and so on.",
                Step("component", place + 1, component_slips),
                paragraphs(
                    _code(FIT, "abs(np.corrcoef(labels, (centred @ vectors).T)[0, 1:])"),
                    f"The scores' correlations with the labels have the sizes "
                    f"${vector(correlations, 2)}$. Only PC{place + 1} follows the labels.",
                ),
                points=1,
            ),
            Part(
                "Find the variance of the scores on that component.",
                Step("variance", variance, variance_slips, ("component",)),
                rf"It is the eigenvalue, $\lambda_{place + 1} {equals(values[place])}$. That is "
                f"only {values[place] / values.sum():.1%} of the total variance.",
            ),
        ],
    )


@kind(
    "The mistyped row",
    Family.DETECT,
    lesson=10,
    minutes=6,
    hints=(
        "The wrong value is an ordinary one for its column. It only does not fit its own row.",
        "Two components describe every correct row well. Reconstruct all rows from two.",
        f"In outline:\n{FIT}\nresiduals = centred - centred @ V @ V.T, where V = vectors[:, :2]\n"
        "add up the squares within each row, and find the largest sum",
    ),
)
def mistyped_row(rng: Rng) -> Draw:
    n, d = 30, 6
    spreads = np.array([20, 12, *[0.6] * (d - 2)])
    rows = (simulated(rng, n, spreads) @ random_basis(rng, d) + whole(rng, 40, 70, d)).round(1)
    row, column = whole(rng, 0, n - 2), whole(rng, 0, d - 1)
    typed = rows[row, column] + 10 * signs(rng)
    require(rows[:, column].min() < typed < rows[:, column].max())
    rows[row, column] = round(typed, 1)
    state = fit_pca(rows, 2)
    errors = ((rows - reconstrueer(projecteer(rows, state), state)) ** 2).sum(axis=1)
    runner_up = np.delete(errors, row).max()
    require(errors[row] > 5 * runner_up)

    def error(work: Work) -> Array:
        return errors[int(work["row"])]

    farthest = Slip(
        "farthest_from_mean",
        "This row lies furthest from the mean, but it follows the same pattern as the others.",
        "Look for the row that lies furthest from its own reconstruction.",
        [np.linalg.norm(rows - state["mean"], axis=1).argmax()],
    )
    error_slips = [
        Slip.of(ROOT_TAKEN, lambda work: np.sqrt(error(work))),
        Slip(
            "mean_over_features",
            "You take the mean of the squared differences.",
            "A squared distance is their sum.",
            [lambda work: error(work) / d],
        ),
    ]
    return Draw(
        {"rows": rows},
        f"The simulated table `rows` has {n} rows and {d} features, all in the same unit, so do "
        "not standardise it. The features are mixes of two hidden factors, plus weak noise. One "
        "value was typed wrongly, so its row does not follow the pattern of the others.",
        [
            Part(
                "Which row is it? Give its index, counted from 0 as NumPy does.",
                Step("row", row, [farthest, _counts_from_one(row)]),
                paragraphs(
                    _code(
                        FIT,
                        "V = vectors[:, :2]",
                        "errors = ((centred - centred @ V @ V.T) ** 2).sum(axis=1)",
                    ),
                    f"Two components bring every other row back with a squared error of at most "
                    f"{number(runner_up, 2)}. `errors.argmax()` is {row}.",
                ),
            ),
            Part(
                f"Fit PCA with k = 2 to all {n} rows as they are. Find the squared distance "
                "between that row and its reconstruction.",
                Step("error", error, error_slips, ("row",)),
                f"`errors[{row}]` is {number(errors[row])}.",
            ),
        ],
    )


@kind(
    "The feature in another unit",
    Family.DETECT,
    lesson=10,
    minutes=5,
    hints=(
        "PCA follows the feature with the largest spread, which need not have the largest values.",
        "Look at the entries of PC1, or at the standard deviation of each column.",
        "In outline:\ndivide that column of a copy of the table by 10\n"
        "share = the largest eigenvalue of the new covariance matrix / the sum of all of them",
    ),
)
def other_unit(rng: Rng) -> Draw:
    n, d = 24, 8
    column, longest = rng.permutation(d)[:2]
    spreads = np.array([rng.uniform(4, 9), 3, *[1.2] * (d - 2)])
    in_cm = simulated(rng, n, spreads) @ random_basis(rng, d) + whole(rng, 12, 25, d)
    in_cm[:, longest] += 300
    require(np.ptp(np.log(in_cm.std(axis=0))) < np.log(3) and in_cm.min() > 0)
    rows = (in_cm * np.where(np.arange(d) == column, 10, 1)).round(1)

    def share(table: Array) -> float:
        values = _eigenvalues(table)
        return values[0] / values.sum()

    def corrected(work: Work) -> float:
        return share(rows / np.where(np.arange(d) == work["column"], 10, 1))

    largest_values = Slip(
        "largest_values",
        "This column has the largest values, but its spread is like that of the others.",
        "Centring removes the size of the values. Compare the standard deviations.",
        [longest],
    )
    share_slips = [
        Slip(
            "not_corrected",
            "This is PC1's share in the table as it was given.",
            "Divide the column by 10, and fit PCA again.",
            [share(rows)],
        ),
        Slip(
            "standardised",
            "This is PC1's share in the standardised table.",
            "Change the unit of the one column, and leave the others as they are.",
            [share(rows / rows.std(axis=0))],
        ),
    ]
    return Draw(
        {"rows": rows},
        f"The simulated table `rows` has {d} lengths for each of {n} objects. In centimetres, all "
        "columns would have spreads of a similar size. But one was written down in millimetres.",
        [
            Part(
                "Which column is it? Give its index, counted from 0 as NumPy does.",
                Step("column", column, [largest_values, _counts_from_one(column)]),
                f"`rows.std(axis=0, ddof=1)` is ${vector(rows.std(axis=0, ddof=1), 1)}$. Column "
                f"{column} spreads far more than the others, and PC1 is almost that column alone.",
                points=1,
            ),
            Part(
                "Change that column to centimetres, and do not standardise. Find PC1's share of "
                "the variance, as a decimal from 0 to 1.",
                Step("share", corrected, share_slips, ("column",)),
                paragraphs(
                    _code(
                        "in_cm = rows.copy()",
                        f"in_cm[:, {column}] /= 10",
                        "values = np.linalg.eigvalsh(np.cov(in_cm.T))",
                    ),
                    f"`values.max() / values.sum()` is {number(corrected({'column': column}))}. "
                    f"Before the change, it was {number(share(rows))}.",
                ),
            ),
        ],
    )


KINDS = (hidden_factors, telling_component, mistyped_row, other_unit)
