"""The eigenvalues of noise: their spread, and their upper edge."""

import numpy as np

from pca_exercises.checking.comparing import close, matches, resembles
from pca_exercises.checking.crashes import CARET_NOT_POWER
from pca_exercises.checking.exercise import EDGE_CASES, Case, Exercise, Mistake, Rng
from pca_exercises.checking.stages import Stage, slips
from pca_exercises.further.choosing_k import (
    above_the_edge,
    eigenvalues_of,
    noise_edge,
    noise_spread,
)
from pca_exercises.lessons.lesson12_how_many_components.common import (
    COMPARISON_REVERSED,
    POSITION_NOT_COUNT,
    SPECTRUM,
    course_answer,
)
from pca_exercises.lessons.shared.cases import random_table, table_with_spreads
from pca_exercises.lessons.shared.mistakes import GRAM_MATRIX
from pca_exercises.lessons.shared.pairs import incomplete, matches_items, only_wrong


def _size_cases(rng: Rng) -> list[Case]:
    sizes = [(int(rng.integers(11, 30)), 4), (int(rng.integers(40, 90)), 7), (9, 23)]
    return [Case(f"{n} rows of {d} features", {"n": n, "d": d}) for n, d in sizes]


BRACKETS_MISSING = Mistake(
    "divisor_without_brackets",
    "Brackets are missing in your formula.",
    "Python divides before it adds, and reads a / b * c as (a / b) * c. Put each "
    "sum and each whole divisor in brackets.",
)

NOISE_SPREAD = Exercise(
    "noise_spread",
    "How far the eigenvalues of noise spread",
    matches(noise_spread, "the mean of (λ - 1)², on average over many tables"),
    cases=_size_cases,
    off_limits=course_answer(noise_spread),
    hints=(
        "If C v = λ v, what is (C - I) v? And how many entries of a d × d matrix are not on its "
        "diagonal?",
        "E has the eigenvalues λ - 1. So the sum of all (λ - 1)² is the sum of the squares of "
        "E's entries: d on the diagonal, and d (d - 1) others.",
        "In outline:\ntotal = d * (the average square on the diagonal)\n"
        "      + d * (d - 1) * (the average square elsewhere)\nreturn total / d",
    ),
    mistakes=slips(
        ("n", "d"),
        Stage(
            "squares",
            lambda n: (2 / (n - 1), 1 / (n - 1)),
            {
                Mistake(
                    "divides_by_n",
                    "You divide by n, where the average squares have n - 1.",
                    "Keep n - 1, in brackets. The exercise asks for the exact result.",
                ): lambda n: (2 / n, 1 / n),
                BRACKETS_MISSING: lambda n: (2 / n - 1, 1 / n - 1),
                Mistake(
                    "squared_twice",
                    "You square 2 / (n - 1) and 1 / (n - 1).",
                    "They are already the averages of the squared entries. Add them as they are.",
                ): lambda n: (4 / (n - 1) ** 2, 1 / (n - 1) ** 2),
                Mistake(
                    "diagonal_mistaken",
                    "The entries on the diagonal do not get their own average square.",
                    "Each of the d entries on the diagonal adds 2 / (n - 1), and each other entry "
                    "adds 1 / (n - 1).",
                ): [
                    lambda n: (1 / (n - 1), 1 / (n - 1)),
                    lambda n: (0, 1 / (n - 1)),
                    lambda n: (1 / (n - 1), 2 / (n - 1)),
                ],
            },
        ),
        Stage(
            "counts",
            lambda d: (d, d * (d - 1)),
            {
                Mistake(
                    "entries_miscounted",
                    "You count the entries of E wrongly.",
                    "E has d² entries, and d of them are on the diagonal. Count all the others, "
                    "both above and below it.",
                ): [
                    lambda d: (d, d * d),
                    lambda d: (d, d * (d - 1) / 2),
                    lambda d: (d, (d - 1) ** 2),
                    lambda d: (d, d * d - 1),
                    lambda d: (d, d - 1),
                    lambda d: (d, d),
                    lambda d: (1, d * (d - 1)),
                    lambda d: (d, 0),
                    lambda n: (n, n * (n - 1)),
                ],
                CARET_NOT_POWER: [lambda d: (d, (d ^ 2) - d), lambda d: (d, d ^ 2 - d)],
            },
        ),
        Stage(
            "mean",
            lambda squares, counts, d: np.dot(squares, counts) / d,
            {
                Mistake(
                    "not_divided_by_d",
                    "You do not divide the sum of squares by d, exactly once.",
                    "Step 2 gives the sum over all d eigenvalues. Step 3 asks for their mean.",
                ): [
                    lambda squares, counts: np.dot(squares, counts),
                    lambda squares, counts, d: np.dot(squares, counts) / d**2,
                    lambda squares, counts, d: np.dot(squares, counts) / (d - 1),
                    lambda squares, counts, n: np.dot(squares, counts) / n,
                    lambda squares, counts, d: np.dot(squares, counts) * d,
                    lambda squares, counts, d: squares[0] * counts[0] + squares[1] * counts[1] / d,
                ],
            },
        ),
        Stage(
            "result",
            lambda mean: mean,
            {
                Mistake(
                    "std_not_variance",
                    "You take a square root at the end.",
                    "Return the mean of the squares (λ - 1)² itself.",
                ): lambda mean: np.sqrt(mean),
                Mistake(
                    "spread_converted_again",
                    "After the division by d, you subtract 1, add 1 or square.",
                    "The eigenvalues of E are already λ - 1, and your sum is already one of "
                    "squares. Return its mean as it is.",
                ): [
                    lambda mean: mean - 1,
                    lambda mean: mean + 1,
                    lambda mean: mean**2,
                    lambda mean: (mean - 1) ** 2,
                ],
                Mistake(
                    "approximation_returned",
                    "You return the approximation for large tables, d / n or its root.",
                    "Count the entries exactly, and keep n - 1.",
                ): [lambda n, d: d / n, lambda n, d: np.sqrt(d / n)],
                BRACKETS_MISSING: [
                    lambda n, d: (d + 1) / n - 1,
                    lambda n, d: (d + 1) / n - 2,
                    lambda n, d: d + 1 / (n - 1),
                    lambda n, d: (d + 1) * (n - 1),
                    lambda n, d: d + 1 / n - 1,
                ],
                Mistake(
                    "sizes_swapped",
                    "You use n where d belongs, and d where n belongs.",
                    "E has d rows and d columns. n only sets the size of its entries.",
                ): lambda n, d: noise_spread(d, n),
            },
        ),
    ),
)


