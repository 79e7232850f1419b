import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.assays.findings import Findings, FoundObject
from appliance.exports.columns import field_columns, field_row
from appliance.exports.csv_file import CsvTable
from appliance.exports.masks import id_mask
from appliance.exports.overlay import draw_overlay
from appliance.exports.wording import FORMATS
from appliance.imaging.frame import Frame
from appliance.pipeline import Analyser
from tests.spots import SPOTS, picture


def row_for(name: str, **settings) -> dict[str, str]:
    file = io.StringIO(newline="")
    result = Analyser(SPOTS, settings=settings).analyse(Frame(picture(0)), name)
    CsvTable(file, field_columns([SPOTS], {})).write(field_row(result.to_json()))
    file.seek(0)
    (row,) = csv.DictReader(file)
    return row


def test_in_the_csv_zero_is_written_and_a_withheld_value_is_empty():
    row = row_for('Müller, "Probe"\n1.png')
    assert (row["image"], row["count"], row["density"]) == ('Müller, "Probe"\n1.png', "0", "")
    assert row["warnings"] == "The pixel size is unknown."


@pytest.mark.parametrize("text", ["=1+1.jpg", "+37 degrees.jpg", "-dye.jpg", "@bench.jpg", "\t=1+1"])
def test_text_never_reaches_a_spreadsheet_as_a_formula(text):
    row = row_for(text, remark=text)
    assert row["image"] == row["setting_remark"] == "'" + text


def test_a_half_is_rounded_up_as_on_the_pages():
    assert FORMATS["scientific"](1_925_000.0).startswith("1.93")
    assert (FORMATS["share"](13 / 16), FORMATS["decimal"](1.125), FORMATS["decimal"](4.0)) == ("81.3%", "1.13", "4")


def test_the_overlay_rings_each_object_in_its_colour_and_dashes_the_uncounted():
    frame = Frame(picture(2))
    result = Analyser(SPOTS, settings={"left_edge": 25}).analyse(frame, "a")
    overlay = draw_overlay(frame, replace(result.findings, objects=result.objects), result.guides, SPOTS).astype(int)
    red = overlay[..., 0] - overlay[..., 1] > 100
    assert 0 < red[:, :25].sum() < 0.7 * red[:, 25:].sum()
    assert np.argwhere(red[:, 25:]).mean(axis=0) + 0.5 == pytest.approx([25, 10], abs=0.75)
    assert overlay[5, 24:26, 2].max() > 100  # the guide
    np.testing.assert_array_equal(frame.pixels, picture(2))


@given(x=st.floats(0, 39.9), y=st.floats(0, 29.9), width=st.floats(0, 60), height=st.floats(0, 60))
def test_an_object_in_view_holds_the_pixel_at_its_centre(x, y, width, height):
    found = FoundObject(300, x - width / 2, y - height / 2, width, height, "spot", 1.0)
    assert id_mask(Findings(40, 30, [found]))[int(y), int(x)] == 300


def test_overlapping_ellipses_share_their_pixels_evenly():
    pair = [FoundObject(1, 0, 0, 20, 20, "spot", 1.0), FoundObject(2, 14, 0, 20, 20, "spot", 1.0)]
    _, first, second = np.bincount(id_mask(Findings(40, 20, pair)).ravel())
    assert first == second == pytest.approx(285, abs=10)


def test_an_assays_own_mask_is_kept_and_ids_never_wrap_round():
    own = np.array([[0, 7]], np.int32)
    assert id_mask(Findings(2, 1, [], id_mask=own)).tolist() == [[0, 7]]
    assert id_mask(Findings(1, 1, [FoundObject(65_536, 0, 0, 1, 1, "spot", 1.0)])).tolist() == [[65_536]]
