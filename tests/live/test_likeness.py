import numpy as np
import pytest

from appliance.live.likeness import Links
from appliance.live.repeats import Sighting, repeated
from tests.live.test_landmarks import SIZE, seen

WHOLE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * SIZE


@pytest.mark.parametrize("density", [60, 400])
@pytest.mark.parametrize("corner", [(0, 0), (1100, 30), (-40, -800)])
def test_every_repeated_field_is_found_among_many_with_the_same_dust(density, corner):
    rng = np.random.default_rng(density)
    slide, dust = rng.uniform(-SIZE, 2 * SIZE, (9 * density, 2)), rng.uniform(0, SIZE, (8, 2))

    def sighting(points, at=(0, 0)):
        landmarks = seen(rng, points, at, dust)
        return Sighting(landmarks, Links.of(landmarks), WHOLE, len(landmarks))

    copies = [0, 3, 7, 8, 12, 20]
    earlier = {key: sighting(slide if key in copies else rng.uniform(0, SIZE, (density, 2))) for key in range(32)}
    new = sighting(slide, corner)
    assert sorted(repeated(new, earlier)) == copies
    assert sorted(repeated(new, earlier, plainly=True)) == copies
