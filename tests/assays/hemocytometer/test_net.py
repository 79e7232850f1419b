import cv2
import numpy as np
import pytest

import appliance
from appliance.assays.hemocytometer.net.detector import find_cells, typical_diameter
from appliance.evaluation.dataset import read_dataset
from appliance.evaluation.detection import detection_scores, tally
from appliance.imaging.frame import Frame
from appliance.simulation.cells import LIVE, draw_cell
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.view import View
from appliance.vision.network import shipped_network

VIEW = View(width=800, height=600, rotation_deg=7)
BENCH = {"chamber": "improved-neubauer", "dilution": 2}


def objects_in(pixels, dye="auto"):
    return find_cells(Frame(pixels), shipped_network("hemocytometer-net"), dye).objects


def cells_in(pixels, dye="auto"):
    return [each for each in objects_in(pixels, dye) if each.label != "debris"]


def scores_on(chamber, view, change=lambda pixels: pixels):
    truth = chamber.truth(view)
    boxes = np.array([[each.x, each.y, each.width, each.height] for each in truth])
    return detection_scores([tally(objects_in(change(chamber.render(view))), boxes, [each.label for each in truth])])


@pytest.mark.parametrize(("um_per_px", "width"), [(2.2, 640), (1.0, 1000), (0.4, 1600), (0.2, 2400)])
def test_cells_are_found_and_sized_at_any_magnification(um_per_px, width):
    chamber = SimulatedChamber(seed=3, cells_per_ml=4e6)
    view = View(um_per_px=um_per_px, width=width, height=width * 3 // 4, rotation_deg=20)
    assert scores_on(chamber, view)["f1"] > 0.94
    diameters = [cell.width * um_per_px for cell in cells_in(chamber.render(view))]
    assert np.median(diameters) == pytest.approx(chamber.diameter_um, rel=0.1)


@pytest.mark.parametrize(
    "change",
    [
        lambda pixels: cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY),
        lambda pixels: pixels // 4,
        lambda pixels: pixels.astype(np.uint16) * 16 + 200,
        lambda pixels: (pixels * np.linspace(0.5, 1, pixels.shape[1])[:, None]).astype(np.uint8),
    ],
    ids=["grey", "dim", "twelve-bit", "uneven-light"],
)
def test_the_light_and_the_sample_type_do_not_matter(change):
    scores = scores_on(SimulatedChamber(seed=4, cells_per_ml=4e6, viability=0.7), VIEW, change)
    assert scores["f1"] > 0.95
    assert scores["viability_error"] < 0.03


def test_nothing_is_found_outside_an_eyepieces_field_or_on_its_rim():
    chamber = SimulatedChamber(seed=5, cells_per_ml=4e6)
    pixels = chamber.render(VIEW) * cv2.circle(np.zeros((600, 800, 1), np.uint8), (400, 300), 280, 1, -1)
    truth = [each for each in chamber.truth(VIEW) if each.label != "debris"]
    inside = sum(np.hypot(each.centre[0] - 400, each.centre[1] - 300) < 278 for each in truth)
    assert len(cells_in(pixels)) == pytest.approx(inside, rel=0.07)


def test_without_a_dye_no_cell_is_live_or_dead_unless_told():
    pixels = SimulatedChamber(seed=6, dye=False).render(VIEW)
    assert {cell.label for cell in cells_in(pixels)} == {"cell"}
    assert {cell.label for cell in cells_in(pixels, dye="yes")} == {"live"}
    assert {cell.label for cell in cells_in(SimulatedChamber(seed=6).render(VIEW), dye="no")} == {"cell"}


def test_a_healthy_culture_in_blue_medium_is_all_live():
    assert {cell.label for cell in cells_in(SimulatedChamber(seed=7, viability=1).render(VIEW))} == {"live"}


@pytest.mark.parametrize("seed", range(6))
def test_noise_holds_no_cells(seed):
    rng = np.random.default_rng(seed)
    shape = (*rng.integers(200, 1100, 2), 3)[: 2 + seed % 2]
    noise = rng.normal(rng.uniform(5, 200), 2.0**seed * 2, shape).clip(0, 255).astype(np.uint8)
    assert cells_in(noise) == []
    assert typical_diameter(Frame(noise), shipped_network("hemocytometer-net")) is None


