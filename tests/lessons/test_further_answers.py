"""Answers to 11 to 14 as learners write them: other right routes, and the direct route."""

import math

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

from pca_exercises import check
from pca_exercises.further.choosing_k import eigenvalues_of, pcr_predict
from pca_exercises.further.large_data import power_iteration, sketch_basis, summarise
from pca_exercises.further.nonlinear import centre_kernel, neighbours_kept
from pca_exercises.further.probabilistic import fit_ppca, model_covariance, predict_gaps
from pca_exercises.reference import fit_pca, projecteer
from tests.notebooks import failure

RIGHT, WRONG = [], []


def right(name):
    return lambda answer: RIGHT.append((name, answer))


def wrong(name, mistake):
    return lambda answer: WRONG.append((name, mistake, answer))


@right("power_iteration")
def _(multiply, start, steps):
    v = start.copy()
    while steps > 0:
        v = multiply(v)
        v /= np.abs(v).max()
        steps -= 1
    v = v / np.linalg.norm(v)
    return [v.T @ multiply(v) / (v @ v), list(v)]


@wrong("power_iteration", "steps_ignored")
def _(multiply, start, steps):
    C = np.column_stack([multiply(e) for e in np.eye(len(start))])
    w, V = np.linalg.eigh(C)
    return w[-1], V[:, -1]


@wrong("power_iteration", "other_step_count")
def _(multiply, start, steps):
    v = start / np.linalg.norm(start)
    for _ in range(1000):
        w = multiply(v)
        w = w / np.linalg.norm(w)
        if np.linalg.norm(w - v) < 1e-4:
            break
        v = w
    return v @ multiply(v), v


@wrong("power_iteration", "scaled_only_at_the_end")
def _(multiply, start, steps):
    v = start
    for _ in range(steps):
        v = multiply(v)
    v = v / np.linalg.norm(v)
    return v @ multiply(v), v


@right("steps_needed")
def _(ratio, angle, goal):
    t, k = math.tan(math.radians(angle)), 0
    while math.degrees(math.atan(t)) > goal:
        t *= ratio
        k += 1
    return k


@wrong("steps_needed", "one_angle_not_converted")
def _(ratio, angle, goal):
    t, k = np.tan(np.radians(angle)), 0
    while t > goal:
        t *= ratio
        k += 1
    return k


@right("leading_eigenpairs")
def _(multiply, starts, steps):
    vals, vecs = [], []

    def f(x):
        y = multiply(x)
        for v in vecs:
            y = y - v * (v @ y)
        return y

    for j in range(starts.shape[1]):
        lam, v = power_iteration(f, starts[:, j], steps)
        vals.append(lam)
        vecs.append(-v)
    return vals, np.stack(vecs, axis=1)


@wrong("leading_eigenpairs", "too_much_memory")
def _(multiply, starts, steps):
    vals, vecs = [], []

    def f(x):
        return multiply(x) - sum(
            lam * np.outer(v, v) @ x for lam, v in zip(vals, vecs, strict=True)
        )

    for s in starts.T:
        lam, v = power_iteration(f, s, steps)
        vals.append(lam)
        vecs.append(v)
    return np.array(vals), np.array(vecs).T


@wrong("leading_eigenpairs", "deflation_incomplete")
def _(multiply, starts, steps):
    vals, vecs = [], []
    for s in starts.T:
        for v in vecs:
            s = s - v * (v @ s)
        lam, v = power_iteration(multiply, s, steps)
        vals.append(lam)
        vecs.append(v)
    return np.array(vals), np.array(vecs).T


@right("fit_pca_gram")
def _(rows, k):
    X = rows - rows.mean(0)
    n = len(X)
    w, U = np.linalg.eigh(X @ X.T)
    i = np.argsort(-w)[:k]
    return {
        "mean": rows.mean(0),
        "components": -X.T @ U[:, i] / np.sqrt(w[i]),
        "eigenvalues": w[i] / (n - 1),
    }


@wrong("fit_pca_gram", "too_much_memory")
def _(rows, k):
    X = rows - rows.mean(0)
    w, U = np.linalg.eigh(X.T @ X / (len(X) - 1))
    return {"mean": rows.mean(0), "components": U[:, ::-1][:, :k], "eigenvalues": w[::-1][:k]}


@wrong("fit_pca_gram", None)
def _(rows, k):
    X = rows - rows.mean(0)
    u, s, vt = np.linalg.svd(X, full_matrices=False)
    return {"mean": rows.mean(0), "components": vt[:k].T, "eigenvalues": s[:k] ** 2 / (len(X) - 1)}


