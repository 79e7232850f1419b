"""Files that keep their channels apart, through the shipped networks."""

import cv2
import numpy as np
import pytest

from appliance.assays.nuclei.assay import NUCLEI
from appliance.errors import RefusalError
from appliance.exports.shown import as_shown
from appliance.imaging.channels import GREEN, RED, Channel
from appliance.imaging.frame import frame_of_channels
from appliance.imaging.reading import open_image
from appliance.pipeline import Analyser
from appliance.vision.channel_choice import wanted_channel
from appliance.vision.raw_levels import raw_channels
from benchmarks.encodings import tiff
from tests.assays.nuclei.test_nuclei import WHOLE, ids_of, stain


def fibres():
    lit = np.zeros((256, 256), np.int32)
    for x, y in WHOLE:
        cv2.polylines(lit, [np.array([(x - 40, y - 30), (x + 30, y - 22), (x + 25, y + 35)])], False, 1, 5)
    return lit


def saved(names=None) -> bytes:
    """Fibres, a marker in three nuclei, transmitted light, the nuclei, and their nucleoli."""
    planes = [stain(200, fibres()), stain(180, ids_of(WHOLE[:3]), 1), 220 - stain(90, seed=2)]
    planes += [stain(50, ids_of(WHOLE), 3), stain(150, ids_of(WHOLE, 4), 4)]
    metadata = {"axes": "CYX"} | ({"Channel": {"Name": names}} if names else {})
    return tiff(16 * np.array(planes, np.uint16), ome=True, metadata=metadata)


NAMED = saved(["Actin", "Ki67", "DIC", "Hoechst 33342", "Fibrillarin"])


def analysed(content, assay="nuclei", **settings):
    (result,) = Analyser(assay, None, settings).analyse_bytes(content, "a.tif")
    return result


@pytest.mark.parametrize(("content", "channel"), [(NAMED, "Hoechst 33342"), (saved(), "4")], ids=["named", "unnamed"])
def test_the_nuclear_channel_is_found_and_every_channel_is_measured_in_its_outlines(content, channel):
    result = analysed(content)
    assert (result.summary["channel"], result.summary["count"]) == (channel, 7)
    assert any("was chosen" in each for each in result.warnings) == (channel == "4")
    assert result.summary["intensity_ch4"] == pytest.approx(16 * 50, rel=0.15)
    assert sum(each.measures["intensity_ch2"] > 16 * 100 for each in result.objects) == 3
    assert np.median(as_shown(open_image(content).frame(0), result.findings).pixels.max(axis=2)) < 80


@pytest.mark.parametrize("wanted", [2, "2", " ki67 "])
def test_a_channel_is_set_by_number_or_name(wanted):
    assert analysed(NAMED, channel=wanted).summary["count"] == 3


def test_a_channel_that_is_not_there_is_refused_with_those_that_are():
    assert "1 Actin, 2 Ki67" in analysed(NAMED, channel="6").error


def test_a_sample_has_no_mean_intensity_across_unlike_channels():
    first, other = (analysed(each).summary for each in (NAMED, saved(["a", "b", "DIC", "DAPI", "c"])))
    assert NUCLEI.pool([first, first], NUCLEI.settings())["intensity_ch4"] == first["intensity_ch4"]
    pooled = NUCLEI.pool([first, other], NUCLEI.settings())
    assert (pooled["count"], pooled["intensity_ch4"]) == (14, None)


@pytest.mark.parametrize(
    ("described", "green"),
    [
        ([("FITC", RED), ("DAPI", GREEN)], "ch1"),
        ([(None, RED), (None, GREEN)], "ch2"),
        ([(None, None)] * 3, "ch2"),
        ([(None, None)] * 2, None),
        ([("GFP", None), ("Alexa 488", None)], None),
    ],
)
def test_green_is_told_by_the_dye_then_by_the_colour_and_is_never_guessed(described, green):
    frame = frame_of_channels([Channel(stain(100), *each) for each in described])
    if green:
        assert wanted_channel(raw_channels(frame), frame.channels, "green") == green
    else:
        with pytest.raises(RefusalError, match="set channel"):
            wanted_channel(raw_channels(frame), frame.channels, "green")


def test_hep2_reads_the_conjugate_and_not_the_counterstain():
    content = tiff(np.array([stain(220), stain(90)]), ome=True, metadata={"Channel": {"Name": ["DAPI", "FITC"]}})
    assert analysed(content, "hep2").summary == analysed(tiff(stain(90)), "hep2").summary
