"""Every file gives one result, and no half-written file leaves a wrong one."""

import hashlib
import os
import random
import shutil
import time
from dataclasses import replace

import cv2
import pytest
import tifffile

from appliance.errors import RefusalError
from appliance.sources.folder import stamp_of
from tests.daemon.rig import BRISK, discs, encoded, eventually, half_filled, running


def test_files_are_taken_once_across_restarts_oldest_first(tmp_path):
    inbox = tmp_path / "inbox"
    (inbox / "day 1").mkdir(parents=True)
    for age, name in enumerate(["a.png", "day 1/b.PNG"], 1):
        (inbox / name).write_bytes(encoded(age))
        os.utime(inbox / name, (1000 - age, 1000 - age))
    with running(tmp_path) as rig:
        rig.expect(("day 1/b.PNG", 2), ("a.png", 1))
    (inbox / "a.png").touch()
    (inbox / "c.png").write_bytes(encoded(3))
    with running(tmp_path) as rig:
        rig.expect(("day 1/b.PNG", 2), ("a.png", 1), ("c.png", 3))


def test_the_oldest_file_comes_first_even_if_a_slow_scan_finds_it_last(tmp_path, monkeypatch):
    def slow_stamp_of(path):
        time.sleep(2 * BRISK.settled)
        return stamp_of(path)

    monkeypatch.setattr("appliance.sources.folder.stamp_of", slow_stamp_of)
    (tmp_path / "inbox/deep").mkdir(parents=True)
    for age, name in enumerate(["a.png", "deep/b.png"], 1):
        (tmp_path / "inbox" / name).write_bytes(encoded(age))
        os.utime(tmp_path / "inbox" / name, (1000 - age, 1000 - age))
    with running(tmp_path) as rig:
        eventually(lambda: len(rig.counts()) == 2)
        assert rig.counts() == [("deep/b.png", 2), ("a.png", 1)]


def test_the_file_is_left_alone_and_a_copy_is_kept(rig):
    result = rig.add("a.png", encoded(3))
    assert [path.name for path in rig.inbox.iterdir()] == ["a.png"]
    (copy,) = rig.station.folder.images.rglob("*.png")
    assert copy.read_bytes() == (rig.inbox / "a.png").read_bytes() == encoded(3)
    assert result["image_sha256"] == hashlib.sha256(encoded(3)).hexdigest()


