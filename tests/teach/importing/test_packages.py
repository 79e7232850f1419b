"""bioimage.io packages. Their test tensors are worked out here, by the formulas of its specification."""

import hashlib
import shutil

import numpy as np
import pytest
import yaml
from scipy.special import expit

from appliance.errors import RefusalError, UsageError
from tests.teach.importing import graphs
from tests.teach.importing.graphs import Graph, assert_found_at, centres, opened, picture

GIVEN = np.random.default_rng(0).integers(0, 4000, (1, 1, 64, 64)).astype(np.float32)


def old():
    scaling = {"mode": "per_sample", "axes": "xy", "min_percentile": 1, "max_percentile": 99.8}
    shape = {"reference_tensor": "raw", "scale": [1, 1, 1, 1], "offset": [0, 0, -4, -4]}
    given = {"name": "raw", "axes": "bcyx", "shape": {"min": [1, 1, 32, 32], "step": [0, 0, 16, 16]}}
    answer = {"name": "mask", "axes": "bcyx", "shape": shape, "halo": [0, 0, 8, 8]}
    return {
        "format_version": "0.4.10",
        "inputs": [given | {"preprocessing": [{"name": "scale_range", "kwargs": scaling}]}],
        "outputs": [answer | {"postprocessing": [{"name": "sigmoid"}]}],
        "test_inputs": ["in.npy"],
        "test_outputs": ["./out.npy"],
    }


def new():
    first = [{"type": "batch"}, {"type": "channel", "channel_names": ["dapi"]}]
    space = [{"type": "space", "id": each, "unit": "micrometer", "scale": 0.5} for each in "yx"]
    given = [each | {"size": {"min": 32, "step": 16}} for each in space]
    answer = [each | {"size": {"tensor_id": "raw", "axis_id": each["id"], "offset": -8}, "halo": 8} for each in space]
    scaling = {"axes": ["y", "x"], "min_percentile": 1, "max_percentile": 99.8, "eps": "1e-6"}
    steps = [{"id": "ensure_dtype", "kwargs": {"dtype": "float32"}}, {"id": "scale_range", "kwargs": scaling}]
    return {
        "format_version": "0.5.4",
        "inputs": [{"id": "raw", "axes": first + given, "preprocessing": steps, "test_tensor": {"source": "in.npy"}}],
        "outputs": [
            {"axes": first + answer, "postprocessing": [{"id": "sigmoid"}], "test_tensor": {"source": "out.npy"}}
        ],
    }


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "discs").mkdir()
    graph = Graph()
    inner = graph("Slice", "x", [4, 4], [-4, -4], [2, 3])
    graphs.written(folder, graph.model(graph("Mul", graph("Sub", inner, 0.5), 10.0)), None)
    low, high = np.percentile(GIVEN, [1, 99.8])
    np.save(folder / "in.npy", GIVEN)
    np.save(folder / "out.npy", expit(10 * ((GIVEN - low) / (high - low + 1e-6) - 0.5))[..., 4:-4, 4:-4])
    return folder


def described(folder, stated, name="rdf.yaml"):
    weights = {"source": "net.onnx", "sha256": hashlib.sha256((folder / "net.onnx").read_bytes()).hexdigest()}
    (folder / name).write_text(
        yaml.safe_dump({"type": "model", "name": "Discs", "weights": {"onnx": weights}} | stated)
    )
    return folder


@pytest.mark.parametrize(("stated", "name"), [(old, "rdf.yaml"), (new, "bioimageio.yaml")])
def test_a_package_finds_objects_as_a_folder_and_zipped(folder, stated, name):
    described(folder, stated(), name)
    zipped = shutil.make_archive(folder, "zip", folder.parent, folder.name)
    places = centres(0, 150, 800)
    for path in (folder, folder / name, folder.parent / zipped):
        detect = opened(path, "nuclei")
        assert [(each.least, each.step, each.cropped, each.halo) for each in detect.description.sides] == [
            (32, 16, 4, 8)
        ] * 2
        assert_found_at(detect(picture(places, 150, 800) * np.uint16(9), 0.5), places, 0)


def test_its_pixel_size_is_needed_unless_a_card_overrules_it(folder):
    described(folder, new())
    with pytest.raises(RefusalError, match=r"needs 0\.5 micrometres a pixel"):
        opened(folder)(picture([(20, 20)], 50, 50))
    assert_found_at(opened(folder, card="zoom = 1")(picture([(20, 20)], 50, 50)), [(20, 20)])
    with pytest.raises(UsageError, match=r"line 2: normalise: rdf\.yaml says that itself"):
        opened(folder, card='zoom = 1\nnormalise = "0-1"')