@wrong("fit_pca_gram", "ascending_order")
def _(rows, k):
    X = rows - rows.mean(0)
    w, U = np.linalg.eigh(X @ X.T / len(X))
    V = X.T @ U[:, :k]
    return {"mean": rows.mean(0), "components": V / np.linalg.norm(V), "eigenvalues": w[:k]}


@right("streamed_covariance")
def _(chunks):
    s = [summarise(c) for c in chunks]
    n = sum(x[0] for x in s)
    m = sum(x[0] * x[1] for x in s) / n
    return m, sum(x[2] + x[0] * np.outer(x[1] - m, x[1] - m) for x in s) / (n - 1)


@wrong("streamed_covariance", "too_much_memory")
def _(chunks):
    X = np.vstack(list(chunks))
    return X.mean(0), np.cov(X.T)


@wrong("streamed_covariance", "chunks_read_twice")
def _(chunks):
    n, s = 0, 0
    for c in chunks:
        n += len(c)
        s = s + c.sum(0)
    m = s / n
    S = np.zeros((len(m), len(m)))
    for c in chunks:
        S += (c - m).T @ (c - m)
    return m, S / (n - 1)


@wrong("streamed_covariance", "loses_digits")
def _(chunks):
    n, s, q = 0, 0, 0
    for c in chunks:
        n += len(c)
        s = s + c.sum(0)
        q = q + c.T @ c
    m = s / n
    return m, (q - n * np.outer(m, m)) / (n - 1)


@right("sketch_basis")
def _(centred, probes, power_steps):
    Q = np.linalg.qr(centred @ probes).Q
    for _ in range(power_steps):
        Z = np.linalg.qr(centred.T @ Q).Q
        Q = np.linalg.qr(centred @ Z).Q
    return Q[:, ::-1]


@wrong("sketch_basis", "too_much_memory")
def _(centred, probes, power_steps):
    Q = np.linalg.qr(centred @ probes)[0]
    for _ in range(power_steps):
        Q = np.linalg.qr(centred @ centred.T @ Q)[0]
    return Q


@wrong("sketch_basis", "orthonormal_only_at_the_end")
def _(centred, probes, power_steps):
    Y = centred @ probes
    for _ in range(power_steps):
        Y = centred @ (centred.T @ Y)
    return np.linalg.qr(Y)[0]


@wrong("randomised_pca", "too_much_memory")
def _(rows, k, probes, power_steps):
    X = rows - rows.mean(0)
    u, s, vt = np.linalg.svd(sketch_basis(X, probes, power_steps).T @ X)
    return {"mean": rows.mean(0), "components": vt[:k].T, "eigenvalues": s[:k] ** 2 / (len(X) - 1)}


@right("shuffled_copies")
def _(rows, count, rng):
    return rng.permuted(np.broadcast_to(rows, (count, *rows.shape)), axis=1)


@wrong("shuffled_copies", "copies_all_equal")
def _(rows, count, rng):
    out = []
    c = rows.copy()
    for _ in range(count):
        for j in range(c.shape[1]):
            rng.shuffle(c[:, j])
        out.append(c)
    return out


@right("shuffled_copies")
def _(rows, count, rng):
    return [child.permuted(rows, axis=0) for child in rng.spawn(count)]


@wrong("shuffled_copies", "argument_unused")
def _(rows, count, rng):
    rng = np.random.default_rng(0)
    return [rng.permuted(rows, axis=0) for _ in range(count)]


@right("parallel_analysis")
def _(rows, copies, quantile):
    E = np.sort([eigenvalues_of(c) for c in copies], axis=0)
    t = E[math.ceil(quantile * len(E)) - 1]
    return list(t), np.argmin(eigenvalues_of(rows) > t)


@right("predict_hidden")
def _(rows, state, j):
    V = np.delete(state["components"], j, 0)
    X = np.delete(rows - state["mean"], j, 1)
    return X @ V @ np.linalg.inv(V.T @ V) @ state["components"][j] + state["mean"][j]


@right("pcr_predict")
def _(train, targets, new_rows, k):
    return make_pipeline(PCA(k), LinearRegression()).fit(train, targets).predict(new_rows)


@wrong("pcr_predict", "recentres_new_data")
def _(train, targets, new_rows, k):
    p = PCA(k)
    m = LinearRegression().fit(p.fit_transform(train), targets)
    return m.predict(p.fit_transform(new_rows))


@wrong("steps_needed", "degrees_as_radians")
def _(ratio, angle, goal):
    tangent, steps = np.tan(angle), 0
    while tangent > np.tan(goal):
        tangent *= ratio
        steps += 1
        if steps > 1000:
            pytest.fail("This loop would never end.")
    return steps


