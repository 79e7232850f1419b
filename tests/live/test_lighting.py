from dataclasses import replace

import cv2
import numpy as np
import pytest

from appliance.assays.hemocytometer.assay import HEMOCYTOMETER
from appliance.imaging.frame import Frame
from appliance.live.advice import advise_on_goal
from appliance.live.capture import FieldWatch
from appliance.live.lighting import exposure_for
from appliance.pipeline import Analyser
from appliance.pipeline.pooling import Progress
from tests.tiles import TILES, picture

TILED = picture((120, 90), (200, 120), (240, 170), level=14)


@pytest.mark.parametrize(
    ("assay", "pixels", "word"),
    [
        (TILES, TILED, None),
        (TILES, np.zeros_like(TILED), None),
        (replace(TILES, fluorescence=False), TILED, "Too dark"),
        (TILES, np.full_like(TILED, 255), "Too bright"),
        (HEMOCYTOMETER, TILED, "Too dark"),
    ],
)
def test_only_a_bright_field_can_be_too_dark(assay, pixels, word):
    warning = exposure_for(assay, pixels).warning
    assert warning.startswith(word) if word else warning is None


@pytest.mark.parametrize(("defocus", "state"), [(1, "new"), (14, "blurred")])
def test_a_faint_noisy_field_is_taken_if_it_is_in_focus(defocus, state):
    result = Analyser(TILES).analyse(Frame(TILED), "a")
    scene, watch, rng = (
        cv2.GaussianBlur(TILED.astype(np.float32), (0, 0), defocus),
        FieldWatch(),
        np.random.default_rng(0),
    )
    for step in range(4):
        pixels = (scene * (1 + defocus / 3) + rng.normal(4, 0.7, scene.shape)).clip(0).astype(np.uint8)
        watch.watch(Frame(pixels), step / 4, exposure_for(TILES, pixels))
    assert watch.judge(result).state == state


def test_each_of_two_slides_has_the_goal_to_itself():
    progress = Progress(230, 200, (205, 25))
    first, second = (advise_on_goal(progress, side) for side in (1, 2))
    assert (first.is_precise, second.is_precise, second.messages) == (True, False, ["25 of 200 cells on slide 2."])
    assert "Slide 2" in first.messages[0]
    assert advise_on_goal(replace(progress, by_slide=None), 1).messages == ["Enough: 230 cells."]
