"""What answers earn against a paper's key, without a class around it."""

from functools import cache
from itertools import permutations

import numpy as np
import pytest

from pca_exercises.checking.answer_key import Outcome
from pca_exercises.exams.exam import decode_paper, encode_paper
from pca_exercises.exams.follow_through import EARNS_POINTS, judge_question
from pca_exercises.exams.issuing import DEFAULT_KINDS, DEFAULT_PENCIL_KINDS
from pca_exercises.exams.paper import as_question, draw_paper
from pca_exercises.problems import KINDS
from pca_exercises.problems.bank import BANK
from tests.exams.cheating import best_guess, model_answers, share_earned


@cache
def papers(*kinds, count=1):
    drawn = (draw_paper(b"seeded", [BANK[k] for k in kinds], i) for i in range(1, count + 1))
    return [decode_paper(encode_paper(paper)) for paper in drawn]


def outcomes(paper, **answers):
    values = {f"q1_{step}": value for step, value in answers.items()}
    return {part.step: found.outcome for part, found in judge_question(paper.questions[0], values)}


def data_of(paper):
    names = {"np": np}
    exec(paper.questions[0].data, names)
    return names


@pytest.mark.parametrize("kinds", [DEFAULT_KINDS, DEFAULT_PENCIL_KINDS])
def test_the_default_paper_takes_about_45_minutes_and_spans_the_course(kinds):
    assert 42 <= sum(BANK[kind].minutes for kind in kinds) <= 48
    assert {BANK[kind].lesson for kind in kinds} >= set(range(1, 10))


def test_a_neighbours_answers_and_the_best_guess_earn_less_than_a_fifth():
    drawn = papers(*DEFAULT_KINDS, count=12)
    assert [share_earned(paper, model_answers(paper)) for paper in drawn] == [1] * 12
    pairs = list(permutations(drawn, 2))[::4]
    assert np.mean([share_earned(own, model_answers(other)) for own, other in pairs]) < 0.2
    assert np.mean([share_earned(paper, best_guess(drawn[:6])) for paper in drawn[6:]]) < 0.2


@pytest.mark.parametrize("kind", KINDS)
def test_every_step_that_follows_from_a_named_slip_earns_its_points(kind):
    """The steps are worked by their own rules, from values that are rounded as a learner's are."""
    draw = BANK[kind].draw(np.random.default_rng(5))
    question = as_question(1, BANK[kind], draw)
    walk = draw.walkthrough
    for slipped in question.parts:
        for slip, results in slipped.key.branches[0].slipped.items():
            if np.shape(results[0]) != np.shape(slipped.key.model):
                continue
            work = {}
            for step in walk.steps.values():
                own = [results[0]] if step.key == slipped.step else walk.branch(step, work).results
                if not own:
                    break  # the slip leads to the root of a negative number
                work[step.key] = np.round(own[0], 2)
            values = {f"q1_{step}": value for step, value in work.items()}
            for part, found in judge_question(question, values):
                if part is slipped:
                    assert found.mistake == slip
                elif part.step in work:
                    assert found.outcome in EARNS_POINTS, (slip, part.step)


def test_a_step_that_follows_from_another_wrong_value_earns_nothing():
    (paper,) = papers("standardising")
    data = data_of(paper)
    deviation = data["row"] - data["train"].mean(axis=0)
    named = data["train"].var(axis=0, ddof=1)
    assert outcomes(paper, scale=named, standardised=deviation / named) == {
        "scale": Outcome.SLIPPED,
        "standardised": Outcome.CARRIED_OVER,
    }
    for other in (named + 0.03, named + 1):
        found = outcomes(paper, scale=other, standardised=deviation / other)
        assert set(found.values()) == {Outcome.WRONG}
    assert outcomes(paper, standardised=deviation / named)["standardised"] is Outcome.WRONG


def test_a_step_after_two_named_slips_earns_its_points_by_either_row_of_the_matrix():
    (paper,) = papers("eigenpairs")
    (a, b), (_, c) = data_of(paper)["covariance"]
    t, d = a + c, a * c  # the covariance is left out
    values = t + np.array([1, -1]) * np.sqrt(t * t - 4 * d)  # and they are not halved
    for vectors in ([[b, x - a] for x in values], [[c - x, -b] for x in values]):
        unit = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).round(2)
        found = outcomes(paper, polynomial=[t, d], eigenvalues=values, eigenvectors=unit)
        assert list(found.values()) == [Outcome.SLIPPED, Outcome.SLIPPED, Outcome.CARRIED_OVER]


def test_a_right_answer_earns_its_points_whatever_came_before():
    (paper,) = papers("covariance")
    right = np.cov(data_of(paper)["points"].T)
    for centred in (..., "text", np.ones((5, 2))):
        assert outcomes(paper, centred=centred, covariance=right)["covariance"] is Outcome.RIGHT
