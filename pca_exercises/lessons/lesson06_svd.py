"""06: PCA through the singular value decomposition."""

from typing import Any

import numpy as np

from pca_exercises.checking.comparing import Fault, close
from pca_exercises.checking.exercise import Case, Exercise, Mistake, Rng, own_work
from pca_exercises.lessons.cases import random_table, table_with_spreads
from pca_exercises.lessons.state_mistakes import state_mistakes
from pca_exercises.lessons.states import STATE_KEYS, case_with_k, fitting_cases, judge_state, truth
from pca_exercises.reference import fit_pca, fit_pca_svd

ILL_CONDITIONED = "spreads from 1 down to 1e-9"


def _svd_cases(rng: Rng) -> list[Case]:
    return [
        *fitting_cases(rng),
        case_with_k("k = n on wide data", random_table(rng, 3, 5), 3, "k may be min(n, d)."),
        case_with_k(ILL_CONDITIONED, table_with_spreads(rng, 8, [1, 1e-3, 1e-8, 1e-9]), 2, ""),
    ]


def _keeps_small_eigenvalues(state: Any, case: Case) -> bool:
    exact = fit_pca_svd(*case.args.values())["eigenvalues"]
    return close(state["eigenvalues"], exact, 1e-3, scale=exact)


def _judge_svd_state(value: Any, case: Case) -> None:
    judge_state(value, case)
    if case.label == ILL_CONDITIONED and not _keeps_small_eigenvalues(value, case):
        exact = fit_pca_svd(*case.args.values())["eigenvalues"]
        what = "The smallest eigenvalues should have their leading digits right too."
        raise Fault(what, np.asarray(value["eigenvalues"]), exact)


FIT_PCA_SVD = Exercise(
    "fit_pca_svd",
    "Fitting PCA with the SVD",
    _judge_svd_state,
    cases=_svd_cases,
    fields=STATE_KEYS,
    off_limits=own_work(fit_pca_svd),
    hints=(
        "Decompose the centred table itself. No covariance matrix is needed at any point.",
        "The components are the first k rows of Vt, stood upright as columns. An eigenvalue is "
        "σ² / (n - 1). A thin SVD gives only min(n, d) of them, and the state holds d.",
        "In outline:\nmean, centred = as in covariance_matrix\n"
        "u, sigma, vt = the thin SVD of centred\n"
        "eigenvalues = d zeros, with the first len(sigma) filled in from sigma\n"
        "return a dict of the mean, k rows of vt as columns, and the eigenvalues",
    ),
    mistakes=(
        *state_mistakes(without=("global_mean", "correlation_not_covariance", "not_sorted")),
        Mistake(
            "forms_covariance",
            "Your results are right on ordinary data, but the smallest eigenvalues are lost.",
            "That happens when X.T @ X is formed, which squares the condition number, or when "
            "small values are set to 0. Take the SVD of the centred rows themselves.",
            (fit_pca,),
            lambda state, case: (
                case.label == ILL_CONDITIONED
                and close(state["eigenvalues"], truth(case)[1])
                and not _keeps_small_eigenvalues(state, case)
            ),
            sporadic=True,
        ),
    ),
)

EXERCISES = (FIT_PCA_SVD,)
