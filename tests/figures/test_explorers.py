from itertools import product
from xml.etree import ElementTree

import pytest

from pca_exercises.figures.svg import to_svg
from tests.figures.explorers import EXPLORERS


@pytest.mark.parametrize("name", EXPLORERS)
@pytest.mark.filterwarnings("error")
def test_every_corner_of_the_sliders_gives_a_sound_picture(name):
    explorer = EXPLORERS[name]()
    ranges = [(each.low, each.start, each.high) for each in explorer.sliders.values()]
    pictures = set()
    for values in product(*ranges):
        scene = explorer.draw(**dict(zip(explorer.sliders, values, strict=True)))
        picture = ElementTree.fromstring(to_svg(scene, explorer.alt))
        paths = " ".join(path.get("d") for path in picture.iter("path"))
        assert "nan" not in paths
        assert "nan" not in scene.readout.split()
        pictures.add(ElementTree.tostring(picture))
    assert len(pictures) > 1


def test_kept_and_lost_have_a_constant_sum_and_the_button_keeps_the_most():
    explorer = EXPLORERS["axis_explorer"]()
    kept, sums = [], set()
    for angle in range(360):
        total, part = explorer.draw(angle).panels[1].marks
        kept.append(round(part.heights[0], 9))
        sums.add(round(total.heights[0], 9))
    best = explorer.buttons["Aim at PCA"]["angle"]
    assert len(sums) == 1
    assert kept[best] == kept[best + 180] == max(kept)


def test_cv_lines_up_with_v_at_four_angles():
    draw = EXPLORERS["eigenvector_explorer"]().draw
    lined_up = [angle for angle in range(360) if "eigenvector" in draw(angle).readout]
    assert lined_up == [35, 125, 215, 305]
