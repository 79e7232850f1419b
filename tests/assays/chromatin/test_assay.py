"""The whole assay, outlining network included."""

import json

import cv2
import numpy as np
import pytest

from appliance.imaging.frame import Frame
from appliance.pipeline import Analyser
from tests.assays.chromatin.nuclei import nucleus

CROP = {"crop": True}


def test_the_command_measures_planted_granules_and_writes_their_mask(scopeside, tmp_path):
    planted = nucleus()
    cv2.imwrite(str(tmp_path / "cell.png"), planted.pixels[..., ::-1])
    options = ("--set", "crop=true", "--um-per-px", 0.07, "--json", "--masks", tmp_path / "masks")
    summary = json.loads(scopeside("analyze", "chromatin", tmp_path / "cell.png", *options).stdout)["summary"]
    assert {key: summary[key] for key in planted.truth} == pytest.approx(planted.truth, rel=0.1)
    parts = cv2.imread(str(tmp_path / "masks" / "cell.parts.png"), cv2.IMREAD_UNCHANGED)
    assert (parts == 2).sum() * 0.07**2 == pytest.approx(summary["granule_area_um2"], abs=1e-3)


@pytest.mark.parametrize("axes", [(0,), (1,), (0, 1)])
def test_a_mirror_image_has_the_mirrored_outline(axes):
    pixels, analyser = nucleus().pixels[10:, :-25], Analyser("chromatin", settings=CROP)
    plain, mirrored = (analyser.analyse(Frame(each), "cell").findings for each in (pixels, np.flip(pixels, axes)))
    assert (np.flip(mirrored.id_mask, axes) == plain.id_mask).all()
    for findings in (plain, mirrored):
        box = findings.objects[0]
        assert (box.x, box.y, box.width, box.height) == cv2.boundingRect((findings.id_mask == 1).astype(np.uint8))


@pytest.mark.parametrize("method", ["net", "paper"])
@pytest.mark.parametrize("pixels", [np.zeros((64, 64), np.uint8), np.full((3, 90, 3), 255, np.uint8)])
def test_a_blank_picture_has_no_nucleus(method, pixels):
    result = Analyser("chromatin", method, CROP).analyse(Frame(pixels), "blank")
    assert (result.summary["count"], result.summary["granules"]) == (0, None)


def test_real_nuclei_are_measured_and_keep_their_counts_when_mirrored_and_dimmed(shared_data):
    analyser = Analyser("chromatin", settings=CROP)
    crops = [cv2.imread(str(path))[..., ::-1] for path in sorted(shared_data.glob("chromatin-herlev/images/*"))[::25]]
    pairs = [(each, np.rint(0.8 * each[:, ::-1]).astype(np.uint8)) for each in crops]
    counts = np.array(
        [[analyser.analyse(Frame(each), "cell").summary["granules"] for each in pair] for pair in pairs], float
    )
    assert np.isfinite(counts).mean() >= 0.8
    assert np.nanmean(np.abs(counts[:, 1] / counts[:, 0] - 1)) < 0.1
