"""Outlines, parts and levels, from the store through review into every export."""

import csv
import io
import json
from zipfile import ZipFile

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from roifile import ImagejRoi
from skimage.measure import points_in_poly

from appliance.assays.findings import Findings, FoundObject
from appliance.batch.outcome import outcome_of
from appliance.batch.outputs import Outputs
from appliance.exports.close_up import close_up
from appliance.exports.imagej import roi_zip
from appliance.exports.overlay import unit_outline
from appliance.exports.tracing import trace
from appliance.imaging.frame import Frame
from appliance.pipeline import Analyser, Page
from appliance.pipeline.masks import as_reviewed
from tests.daemon.rig import running
from tests.tiles import AREA, CORE, SIDE, TILES, picture, png

CORNERS = (40, 40), (100, 60), (200, 80), (0, 150)


@pytest.fixture
def rig(tmp_path, spots_installed):
    """Field 1 has lost tile 1, and gained object 6 over a corner of tile 2."""
    with running(tmp_path) as rig:
        rig.sample("Floor", assay="tiles", settings={})
        rig.upload("a.png", png(*CORNERS), sample=1)
        rig.edit(1, "remove", object_id=1)
        rig.edit(1, "add", x=128, y=80, label="plain")
        yield rig


def fetch(rig, path="/export", **query) -> io.BytesIO:
    return io.BytesIO(rig.api.get(path, params=query).raise_for_status().content)


def masks(rig) -> list[np.ndarray]:
    with tifffile.TiffFile(fetch(rig, format="masks", field=1)) as tiff:
        assert [each.name for each in tiff.series] == ["objects", "parts", "levels"]
        return [each.asarray() for each in tiff.series]


def filled(rings, shape) -> np.ndarray:
    middles = np.argwhere(np.ones(shape))[:, ::-1] + 0.5
    return (sum((points_in_poly(middles, ring).astype(int) for ring in rings), np.zeros(len(middles))) % 2).reshape(
        shape
    ) > 0


def test_edits_reach_the_masks_and_undoing_them_gives_the_machines_back(rig):
    ids, parts, levels = masks(rig)
    areas = np.bincount(ids.ravel())
    assert areas[1:6].tolist() == [0, AREA, AREA, AREA, 0]
    assert 0.5 * AREA < areas[6] < 0.9 * np.pi * (SIDE / 2) ** 2
    assert np.bincount(parts.ravel())[1:].tolist() == [3 * CORE, 4 * 16]
    assert not levels[ids == 0].any()
    assert levels[ids == 2].max() == 0b111
    rig.edit(1, "undo")
    rig.edit(1, "undo")
    machine = Analyser(TILES).analyse(Frame(picture(*CORNERS)), "a").findings
    np.testing.assert_array_equal(masks(rig), [machine.id_mask, machine.parts_mask, machine.levels_mask])


def test_qupath_and_imagej_get_exactly_the_masks_pixels(rig):
    ids, parts, _ = masks(rig)
    *detections, core, _ = json.load(fetch(rig, format="geojson", field=1))["features"]
    for each in detections:
        wanted = ids == each["properties"]["measurements"]["object_id"]
        np.testing.assert_array_equal(filled(each["geometry"]["coordinates"], ids.shape), wanted)
    assert detections[0]["properties"]["metadata"] == {"failed": "=too <b>thin"}
    assert (core["properties"]["classification"]["name"], len(core["geometry"]["coordinates"])) == ("core (part)", 3)
    with ZipFile(fetch(rig, format="rois", field=1)) as archive:
        tile, cores = (ImagejRoi.frombytes(archive.read(f"{name}.roi")) for name in ("0002-plain", "part-core"))
    np.testing.assert_array_equal(filled([tile.coordinates()], ids.shape), ids == 2)
    np.testing.assert_array_equal(filled(cores.coordinates(multi=True), ids.shape), parts == 1)


def test_the_overlay_follows_the_edge_and_shows_the_usual_level(rig):
    overlay = np.asarray(Image.open(fetch(rig, format="overlays", field=1))).astype(int)
    redness, greenness = (overlay[..., channel] - overlay[..., 2] for channel in (0, 1))
    assert redness[90:94, 218].max() > 40  # in the notch, where no ellipse would pass
    assert greenness[98, 204] > 80 > greenness[98, 209]
    assert np.abs(redness[30:75, 30:75]).max() < 10


def test_the_object_table_has_every_measure_and_keeps_them_apart_from_the_box(rig):
    rows = list(csv.DictReader(io.TextIOWrapper(fetch(rig, table="objects"), "utf-8-sig")))
    keys = "object_id", "width_px", "measured_width_px", "failed", "left_out_for", "marks_3"
    assert [[row[key] for key in keys] for row in rows] == [
        ["2", "24", "7", "'=too <b>thin", "", "32"],
        ["3", "24", "7", "", "", "33"],
        ["4", "24", "7", "", "cut by the edge", "34"],
        ["6", "24.0", "", "", "", ""],
    ]


def test_the_api_gives_outlines_tints_and_galleries_as_reviewed(rig):
    outlines = rig.get("/results/1/outlines")["outlines"]
    assert list(outlines) == ["2", "3", "4", "6"]
    assert cv2.contourArea(np.array(outlines["3"][0], np.float32).reshape(-1, 2)) == pytest.approx(AREA, rel=0.02)

    def tinted(**layers):
        return np.count_nonzero(np.asarray(Image.open(fetch(rig, "/results/1/tint", **layers)).convert("RGBA"))[..., 3])

    assert [tinted(), tinted(part=1), tinted(level=1), tinted(part=1, level=3)] == [0, 3 * CORE, 72, 3 * CORE + 216]
    assert [each for each, _ in rig.get("/results/1/galleries/0")["spans"]] == [3, 2, 6, 4]
    for path, status in {
        "tint?part=3": 400,
        "tint?level=0": 400,
        "galleries/1": 404,
        "objects/1/close-up": 404,
    }.items():
        assert rig.api.get(f"/results/1/{path}").status_code == status


