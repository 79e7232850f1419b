import hashlib
import json
from math import dist

import cv2
import numpy as np
import pytest

import appliance
from appliance.assays.findings import FoundObject
from appliance.assays.testis.settings import TestisSettings
from appliance.assays.testis.steps import FEATURE_NAMES, MODELS, measure
from appliance.imaging.frame import Frame
from appliance.pipeline import Analyser, Result, pages, slide_steps
from appliance.pipeline.sections import section_counts, sections_of
from appliance.pipeline.slide_run import SlideRun
from appliance.vision.network import shipped_network
from tests import blots, scans


@pytest.fixture(scope="module")
def slide(tmp_path_factory):
    return scans.write_ome(tmp_path_factory.mktemp("slide") / "two.ome.tif", scans.two_sections()[0])


@pytest.fixture(scope="module")
def result(slide):
    return appliance.analyse("testis", slide)


def test_each_tubule_is_found_once_in_full_resolution_pixels_and_in_its_section(result, slide):
    pixels, tubules = scans.two_sections()
    public = result.to_json()
    assert (public["width"], public["height"], public["um_per_px"]) == (*pixels.shape[1::-1], 0.5)
    assert public["image_sha256"] == hashlib.sha256(slide.read_bytes()).hexdigest()
    for centre, diameter, section in tubules:
        (found,) = [each for each in result.objects if dist(each.centre, centre) < 0.2 * diameter]
        assert min(found.width, found.height) > scans.TILE  # so it lies across a corner of the tiles
        assert found.measures["diameter_um"] == pytest.approx(diameter * scans.UM_PER_PX, rel=0.2)
        assert found.measures["section"] == section
    assert [each["section"] for each in public["sections"]] == [1, 2]
    assert sum(each["count"] for each in public["sections"]) == result.summary["count"]


def test_known_discs_across_tile_corners_get_their_exact_places_and_sizes(tmp_path):
    path = scans.write_pyramid(tmp_path / "a.tif", blots.blot_pixels())
    (result,) = Analyser(blots.BLOTS).analyse_file(path)
    assert np.array(sorted(each.centre for each in result.objects)) == pytest.approx(
        np.array(sorted(blots.CENTRES)), abs=4
    )
    assert [each.measures["diameter_um"] for each in result.objects] == pytest.approx([blots.RADIUS] * 4, rel=0.01)
    assert sorted(each.measures["grey"] for each in result.objects) == [100, 100, 100, 120]


def test_a_tubule_read_by_region_has_the_cells_that_its_own_pixels_give(result):
    pixels, findings = scans.two_sections()[0], result.findings
    found = max(result.objects, key=lambda each: each.width * each.height)
    parts = cv2.resize(findings.parts_mask * (findings.id_mask == found.id), pixels.shape[1::-1])
    window = np.s_[found.y - 24 : found.y + found.height + 24, found.x - 24 : found.x + found.width + 24]
    networks = [shipped_network(name) for name in MODELS]
    measures, _ = measure(Frame(pixels[window], result.pixel_size), parts[window], TestisSettings(), networks)
    for key in ("spermatocytes", "round_spermatids"):
        assert found.measures[key] == pytest.approx(measures[key], rel=0.15, abs=8), key
    assert len(findings.context["features"]["of"][str(found.id)]) == len(FEATURE_NAMES)


def test_its_record_survives_json(result):
    again = Result.from_record(json.loads(json.dumps(result.to_record())))
    assert again.to_json() == result.to_json()
    assert again.findings.overview_size == result.findings.id_mask.shape[::-1]


def test_what_an_earlier_run_measured_is_not_measured_again(slide):
    class Remembering(SlideRun):
        def recall(self, key):
            return {"remembered": True}, None

    steps = []
    page = next(pages.pages_of_file(slide, slides=True))
    again = Analyser("testis").analyse_page(page, Remembering(lambda *step: steps.append(step)))
    assert steps == [(len(again.objects),) * 2]
    assert all(each.measures["remembered"] for each in again.objects)


def test_a_slide_with_no_pixel_size_asks_for_it_and_one_that_cannot_be_true_is_refused(tmp_path, monkeypatch):
    path = scans.write_svs(tmp_path / "a.svs", np.full((600, 600, 3), 240, np.uint8), None)
    refused = appliance.analyse("testis", path)
    assert (refused.status, refused.summary) == ("refused", {})
    assert "--um-per-px" in refused.error
    blank = appliance.analyse("testis", path, um_per_px=0.5)
    assert (blank.summary["count"], blank.pixel_size.source) == (0, "user")
    monkeypatch.setattr(slide_steps, "MOST_OVERVIEW_PIXELS", 100**2)
    assert "check the pixel size" in appliance.analyse("testis", path, um_per_px=50).error


def test_damage_that_only_full_resolution_shows_refuses_the_whole_slide(slide, tmp_path):
    content = bytearray(slide.read_bytes())
    content[len(content) // 5 : len(content) // 3] = bytes(len(content) // 3 - len(content) // 5)
    (tmp_path / slide.name).write_bytes(content)
    result = appliance.analyse("testis", tmp_path / slide.name)
    assert (result.status, result.objects) == ("refused", [])
    assert "damaged" in result.error


def test_another_assay_takes_a_small_slide_as_a_picture_and_refuses_the_rest(tmp_path, spots_installed, monkeypatch):
    pixels = np.zeros((512, 512, 3), np.uint8)
    small, mirax = scans.write_svs(tmp_path / "a.svs", pixels), scans.write_mrxs(tmp_path / "a.mrxs", pixels)
    (taken,) = Analyser("spots").analyse_file(small)
    assert (taken.status, taken.whole_slide) == ("ok", False)
    assert appliance.analyse("spots", mirax).error == pages.NO_WHOLE_SLIDES
    monkeypatch.setattr(pages, "MOST_PIXELS", 1000)
    assert appliance.analyse("spots", small).error == pages.NO_WHOLE_SLIDES


def test_the_command_line_writes_masks_that_cover_the_slide_and_a_map(slide, scopeside, tmp_path):
    line = json.loads(scopeside("analyze", "testis", slide, "--json", "--masks", tmp_path, "--out", tmp_path).stdout)
    ids, parts = (cv2.imread(line[key], cv2.IMREAD_UNCHANGED) for key in ("mask", "parts"))
    assert np.array_equal(ids > 0, parts > 0)
    scale = ids.shape[1] / line["width"]
    for each in line["objects"]:
        box = cv2.boundingRect((ids == each["id"]).view(np.uint8))
        assert box == pytest.approx([scale * each[key] for key in ("x", "y", "width", "height")], abs=0.6)
    assert cv2.imread(line["overlay"]).std() > 5


def test_sections_are_numbered_in_rows_and_tissue_joins_their_objects():
    overview, ids = np.full((900, 1200, 3), 240, np.uint8), np.zeros((900, 1200), np.int32)
    places = {1: (900, 150), 2: (200, 180), 3: (200, 700), 4: (700, 700)}
    cv2.line(overview, places[3], places[4], (200, 120, 180), 40)
    for number, centre in places.items():
        cv2.circle(ids, centre, 60, number, -1)
    assert sections_of(overview, ids, 3) == {2: 1, 1: 2, 3: 3, 4: 3}


def test_an_added_object_counts_in_the_nearest_section():
    found = [FoundObject(n, 1000 * n, 0, 9, 9, "a", 1, measures={"section": n}) for n in (1, 2)]
    counts = section_counts([*found, FoundObject(3, 1900, 0, 9, 9, "b", 1)])
    assert [each["labels"] for each in counts] == [{"a": 1}, {"a": 1, "b": 1}]
