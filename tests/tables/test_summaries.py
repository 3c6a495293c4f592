"""Rows of statistics are told from observations by their numbers."""

import numpy as np
import pytest

from pca_exercises import load_table
from pca_exercises.tables import TableError
from tests.tables.reading import FILES, answered, labels, suggestions, summary


def as_text(rows, names=None):
    names = names or [f"r{i}" for i in range(len(rows))]
    lines = [["id", *(f"x{j}" for j in range(len(rows[0])))]]
    lines += [[name, *(f"{x:.10g}" for x in row)] for name, row in zip(names, rows, strict=True)]
    return "".join(",".join(line) + "\n" for line in lines)


def random_rows(rng):
    n, d = rng.choice([3, 4, 6, 10, 25, 80]), rng.choice([1, 2, 3, 5, 12])
    size = rng.lognormal(0, 1, (n, 1))
    kinds = [
        rng.normal(50, 20, (n, d)).round(rng.integers(3)),
        (size * rng.lognormal(3, 0.1, (n, d))).round(1),  # columns that go together
        rng.integers(1, 6, (n, d)),
        rng.poisson(size, (n, d)),
        rng.poisson(2, (n, d)).cumsum(axis=0),
        np.outer(np.arange(1, n + 1), rng.uniform(0.1, 9, d)).round(2),  # 3 is the sum of 1 and 2
        np.sort(rng.uniform(0, 100, (n, d)).round(1), axis=0),
    ]
    return kinds[rng.integers(len(kinds))]


def test_no_observation_is_dropped_by_chance(load):
    rng, questions = np.random.default_rng(0), 0
    for _ in range(150):
        rows = random_rows(rng)
        try:
            assert load(as_text(rows), header=1).rows.tolist() == rows.tolist()
        except TableError:
            questions += 1
    assert questions <= 1


@pytest.mark.parametrize("name", ["closing_avg", "closing_min_max", "closing_unnamed"])
def test_closing_statistics_are_left_out_and_named(name):
    table = load_table(FILES / f"{name}.csv")
    assert labels(table) == {"id": list("abcde")}
    assert "Left out as statistics: line" in summary(table)


@pytest.mark.parametrize("seed", range(20))
def test_subtotals_are_left_out_after_one_question_at_most(load, seed):
    rng = np.random.default_rng(seed)
    groups = [rng.integers(5, 90, (rng.integers(3, 7), 3)) for _ in range(4)]
    statistic = [np.sum, np.mean][seed % 2]
    rows = np.vstack([[*group, statistic(group, axis=0).round(2)] for group in groups])
    lines = set(np.cumsum([len(group) + 1 for group in groups]) + 1)
    try:
        table = load(as_text(rows))
    except TableError as question:
        asked = set(suggestions(str(question))[0]["skip"])
        table = load(as_text(rows), skip=asked & lines, keep=asked - lines)
    assert table.rows.tolist() == np.vstack(groups).tolist()


@pytest.mark.parametrize("blank", [0, 0.2])
@pytest.mark.parametrize(
    "doses", [[0, 25, 50, 75, 100], [0, 5, 10, 25, 50, 100], [0, 2, 4, 6, 12, 24]]
)
def test_a_calibration_series_keeps_every_standard(load, doses, blank):
    rows = (blank + np.outer(doses, [1, 0.031, 1.57, 12.3])).round(4)
    assert load(as_text(rows), header=1).rows.tolist() == rows.tolist()


def test_the_total_of_a_rising_table_is_still_left_out(load):
    rows = np.outer(np.arange(8), [1.5, 2.25, 7]) + [10, 3, 41]
    assert load(as_text(np.vstack([rows, rows.sum(axis=0)]))).rows.tolist() == rows.tolist()


STATISTICS = {
    "range": np.ptp,
    "interquartile range": lambda rows, axis: np.subtract(*np.percentile(rows, [75, 25], axis)),
    "deviation": np.std,
    "minimum": np.min,
    "median": np.median,
    "maximum": np.max,
}


@pytest.mark.parametrize("place", [0, 70, 150])
@pytest.mark.parametrize("name", STATISTICS)
def test_a_statistic_without_a_telling_name_is_left_out_wherever_it_stands(load, name, place):
    rows = np.random.default_rng(place).normal(200, 20, (150, 6)).round(2)
    statistic = STATISTICS[name](rows, axis=0).round(3)
    assert load(as_text(np.insert(rows, place, statistic, axis=0))).rows.tolist() == rows.tolist()