def test_a_close_up_is_turned_with_its_marks(rig):
    asked = {"turn_by": "direction", "span": SIDE, "side": 48, "level": 3}
    shown = np.asarray(Image.open(fetch(rig, "/results/1/objects/3/close-up", **asked))).astype(int)
    assert shown[12, 12].max() < 20 < 180 < shown[12, 36].min()  # the notch was at the top right
    assert shown[36, 36, 1] - shown[36, 36, 0] > 80


def test_masks_go_with_their_field(rig):
    rig.change("/results/1", "delete")
    with rig.station.reading() as db:
        assert db["masks"].count == 0
    assert rig.api.get("/results/1/tint?part=1").status_code == 404


def test_a_field_that_needs_review_is_found_until_it_is_left_out(rig):
    rig.upload("b.png", png((50, 50)), sample=1)
    rig.edit(2, "add", x=200, y=200, label="kind 2")
    assert [each["id"] for each in rig.get("/results", status="needs review")["results"]] == [2]
    rig.edit(2, "leave_out")
    assert rig.get("/results", status="needs review")["total"] == 0


def test_a_dim_field_has_one_gain_and_noise_stays_dark():
    frame = Frame(picture((40, 40), level=40) + picture((100, 60), level=20))
    tiles = [FoundObject(1, x, y, SIDE, SIDE, "plain", 1.0) for x, y in CORNERS[:2]]
    assert [close_up(frame, each, turn_by=None, side_px=32).max() for each in tiles] == [200, 100]
    noise = Frame(np.random.default_rng(0).integers(0, 5, (300, 400), np.uint8))
    assert close_up(noise, tiles[0], turn_by=None, side_px=32).max() <= 32


@given(arrays(bool, st.tuples(st.integers(1, 8), st.integers(1, 8)), fill=st.nothing()))
def test_traced_polygons_enclose_exactly_their_pixels(mask):
    rings = [ring for polygon in trace(mask) for ring in polygon]
    np.testing.assert_array_equal(filled(rings, mask.shape), mask)


@given(arrays(bool, st.tuples(st.integers(1, 8), st.integers(1, 8)), fill=st.nothing()))
def test_a_traced_polygon_is_one_piece_whose_first_ring_is_the_outer_and_no_ring_touches_itself(mask):
    for outer, *holes in trace(mask):
        assert all(len(np.unique(ring, axis=0)) == len(ring) for ring in (outer, *holes))
        assert not (filled(holes, mask.shape) & ~filled([outer], mask.shape)).any()
        assert cv2.connectedComponents(filled([outer, *holes], mask.shape).view(np.uint8), connectivity=4)[0] == 2


def test_a_roi_beyond_16_bits_keeps_its_place():
    ids = np.zeros((1, 100), np.int32)
    ids[0, 90] = 1
    far = FoundObject(1, 90_000, 0, 1000, 1000, "plain", 1.0)
    findings = Findings(100_000, 1000, [far], id_mask=ids, overview_size=(100, 1))
    with ZipFile(io.BytesIO(roi_zip(findings, TILES))) as archive:
        (ring,) = ImagejRoi.frombytes(archive.read("0001-plain.roi")).coordinates(multi=True)
    assert (ring.min(axis=0).tolist(), ring.max(axis=0).tolist()) == ([90_000, 0], [91_000, 1000])


def test_fourteen_labels_have_fourteen_shapes():
    drawn = [cv2.fillPoly(np.zeros((99, 99), np.uint8), [np.int32(50 + 20 * unit_outline(n))], 1) for n in range(14)]
    assert min(np.count_nonzero(one != other) for n, one in enumerate(drawn) for other in drawn[:n]) > 200


def test_an_added_object_may_have_an_id_beyond_the_masks_type():
    first, added = FoundObject(255, 0, 0, 1, 1, "plain", 1.0), FoundObject(256, 1, 0, 1, 1, "plain", 1.0)
    machine = Findings(2, 1, [first], id_mask=np.array([[255, 0]], np.uint8))
    assert as_reviewed(machine, [first, added]).id_mask.tolist() == [[255, 256]]


def test_analyze_writes_the_mask_and_the_parts(scopeside, tmp_path):
    (tmp_path / "a.png").write_bytes(png(*CORNERS))
    assert "plain" in scopeside("analyze", "tiles", tmp_path / "a.png", "--masks", tmp_path / "masks").stdout
    ids, parts = (cv2.imread(str(tmp_path / "masks" / name), -1) for name in ("a.png", "a.parts.png"))
    assert (ids.dtype, np.bincount(ids.ravel())[1:].tolist(), (parts == 1).sum()) == (np.uint16, [AREA] * 4, 4 * CORE)


def test_more_objects_than_16_bits_can_number_are_written_as_a_32_bit_tiff(tmp_path):
    pixels = np.zeros((514, 512), np.uint8)
    pixels[::2, ::2] = 200
    page = Page("a", Frame(pixels))
    outcome = outcome_of(page, Analyser(TILES).analyse_page(page), TILES, overlay=False, masks=True)
    with Outputs(TILES, [], out=None, masks=tmp_path) as outputs:
        written = outputs.write(tmp_path / "a.bmp", outcome)
    assert written["mask"] == tmp_path / "a.tif"
    assert len(np.unique(tifffile.imread(written["mask"]))) == 257 * 256 + 1
    assert "32-bit" in outputs.notes[0]