@pytest.mark.parametrize("shape", [(1, 1), (3, 900, 3), (900, 2), (480, 640, 3)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_picture_of_any_shape_holds_nothing(shape, level):
    assert objects_in(np.full(shape, level, np.uint8)) == []


@pytest.mark.parametrize("seed", range(3))
def test_an_empty_chamber_with_debris_holds_no_cells(seed):
    assert cells_in(SimulatedChamber(seed=seed, cells_per_ml=0).render(View(rotation_deg=10 * seed))) == []


def test_every_cell_of_a_close_packed_clump_is_found():
    rng, canvas = np.random.default_rng(0), np.full((300, 400, 3), 150, np.float32)
    ring = [(across, down) for across in range(-2, 3) for down in range(-2, 3) if abs(across + down) <= 2]
    for across, down in ring:
        draw_cell(canvas, (200 + 19 * (across + down / 2), 150 + 16.5 * down), 20, LIVE, rng)
    assert len(cells_in(canvas.clip(0, 255).astype(np.uint8))) == len(ring) == 19


def test_a_picture_larger_than_a_tile_counts_as_its_parts_do():
    part = SimulatedChamber(seed=8, cells_per_ml=4e6, ruling=None).render(VIEW)
    assert len(cells_in(np.tile(part, (3, 3, 1)))) == pytest.approx(9 * len(cells_in(part)), rel=0.05)


@pytest.mark.parametrize(("name", "least"), [("trypan-insect", 0.93), ("blood-neubauer", 0.92)])
def test_real_cells_are_found(shared_data, name, least):
    tallies = []
    for image in read_dataset(shared_data / f"hemocytometer-{name}", "val")[:20]:
        pixels = cv2.imdecode(np.fromfile(image.path, np.uint8), cv2.IMREAD_COLOR_RGB)
        tallies.append(tally(objects_in(pixels), image.boxes, image.labels))
    assert detection_scores(tallies)["f1"] > least


def test_a_field_of_smudged_cells_gives_a_count_but_no_concentration(shared_data):
    def analysed(name):
        path = shared_data / "hemocytometer-unlabelled" / "images" / name
        return appliance.analyse("hemocytometer", path, **BENCH)

    smudged, clear = analysed("sim-1029-163.jpg"), analysed("sim-1011-002.jpg")
    assert smudged.summary["count"] > 0
    assert smudged.summary["cells_per_ml"] is None
    assert "too faint or blurred" in smudged.warnings[0]
    assert clear.summary["cells_per_ml"] > 0


@pytest.mark.parametrize("wrong_by", [1, 0.3, 2.5])
def test_a_zoom_from_the_frame_before_does_not_change_the_count(wrong_by):
    frame = Frame(SimulatedChamber(seed=9, cells_per_ml=4e6).render(VIEW))
    alone = find_cells(frame, shipped_network("hemocytometer-net"), "auto")
    helped = find_cells(frame, shipped_network("hemocytometer-net"), "auto", alone.zoom * wrong_by)
    assert helped.objects == alone.objects


def test_a_field_far_out_of_focus_gives_no_wrong_concentration():
    chamber = SimulatedChamber(seed=10, cells_per_ml=4e6)
    results = [
        appliance.analyse("hemocytometer", chamber.render(View(defocus_um=defocus)), um_per_px=1, **BENCH)
        for defocus in (0, 20, 35, 50)
    ]
    sharp, *blurred = (result.summary["cells_per_ml"] for result in results)
    assert sharp == pytest.approx(4e6, rel=0.2)
    assert all(each is None or each == pytest.approx(sharp, rel=0.1) for each in blurred), blurred


def test_a_field_of_rods_is_not_reported_as_empty():
    rng = np.random.default_rng(0)
    pixels = SimulatedChamber(cells_per_ml=0, ruling=None, debris_per_mm2=0).render(VIEW)
    for centre in rng.uniform(0, 600, (40, 2)).astype(int).tolist():
        cv2.ellipse(pixels, centre, (22, 2), rng.uniform(0, 180), 0, 360, (100, 115, 90), -1, cv2.LINE_AA)
    result = appliance.analyse("hemocytometer", pixels, um_per_px=1, **BENCH)
    assert result.summary["cells_per_ml"] is None
    assert "rods or spindles" in result.warnings[0]


def test_clumps_that_look_like_large_cells_from_afar_are_counted_cell_by_cell():
    rng, canvas = np.random.default_rng(1), np.full((1200, 1600, 3), 150, np.float32)
    ring = [0, *np.exp(2j * np.pi * np.arange(6) / 6)]
    for middle in (complex(x, y) for x in range(200, 1600, 300) for y in range(200, 1200, 300)):
        for place in middle + 12.5 * np.array(ring):
            draw_cell(canvas, (place.real, place.imag), 14, LIVE, rng)
    assert len(cells_in(canvas.clip(0, 255).astype(np.uint8))) == pytest.approx(20 * 7, rel=0.05)
