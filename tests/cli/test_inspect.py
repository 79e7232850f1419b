import json

import numpy as np
import tifffile


def test_inspect_gives_a_line_a_file_and_goes_on_past_a_bad_one(scopeside, tmp_path):
    (tmp_path / "a.png").write_text("no picture")
    stack = np.zeros((2, 6, 9), np.uint16)
    tifffile.imwrite(tmp_path / "b.tif", stack, imagej=True, resolution=(4, 4), metadata={"unit": "um", "axes": "ZYX"})
    run = scopeside("inspect", tmp_path, "--json")
    bad, good = map(json.loads, run.stdout.splitlines())
    assert good == {
        "image": "b.tif",
        "status": "ok",
        "error": None,
        "width": 9,
        "height": 6,
        "channels": 1,
        "bits": 16,
        "pages": 2,
        "um_per_px": 0.25,
    }
    assert (bad.keys(), bad["status"], bad["width"], run.exit_code) == (good.keys(), "refused", None, 1)
    table = scopeside("inspect", tmp_path / "b.tif").stdout
    assert table.splitlines()[-1].split() == ["b.tif", "9", "6", "1", "16", "2", "0.25", "ok"]
