"""Where no exact slip fits, the check finds a small edit of the learner's own code."""

import linecache
from functools import partial
from itertools import count

import numpy as np
import pytest

from pca_exercises.checking import wire
from pca_exercises.checking.causes import MORE_IS_NEEDED, ONE_IS_ENOUGH
from pca_exercises.classroom.reading_grades import read_grades
from pca_exercises.cli import main
from pca_exercises.handouts.copies import read_notebook, worked_copy
from pca_exercises.handouts.new_class import new_class
from tests.grading.lesson import cell_named, write_files
from tests.notebooks import NOTEBOOKS, failure

SETUP = "import numpy as np\nfrom pca_exercises.reference import fit_pca, projecteer\n"
CELLS = count()
LAST_ROW_ONLY = """
def column_means(rows):
    total = np.zeros(len(rows[0]))
    for row in rows:
        total = np.array(row)
    return total / len(rows)
"""
SPECTRAL_NORM = """
def total_error(centred, basis):
    left = centred - centred @ basis @ basis.T
    return np.linalg.norm(left, 2) ** 2
"""
# The exercise, a wrong answer, and what the check must show of its cause.
WRONG = [
    ("column_means", LAST_ROW_ONLY, "try:  total += np.array(row)"),
    ("total_error", SPECTRAL_NORM, "try:  return np.linalg.norm(left) ** 2"),
    (
        "total_error",
        """
def lost(table, axes):
    return table - table @ axes @ axes.T
def total_error(centred, basis):
    return np.sum(lost(centred, basis) ** 3)
""",
        "try:  return np.sum(lost(centred, basis) ** 2)",
    ),
    (
        "total_error",
        """
def lost(table, axes):
    return 2 * table - table @ axes @ axes.T
def total_error(centred, basis):
    return np.sum(lost(centred, basis) ** 2)
""",
        "in lost:  return 2 * table",
    ),
    (
        "components_needed",
        """
def components_needed(eigenvalues, goal):
    for kept in range(1, len(eigenvalues)):
        if sum(eigenvalues[:kept]) >= goal * sum(eigenvalues):
            return kept
""",
        "try:  for kept in range(1, len(eigenvalues) + 1):",
    ),
    (
        "reconstrueer",
        """
def reconstrueer(z, state):
    axes = state["components"]
    return np.array(z) @ axes.reshape(axes.shape[::-1]) + state["mean"]
""",
        'try:  return np.array(z) @ axes.T + state["mean"]',
    ),
    (
        "length_changes",
        """
def length_changes(centred, scores):
    changes = []
    for before, after in zip(centred, scores):
        changes.append(np.linalg.norm(after) - np.linalg.norm(before))
        return changes
""",
        "Move this line to after the loop.",
    ),
    (
        "orthonormal_error",
        """
def orthonormal_error(basis):
    off = basis.T @ basis - np.eye(basis.shape[1])
    return np.median(np.abs(off))
""",
        "try:  return np.max(np.abs(off))",
    ),
    (
        "projecteer",
        """
def projecteer(rows, state):
    W, eigenvalues = state["components"], state["eigenvalues"]
    return (np.array(rows) - state["mean"]) @ W[np.argmax(eigenvalues)]
""",
        'try:  return (np.array(rows) - state["mean"]) @ W\n',
    ),
    (
        "components_needed",
        """
def components_needed(eigenvalues, goal):
    shares = np.sqrt(eigenvalues / np.sum(eigenvalues))
    return np.argmax(shares.cumsum() >= goal) + 1
""",
        "try:  shares = eigenvalues / np.sum(eigenvalues)",
    ),
    (
        "projecteer",
        """
def projecteer(rows, state):
    centred, axes = np.array(rows) - state["mean"], state["components"]
    return np.column_stack([centred @ axes[:, j] for j in range(len(axes))])
""",
        "for j in range(axes.shape[1])",
    ),
    (
        "nearest_centre",
        """
def nearest_centre(points, centres):
    chosen = []
    for point in points:
        shortest = np.inf
        for number, centre in enumerate(centres):
            if np.linalg.norm(point - centre) < shortest:
                nearest = number
        chosen.append(nearest)
    return chosen
""",
        "also store the better value",
    ),
    (
        "mix_columns",
        "def mix_columns(rows, weights):\n    return np.sum(rows * weights)\n",
        "try:  return np.sum(rows * weights, axis=1)",
    ),
    (  # it looks like a known slip, but the cause is a changed argument
        "pcr_predict",
        """
def pcr_predict(train, targets, new_rows, k):
    state, deviations = fit_pca(train, k), targets
    deviations -= np.mean(targets)
    slopes = np.linalg.pinv(projecteer(train, state)) @ deviations
    return np.mean(targets) + projecteer(new_rows, state) @ slopes
""",
        "try:  deviations = deviations - np.mean(targets)",
    ),
    (  # the same slip in two places
        "length_changes",
        """
def length_changes(centred, scores):
    return np.median(scores, axis=1) - np.median(centred, axis=1)
""",
        "try:  return np.linalg.norm(scores, axis=1) - np.linalg.norm(centred, axis=1)",
    ),
    (  # an unknown slip beside a known one
        "eigenvalues_from_svd",
        """
def eigenvalues_from_svd(sigma, n, d):
    return np.append(sigma * 2 / n, np.zeros(d - len(sigma)))
""",
        "try:  return np.append(sigma ** 2 / (n - 1), np.zeros(d - len(sigma)))",
    ),
    (
        "total_error",
        """
def total_error(centred, basis):
    first = basis[:, 0]
    return np.sum((centred - np.outer(centred @ first, first)) ** 2)
""",
        "stays the same when `basis[:, 1:]` changes",
    ),
    (
        "mix_columns",
        """
def mix_columns(rows, weights):
    running, sums = 0.0, []
    for row in rows:
        for j in range(len(row)):
            running += row[j] * weights[j]
        sums.append(running)
    return sums
""",
        "Move the start of the running one into the loop.",
    ),
    (
        "column_means",
        "def column_means(rows):\n    return np.mean(rows, axis=0, keepdims=True).T\n",
        "try:  return np.ravel(",
    ),
    (
        "eigenvalues_from_svd",
        """
def eigenvalues_from_svd(sigma, n, d):
    missing = d - sigma.size
    return np.pad(np.square(sigma), missing) / (n - 1)
""",
        "np.pad(np.square(sigma), (0, missing))",
    ),
    (
        "column_means",
        """
def column_means(rows):
    for column in np.transpose(rows):
        return [column.mean()]
""",
        "in column_means:  return [column.mean()]\nMove this line to after the loop.",
    ),
    (
        "swing",
        """
def swing(rows, picks, k):
    one, other = fit_pca(rows, k)["components"], fit_pca(rows[1:], k)["components"]
    return np.degrees(np.arccos(np.abs((one * other).sum(axis=0)).clip(0, 1)))
""",
        "never reads `picks`",
    ),
    (
        "variance_along",
        "def variance_along(cov, v):\n    return np.linalg.eigvalsh(cov)[-1]\n",
        "stays the same when `v` changes",
    ),
    (  # dropping the second reversal would help too, but only by a trick
        "fit_pca",
        """
def fit_pca(rows, k):
    spread, axes = np.linalg.eigh(np.atleast_2d(np.cov(np.transpose(rows))))
    spread = np.sort(spread)[::-1]
    ranking = spread.argsort()[::-1]
    return {"mean": np.mean(rows, 0), "components": axes[:, ranking[:k]], "eigenvalues": spread}
""",
        "Swap this line with the next one.",
    ),
    (  # `:len(padded)` fails where zeros must be added
        "eigenvalues_from_svd",
        """
def eigenvalues_from_svd(sigma, n, d):
    padded = np.zeros(d)
    padded[:2] = np.square(sigma) / (n - 1)
    return padded
""",
        "try:  padded[:len(sigma)] =",
    ),
    (
        "orthonormal_error",
        "def orthonormal_error(basis):\n    return abs(np.eye(2) - basis.T @ basis).max()\n",
        "np.eye(basis.shape[1])",
    ),
]


