"""Directions, scores and the way back: notebooks 02 and 03."""

import numpy as np

from pca_exercises.checking.exercise import Rng
from pca_exercises.checking.steps import Slip, Step
from pca_exercises.lessons.shared.mistakes import ROOT_TAKEN
from pca_exercises.problems.easy_numbers import (
    basis_of_four,
    covariance_along,
    signs,
    small_direction,
    three_four,
    whole,
)
from pca_exercises.problems.kind import Draw, Family, Part, kind, require
from pca_exercises.problems.writing import (
    equals,
    matrix,
    number,
    paragraphs,
    products,
    squares,
    table,
    term,
    vector,
)
from pca_exercises.reference import Array


@kind(
    "The variance along a direction",
    Family.PENCIL,
    lesson=2,
    minutes=3,
    hints=(
        "C knows the variance in every direction, so you do not need the points.",
        "The variance along a unit vector v is vᵀCv. Turning the axes keeps the total variance.",
        "In outline:\nwork out the vector Cv, and take its dot product with v\n"
        "across = the sum of C's diagonal - along",
    ),
)
def variance_along(rng: Rng) -> Draw:
    (a, c), b = whole(rng, 3, 15, 2), whole(rng, 1, 7) * signs(rng)
    require(a * c > b * b)
    cov, v = np.array([[a, b], [b, c]]), three_four(rng) / 5
    along, cross = v @ cov @ v, b * v[0] * v[1]
    along_slips = [
        Slip(
            "covariance_left_out",
            "You use the two variances, and leave the covariance out.",
            "Multiply v by the whole matrix, and then take the dot product with v.",
            [along - 2 * cross],
        ),
        Slip(
            "covariance_once",
            "You count the covariance once.",
            "It stands in C twice, so it comes into vᵀCv twice.",
            [along - cross],
        ),
        Slip(
            "minus_sign_lost",
            "The terms with the covariance have the wrong sign.",
            "Keep the signs of the covariance and of both entries of v.",
            [along - 4 * cross],
        ),
        Slip(
            "length_of_cv",
            "This is the length of Cv, which is the variance only along an eigenvector.",
            "Take the dot product of Cv with v.",
            [np.linalg.norm(cov @ v)],
        ),
    ]
    across_slips = [
        Slip(
            "same_in_every_direction",
            "You give the variance along v again.",
            "The variances along two perpendicular directions add up to the total variance.",
            [lambda work: work["along"]],
        ),
        Slip(
            "covariances_in_total",
            "Your total variance includes the covariances.",
            "The total variance is the sum of the diagonal only.",
            [lambda work: cov.sum() - work["along"]],
        ),
    ]
    return Draw(
        {"cov": cov, "v": v},
        f"A cloud has the covariance matrix $C = {matrix(cov)}$. The vector $v = {vector(v)}$ "
        "has length 1.",
        [
            Part(
                "Find the cloud's variance along $v$.",
                Step("along", along, along_slips),
                paragraphs(
                    rf"$Cv = ({products(cov[0], v)},\ {products(cov[1], v)}) {equals(cov @ v)}$.",
                    rf"$v^\top C v = {products(v, cov @ v)} {equals(along)}$.",
                ),
            ),
            Part(
                "Find its variance along a direction that is perpendicular to $v$.",
                Step("across", lambda work: a + c - work["along"], across_slips, ("along",)),
                f"The two variances add up to the total variance, ${a} + {c} = {a + c}$. "
                f"So it is ${a + c} - {number(along)} {equals(a + c - along)}$.",
                points=1,
            ),
        ],
    )


@kind(
    "Recognising an eigenvector",
    Family.PENCIL,
    lesson=2,
    minutes=4,
    hints=(
        "C only stretches an eigenvector, and turns every other vector.",
        "Work out Cv for each of the vectors.",
        "Divide each entry of Cv by the same entry of v. For an eigenvector, both give λ.",
    ),
)
def which_eigenvector(rng: Rng) -> Draw:
    direction = small_direction(rng)
    cov = covariance_along(rng, direction)
    candidates = [(p, q) for p in (2, 3, 4) for q in (-4, -3, -2, -1, 1, 2, 3, 4) if abs(q) != p]
    vectors = rng.choice(candidates, 5, replace=False)
    images = vectors @ cov
    ratios = images / vectors
    is_eigenvector = np.isclose(*ratios.T)
    require(is_eigenvector.sum() == 1)
    place = np.argmax(is_eigenvector)
    v, value = vectors[place], ratios[place, 0]
    turned = Slip(
        "vector_is_turned",
        "C turns this vector: the two entries of Cv are different multiples of its entries.",
        "Test both entries. They must grow by the same factor.",
        np.flatnonzero(~is_eigenvector) + 1,
    )
    value_slips = [
        Slip(
            "entry_of_cv",
            "This is the first entry of Cv.",
            "Divide it by the first entry of v, to get the factor.",
            [images[place, 0]],
        ),
        Slip(
            "not_unit_length",
            "This is vᵀCv, which is the eigenvalue only if v has length 1.",
            "Ask by which factor C stretches v.",
            [v @ cov @ v],
        ),
        Slip(
            "diagonal_entry_not_eigenvalue",
            "This is an entry of C's diagonal: the variance along one of the old axes.",
            "Ask by which factor C stretches v.",
            np.diag(cov),
        ),
    ]
    heading, listed = ["number", *range(1, 6)], ["$v$", *(f"${vector(each)}$" for each in vectors)]
    return Draw(
        {"cov": cov, "vectors": vectors},
        paragraphs(
            f"Exactly one of these five vectors is an eigenvector of $C = {matrix(cov)}$.",
            table(heading, listed),
        ),
        [
            Part(
                "Which one is it? Give its number.",
                Step("number", place + 1, [turned]),
                paragraphs(
                    table(heading, listed, ["$Cv$", *(f"${vector(each)}$" for each in images)]),
                    f"Only for number {place + 1} is $Cv$ a multiple of $v$.",
                ),
                points=1,
            ),
            Part(
                "Find its eigenvalue.",
                Step("eigenvalue", value, value_slips),
                rf"${vector(images[place])} = {number(value)} \cdot {vector(v)}$, "
                rf"so $\lambda {equals(value)}$.",
            ),
        ],
    )


