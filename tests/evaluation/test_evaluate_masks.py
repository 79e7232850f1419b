import json

import cv2
import numpy as np
import pytest


@pytest.fixture
def evaluate(scopeside, tmp_path, monkeypatch):
    package = tmp_path / "site" / "painted-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: painted\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[scopeside.assays]\npainted = tests.evaluation.painted:PAINTED\n")
    monkeypatch.syspath_prepend(package.parent)
    (tmp_path / "index.csv").write_text("image,split\na.png,val\n")
    return lambda *options, assay="painted": scopeside("evaluate", assay, tmp_path, *options)


@pytest.fixture
def scores(evaluate):
    return lambda *options: json.loads(evaluate("--json", *options).stdout)


@pytest.fixture
def write(tmp_path):
    def write(stem, ids, found_parts=None, labels=None, **masks):
        nothing = np.zeros_like(ids)
        picture = np.dstack([nothing if each is None else each for each in (labels, found_parts, ids)])
        for folder, pixels in {"images": picture, **masks}.items():
            (tmp_path / folder).mkdir(exist_ok=True)
            cv2.imwrite(tmp_path / folder / f"{stem}.png", pixels)

    return write


def bars(*spans):
    """Each span is a value, and the columns from and to which a bar of 10 rows has it."""
    mask = np.zeros((30, 200), np.uint8)
    for value, start, stop in spans:
        mask[10:20, start:stop] = value
    return mask


def assert_has(scores, **expected):
    assert {key: scores[key] for key in expected} == pytest.approx(expected)


def test_outlines_are_scored_one_to_one(write, scores, evaluate):
    labelled = bars((1, 10, 20), (2, 30, 40), (3, 50, 60)).astype(np.uint16) * 1000
    write("a", bars((7, 10, 20), (2, 32, 42), (3, 100, 110), (4, 120, 130)), masks=labelled)
    assert_has(scores(), labelled=3, found=4, f1=4 / 7, precision=0.5, recall=2 / 3, unmatched=2)
    assert_has(scores(), dice=0.9, dice_with_misses=0.6, hausdorff_px=1, pixel_dice=360 / 700)
    assert ["F1", "0.571"] in [line.split() for line in evaluate().stdout.splitlines()]


def test_a_whole_cell_is_matched_by_its_head_and_every_part_is_scored(write, scores, evaluate):
    parts, found_parts = bars((1, 10, 20), (2, 20, 30)), bars((1, 10, 15), (2, 15, 30))
    parts[14:16, 30:190] = found_parts[14:16, 30:110] = 3
    write("a", bars((1, 10, 30)), found_parts, masks=(parts > 0).astype(np.uint8), parts=parts)
    given = scores()
    assert_has(given, dice=1, mean_part_iou=(1 / 2 + 2 / 3 + 1 / 2) / 3)
    assert_has(given["parts"]["front"], iou=0.5, dice=2 / 3, hausdorff_px=5)
    assert_has(given["parts"]["tail"], iou=0.5, dice=None)
    assert_has(scores("--parts", "front,tail"), mean_part_iou=0.5)
    assert_has(scores("--object-parts", "1,2,3"), matched=0)
    assert ["tail", "0.500", "-", "-"] in [line.split() for line in evaluate().stdout.splitlines()]


def test_a_partly_labelled_set_takes_no_find_for_false_and_a_parts_own_folder_leads(write, scores, tmp_path):
    (tmp_path / "index.csv").write_text("image,split,has_parts\na.png,val,1\nb.png,val,0\n")
    ids, head, parts = bars((1, 10, 30), (2, 50, 70)), bars((1, 10, 30)), bars((1, 10, 20), (2, 20, 30))
    write("a", ids, parts, masks=head, parts=parts, front=bars((255, 10, 25)))
    write("b", ids, masks=head)
    given = scores()
    assert_has(given, recall=1, unmatched=2, f1=None, precision=None, pixel_dice=None, mean_part_iou=None)
    assert [part["dice"] for part in given["parts"].values()] == [0.8, 1]
    assert_has(scores("--outlined", "all"), precision=0.5)