def notebook(code, with_source=True):
    names, file = {"__name__": "__main__"}, f"<cell {next(CELLS)} of a learner>"
    if with_source:
        linecache.cache[file] = (0, None, (SETUP + code).splitlines(keepends=True), file)
    exec(compile(SETUP + code, file, "exec"), names)
    return names


def shown(name, names, **options):
    return "\n".join(failure(name, names[name], **options).verdict.evidence)


@pytest.mark.parametrize(("name", "code", "cause"), WRONG)
def test_the_line_and_its_change_are_shown(name, code, cause):
    names = notebook(code)
    assert cause in shown(name, names)
    assert cause in shown(name, names, seed=3)
    assert failure(name, names[name]).mistake


@pytest.mark.parametrize("ending", ["        return 1", "        else:\n            return d"])
def test_a_return_in_a_loop_goes_before_a_slip_with_the_same_results(ending):
    names = notebook(f"""
def components_needed(eigenvalues, goal):
    d = len(eigenvalues)
    for kept in range(1, d + 1):
        if sum(eigenvalues[:kept]) >= goal * sum(eigenvalues):
            return kept
{ending}
""")
    assert failure("components_needed", names["components_needed"]).mistake == "returns_in_the_loop"


def test_a_loop_that_takes_the_first_match_is_not_blamed():
    names = notebook("""
def components_needed(eigenvalues, goal):
    for at in np.flatnonzero(np.cumsum(eigenvalues) >= goal * sum(eigenvalues)):
        return at
""")
    assert failure("components_needed", names["components_needed"]).mistake == "position_not_count"