def _state_table(mean: Array, components: Array) -> str:
    return paragraphs(
        "PCA was fitted to a table with four features. These are its mean and components.",
        table(
            ["feature", "$x_1$", "$x_2$", "$x_3$", "$x_4$"],
            ["mean", *mean],
            ["PC1", *components[:, 0]],
            ["PC2", *components[:, 1]],
        ),
    )


@kind(
    "The scores of a new row",
    Family.PENCIL,
    lesson=3,
    minutes=4,
    hints=(
        "A score is a position along a component, measured from the mean.",
        "Subtract the stored mean from the row. Then take one dot product for each component.",
        "In outline:\ncentred = row - mean\nscores = [centred·PC1, centred·PC2]",
    ),
)
def scores(rng: Rng) -> Draw:
    mean, components = whole(rng, 6, 15, 4), basis_of_four(rng)[:, :2]
    centred = whole(rng, 1, 6, 4) * signs(rng, 4)
    row, z = mean + centred, centred @ components
    slips = [
        Slip(
            "not_centred",
            "You project the row as it was measured.",
            "Subtract the stored mean first: scores are measured from the mean.",
            [row @ components],
        ),
        Slip(
            "own_mean",
            "You centre the new row on its own mean, so nothing is left of it.",
            "Use the stored mean, which belongs to the training rows.",
            [np.zeros(2)],
        ),
        Slip(
            "mean_added",
            "You add the mean to the row.",
            "Subtract it, to get the row's deviations.",
            [(row + mean) @ components],
        ),
        Slip(
            "subtracted_backwards",
            "Both signs are reversed: you take the mean minus the row.",
            "The components are given here, so their signs are fixed. Take the row minus the mean.",
            [-z],
        ),
    ]
    return Draw(
        {"mean": mean, "components": components, "row": row},
        _state_table(mean, components),
        [
            Part(
                f"Find the scores of the new row ${vector(row)}$ on PC1 and PC2.",
                Step("scores", z, slips, entries=[("PC1", "PC2")]),
                paragraphs(
                    f"The row minus the stored mean is ${vector(centred)}$.",
                    *(
                        f"On PC{j + 1}: ${products(centred, components[:, j])} {equals(z[j])}$."
                        for j in range(2)
                    ),
                ),
            )
        ],
    )


@kind(
    "The way back from the scores",
    Family.PENCIL,
    lesson=3,
    minutes=4,
    hints=(
        "Start at the mean, and walk along each component as far as its score says.",
        "Multiply each component by its score, and add both to the mean.",
        "In outline:\nback = mean + z1·PC1 + z2·PC2\n"
        "error = the sum of the four squares of (row - back)",
    ),
)
def way_back(rng: Rng) -> Draw:
    mean, basis = whole(rng, 10, 20, 4), basis_of_four(rng)
    components = basis[:, :2]
    z, dropped = whole(rng, 2, 9, 2) * signs(rng, 2), whole(rng, 1, 8, 2) * signs(rng, 2) / 2
    back = mean + components @ z
    row = (back + basis[:, 2:] @ dropped).round(1)
    back_slips = [
        Slip(
            "mean_not_added_back",
            "Your row is still centred.",
            "Add the mean: the walk starts there.",
            [back - mean],
        ),
        Slip(
            "mean_subtracted",
            "You subtract the mean on the way back too.",
            "The way back undoes the centring, so add the mean.",
            [back - 2 * mean],
        ),
        Slip(
            "first_component_only",
            "You walk along PC1 only.",
            "Both components are kept, so add the walk along PC2.",
            [mean + z[0] * components[:, 0]],
        ),
        Slip(
            "scores_swapped",
            "You multiply each component by the other one's score.",
            "The first score belongs to PC1.",
            [mean + components @ z[::-1]],
        ),
    ]
    error_slips = [
        Slip.of(ROOT_TAKEN, lambda work: np.linalg.norm(row - work["back"])),
        Slip(
            "mean_over_features",
            "You take the mean of the four squared differences.",
            "A squared distance is their sum.",
            [lambda work: np.mean((row - work["back"]) ** 2)],
        ),
    ]
    return Draw(
        {"mean": mean, "components": components, "scores": z, "row": row},
        paragraphs(_state_table(mean, components), f"A row has the scores ${vector(z)}$."),
        [
            Part(
                "Find its reconstruction.",
                Step("back", back, back_slips, entries=[("x1", "x2", "x3", "x4")]),
                rf"${vector(mean)} + {term(z[0])} \cdot \text{{PC1}} + {term(z[1])} \cdot "
                rf"\text{{PC2}} {equals(back)}$.",
            ),
            Part(
                f"The row itself was ${vector(row)}$. Find its squared distance to the "
                "reconstruction.",
                Step("error", lambda w: np.sum((row - w["back"]) ** 2), error_slips, ("back",)),
                f"Square the four differences, and add up: "
                f"${squares(row - back)} {equals(dropped @ dropped)}$.",
                points=1,
            ),
        ],
    )


KINDS = (variance_along, which_eigenvector, scores, way_back)
