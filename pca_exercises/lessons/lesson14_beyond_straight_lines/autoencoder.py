"""A linear autoencoder: its gradients, and gradient descent."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pca_exercises.checking.comparing import (
    Fault,
    expect_close,
    numbers,
    resembles,
    shape_complaint,
    unpack,
)
from pca_exercises.checking.exercise import EDGE_CASES, Case, Exercise, Mistake, Rng, own_work
from pca_exercises.checking.stages import Rule, Stage, slips
from pca_exercises.further.nonlinear import autoencoder_gradients, train_autoencoder
from pca_exercises.lessons.shared.axes import is_multiple
from pca_exercises.lessons.shared.moments import centre
from pca_exercises.lessons.shared.pairs import incomplete, matches_items, only_wrong
from pca_exercises.reference import Array

Pair = tuple[Array, Array]
Descent = Callable[[Array, Array], Pair]


def _network(rng: Rng, n: int, d: int, k: int) -> dict[str, Any]:
    return {
        "centred": centre(rng.uniform(-2, 2, (n, d))),
        "encoder": rng.uniform(-0.7, 0.7, (d, k)).round(2),
        "decoder": rng.uniform(-0.7, 0.7, (k, d)).round(2),
    }


def _gradient_cases(rng: Rng) -> list[Case]:
    return [
        Case("d = 3 and k = 2", _network(rng, 5, 3, 2)),
        Case("n = d = k = 3", _network(rng, 3, 3, 3)),  # a wrong product runs here
        Case("d = 5 and k = 3", _network(rng, 8, 5, 3)),
        Case("d = 2 and k = 1", _network(rng, 4, 2, 1), EDGE_CASES),
    ]


WRONG_FACTOR: dict[Mistake, Rule | list[Rule]] = {
    Mistake(
        "gradient_negated",
        "A gradient has the opposite sign.",
        "The gradient points to where the loss grows. The residual is X E D - X, in this order.",
    ): [lambda n: -2 / n, lambda n: -1 / n, lambda: -2, lambda: -1],
    Mistake(
        "factor_2_left_out",
        "The factor 2 is missing from a gradient.",
        "It comes from the derivative of a square.",
    ): [lambda n: 1 / n, lambda: 1],
    Mistake(
        "wrong_divisor_of_loss",
        "You do not divide a gradient by n, the number of rows.",
        "The loss is a plain mean over the rows, so both gradients have the factor 2 / n.",
    ): [
        lambda: 2,
        lambda n: 2 / (n - 1),
        lambda centred: 2 / centred.size,
        lambda centred: 2 / centred.shape[1],
        lambda n: 2 * n,
        lambda n: 1 / (2 * n),
    ],
}
WRONG_CHAIN = Mistake(
    "wrong_factors_in_gradient",
    "The matrices on the two sides of the residual are not those that the rule gives.",
    "For E, the matrix on its left is X and that on its right is D. For D, the matrix on its left "
    "is X E. Each of them appears transposed, on the same side.",
)


def _are_multiples(value: Any, case: Case) -> bool:
    pairs = list(zip(value, autoencoder_gradients(*case.args.values()), strict=True))
    return all(is_multiple(*pair) for pair in pairs) and not all(resembles(*pair) for pair in pairs)


AUTOENCODER_GRADIENTS = Exercise(
    "autoencoder_gradients",
    "The gradients of a linear autoencoder",
    matches_items(
        autoencoder_gradients,
        for_encoder="the gradient of the loss with respect to the encoder",
        for_decoder="the gradient of the loss with respect to the decoder",
    ),
    cases=_gradient_cases,
    model=autoencoder_gradients,
    off_limits=own_work(autoencoder_gradients),
    shapes="Here the residual has the shape (n, d), and the gradients have (d, k) and (k, d). An "
    "identity matrix changes nothing, so leave it out.",
    hints=(
        "In X E D, what stands to the left of E, and what to its right? And for D?",
        "For E, take A = X and B = D. For D, take A = X E, and let B be the identity matrix. "
        "Each gradient has the shape of its own matrix.",
        "In outline:\ncodes = centred @ encoder\nresiduals = codes @ decoder - centred\n"
        "for_encoder = 2 / n times centred.T @ residuals @ decoder.T\n"
        "for_decoder = the same rule, with codes on the left and nothing on the right",
    ),
    mistakes=(
        *slips(
            ("centred", "encoder", "decoder"),
            Stage("n", lambda centred: len(centred)),
            Stage(
                "order",
                lambda: 1,
                {
                    Mistake(
                        "results_swapped",
                        "You return the decoder's gradient first.",
                        "Return them in the order (for_encoder, for_decoder).",
                    ): lambda: -1,
                },
            ),
            Stage(
                "residuals",
                lambda centred, encoder, decoder: centred @ encoder @ decoder - centred,
                {
                    Mistake(
                        "wrong_residual",
                        "Your residual is not the reconstruction minus the table.",
                        "Use X E D - X as it is, without a square.",
                    ): [
                        lambda centred, encoder, decoder: centred @ encoder @ decoder,
                        lambda centred, encoder, decoder: (
                            (centred @ encoder @ decoder - centred) ** 2
                        ),
                        lambda centred, encoder: centred @ encoder @ encoder.T - centred,
                    ],
                },
            ),
            Stage("first_factor", lambda n: 2 / n, WRONG_FACTOR),
            Stage(
                "first",
                lambda centred, residuals, decoder: centred.T @ residuals @ decoder.T,
                {
                    WRONG_CHAIN: [
                        lambda centred, residuals, encoder: centred.T @ residuals @ encoder,
                        lambda centred, residuals, decoder: residuals.T @ centred @ decoder.T,
                        lambda centred, residuals: centred.T @ residuals,
                        lambda residuals, decoder: residuals @ decoder.T,
                        lambda centred, residuals, decoder: centred.T @ residuals @ decoder,
                        lambda centred, residuals, decoder: centred @ residuals @ decoder,
                    ],
                },
                agrees=lambda value, order, first_factor, first: resembles(
                    value[::order][0], first_factor * first
                ),
            ),
            Stage("second_factor", lambda n: 2 / n, WRONG_FACTOR),
            Stage(
                "second",
                lambda centred, residuals, encoder: (centred @ encoder).T @ residuals,
                {
                    WRONG_CHAIN: [
                        lambda centred, residuals, decoder: decoder @ centred.T @ residuals,
                        lambda centred, residuals, encoder: encoder.T @ residuals.T @ centred,
                        lambda centred, residuals, encoder: centred.T @ encoder.T @ residuals,
                        lambda centred, residuals: centred.T @ residuals,
                    ],
                },
            ),
            Stage(
                "result",
                lambda order, first_factor, first, second_factor, second: (
                    first_factor * first,
                    second_factor * second,
                )[::order],
            ),
        ),
        incomplete(autoencoder_gradients, "for_encoder", "for_decoder"),
        Mistake(
            "gradients_wrongly_scaled",
            "Your matrix products are right, but the number in front of them is not.",
            "It is 2 / n for both gradients, where n is the number of rows.",
            (lambda *arguments: [1.37 * each for each in autoencoder_gradients(*arguments)],),
            _are_multiples,
        ),
        only_wrong(
            autoencoder_gradients,
            0,
            Mistake(
                "wrong_encoder_gradient",
                "The decoder's gradient is right, but you apply the rule wrongly to the encoder.",
                "For E, the rule has A = X and B = D. Both appear transposed.",
            ),
        ),
        only_wrong(
            autoencoder_gradients,
            1,
            Mistake(
                "wrong_decoder_gradient",
                "The encoder's gradient is right, but you apply the rule wrongly to the decoder.",
                "For D, the rule has A = X E, which is transposed as a whole, and B is the "
                "identity matrix.",
            ),
        ),
    ),
)


def _judge_training(value: Any, case: Case) -> None:
    """By the product, which holds both subspaces and is the same for every basis of the codes."""
    pair = []
    for name, item in zip(("encoder", "decoder"), unpack(value, "encoder", "decoder"), strict=True):
        pair.append(numbers(f"`{name}`", item))
        if pair[-1].shape != case.args[name].shape:
            raise Fault(shape_complaint(f"`{name}`", pair[-1], case.args[name].shape))
    expect_close(
        "`encoder @ decoder`",
        np.matmul(*pair),
        np.matmul(*train_autoencoder(*case.args.values())),
        case.tolerance,
        meaning="as it is after exactly that many steps",
    )


def _training_cases(rng: Rng) -> list[Case]:
    tiny = _network(rng, 4, 2, 1)
    tiny |= {"encoder": np.array([[1e-9], [2e-9]]), "decoder": np.array([[3e-9, 1e-9]])}
    return [
        Case("3 steps", {**_network(rng, 5, 3, 2), "rate": 0.05, "steps": 3}),
        Case("8 steps", {**_network(rng, 8, 5, 2), "rate": 0.03, "steps": 8}),
        Case("one step", {**_network(rng, 4, 2, 1), "rate": 0.1, "steps": 1}, EDGE_CASES),
        Case(
            "a start very near 0",
            {**tiny, "rate": 0.1, "steps": 5},
            EDGE_CASES,
            advice="Do all the steps, even if the loss hardly changes at first.",
        ),
    ]


def _moving(centred: Array, *turns: tuple[float, float]) -> Descent:
    """In each turn, the gradients are found anew, and each matrix moves at its own rate."""

    def step(encoder: Array, decoder: Array) -> Pair:
        for first, second in turns:
            gradients = autoencoder_gradients(centred, encoder, decoder)
            encoder, decoder = encoder - first * gradients[0], decoder - second * gradients[1]
        return encoder, decoder

    return step


def _always_by(gradients: Pair, size: float) -> Descent:
    return lambda encoder, decoder: (encoder - size * gradients[0], decoder - size * gradients[1])


def _only_the_step(centred: Array, size: float) -> Descent:
    def step(encoder: Array, decoder: Array) -> Pair:
        for_encoder, for_decoder = autoencoder_gradients(centred, encoder, decoder)
        return -size * for_encoder, -size * for_decoder

    return step


def _last_gradients(
    centred: Array, encoder: Array, decoder: Array, rate: float, steps: int
) -> Pair:
    return autoencoder_gradients(
        centred, *train_autoencoder(centred, encoder, decoder, rate, steps - 1)
    )


def _trained(encoder: Array, decoder: Array, step: Descent, count: int) -> Pair:
    for _ in range(count):
        encoder, decoder = step(encoder, decoder)
    return encoder, decoder


TRAIN_AUTOENCODER = Exercise(
    "train_autoencoder",
    "Gradient descent",
    _judge_training,
    cases=_training_cases,
    model=train_autoencoder,
    off_limits=own_work(train_autoencoder),
    shapes="Here the first gradient is the encoder's, of shape (d, k), and the second is the "
    "decoder's, of shape (k, d).",
    hints=(
        "The gradient points to where the loss grows. Which way must you go?",
        "Call `autoencoder_gradients` once in each step. `encoder -= ...` would change the "
        "caller's array, so write `encoder = encoder - ...`.",
        "In outline:\nrepeat steps times:\n    find both gradients at the current matrices\n"
        "    subtract rate times its gradient from each matrix\nreturn encoder, decoder",
    ),
    mistakes=(
        Mistake(
            "results_swapped",
            "You return a matrix of the decoder's shape first.",
            "Return the tuple (encoder, decoder), in the shapes in which you got them.",
            (lambda *arguments: train_autoencoder(*arguments)[::-1],),
            lambda value, case: np.shape(value[0]) == case.args["decoder"].shape,
        ),
        *slips(
            ("centred", "encoder", "decoder", "rate", "steps"),
            Stage(
                "size",
                lambda rate: rate,
                {
                    Mistake(
                        "gradient_added",
                        "You move along the gradient, so the loss grows.",
                        "Subtract `rate` times the gradient.",
                    ): lambda rate: -rate,
                    Mistake(
                        "wrong_step_size",
                        "Your steps are not `rate` times the gradient of the loss.",
                        "Use `autoencoder_gradients`, which has the factor 2 / n already, and "
                        "multiply its results by `rate`.",
                    ): [
                        lambda: 1,
                        lambda rate: rate / 2,
                        lambda rate, centred: rate / len(centred),
                        lambda rate, centred: rate * len(centred),
                    ],
                },
            ),
            Stage(
                "step",
                lambda centred, size: _moving(centred, (size, size)),
                {
                    Mistake(
                        "moved_in_turns",
                        "You move one matrix, and only then find the gradient for the other.",
                        "Find both gradients first, and then move both matrices.",
                    ): [
                        lambda centred, size: _moving(centred, (size, 0), (0, size)),
                        lambda centred, size: _moving(centred, (0, size), (size, 0)),
                    ],
                    Mistake(
                        "not_both_moved",
                        "You do not move both matrices against their gradients.",
                        "In each step, subtract from the encoder and from the decoder, and keep "
                        "the results for the next step.",
                    ): [
                        lambda centred, size: _moving(centred, (size, 0)),
                        lambda centred, size: _moving(centred, (0, size)),
                        lambda centred, size: _moving(centred, (size, -size)),
                        lambda centred: _moving(centred),
                    ],
                    Mistake(
                        "matrices_replaced",
                        "You replace each matrix by its step, and lose its old value.",
                        "Write `encoder = encoder - ...`, and the same for the decoder.",
                    ): _only_the_step,
                    Mistake(
                        "stale_gradients",
                        "You use the gradients of the start in every step.",
                        "Find them again inside the loop, from the newest matrices.",
                    ): lambda centred, encoder, decoder, size: _always_by(
                        autoencoder_gradients(centred, encoder, decoder), size
                    ),
                },
            ),
            Stage(
                "count",
                lambda steps: steps,
                {
                    Mistake(
                        "wrong_number_of_steps",
                        "You do not do exactly `steps` steps, each from the result of the last.",
                        "Use `range(steps)`, keep the new matrices, and return after the loop.",
                    ): [lambda steps: steps - 1, lambda steps: steps + 1, lambda: 1],
                },
            ),
            Stage(
                "result",
                _trained,
                agrees=lambda value, result: np.allclose(
                    np.matmul(*value), np.matmul(*result), atol=0, equal_nan=True
                ),
            ),
        ),
        Mistake(
            "gradients_returned",
            "You return the last gradients.",
            "Return the trained encoder and decoder.",
            (_last_gradients,),
        ),
        incomplete(train_autoencoder, "encoder", "decoder"),
    ),
)
