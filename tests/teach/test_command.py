"""`scopeside teach` on simulated sections, through the real networks, and the method that it makes."""

import json

import cv2
import numpy as np
import pytest

from appliance.simulation.testis import Look, Section, draw_tubule

UM_PER_PX = 0.6
GROUPS = {"I-V": "early", "VII-mVIII": "middle", "IX-XII": "late"}


def save(folder, name, pixels):
    (folder / "images").mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(folder / "images" / name), pixels[..., ::-1])


@pytest.fixture(scope="module")
def tubules(tmp_path_factory):
    """Two tubules of each group from each of four sections. The last section is `val`."""
    folder, rows = tmp_path_factory.mktemp("tubules"), ["image,split,group,label,stage,um_per_px"]
    for section, split in enumerate(("train", "train", "train", "val")):
        for number, (stage, label) in enumerate([*GROUPS.items()] * 2):
            name, rng = f"{section}-{number}-{label}.png", np.random.default_rng([section, number])
            save(folder, name, draw_tubule(stage, UM_PER_PX, rng, Look()).pixels)
            rows.append(f"{name},{split},s{section},{label},{stage},{UM_PER_PX}")
    (folder / "index.csv").write_text("\n".join(rows))
    return folder


def test_a_method_is_taught_from_a_folder_and_then_stages_and_is_scored(scopeside, tubules, tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.teach.checking.FEWEST_EXAMPLES", 6)
    taught = json.loads(scopeside("teach", "testis", tubules, "--name", "lab", "--data", tmp_path, "--json").stdout)
    assert (taught["passed"], np.sum(taught["checks"][0]["confusion"], axis=1).tolist()) == (True, [6, 6, 6])
    assert "Add 6 more tubules of VI, from at least 3 more sections." in taught["checks"][1]["lacking"][0]
    assert taught["notes"] == ["It learnt from the split train: 18 of 24 images."]

    using = "--method", "lab", "--data", tmp_path, "--json"
    image = tubules / "images" / "3-1-middle.png"
    result = json.loads(scopeside("analyze", "testis", image, "--um-per-px", UM_PER_PX, *using).stdout)
    assert (result["method"], result["model_sha256"]["taught/lab"]) == ("lab", taught["sha256"])
    assert [each["measures"]["stage"] for each in result["objects"] if each["counted"]] == ["VI-VIII"]
    assert result["summary"]["middle_share"] == 1
    assert json.loads(scopeside("evaluate", "testis", tubules, *using).stdout)["class_accuracy"] > 0.8
    assert taught["sha256"] in scopeside("models", "--data", tmp_path).stdout
    assert scopeside("teach", "testis", tubules, "--name", "lab", "--data", tmp_path).exit_code == 2


def test_boxes_label_a_fields_tubules_and_too_few_stage_nothing(scopeside, tmp_path):
    section, folder = Section(7, UM_PER_PX, seed=5, oblique=0, look=Look()), tmp_path / "set"
    region = section.tubules[0].centre[0] - 250, section.tubules[0].centre[1] - 250, 500, 500
    save(folder, "a.png", section.region(*region))
    box = ",".join(map(str, cv2.boundingRect((section.truth(*region)[0] == 1).view(np.uint8))))
    (folder / "index.csv").write_text(f"image,group,um_per_px\na.png,a,{UM_PER_PX}")
    rows = ["image,x,y,width,height,label", f"a.png,{box},X-XI", "a.png,0,0,9,9,I", "a.png,0,0,9,9,VI-XII"]
    (folder / "objects.csv").write_text("\n".join(rows))
    told = scopeside("teach", "testis", folder, "--name", "lab", "--data", tmp_path).stdout
    assert "Add 29 more tubules of late (IX-XII), from at least 2 more sections." in told
    assert "Left out 1 tubule: not found whole" in told
    assert "Left out 1 tubule: no stage, or too vague a one." in told
    assert "It stages nothing." in told


@pytest.mark.parametrize(
    ("row", "problem"), [("early,XIV", "line 2: stage is 'XIV'; write it like"), ("early,IX", "'IX' contradicts label")]
)
def test_a_wrong_label_is_named_with_its_line(scopeside, tmp_path, row, problem):
    save(tmp_path, "a.png", np.zeros((9, 9, 3), np.uint8))
    (tmp_path / "index.csv").write_text(f"image,label,stage\na.png,{row}")
    ended = scopeside("teach", "testis", tmp_path, "--name", "lab", "--data", tmp_path / "data")
    assert (ended.exit_code, (tmp_path / "data").exists()) == (2, False)
    assert problem in ended.stderr


def test_a_method_never_taught_is_wrong_use(scopeside, tmp_path):
    for command in (("analyze", "testis", tmp_path), ("run", "--assay", "testis")):
        ended = scopeside(*command, "--method", "lab", "--data", tmp_path)
        assert (ended.exit_code, "has no method 'lab'" in ended.stderr) == (2, True)