def _edge_cases(rng: Rng) -> list[Case]:
    def drawn(n: int, variance: float, multiples: list[float]) -> Case:
        """The eigenvalues are these multiples of the edge."""
        d = len(multiples)
        spreads = np.sqrt(noise_edge(n, d, variance) * np.array(multiples))
        rows = table_with_spreads(rng, n, list(spreads)) + rng.uniform(20, 40, d)
        return Case(f"{n} rows of {d} features", {"rows": rows, "noise_variance": variance})

    def variance(low: float, high: float) -> float:
        return round(rng.uniform(low, high), 2)

    wide = {"rows": random_table(rng, 4, 9), "noise_variance": 2.0}
    return [
        drawn(9, variance(2, 3), [1.3, 1.03, 0.2, 0.1, 0.05]),
        drawn(14, variance(0.1, 0.3), [40, 4, 1.5, 0.97]),
        drawn(11, variance(4, 9), [0.97, 0.6, 0.3]),
        drawn(8, variance(0.4, 0.7), [30, 2, 1.3]),
        Case("more features than rows", wide, EDGE_CASES, advice="n counts the rows, also here."),
    ]


ABOVE_THE_EDGE = Exercise(
    "above_the_edge",
    "The noise edge",
    matches_items(
        above_the_edge,
        edge="the noise edge for this shape and this variance",
        k="the number of eigenvalues of C above the edge",
    ),
    cases=_edge_cases,
    model=above_the_edge,
    off_limits=course_answer(above_the_edge),
    hints=(
        "If you multiply a table by 3, what happens to its variances, and to its eigenvalues?",
        "Eigenvalues are variances, so the edge grows in proportion to the noise variance. The "
        "sum of an array of True and False counts the True ones.",
        "In outline:\nn, d = rows.shape\nedge = noise_variance * the formula for variance 1\n"
        "k = how many of eigenvalues_of(rows) are greater than edge",
    ),
    mistakes=(
        incomplete(above_the_edge, "edge", "k"),
        Mistake(
            "results_swapped",
            "You return `k` first, and `edge` second.",
            "Return them in the order (edge, k).",
            (lambda rows, variance: above_the_edge(rows, variance)[::-1],),
            lambda value, _case: value[0] % 1 == 0 and value[1] % 1 != 0,
        ),
        *slips(
            ("rows", "noise_variance"),
            Stage(
                "ratio",
                lambda rows: rows.shape[1] / len(rows),
                {
                    Mistake(
                        "ratio_inverted",
                        "You use n / d in place of d / n.",
                        "rows.shape is (n, d). More rows must bring the edge down.",
                    ): lambda rows: len(rows) / rows.shape[1],
                    Mistake(
                        "ratio_with_n_minus_1",
                        "You use d / (n - 1) in the formula of the edge.",
                        "The edge is a limit for large tables, and is written with d / n.",
                    ): lambda rows: rows.shape[1] / (len(rows) - 1),
                },
            ),
            Stage(
                "unit_edge",
                lambda ratio: (1 + ratio**0.5) ** 2,
                {
                    Mistake(
                        "edge_formula_miscopied",
                        "Your formula is not (1 + √(d/n))²: an operator or a bracket differs.",
                        "Divide d by n with `/`, take the root, add 1, and square the whole sum.",
                    ): [
                        lambda ratio: 1 + ratio**0.5,
                        lambda ratio: (1 + ratio) ** 2,
                        lambda ratio: 1 + ratio,
                        lambda ratio: (1 + (ratio // 1) ** 0.5) ** 2,
                        lambda ratio: (1 - ratio**0.5) ** 2,
                        lambda ratio: (1 + ratio**0.5) * 2,
                        lambda ratio: (1 + ratio / 2) ** 2,
                        lambda rows: (1 + rows.shape[1] ** 0.5 / len(rows)) ** 2,
                    ],
                },
            ),
            Stage(
                "edge",
                lambda unit_edge, noise_variance: noise_variance * unit_edge,
                {
                    Mistake(
                        "noise_variance_ignored",
                        "Your edge is that of noise with variance 1.",
                        "Eigenvalues are variances. Twice the noise variance gives twice the edge.",
                    ): lambda unit_edge: unit_edge,
                    Mistake(
                        "noise_variance_misapplied",
                        "Your edge is not in proportion to the noise variance.",
                        "Eigenvalues are variances. Multiply the whole edge by `noise_variance` "
                        "itself, and not by its root or its square.",
                    ): [
                        lambda unit_edge, noise_variance: unit_edge * noise_variance**0.5,
                        lambda unit_edge, noise_variance: unit_edge * noise_variance**2,
                        lambda unit_edge, noise_variance: unit_edge / noise_variance,
                        lambda unit_edge, noise_variance: unit_edge + noise_variance,
                        lambda unit_edge, noise_variance: unit_edge + noise_variance - 1,
                        lambda ratio, noise_variance: (noise_variance + ratio**0.5) ** 2,
                        lambda ratio, noise_variance: (noise_variance**0.5 + ratio**0.5) ** 2,
                        lambda ratio, noise_variance: (1 + (noise_variance * ratio) ** 0.5) ** 2,
                    ],
                },
                agrees=lambda value, edge: resembles(value[0], edge),
            ),
            SPECTRUM,
            Stage(
                "values",
                lambda spectrum, rows: spectrum(rows),
                {
                    GRAM_MATRIX: [
                        lambda rows: eigenvalues_of(rows.T),
                        lambda rows: eigenvalues_of((rows - rows.mean(axis=0)).T),
                    ],
                    Mistake(
                        "variances_not_eigenvalues",
                        "You compare the variances of the columns with the edge.",
                        "Compare the eigenvalues of C, which `eigenvalues_of` gives.",
                    ): [lambda rows: rows.var(axis=0, ddof=1), lambda rows: rows.var(axis=0)],
                },
            ),
            Stage(
                "k",
                lambda values, edge: (values > edge).sum(),
                {
                    COMPARISON_REVERSED: lambda values, edge: (values < edge).sum(),
                    POSITION_NOT_COUNT: [
                        lambda values, edge: (values > edge).sum() + 1,
                        lambda values, edge: (values > edge).sum() - 1,
                    ],
                    Mistake(
                        "all_above_not_counted",
                        "When every eigenvalue is above the edge, your k is not d.",
                        "A search for the first one below the edge finds none then. Count them.",
                    ): [
                        lambda values, edge: (values > edge).argmin(),
                        lambda values, edge: min((values > edge).sum(), len(values) - 1),
                    ],
                    Mistake(
                        "not_counted",
                        "You do not count the eigenvalues that are above the edge.",
                        "`values > edge` is an array of True and False. Its `.sum()` is the count.",
                    ): [
                        lambda values, edge: (values > edge).astype(int),
                        lambda values, edge: values[values > edge].sum(),
                        lambda values: len(values),
                        lambda values, edge: values[values > edge],
                        lambda values, edge: np.flatnonzero(values > edge),
                        lambda: 1,
                    ],
                    Mistake(
                        "compared_with_other_value",
                        "You return the edge, but compare the eigenvalues with another number.",
                        "Count those that are greater than the edge which you return.",
                    ): [
                        lambda values, noise_variance: (values > noise_variance).sum(),
                        lambda values, unit_edge: (values > unit_edge).sum(),
                    ],
                },
            ),
            Stage(
                "result",
                lambda edge, k: (edge, k),
                agrees=lambda value, k: close(np.ravel(value[1]), np.ravel(k)),
            ),
        ),
        only_wrong(
            above_the_edge,
            1,
            Mistake(
                "other_count",
                "Your edge is right, but you do not count the eigenvalues of C that are above it.",
                "Take them from `eigenvalues_of`, and count those that are greater than the edge.",
            ),
        ),
    ),
)