@pytest.mark.parametrize("statistic", [np.mean, np.sum])
def test_statistics_of_groups_below_the_table_are_left_out(load, statistic):
    rng = np.random.default_rng(0)
    rows, groups = rng.normal(50, 10, (90, 4)).round(1), rng.choice(["a", "b", "c"], 90)
    below = [statistic(rows[groups == name], axis=0).round(2) for name in "abc"]
    text = as_text(np.vstack([rows, *below]), [*groups, "Ø a", "Ø b", "Ø c"])
    assert load(text).rows.tolist() == rows.tolist()


@pytest.mark.parametrize("doses", [4, 6])
def test_series_of_doses_that_take_turns_keep_every_row(load, doses):
    slopes = np.random.default_rng(0).uniform(1, 50, (3, 5)).round(2)
    rows = np.vstack([dose * slopes for dose in range(doses)]).round(2)
    assert load(as_text(rows, ["a", "b", "c"] * doses), header=1).rows.tolist() == rows.tolist()


@pytest.mark.parametrize("blanks", [[-1, -3], [-2, -3, -4], [1, 3]])
def test_a_blank_is_not_taken_for_the_minimum_of_another_blank_and_a_sample(load, blanks):
    rows = np.random.default_rng(0).uniform(12, 70, (24, 8)).round(1)
    rows[blanks] = 0
    assert load(as_text(rows)).rows.tolist() == rows.tolist()


@pytest.mark.parametrize(("box", "places"), [(2, [-3]), (2, [-3, -4]), (5, [-6]), (3, [3])])
def test_one_number_throughout_is_not_taken_for_the_count_of_a_few_rows(load, box, places):
    rows = np.random.default_rng(0).uniform(12, 70, (24, 8)).round(1)
    rows[places], rows[12] = box, 1
    assert load(as_text(rows)).rows.tolist() == rows.tolist()


def test_a_respondent_who_ticks_one_box_is_not_taken_for_a_spread(load):
    rng = np.random.default_rng(0)
    for _ in range(30):
        rows = rng.normal(7, 2, (rng.choice([15, 24, 50]), 12)).round().clip(1, 10)
        rows[rng.integers(len(rows))] = rng.choice([1, 2])
        assert load(as_text(rows)).rows.tolist() == rows.tolist()


def test_columns_of_0_and_1_make_no_row_a_statistic(load):
    names = ["" if i % 7 == 3 else f"r{i}" for i in range(60)]
    for seed in range(20):
        rng = np.random.default_rng(seed)
        groups, measured = rng.integers(3, size=60), rng.normal(20, 4, (60, 2)).round(1)
        rows = np.column_stack([measured, rng.random((60, 2)) < 0.3, np.eye(3)[groups]])
        assert load(as_text(rows, names)).rows.tolist() == rows.tolist()


