"""What a finder is shown of clumps and faint objects, and what it accepts in a clump."""

import numpy as np
import pytest

from appliance.teach.finder.marks import Marks
from appliance.teach.finder.pasting import with_pasted
from appliance.teach.finder.scenes import scenes_of
from tests.teach.finder.test_learning import CHAMBER, field


@pytest.mark.parametrize("faint", [False, True])
def test_each_pasted_object_lies_in_its_box_and_the_scene_is_left_alone(faint):
    rng = np.random.default_rng(0)
    (scene,) = scenes_of(CHAMBER, CHAMBER.trunk, [field(0, count=6)], rng)
    before, added = scene.pixels.copy(), 0
    for spot in rng.random((10, 2)) * scene.pixels.shape[1::-1]:
        part, _ = with_pasted(scene, spot, 60, rng, faint=faint)
        for x, y in part.centres[len(scene.boxes) :].astype(int):
            assert part.pixels[y - 1 : y + 2, x - 1 : x + 2].min() < np.median(before) - 10
            added += 1
    assert added > 15
    assert (scene.pixels == before).all()


@pytest.mark.parametrize(
    ("apart", "scores", "count"),
    [(10, [0.9, 0.3, 0.3, 0.3, 0.6], 5), (20, [0.9, 0.3, 0.3, 0.3, 0.6], 2), (10, [0.9, 0.3, 0.3, 0.3, 0.3], 1)],
)
def test_faint_marks_count_only_in_a_clump_that_has_sure_ones(apart, scores, count):
    marks = Marks(np.arange(5)[:, None] * (apart, 0.0), np.full((5, 2), 10.0), np.array(scores))
    assert len(marks.accepted(0.5).scores) == count
