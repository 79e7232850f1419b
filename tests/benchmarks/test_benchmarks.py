"""The benchmarks say what they measured, and say so when they could not."""

import json
import subprocess
import sys

import cv2
import numpy as np
import pytest

from benchmarks import launcher
from benchmarks.__main__ import main
from benchmarks.bench import Bench
from benchmarks.figures import SCORE, Figure
from benchmarks.pasting import clump_layout, clumped_field
from tests.spots import save


@pytest.mark.parametrize(
    ("value", "target", "verdict"),
    [
        (0.97, {"at_least": 0.97}, "met"),
        (0.9699, {"at_least": 0.97}, "MISSED"),
        (0, {"at_most": 0}, "met"),
        (1, {"at_most": 0}, "MISSED"),
        (None, {"at_most": 1}, "not measured"),
        (0.5, {}, ""),
    ],
)
def test_a_figure_is_judged_before_rounding(value, target, verdict):
    assert Figure("any", value, SCORE, **target).verdict == verdict


def test_missing_data_is_said_and_fails_the_run(tmp_path, capsys):
    assert main(["accuracy", "--shared", str(tmp_path)]) == 1
    assert "hemocytometer-trypan-insect is missing" in capsys.readouterr().out


@pytest.mark.parametrize("topic", ["sperm", "hep2", "nuclei", "chromatin"])
def test_an_assays_topic_names_the_set_that_it_lacks(topic, tmp_path, capsys):
    assert main([topic, "--shared", str(tmp_path)]) == 1
    assert f"data/{topic}-" in capsys.readouterr().out


def test_a_set_is_evaluated_once_under_either_name_and_again_under_other_settings(tmp_path):
    folder = tmp_path / "data" / "hemocytometer-blank"
    save(folder / "images" / "a.png", 0)
    (folder / "index.csv").write_text("image,split,um_per_px\na.png,val,1\n")
    bench = Bench(tmp_path)
    assert bench.evaluation("blank") is bench.evaluation("hemocytometer-blank")
    assert bench.evaluation("blank") is not bench.evaluation("blank", dilution=2)


def test_an_unknown_topic_lists_the_known_ones(capsys):
    with pytest.raises(SystemExit):
        main(["sped"])
    assert "speed" in capsys.readouterr().err


def test_a_peer_that_cannot_be_timed_has_no_time_and_a_cause(tmp_path):
    bench = Bench(tmp_path)
    assert bench.peer_seconds(640, 480) is None
    assert "peers.py is missing" in bench.peer_problem


@pytest.mark.parametrize(("cells", "touching_pairs"), [(7, 12), (19, 42)])
def test_clumps_are_packed_tight(cells, touching_pairs):
    layout = clump_layout(cells)
    distances = np.linalg.norm(layout[:, None] - layout, axis=2)[np.triu_indices(cells, 1)]
    assert distances.min() == pytest.approx(1)
    assert np.isclose(distances, 1).sum() == touching_pairs


def test_a_pasted_field_holds_exactly_the_cells_it_claims():
    pixels = np.full((300, 400, 3), 150, np.uint8)
    for centre in ((50, 50), (200, 150)):
        cv2.circle(pixels, centre, 3, (255, 255, 255), -1)
    boxes = np.array([(42.5, 42.5, 16, 16), (192.5, 142.5, 16, 16)])
    field, cells = clumped_field(pixels, boxes, 7, np.random.default_rng(0))
    assert cells > 0
    assert cv2.connectedComponents((field[..., 0] > 200).astype(np.uint8))[0] - 1 == cells


def test_peak_memory_is_the_commands_own():
    def peak_mb(code):
        command = [sys.executable, "-I", launcher.__file__, sys.executable, "-c", code]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["peak_mb"]

    assert peak_mb("print()") < 40
    assert 100 < peak_mb("print(len(b'x' * 100_000_000))") < 140