@pytest.mark.parametrize("seed", range(5))
def test_a_label_that_many_rows_lack_makes_none_of_them_a_statistic(load, seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(3, size=200)
    rows = np.column_stack([rng.integers(18, 25, 200), rng.random(200) < 0.3, np.eye(3)[groups]])
    names = [["a", "b", ""][group] for group in groups]  # the control group has no name
    assert load(as_text(rows, names)).rows.tolist() == rows.tolist()


@pytest.mark.parametrize("n", [12, 200, 3000])
@pytest.mark.parametrize("statistic", [np.sum, np.mean, np.var])
def test_a_statistic_of_computed_columns_with_many_digits_is_left_out(load, statistic, n):
    rows = np.random.default_rng(0).normal(500, 150, (n, 5))
    table = load(as_text(np.vstack([rows, statistic(rows, axis=0)])))
    np.testing.assert_allclose(table.rows, rows)


RESCALINGS = {
    "float32": lambda rows: rows.astype(np.float32).astype(float),
    "standardized": lambda rows: (rows - rows.mean(axis=0)) / rows.std(axis=0),
    "from 0 to 1": lambda rows: (rows - rows.min(axis=0)) / np.ptp(rows, axis=0),
    "logarithm": np.log1p,
    "inches": lambda rows: rows / 2.54,
}


@pytest.mark.parametrize("rescaling", RESCALINGS)
def test_rounded_values_that_were_rescaled_keep_every_row(load, rescaling):
    rng = np.random.default_rng(0)
    for n in [12, 25, 60, 150] * 2:
        for rounded in (rng.normal(3, 0.2, (n, 3)).round(1), rng.integers(1, 6, (n, 4))):
            assert len(load(as_text(RESCALINGS[rescaling](rounded))).rows) == n


@pytest.mark.parametrize("rescaling", ["standardized", "from 0 to 1", "inches"])
def test_a_few_whole_numbers_that_were_rescaled_keep_every_row(load, rescaling):
    rng = np.random.default_rng(0)
    for n in [6, 8, 10] * 15:
        assert len(load(as_text(RESCALINGS[rescaling](rng.integers(1, 40, (n, 2))))).rows) == n


def test_standardized_values_that_were_rounded_again_keep_every_row(load):
    for seed in range(50):
        rows = np.random.default_rng(seed).integers(1, 60, (30, 2))
        assert len(load(as_text(RESCALINGS["standardized"](rows).round(5))).rows) == 30


@pytest.mark.parametrize("statistic", [np.sum, np.mean])
@pytest.mark.parametrize("rescaling", RESCALINGS)
def test_a_statistic_of_rescaled_values_is_left_out(load, rescaling, statistic):
    rounded = np.random.default_rng(0).normal(50, 10, (40, 4)).round(1)
    rows = RESCALINGS[rescaling](rounded)
    closing = statistic(rows.astype(np.float32 if rescaling == "float32" else float), axis=0)
    np.testing.assert_allclose(load(as_text(np.vstack([rows, closing]))).rows, rows)


def spectra(rng, n):
    baselines = rng.normal(1, 0.1, (n, 1))
    return (baselines + np.linspace(0, 0.05, 20) + rng.normal(0, 0.0005, (n, 20))).round(3)


def heights_in_four_units(rng, n):
    return (rng.integers(50, 80, (n, 1)) * [1, 2.54, 0.0254, 1 / 12]).round(3)


@pytest.mark.parametrize("measure", [spectra, heights_in_four_units])
def test_columns_that_go_together_count_as_one_coincidence(load, measure):
    rng = np.random.default_rng(0)
    for n in [15, 30, 60, 120] * 4:
        rows = measure(rng, n)
        assert load(as_text(rows)).rows.tolist() == rows.tolist()


@pytest.mark.parametrize("statistic", [np.sum, np.mean])
def test_a_statistic_of_spectra_is_left_out(load, statistic):
    rows = spectra(np.random.default_rng(0), 30)
    closed = np.vstack([rows, statistic(rows, axis=0).round(5)])
    assert load(as_text(closed)).rows.tolist() == rows.tolist()


def test_shares_that_add_up_to_one_lose_their_total(load):
    rows = np.random.default_rng(0).dirichlet(np.ones(9), 5).T.round(4)
    assert load(as_text(np.vstack([rows, np.ones(5)]))).rows.tolist() == rows.tolist()


def test_the_weighted_mean_of_a_pivot_table_is_pointed_out(load):
    text = "site,a,b\nnorth,1.3,50\nsouth,2.9,81\nwest,7.4,64\nAll,2.41,71.3\n"
    assert "Kept as observations: line 5" in summary(load(text))


def test_a_learner_with_full_marks_is_not_taken_for_the_maximum(load):
    rng = np.random.default_rng(0)
    for _ in range(60):
        marks = rng.normal(80, 12, (50, 10)).round().clip(0, 100)
        marks[rng.integers(50)] = 100
        assert load(as_text(marks)).rows.tolist() == marks.tolist()


def test_a_name_alone_drops_no_row():
    assert labels(load_table(FILES / "last_state_is_sd.csv"))["state"][-1] == "SD"


def test_statistics_below_and_a_total_above_a_large_table(load):
    rows = np.random.default_rng(0).normal(50, 20, (12_000, 4)).round(2)
    closed = np.vstack([rows, np.median(rows, axis=0), rows.std(axis=0, ddof=1).round(3)])
    assert len(load(as_text(closed)).rows) == len(rows)
    assert len(load(as_text(np.vstack([rows.sum(axis=0), rows]))).rows) == len(rows)


@pytest.mark.parametrize("seed", range(10))
def test_an_empty_comment_does_not_set_a_row_apart(load, seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(1, 6, (20, 3))
    lines = [f"p{i},{a},{b},{c},{'fine' if i % 3 else ''}\n" for i, (a, b, c) in enumerate(rows)]
    assert load("who,a,b,c,comment\n" + "".join(lines)).rows.tolist() == rows.tolist()


def test_the_only_label_without_a_number_sets_a_rounded_mean_apart(load):
    rows = np.random.default_rng(0).normal([3, 6, 8], [1, 2, 3], (23, 3)).round(1)
    names = [*(f"Sjö {i}" for i in range(23)), "Medelvärde"]
    text = as_text(np.vstack([rows, rows.mean(axis=0).round(1)]), names)
    assert answered(load, text)[0].rows.tolist() == rows.tolist()
