import hashlib
import json

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st

import appliance
from appliance.errors import UsageError
from appliance.imaging.frame import Frame, PixelSize
from appliance.pipeline import Analyser, Result, report_again
from tests.spots import SPOTS, SpotSettings, picture, save


def through_storage(result: Result) -> Result:
    return Result.from_record(json.loads(json.dumps(result.to_record(), allow_nan=False)))


def test_a_result_records_what_made_it(tmp_path):
    path = save(tmp_path / "a.png", 2)
    (result,) = Analyser(SPOTS, settings={"left_edge": "25"}, um_per_px=0.5).analyse_file(path)
    line = result.to_json()
    assert line.pop("seconds") > 0
    assert line.pop("objects")[0] == {
        "id": 1,
        "x": 10,
        "y": 20,
        "width": 10,
        "height": 10,
        "label": "spot",
        "counted": False,
        "score": 1.0,
        "measures": {"area_px": 100},
    }
    assert line == {
        "image": "a.png",
        "status": "ok",
        "error": None,
        "assay": "spots",
        "method": "threshold",
        "width": 200,
        "height": 60,
        "um_per_px": 0.5,
        "um_per_px_source": "user",
        "warnings": [],
        "summary": {"count": 1, "density": pytest.approx(1 / 0.003)},
        "page": 1,
        "pages": 1,
        "settings": {"left_edge": 25, "remark": ""},
        "image_sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
        "model_sha256": {},
        "version": appliance.__version__,
        "guides": [{"kind": "include", "points": [[25, 0], [25, 60]]}],
    }


def test_each_page_gets_a_result_and_the_users_pixel_size_beats_the_files(tmp_path):
    path = tmp_path / "stack.tif"
    metadata = {"unit": "um", "axes": "ZYX"}
    tifffile.imwrite(path, np.stack([picture(1), picture(4)]), imagej=True, resolution=(2, 2), metadata=metadata)
    results = Analyser(SPOTS).analyse_file(path)
    assert [(each.page, each.pages, each.summary["count"]) for each in results] == [(1, 2, 1), (2, 2, 4)]
    assert {each.pixel_size for each in results} == {PixelSize(0.5, "file")}
    assert {each.pixel_size for each in Analyser(SPOTS, um_per_px=3).analyse_file(path)} == {PixelSize(3, "user")}


def test_what_is_not_analysed_has_a_cause_and_no_count():
    (unreadable,) = Analyser(SPOTS).analyse_bytes(b"some notes", "a.png")
    unusable = Analyser(SPOTS).analyse(Frame(np.full((9, 9), 255, np.uint8)), "b")
    faulty = Analyser(SPOTS, "faulty").analyse(Frame(picture(1)), "c")
    cases = [(unreadable, "refused", "not an image"), (unusable, "refused", "overexposed"), (faulty, "failed", "Zero")]
    for result, status, cause in cases:
        assert (result.status, result.summary, result.objects) == (status, {}, [])
        assert cause in result.error
        assert report_again(through_storage(result), SPOTS, SpotSettings(left_edge=1)) == result


@given(spots=st.integers(0, 9), edge=st.floats(0, 200), um_per_px=st.none() | st.floats(0.01, 10))
def test_stored_findings_reported_again_equal_a_fresh_analysis(spots, edge, um_per_px):
    frame, settings = Frame(picture(spots)), SpotSettings(left_edge=edge)
    first = Analyser(SPOTS, um_per_px=um_per_px).analyse(frame, "a")
    fresh = Analyser(SPOTS, settings=settings, um_per_px=um_per_px).analyse(frame, "a")
    assert through_storage(first) == first
    again = report_again(through_storage(first), SPOTS, settings)
    assert (again.report, again.settings) == (fresh.report, fresh.settings)


@pytest.mark.parametrize("um_per_px", [0, -1, float("nan"), float("inf"), 1e-200, 1e200])
def test_an_impossible_pixel_size_is_wrong_use(um_per_px):
    with pytest.raises(UsageError, match="pixel size"):
        Analyser(SPOTS, um_per_px=um_per_px)


@pytest.mark.usefixtures("spots_installed")
class TestFromPython:
    def test_an_array_and_its_file_give_the_same(self, tmp_path):
        from_array = appliance.analyse("spots", picture(3), left_edge=25)
        from_file = appliance.analyse("spots", str(save(tmp_path / "a.png", 3)), left_edge=25)
        assert from_array.summary == from_file.summary == {"count": 2, "density": None}

    @pytest.mark.parametrize("array", [np.zeros(5), np.zeros((3, 9, 9)), np.zeros((0, 9)), np.full((9, 9), "a")])
    def test_an_array_that_is_no_picture_is_refused(self, array):
        assert appliance.analyse("spots", array).status == "refused"

    def test_a_stack_is_refused_rather_than_cut_to_its_first_page(self, tmp_path):
        tifffile.imwrite(tmp_path / "a.tif", np.stack([picture(1), picture(2)]))
        assert "2 pages" in appliance.analyse("spots", tmp_path / "a.tif").error
