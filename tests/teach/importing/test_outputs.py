"""Each kind of output is read as its makers read it, whatever the tiles."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

from appliance.chambers import CHAMBERS
from appliance.errors import RefusalError
from appliance.imaging.frame import Frame
from appliance.simulation.ruling import draw_ruling
from appliance.simulation.view import View
from appliance.teach.importing.description import Side
from appliance.teach.importing.finder import ImportedFinder
from appliance.teach.importing.tiling import spans
from tests.teach.importing import graphs
from tests.teach.importing.graphs import CLASS_MAP, RADIUS, Graph, assert_found_at, centres, opened, picture, written

YOLO, STARDIST = 'output = "yolo"\n', 'output = "stardist"\nnormalise = "0-1"\n'


@pytest.fixture
def finder(tmp_path):
    return lambda model, card, assay="hemocytometer": opened(written(tmp_path, model, card), assay)


def test_windows_have_sizes_that_the_network_takes_and_own_each_pixel_once():
    generator = np.random.default_rng(0)
    for _ in range(500):
        least, step = int(generator.integers(64, 900)), int(generator.choice([0, 1, 16, 48]))
        halo, cropped = [None, 0, 5, 16][generator.integers(4)], int(generator.choice([0, 0, 10]))
        side, length = Side(least=least, step=step, halo=halo, cropped=cropped), int(generator.integers(1, 4000))
        found = spans(length, side)
        assert [each.own.start for each in found] + [length] == [0] + [each.own.stop for each in found]
        for each in found:
            assert each.length == side.holding(each.length)
            assert min(each.own.start - each.start, each.stop - each.own.stop) >= cropped + (halo or 0)


@pytest.mark.parametrize(
    ("shape", "padded", "more"),
    [((1, 1, "h", "w"), True, ""), ((1, 1, 96, 128), True, ""), (("n", 1, 104, 104), False, "cropped = 4")],
)
def test_tiles_give_the_outlines_of_the_whole_picture(finder, shape, padded, more):
    places = centres(1, 300, 900)
    pixels = picture(places, 300, 900)
    found = finder(graphs.blurring(shape, padded=padded), CLASS_MAP + more)(pixels)
    assert_found_at(found, places, 0)
    assert np.array_equal(found.id_mask > 0, cv2.blur(pixels / 255, (9, 9)) > 0.5)


def test_channels_may_come_last_and_a_coarser_map_is_put_back_in_place(finder):
    places = centres(2, 201, 333)
    for model in (graphs.threshold((1, 64, 64, 1)), graphs.blurring((1, 1, 128, 128), stride=2)):
        found = finder(model, CLASS_MAP)(picture(places, 201, 333))
        assert_found_at(found, places)
        assert np.count_nonzero(found.id_mask) / len(places) == pytest.approx(np.pi * RADIUS**2, rel=0.08)


@pytest.mark.parametrize("as_numbers", [False, True])
def test_classes_follow_the_colours_in_the_order_that_the_card_gives(finder, as_numbers):
    graph = Graph((1, 3, "h", "w"))
    logits = graph("Conv", "x", 20.0 * np.array([[0, 0, 0], [1, 0, 0], [0, 0, 1]])[..., None, None], [10.0, 0, 0])
    model = graph.model(graph("ArgMax", logits, axis=1, keepdims=0) if as_numbers else logits)
    card = CLASS_MAP + 'labels = ["Background", "live", "dead"]\n' + 'activation = "softmax"\n' * (not as_numbers)
    pixels = np.dstack([picture([(30, 20)], 90, 90), picture([(60, 40)], 90, 90), picture([(30, 60)], 90, 90)])
    assert finder(model, card)(pixels).labels == ("live", "dead")
    assert finder(model, card + 'channels = "BGR"')(pixels).labels == ("dead", "live")


def test_cells_that_touch_are_parted_and_rods_are_not(finder):
    pixels = picture([(30, 30), (47, 30)], 120, 120)
    cv2.ellipse(pixels, (60, 80), (40, 7), 30, 0, 360, 235, -1)
    assert_found_at(finder(graphs.threshold(), CLASS_MAP)(pixels), [(30, 30), (47, 30), (60, 80)])
    assert len(finder(graphs.threshold(), CLASS_MAP + "split = false")(pixels).scores) == 2


def test_a_border_class_parts_objects_and_is_shared_out_between_them(finder):
    graph = Graph((1, 3, "h", "w"))
    pixels = np.zeros((40, 60, 3), np.uint8)
    pixels[10:30, 10:50, 0] = pixels[10:30, 29:31, 1] = 255
    model = graph.model(graph("Gather", "x", [0, 1], axis=1))
    found = finder(model, CLASS_MAP + 'labels = ["object", "border"]')(pixels)
    assert found.boxes.tolist() == [[10, 10, 20, 20], [30, 10, 20, 20]]


def test_a_centre_map_gives_one_box_for_each_peak_however_flat(finder):
    places, card = centres(3, 250, 250), 'output = "center map"\nnormalize = "0-1"\ndiameter_px = 18'
    for model in (graphs.threshold((1, 1, 64, 64)), graphs.blurring((1, 1, 128, 128), stride=4)):
        found = finder(model, card)(picture(places, 250, 250))
        assert_found_at(found, places, 3)
        assert found.id_mask is None and (found.boxes[:, 2:] == 18).all()


def test_a_network_sees_its_pixel_size_and_refuses_a_picture_without_one(finder):
    detect, places = finder(graphs.blurring(), CLASS_MAP + "um_per_px = 0.25"), centres(4, 100, 140)
    specks = picture(places, 100, 140, radius=3)  # which the blur wipes out unless they are enlarged
    assert len(detect(specks, 0.25).scores) == 0
    assert_found_at(detect(specks, 1.0), places)
    with pytest.raises(RefusalError, match="pixel size is not known"):
        detect(specks)
    with pytest.raises(RefusalError, match="check the pixel size"):
        detect(specks, 100)


def test_a_chambers_ruling_gives_the_pixel_size(finder):
    detect, places = finder(graphs.blurring(), CLASS_MAP + "um_per_px = 0.75"), centres(4, 100, 140)
    ruled = 80 * draw_ruling(CHAMBERS["improved-neubauer"], View(um_per_px=1.5, width=800, height=800))
    ruled[:100, :140] = np.maximum(ruled[:100, :140], picture(places, 100, 140, radius=3))
    assert_found_at(detect(ruled.astype(np.uint8), chamber="improved-neubauer"), places)


def test_a_picture_is_zoomed_until_its_objects_have_the_cards_diameter(finder):
    places = centres(4, 100, 140)
    found = finder(graphs.blurring(), CLASS_MAP + "diameter_px = 20")(picture(places, 100, 140, radius=3))
    assert_found_at(found, places)
    assert np.median(found.boxes[:, 2:]) >= 5


def test_a_diameter_that_no_zoom_gives_is_refused(finder):
    detect = finder(graphs.yolo(), YOLO + "diameter_px = 9\nthreshold = 0.01\noverlap = 0.1")
    with pytest.raises(RefusalError, match="no zoom makes"):
        detect(picture([(150, 150)], 300, 300, radius=130))


def test_fluorescence_is_read_in_the_assays_channel_at_any_depth(finder):
    detect = finder(graphs.threshold(), 'output = "class-map"\nnormalise = "percentile"', "nuclei")
    planes = [picture(each, 100, 100) * np.uint16(7) for each in ([(20, 20)], [(20, 70)], [(70, 20), (70, 70)])]
    assert_found_at(detect(np.dstack(planes)), [(70, 20), (70, 70)])
    assert_found_at(detect(np.dstack(planes), channel="red"), [(20, 20)])


def test_stardist_rays_start_at_the_grids_corner_and_turn_from_the_right_downwards(finder):
    chances, rays = np.zeros((1, 32, 32, 1)), np.zeros((1, 32, 32, 4))
    chances[0, 10, 15], chances[0, 10, 16], chances[0, 25, 5], chances[0, 0, 5] = 0.9, 0.8, 0.4, 0.9
    rays[:] = [12.5, 8.5, 4.5, 6.5]
    for answers in ((chances, rays), (rays, chances), (np.concatenate([chances, rays], axis=3),)):
        found = finder(graphs.constant(*answers, shape=(1, 64, 64, 1)), STARDIST)(np.zeros((64, 64), np.uint8))
        assert (found.boxes.tolist(), found.scores.round(2).tolist()) == ([[26, 14, 17, 15]], [0.9])


def test_stardist_counts_each_object_once_across_tiles(finder):
    graph = Graph((1, 1, 128, 128))
    pooled = graph("AveragePool", "x", kernel_shape=[17, 17], pads=[8] * 4, strides=[2, 2], count_include_pad=1)
    rays = graph("Add", graph("Mul", pooled, np.zeros((1, 32, 1, 1))), float(RADIUS))
    places = centres(5, 260, 300)
    found = finder(graph.model(pooled, rays), STARDIST + "threshold = 0.65")(picture(places, 260, 300))
    assert_found_at(found, places, 1.5)


def test_yolo_boxes_come_back_out_of_the_letterbox(finder):
    # 200 by 100 pixels go into 64 by 32, with 16 rows above and below.
    anchors = [[32, 32, 8, 4, 0.9, 0.1], [32.2, 32, 8, 4, 0.1, 0.8], [8, 24, 4, 4, 0.2, 0.6], [32, 5, 4, 4, 0.9, 0]]
    table = np.array([*anchors, *[[50, 40, 4, 4, 0.2, 0.1]] * 4]).T[None]
    rows = [[[28, 30, 36, 34, 0.9, 0], [28, 30, 36, 34, 0.5, 1], [6, 22, 10, 26, 0.6, 1], [0, 0, 0, 0, 0, 0]]]
    for answer in (table, rows):
        detect = finder(graphs.constant(answer, names="{0: 'Live', 1: 'dead'}"), YOLO)
        found = detect(np.zeros((100, 200, 3), np.uint8))
        assert found.boxes.tolist() == [[18.75, 18.75, 12.5, 12.5], [87.5, 43.75, 25, 12.5]]
        assert found.labels == ("dead", "live")


def test_yolo_masks_become_outlines(finder):
    prototypes = np.full((1, 2, 16, 16), -1.0)
    prototypes[0, 1, 4:8, 2:12] = 1
    found = finder(graphs.constant([[[4, 4, 40, 60, 0.9, 0, 0, 1]]], prototypes), YOLO)(np.zeros((128, 128), np.uint8))
    assert found.boxes.tolist() == [[16, 32, 64, 32]]


def test_an_end_to_end_yolo_that_has_run_out_of_rows_gives_no_count(finder):
    rows = [[[n % 20 * 3, n // 20 * 3, n % 20 * 3 + 2, n // 20 * 3 + 2, 0.9, 0] for n in range(300)]]
    with pytest.raises(RefusalError, match="up to 300 objects"):
        finder(graphs.constant(rows), YOLO)(np.zeros((64, 64), np.uint8))


@pytest.mark.parametrize("shape", [(1, 3, 160, 160), (1, 3, "h", "w")])
def test_tiled_yolo_neither_loses_nor_doubles_objects(finder, shape):
    places = centres(6, 300, 800)
    found = finder(graphs.yolo(shape), YOLO + "zoom = 1\noverlap = 0.3\nthreshold = 0.4")(picture(places, 300, 800))
    assert_found_at(found, places)


def test_an_object_larger_than_any_tile_is_joined(finder):
    def boxes(tensor):
        windows = ndimage.find_objects(ndimage.label(tensor[0, 0] > 0.8)[0])
        return [np.array([(x.start, y.start, x.stop, y.stop, 0.9, 0) for y, x in windows]).reshape(1, -1, 6)], 0

    description = finder(graphs.yolo(), YOLO + "zoom = 1").description
    pixels = picture([(40, 330), (128, 330)], 400, 500)
    pixels[50:290, 70:430] = 235
    found = ImportedFinder(description, boxes).detect(Frame(pixels), None)
    assert found.boxes.tolist() == [[70, 50, 360, 240], [31, 321, 19, 19], [119, 321, 19, 19]]


@pytest.mark.parametrize("card", [CLASS_MAP, STARDIST, YOLO, CLASS_MAP.replace("class", "centre") + "diameter_px = 9"])
def test_an_empty_or_tiny_picture_has_no_objects(finder, card):
    stars = graphs.constant(np.zeros((1, 33, 64, 64)))
    detect = finder({STARDIST: stars, YOLO: graphs.yolo()}.get(card, graphs.threshold()), card)
    assert [detect(np.zeros(shape, np.uint8)).boxes.shape for shape in ((1, 1), (3, 500), (90, 70))] == [(0, 4)] * 3