def test_new_content_under_an_old_name_is_a_new_result_even_with_the_old_size_and_date(rig):
    path = rig.inbox / "a.bmp"
    rig.add("a.bmp", encoded(3, ".bmp"))
    before = path.stat()
    path.write_bytes(encoded(5, ".bmp"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    rig.expect(("a.bmp", 3), ("a.bmp", 5))


def test_a_renamed_file_is_not_taken_again_but_a_copy_is(rig):
    rig.add("a.png", encoded(3))
    (rig.inbox / "a.png").rename(rig.inbox / "b.png")
    shutil.copy(rig.inbox / "b.png", rig.inbox / "c.png")
    rig.expect(("a.png", 3), ("c.png", 3))


def test_links_to_a_file_are_files_of_their_own(rig):
    rig.add("a.png", encoded(3))
    (rig.inbox / "b.png").hardlink_to(rig.inbox / "a.png")
    rig.expect(("a.png", 3), ("b.png", 3))  # links have one age, so two made together come in either order
    (rig.inbox / "c.png").symlink_to(rig.inbox / "a.png")
    rig.expect(("a.png", 3), ("b.png", 3), ("c.png", 3))


def test_a_stack_that_is_written_plane_by_plane_ends_with_one_result_a_plane(rig):
    for planes in (2, 3):
        tifffile.imwrite(
            rig.inbox / "a.tif", [discs(count) for count in range(1, planes + 1)], photometric="minisblack"
        )
        rig.expect(*(("a.tif", count) for count in range(1, planes + 1)))


def test_a_refusal_gives_way_to_the_file_whose_header_was_written_last(rig):
    content = encoded(5)
    assert rig.add("a.png", b"?" * 100 + content[100:30_000])["status"] == "refused"
    (rig.inbox / "a.png").write_bytes(content)
    rig.expect(("a.png", 5))


def test_a_new_file_is_not_taken_for_the_deleted_one_whose_inode_it_got(rig):
    rig.add("a.png", encoded(3))
    (rig.inbox / "a.png").unlink()
    rig.add("b.png", encoded(3))
    rig.expect(("a.png", 3), ("b.png", 3))


def test_temporary_hidden_and_other_files_are_passed_over(rig):
    for name in (
        "a.png.filepart",
        "._b.png",
        "Thumbs.db",
        "notes.txt",
        "a.overlay.jpg",
        "@eaDir/a.png",
        "$RECYCLE.BIN/a.png",
    ):
        (rig.inbox / name).parent.mkdir(exist_ok=True)
        (rig.inbox / name).write_bytes(encoded(3))
    os.mkfifo(rig.inbox / "pipe.png")
    rig.expect()
    (rig.inbox / "a.png.filepart").rename(rig.inbox / "a.png")
    rig.expect(("a.png", 3))


def test_a_file_that_is_still_open_is_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.sources.scanning.SHORTEST_REST_S", 1000)  # no scan outruns the kernel's news
    content = encoded(12, ".jpg")
    with running(tmp_path) as rig:
        rig.add("first.png", encoded(1))
        with (rig.inbox / ".a.jpg").open("wb", buffering=0) as file:
            file.write(content[: len(content) // 2])
            (rig.inbox / ".a.jpg").rename(rig.inbox / "a.jpg")  # only a write shows that it is open
            eventually(lambda: rig.source()["waiting"])
            time.sleep(2 * BRISK.undecodable)
            rig.expect(("first.png", 1))
            file.write(content[len(content) // 2 :])
        rig.expect(("first.png", 1), ("a.jpg", 12))


@pytest.mark.parametrize(("suffix", "preallocated"), [(".png", False), (".jpg", True), (".webp", True)])
def test_the_refusal_of_a_stalled_file_gives_way_to_its_result(rig, suffix, preallocated):
    content, name = encoded(12, suffix), f"a{suffix}"
    refusal = rig.add(name, content[: len(content) // 2].ljust(preallocated * len(content), b"\0"))
    assert refusal["status"] == "refused"
    with (rig.inbox / name).open("r+b") as file:
        file.write(content)
    rig.expect((name, 12))
    assert rig.api.get("/results").json()["total"] == 1
    assert rig.api.get(f"/results/{refusal['id']}").json()["replaced"]


def test_a_stalled_copy_over_a_taken_file_doubles_nothing(rig):
    content = encoded(5)
    rig.add("a.png", content)
    (rig.inbox / "a.png").write_bytes(content[:1000])
    rig.expect(("a.png", 5), ("a.png", None))
    (rig.inbox / "a.png").write_bytes(content)
    rig.expect(("a.png", 5))


def test_a_preallocated_bitmap_is_waited_for(rig):
    content = encoded(12, ".bmp")
    rig.save("a.bmp", half_filled(content))
    eventually(lambda: rig.source()["waiting"] == 1)
    rig.expect()
    (rig.inbox / "a.bmp").write_bytes(content)
    rig.expect(("a.bmp", 12))


def test_a_bitmap_that_stays_black_is_taken_and_replaced_if_it_is_filled_after_all(tmp_path):
    content = encoded(12, ".bmp")
    with running(tmp_path, patience=replace(BRISK, blank_end=0.2)) as rig:
        assert rig.add("a.bmp", half_filled(content))["status"] == "ok"
        (rig.inbox / "a.bmp").write_bytes(content)
        rig.expect(("a.bmp", 12))


def test_a_black_background_and_padding_are_not_waited_for(rig):
    black = discs(12) * (discs(12) > 150)
    tifffile.imwrite(rig.inbox / "black.tif", black)
    rig.expect(("black.tif", 12))
    assert rig.add("padded.tif", encoded(3, ".tif") + bytes(100_000))["summary"]["count"] == 3


def test_an_upload_in_a_microscopes_own_format_goes_through_the_disk_and_leaves_only_its_copy(rig):
    assert rig.upload("a.czi", b"Dear diary")["status"] == "refused"
    assert [each.suffix for each in rig.station.folder.images.rglob("*") if each.is_file()] == [".czi"]


def test_a_jpeg_padded_after_its_end_is_whole(rig):
    assert rig.add("a.jpg", encoded(4, ".jpg") + bytes(10_000))["summary"]["count"] == 4


def test_bad_files_are_refused_with_their_cause_and_the_next_runs(tmp_path):
    with running(tmp_path) as rig:
        assert "not an image" in rig.add("text.png", b"Dear diary")["error"]
        assert "empty" in rig.add("empty.png", b"")["error"]
        assert rig.add("good.png", encoded(2))["status"] == "ok"
    with running(tmp_path) as rig:
        rig.expect(("text.png", None), ("empty.png", None), ("good.png", 2))


def test_a_file_that_is_locked_at_first_is_tried_again(rig, monkeypatch):
    def locked(path):
        raise RefusalError("the file cannot be read: Device or resource busy")

    with monkeypatch.context() as patch:
        patch.setattr("appliance.sources.folder.read_content", locked)
        assert "busy" in rig.add("a.png", encoded(2))["error"]
        rig.expect(("a.png", None))
    rig.expect(("a.png", 2))


def test_a_fault_of_ours_costs_only_its_own_file(rig, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("appliance.daemon.intake.THUMBNAIL_SIDE_PX", None)
        assert rig.add("a.png", encoded(2))["status"] == "failed"
    assert rig.add("b.png", encoded(3))["status"] == "ok"


def test_a_file_with_an_absurd_date_is_taken(rig):
    hidden = rig.inbox / ".a.png"
    hidden.write_bytes(encoded(2))
    os.utime(hidden, (0, 10**10))
    hidden.rename(rig.inbox / "a.png")
    rig.expect(("a.png", 2))


def test_a_name_that_is_not_utf8_is_taken_once(tmp_path):
    with running(tmp_path) as rig:
        (rig.inbox / os.fsdecode(b"M\xfcller.png")).write_bytes(encoded(2))
        rig.expect((r"M\xfcller.png", 2))
    with running(tmp_path) as rig:
        rig.expect((r"M\xfcller.png", 2))


def test_each_page_of_a_stack_is_a_result_with_its_own_picture(rig):
    with tifffile.TiffWriter(rig.inbox / "a.tif") as stack:
        stack.write(discs(2))
        stack.write(cv2.resize(discs(3), (600, 450)))
    rig.expect(("a.tif", 2), ("a.tif", 3))
    assert len({rig.api.get(f"/results/{each['id']}/picture").content for each in rig.results()}) == 2


@pytest.mark.parametrize("data", ["inbox/data", "inbox"])
def test_our_own_copies_are_not_taken(tmp_path, data):
    with running(tmp_path, data) as rig:
        rig.add("a.png", encoded(2))
        time.sleep(0.2)
        rig.expect(("a.png", 2))


def test_a_vanished_folder_shows_and_is_picked_up_again(rig):
    rig.inbox.rename(rig.inbox.with_name("elsewhere"))
    eventually(lambda: rig.source()["state"] == "missing")
    rig.inbox.mkdir()
    rig.add("a.png", encoded(2))
    assert rig.source()["state"] == "running"


def test_more_files_than_may_be_pending_are_all_taken_oldest_first(tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.sources.backlog.MAX_PENDING", 3)
    (tmp_path / "inbox/flask").mkdir(parents=True)
    counts = random.Random(1).sample(range(12), 12)
    for age, count in enumerate(counts):
        (tmp_path / f"inbox/flask/{count}.png").write_bytes(encoded(count))
        os.utime(tmp_path / f"inbox/flask/{count}.png", (1000 + age, 1000 + age))
    with running(tmp_path) as rig:
        rig.expect(*((f"flask/{count}.png", count) for count in counts))
        pool = rig.get("/samples/1")["pool"]
        assert pool["pooled"] + len(pool["not_pooled"]) == 12


def test_intake_pauses_while_the_data_folder_cannot_be_written_and_loses_nothing(rig, monkeypatch):
    monkeypatch.setattr("appliance.daemon.conveyor.RETRY_S", 0.1)
    images = rig.station.folder.images
    images.rmdir()
    images.touch()
    rig.save("a.png", encoded(2))
    eventually(lambda: rig.source()["state"] == "paused")
    assert rig.results() == []
    images.unlink()
    images.mkdir(exist_ok=True)
    rig.expect(("a.png", 2))
    eventually(lambda: rig.source()["state"] == "running")