@pytest.mark.parametrize(
    ("step", "formula"),
    [
        ({"id": "zero_mean_unit_variance"}, lambda x: (x - x.mean()) / x.std()),
        (
            {"id": "zero_mean_unit_variance", "kwargs": {"axes": ["y", "x"]}},
            lambda x: (x - x.mean((2, 3), keepdims=True)) / x.std((2, 3), keepdims=True),
        ),
        (
            {"id": "fixed_zero_mean_unit_variance", "kwargs": {"mean": [1, 2, 3], "std": [9, 9, 9], "axis": "channel"}},
            lambda x: (x - np.arange(1, 4)[:, None, None]) / 9,
        ),
        ({"id": "scale_linear", "kwargs": {"gain": 0.1, "offset": -2}}, lambda x: 0.1 * x - 2),
        ({"id": "clip", "kwargs": {"min": 1, "max": 2}}, lambda x: x.clip(1, 2)),
        ({"id": "binarize", "kwargs": {"threshold": 1}}, lambda x: 1.0 * (x > 1)),
    ],
)
def test_each_step_is_taken_as_specified(folder, step, formula):
    graph, stated = Graph((1, 3, "h", "w")), new()
    inner = graph("Slice", "x", [0, 4, 4], [1, -4, -4], [1, 2, 3])
    graphs.written(folder, graph.model(inner), None)
    stated["inputs"][0]["axes"][1] = {"type": "channel", "channel_names": ["r", "g", "b"]}
    stated["inputs"][0]["preprocessing"] = [step]
    np.save(folder / "in.npy", given := GIVEN / 1000 * np.arange(1, 4)[:, None, None])
    np.save(folder / "out.npy", expit(formula(given))[:, :1, 4:-4, 4:-4])
    assert opened(described(folder, stated)).description.channels == "rgb"


def test_stardist_is_told_by_its_thresholds(folder):
    answer, stated = np.zeros((1, 64, 64, 9)), old()
    answer[0, 30, 30] = [0.45, *[5] * 8]
    graphs.written(folder, graphs.constant(answer, shape=(1, 1, 64, 64)), None)
    np.save(folder / "out.npy", answer)
    stated["outputs"] = [{"name": "output", "axes": "byxc", "shape": [1, 64, 64, 9]}]
    detect = opened(described(folder, stated | {"config": {"stardist": {"thresholds": {"prob": 0.4, "nms": 0.3}}}}))
    assert_found_at(detect(np.zeros((64, 64), np.uint8)), [(30, 30)])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda each: each.update(format_version="0.3.6"), "format 0.4 or 0.5, found a model in format 0.3.6"),
        (
            lambda each: each.update(weights={"torchscript": {"source": "a.pt"}}),
            "expected ONNX weights in the package, found torchscript",
        ),
        (
            lambda each: each.update(weights={"onnx": {"source": "net.onnx", "sha256": "0" * 64}}),
            "damaged or was changed",
        ),
        (lambda each: each.update(weights={"onnx": {"source": "https://example.invalid/a.onnx"}}), "fetches nothing"),
        (lambda each: each.update(weights={"onnx": {"source": "../discs/net.onnx"}}), "fetches nothing"),
        (lambda each: each["inputs"][0].pop("axes"), "inputs.0.axes: Field required"),
        (lambda each: each["inputs"][0].pop("preprocessing"), "fails its own test: 3,1"),
        (lambda each: each["inputs"][0]["axes"].append({"type": "space", "id": "z", "size": 8}), "needs 8 in z"),
        (
            lambda each: each["inputs"][0]["axes"].reverse(),
            "expected the described input, [32, 32, 1, 1], found [1, 1, any, any]",
        ),
        (
            lambda each: each["outputs"][0].update(test_tensor={"source": "in.npy"}),
            "expected [1, 1, 64, 64], found [1, 1, 56, 56]",
        ),
        (
            lambda each: each["outputs"][0].update(postprocessing=[{"id": "custom", "source": "a.py"}]),
            "cannot take the step custom",
        ),
    ],
)
def test_what_is_wrong_with_a_package_is_named(folder, change, message):
    change(stated := new())
    with pytest.raises(UsageError) as raised:
        opened(described(folder, stated))
    assert message in str(raised.value)


def test_neither_yaml_nor_a_test_tensor_makes_python_objects(folder):
    np.save(described(folder, new()) / "in.npy", np.array([{}]), allow_pickle=True)
    with pytest.raises(UsageError, match=r"in\.npy is no \.npy file of numbers"):
        opened(folder)
    (folder / "rdf.yaml").write_text(f"name: !!python/object/apply:os.mkdir ['{folder}/ran']")
    with pytest.raises(UsageError, match="not plain YAML"):
        opened(folder)
    assert not (folder / "ran").exists()
