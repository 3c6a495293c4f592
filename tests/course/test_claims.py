"""What a demonstration claims holds on other seeds than the one shown."""

import numpy as np
import pytest

from tests.notebooks import variables


@pytest.fixture(params=range(1, 5))
def seed(request):
    return request.param


def test_no_basis_beats_pca_and_a_middling_k_denoises_best(seed):
    v = variables("05", seed)
    rivals = [v["total_error"](v["centred"], np.linalg.qr(x)[0]) for x in v["challengers"].values()]
    assert rivals[0] == pytest.approx(v["promised"])
    assert min(rivals[1:]) > v["promised"]
    assert v["errors"].min() > 1.5 * v["promised"]
    assert min(v["distances"]) < 0.5 * min(v["distances"][0], v["distances"][-1])


def test_a_leak_flatters_mildly_and_most_with_few_training_rows(seed):
    few, many = (leaky - honest for honest, leaky in variables("07", seed)["results"].values())
    assert few[0] > few[1] > 0.02
    assert few[0] > many[0] > 0
    assert abs(many[1]) < 0.01


def test_the_limits(seed):
    v = variables("08", seed)
    assert v["turned"] > 30

    assert v["follows"]["PC1"] < 0.7
    assert v["follows"]["Isomap"] > 0.95

    assert v["shares"][0] > 0.95
    assert v["alone"][0] < 0.6
    assert v["alone"][1] > 0.98
    assert v["chosen"]["layers"] == (1, 2)
    assert v["chosen"]["digits"][1] < 15 < v["chosen"]["digits"][0]
    assert v["swings"][:2].max() < 10
    assert v["swings"][2:].min() > 30


def test_groups_in_the_plants_and_in_noise(seed):
    v = variables("09", seed)
    assert np.bincount(v["twin_model"].labels_).min() > 20

    plants, twins = v["plant_curves"].values()
    assert v["gs"][plants.argmax()] == 3
    assert plants.max() > twins.max() + 0.1
    assert twins.min() > 0.3
    assert min(v["stability"]["plants"]) > 0.97
    assert min(v["stability"]["twin"]) > 0.7
    assert v["known"] > 0.9

    irises, twins = v["iris_curves"].values()
    assert irises.argmax() == 0
    assert (irises[:2] > twins[:2]).all()