def test_code_for_two_features_is_not_told_that_its_means_are_wrong():
    names = notebook("""
def covariance_matrix(rows):
    across, up = [row[0] for row in rows], [row[1] for row in rows]
    return [np.mean(across), np.mean(up)], np.cov(across, up, ddof=0)
""")
    assert failure("covariance_matrix", names["covariance_matrix"]).mistake == "only_two_used"


def test_a_right_size_is_not_changed_to_get_past_a_wrong_test():
    names = notebook("""
def fit_pca(rows, k):
    width = len(rows[0])
    if k >= width:
        raise ValueError("too many")
    spread, axes = np.linalg.eigh(np.atleast_2d(np.cov(np.transpose(rows))))
    axes, spread = axes[:, ::-1], spread[::-1]
    return {"mean": np.mean(rows, 0), "components": axes[:, :k], "eigenvalues": spread}
""")
    verdict = failure("fit_pca", names["fit_pca"]).verdict
    assert verdict.mistake == "refuses_valid_input"
    assert "try:" not in verdict.text()


def test_an_edit_that_is_right_only_by_luck_is_not_shown():
    names = notebook("""
def smallest_good_k(accuracies, slack):
    for at in range(len(accuracies) - 1):
        if accuracies[at + 1] - accuracies[at] < slack:
            return at + 1
""")
    assert "try:" not in shown("smallest_good_k", names)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("smallest_good_k", lambda a, slack: np.argmax(a >= a.max() - 2 * slack) + 1),
        ("orthonormal_error", lambda basis: np.abs((basis**2).sum(axis=0) - 1).max()),
    ],
)
def test_general_cases_refuse_near_misses_that_an_edit_could_lead_to(name, answer):
    assert not failure(name, answer, part="general").verdict.passed


def test_an_edit_that_adds_an_idle_step_is_not_shown():
    names = notebook("""
def noise_spread(n, d):
    return 2 * d / (n - 1) + (d**2 - d) / (n - 1)
""")
    assert "** 0" not in shown("noise_spread", names)


def test_no_further_mistake_is_announced_where_one_edit_is_enough():
    code = """
def fit_pca_svd(rows, k):
    mean = np.mean(rows, axis=0)
    _, sigma, vt = np.linalg.svd(rows - mean)
    d, n = np.shape(rows)
    variances = np.zeros(d)
    variances[: len(sigma)] = sigma**2 / (n - 1)
    return {"mean": mean, "components": vt[:k].T, "eigenvalues": variances}
"""
    unseen, seen = (
        failure("fit_pca_svd", notebook(code, with_source)["fit_pca_svd"], part="general").verdict
        for with_source in (False, True)
    )
    assert unseen.advice == seen.advice
    assert "n, d = np.shape(rows)" in "\n".join(seen.evidence)


@pytest.mark.parametrize(("cosine", "claim"), [("min(c, 1)", ONE_IS_ENOUGH), ("c", MORE_IS_NEEDED)])
def test_an_edit_is_called_enough_only_if_the_special_cases_pass_too(cosine, claim):
    names = notebook(f"""
def axis_angle(u, v):
    c = np.tanh(abs(np.dot(u, v)))
    return np.degrees(np.arccos({cosine}))
""")
    assert claim in shown("axis_angle", names)


def test_one_value_in_place_of_another_is_shown_as_one_edit():
    names = notebook("""
def state_from_sklearn(model):
    variances = model.singular_values_**2
    return {"mean": model.mean_, "components": model.components_.T, "eigenvalues": variances}
""")
    assert shown("state_from_sklearn", names).count("try:") == 1