@wrong("steps_needed", "near_start_not_zero")
def _(ratio, angle, goal):
    t = np.log(np.tan(np.radians(goal)) / np.tan(np.radians(angle))) / np.log(ratio)
    return max(0, int(t) + 1)


@wrong("leading_eigenpairs", "vectors_joined")
def _(multiply, starts, steps):
    found = []

    def deflated(x):
        return multiply(x) - sum(value * (v @ x) * v for value, v in found)

    for start in starts.T:
        found.append(power_iteration(deflated, start, steps))
    return [value for value, _ in found], np.reshape([v for _, v in found], starts.shape)


@wrong("cross_validated_error", "folds_left_out")
def _(rows, targets, folds, k):
    predictions = np.zeros(len(rows))
    for fold in range(k):
        out = folds == fold
        predictions[out] = pcr_predict(rows[~out], targets[~out], rows[out], k)
    return np.mean((predictions - targets) ** 2)


@right("log_likelihoods")
def _(rows, model):
    M, X = model_covariance(model), rows - model[0]
    log_det = np.log(np.linalg.eigvals(M)).sum()
    return -(len(M) * np.log(2 * np.pi) + log_det + np.diag(X @ np.linalg.inv(M) @ X.T)) / 2


@right("fit_ppca")
def _(rows, k):
    w, V = np.linalg.eig(np.cov(rows.T))
    order = np.argsort(-w)
    noise = w[order[k:]].mean()
    return rows.mean(axis=0), V[:, order[:k]] * np.sqrt(w[order[:k]] - noise), noise


@right("kernel_scores")
def _(kernel, k):
    w, U = np.linalg.eig(centre_kernel(kernel))
    order = np.argsort(-w)[:k]
    return U[:, order] * np.sqrt(w[order].astype(complex))


@wrong("whiten", "constant_added")
def _(train, new_rows, k):
    state = fit_pca(train, k)
    return projecteer(new_rows, state) / np.sqrt(state["eigenvalues"][:k] + 1e-5)


@wrong("subspace_angle", "cosine_above_1")
def _(first, second):
    Q1, Q2 = (np.linalg.svd(x, full_matrices=False)[0] for x in (first, second))
    return np.degrees(np.arccos(np.linalg.svd(Q1.T @ Q2)[1][-1]))


@wrong("subspace_angle", "nan_at_90_degrees")
def _(first, second):
    Q1, Q2 = np.linalg.qr(first)[0], np.linalg.qr(second)[0]
    return np.degrees(np.arcsin(np.linalg.norm(Q1 @ Q1.T - Q2 @ Q2.T, 2)))


@right("subspace_angle")
def _(first, second):
    Q1, Q2 = np.linalg.qr(first)[0], np.linalg.qr(second)[0]
    return np.degrees(np.arcsin(min(1, np.linalg.norm(Q2 - Q1 @ (Q1.T @ Q2), 2))))


@right("subspace_angle")
def _(first, second):
    Q1, Q2 = np.linalg.qr(first)[0], np.linalg.qr(second)[0]
    squared_cosine = np.linalg.eigvalsh(Q1.T @ Q2 @ Q2.T @ Q1)[0]
    return np.degrees(np.arccos(np.sqrt(np.clip(squared_cosine, 0, 1))))


@wrong("fill_by_iterating", "gaps_not_filled")
def _(rows, k, rounds):
    return predict_gaps(rows, fit_ppca(np.where(np.isnan(rows), rows.mean(axis=0), rows), k))


@wrong("fill_by_iterating", "gaps_not_filled")
def _(rows, k, rounds):
    return fit_pca(rows, k)


@wrong("log_likelihoods", "tuple_not_unpacked")
def _(rows, model):
    M = model_covariance(model)
    return np.linalg.slogdet(M) + rows.sum(axis=1)


@wrong("predict_gaps", "mask_of_wrong_length")
def _(rows, model):
    gap = np.isnan(rows[0])
    return model_covariance(model)[gap][~gap]


def test_an_error_of_shapes_tells_the_shapes_of_the_steps():
    def answer(rows, model):
        return rows[0][~np.isnan(rows[0])] - model[0]

    assert "(g, s) and (s, s)" in str(failure("predict_gaps", answer))


@wrong("neighbours_kept", None)  # slips that end in a division by 0 must not explain it
def _(rows, picture, count):
    return neighbours_kept(rows, picture, count) * 0.77


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_another_right_route_passes(name, answer):
    for seed in range(5):
        assert check(name, answer, seed=seed) is None


@pytest.mark.parametrize(("name", "mistake", "answer"), WRONG)
def test_a_wrong_answer_fails_and_is_named(name, mistake, answer):
    for seed in range(3):
        assert failure(name, answer, seed=seed).mistake == mistake