def test_merged_regions_and_the_finds_in_them_count_only_as_pixels(write, scores):
    ids = np.zeros((60, 200), np.uint8)
    for number, x in enumerate((20, 50, 80, 120, 143), start=1):
        cv2.circle(ids, (x, 30), 12, number, -1)
    write("a", ids, parts=(ids > 0).astype(np.uint8))
    assert_has(scores(), labelled=3, found=3, f1=1, pixel_dice=1)


def test_uncounted_finds_are_ignored_only_where_the_set_does_not_outline_their_kind(write, scores):
    ids, labels = bars((1, 10, 20), (2, 30, 40), (3, 50, 60), (4, 70, 80)), bars((2, 30, 80))
    write("a", ids, labels=labels, masks=bars((1, 10, 20)))
    assert_has(scores(), f1=1, pixel_dice=1, f1_ignoring_none=0.4)
    assert_has(scores("--ignore", "none"), f1=0.4, unmatched=3, unmatched_counted=0)
    write("a", ids, labels=labels, masks=bars((1, 10, 20), (2, 30, 40), (3, 50, 60)))
    assert_has(scores(), f1=6 / 7, recall_counted=1 / 3)
    assert_has(scores("--ignore", "stray"), f1=0.5)


def test_crops_are_scored_by_class_and_by_the_enclosed_part_and_a_miss_does_not_flatter(write, scores, tmp_path):
    (tmp_path / "index.csv").write_text("image,split,label,um_per_px\na.png,val,Round,0.2\nb.png,val,long,\n")
    parts = bars((1, 20, 30)) + 1
    write("a", bars((1, 20, 30), (2, 60, 70)), parts=parts)
    write("b", bars(), parts=parts)
    given = scores()
    assert_has(given, recall=0.5, dice=1, dice_with_misses=0.5, f1=None, class_accuracy=0.5, no_label=1)
    assert given["classes"]["long"] == {"images": 1, "recall": 0, "given": {"none": 1}}
    assert (given["given"]["scale"], scores("--um-per-px", "0.3")["given"]["scale"]) == (0.5, 1)
    assert_has(scores("--set", "crop=false", "--object-parts", "2"), no_label=2, precision=0.5)


def test_an_image_that_cannot_be_read_is_a_miss(write, scores, evaluate, tmp_path):
    write("a", bars((1, 10, 20)), masks=bars((1, 10, 20)), parts=bars((1, 10, 20)))
    (tmp_path / "images" / "a.png").write_bytes(b"")
    assert_has(scores(), recall=0, pixel_dice=0, dice=None, mean_part_iou=0)
    assert evaluate().exit_code == 1


@pytest.mark.parametrize(
    ("masks", "options", "message"),
    [
        ({"masks": bars()[:, :100]}, [], "is 100 x 30 pixels, and should be 200 x 30"),
        ({"masks": np.dstack([bars()] * 3)}, [], "has 3 channels"),
        ({"parts": bars((1, 10, 20), (2, 30, 40))}, [], "say with --object-parts"),
        ({"parts": bars((1, 10, 20))}, ["--object-parts", "head"], "takes numbers"),
        ({"parts": bars((1, 10, 20))}, ["--object-parts", "2"], "has no number 2"),
        ({"parts": bars((1, 10, 20))}, ["--parts", "wing"], "has no part 'wing'"),
        ({"masks": bars()}, ["--parts", "front"], "no parts/"),
        ({"masks": bars()}, ["--ignore", "dust"], "has no label 'dust'"),
    ],
)
def test_masks_or_options_that_make_no_sense_are_pointed_out(write, evaluate, masks, options, message):
    write("a", bars((1, 10, 20)), **masks)
    run = evaluate(*options)
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr


def test_a_missing_or_broken_mask_is_named(write, evaluate, tmp_path):
    write("a", bars(), masks=bars())
    (tmp_path / "masks" / "a.png").write_text("no picture")
    assert "a.png cannot be read" in evaluate().stderr
    (tmp_path / "masks" / "a.png").unlink()
    assert "a.png is missing" in evaluate().stderr


def test_an_assay_without_outlines_is_not_scored_against_masks(write, evaluate):
    write("a", bars((200, 10, 20)), masks=bars((1, 10, 20)))
    assert "finds boxes and no outlines" in evaluate(assay="spots").stderr
