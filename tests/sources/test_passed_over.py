"""What a watched folder neither analyses nor waits for."""

import os

import numpy as np

from appliance.exports.masks import mask_file
from appliance.imaging.guard import Guard
from appliance.imaging.limits import MOST_BYTES
from appliance.imaging.own_masks import is_own_mask
from appliance.sources.partial_files import has_blank_end
from tests.daemon.rig import discs, encoded, running


def test_our_own_masks_are_no_pictures(tmp_path):
    with running(tmp_path) as rig:
        for kind in (np.uint8, np.uint16, np.uint32):
            suffix, content = mask_file((discs(3) > 150).astype(kind))
            rig.save(f"masks/{kind.__name__}{suffix}", content)
        rig.save("masks/a.png", encoded(2))
        rig.expect(("masks/a.png", 2))
        rig.save("masks/a.ome.tif", rig.api.get("/export?format=masks&field=1").raise_for_status().content)
        rig.save("b.png", encoded(1))
        rig.expect(("masks/a.png", 2), ("b.png", 1))


def test_a_large_cameras_mask_is_known_as_ours(tmp_path):
    (path := tmp_path / "a.tif").write_bytes(mask_file(np.zeros((3000, 4096), np.uint32))[1])
    assert is_own_mask(path)


def test_reserved_room_is_not_waited_for_past_the_limit(tmp_path):
    (path := tmp_path / "a.bmp").write_bytes(encoded(3, ".bmp"))
    os.truncate(path, 1_000_000)
    assert has_blank_end(path)
    os.truncate(path, MOST_BYTES + 1)
    assert not has_blank_end(path)


def test_a_decoders_own_lines_stay_out_of_the_log(capfd):
    loan = Guard()
    loan._has_lost_one = True  # so that it starts a process, whose output is captured
    assert loan.call(0, os.write, 2, b"libpng error") == 12
    loan._process.interrupt()
    loan.give_back()
    assert capfd.readouterr().err == ""