@pytest.mark.parametrize(
    ("name", "answer", "mistake"),
    [
        (
            "components_needed",
            lambda e, g: np.flatnonzero(e.cumsum() >= g * e.sum()) + 1,
            "not_reduced",
        ),
        ("smallest_good_k", lambda a, slack: int(np.argmax(a >= a.max() + slack)), "hard_coded"),
        ("axis_angle", lambda u, v: np.degrees(np.arccos(u @ v)) % 90, "folded_wrongly"),
        ("loadings", lambda state: np.abs(state["components"]).max(axis=1), "axis_lost"),
        (
            "largest_first",
            lambda v: [list(v).index(x) for x in np.sort(v)[::-1]],
            "position_repeated",
        ),
        (
            "fit_scaler",
            lambda rows: [
                f(np.array(rows)[:, np.ptp(rows, axis=0) > 0], axis=0)
                for f in (np.mean, partial(np.std, ddof=1))
            ],
            "constant_column_dropped",
        ),
    ],
)
def test_a_result_of_the_wrong_make_is_named(name, answer, mistake):
    assert failure(name, answer).mistake == mistake


def test_a_diagnosis_holds_none_of_the_learners_code():
    verdict = failure("column_means", notebook(LAST_ROW_ONLY)["column_means"]).verdict
    assert verdict.mistake == "overwritten"
    assert "total" not in verdict.diagnosis + verdict.advice


def test_without_source_nothing_is_added():
    names = notebook(LAST_ROW_ONLY, with_source=False)
    assert failure("column_means", names["column_means"]).mistake is None


def test_an_exact_slip_is_left_for_the_learner_to_find():
    names = notebook("def column_means(rows):\n    return np.mean(rows, axis=1)\n")
    assert "try:" not in shown("column_means", names)


def test_the_notebook_is_left_as_it_was(capsys):
    code = "calls = []\n" + SPECTRAL_NORM.replace(
        "    left", "    calls.append(np.random.rand())\n    print('working')\n    left", 1
    )
    draws = []
    for with_source in (True, False):
        names = notebook(code, with_source)
        before = dict(names)
        np.random.seed(0)  # noqa: NPY002
        assert ("try:" in shown("total_error", names)) == with_source
        assert names == before
        draws.append([*names["calls"], np.random.rand()])  # noqa: NPY002
    assert draws[0] == draws[1]
    assert capsys.readouterr().out == ""


def test_code_that_writes_files_is_not_run_again(tmp_path):
    line = f"    with open({str(tmp_path / 'log')!r}, 'a') as log: log.write('.')\n    left"
    sizes = []
    for with_source in (True, False):
        names = notebook(SPECTRAL_NORM.replace("    left", line, 1), with_source)
        assert "try:" not in shown("total_error", names)
        sizes.append((tmp_path / "log").stat().st_size)
    assert sizes[1] == 2 * sizes[0]


def test_edits_that_make_a_loop_endless_are_stopped():
    names = notebook("""
def column_means(rows):
    total, at = 0, 0
    while True:
        try:
            if at == len(rows):
                break
            total = total + np.sin(rows[at])
        except:
            continue
        at += 1
    return total / len(rows)
""")
    first, second = (shown("column_means", names) for _ in range(2))
    assert "try:  total = total + rows[at]" in first
    assert first == second


def test_a_wrong_earlier_answer_does_not_hide_the_cause():
    names = notebook("""
def axis_angle(u, v):
    return 1.0
def swing(rows, picks, k):
    one, other = fit_pca(rows, k)["components"], fit_pca(rows[picks], k)["components"]
    return [axis_angle(one[:, j], other[:, 0]) for j in range(k)]
""")
    assert "try:  return [axis_angle(one[:, j], other[:, j])" in shown("swing", names)


@pytest.mark.parametrize("text", ["", "null", "7", '[["no_such_kind", "f", [], []]]', "[[1]]"])
def test_a_reply_that_is_no_cause_is_ignored(text):
    assert wire.causes_from_json(text) == []


def test_the_feedback_shows_the_line(tmp_path):
    handed_in = worked_copy(read_notebook(NOTEBOOKS["05"]))
    cell_named(handed_in, "total_error").source = SPECTRAL_NORM
    classroom = new_class(tmp_path / "class", {"pca2": [NOTEBOOKS["05"]]})
    write_files(classroom.submitted / "ada" / "pca2", {NOTEBOOKS["05"].name: handed_in})
    assert main(["class", "grade", str(tmp_path / "class"), "pca2"]) == 0
    [grade] = read_grades(classroom, "pca2")
    assert {(r.points, r.mistake) for r in grade.exercises["total_error"]} == {(0, "wrong_option")}
    [feedback] = (tmp_path / "class").rglob("feedback.html")
    assert "return np.linalg.norm(left) ** 2" in feedback.read_text(encoding="utf-8")
