"""What germ-net learns from. Run as a module, it adds the embedding to a trained network and ships that."""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import onnx
from numpy.random import Generator
from skimage.feature import peak_local_max
from skimage.segmentation import watershed

from appliance.assays.testis.anatomy import EPITHELIUM, Kind, Layer
from appliance.assays.testis.cells import cells_of
from appliance.assays.testis.germ_net import (
    IS_BASAL,
    IS_INNER,
    MAP_OF,
    OUTLINED_KINDS,
    WORKING_UM_PER_PX,
    levelled,
    read_tissue,
    stain_level,
)
from appliance.assays.testis.stages import STAGES
from appliance.imaging.frame import Array
from appliance.simulation.testis import EPIDIDYMIS, SERTOLI_ONLY, draw_tubule
from appliance.vision.binary import biggest_piece, depth_in, fill_holes, grown
from appliance.vision.maps import SIZE
from appliance.vision.network import MODELS, Network
from models.training.outlines.crops import Recipe, Source
from models.training.outlines.looks import restained
from models.training.outlines.scene import FULL_WEIGHT, Example, Scene, examples, scene_of, teach

_DIAMETER = 14  # a round spermatid's nucleus
_HEADS = MAP_OF[Kind.ELONGATED_SPERMATID]
_DRAWN = dict(zip((*STAGES, SERTOLI_ONLY, EPIDIDYMIS), (42, 14, 32, 12, 60, 6, 14), strict=True))


def _vary(planes: Array, rng: Generator) -> Array:
    return restained(planes, rng, wild=0.15, offset=0.08, noise=0.15)


RECIPE = Recipe(
    inputs=3,
    maps=IS_BASAL + 1,
    working_diameter=_DIAMETER,
    side=112,
    spread=0.11,
    terms=(4, 3, 0.2, 4, 5, 7, 3, 6, 3, 10, 1.5, 1.5),
    read=levelled,
    vary=_vary,
)


def sources(data: Path, teacher: Network | None, rng: Generator) -> list[Source]:
    labelled = [
        Source([_drawn(stage, rng) for stage, count in _DRAWN.items() for _ in range(count)], 0.72, on_spots=0.9),
        Source([_labelled_tubule(each) for each in examples(data, "testis-css-cells")], 0.07),
        Source([_spleen(each) for each in examples(data, "histology-nuinsseg-spleen")], 0.04),
    ]
    if not teacher:
        return labelled
    return [*labelled, Source([_camera_tubule(each, teacher) for each in examples(data, "testis-mouse-camera")], 0.17)]


def _scene(pixels: Array, epithelium: Array, ids: Array, kinds: Array, heads: Array) -> Scene:
    """`kinds` is a mask too."""
    scene = scene_of(pixels, stain_level(pixels, epithelium), ids, RECIPE.maps, _DIAMETER)
    for kind in OUTLINED_KINDS:
        teach(scene, MAP_OF[kind], grown(kinds == kind, 1) & np.isin(kinds, (0, kind)), kinds > 0, weight=2)
    teach(scene, _HEADS, heads, True)
    return replace(scene, spots=np.r_[scene.spots, np.argwhere(heads)[::40, ::-1]])


def _teach_layers(scene: Scene, layers: Array, weight: float = 1) -> None:
    teach(scene, IS_INNER, layers == Layer.INNER, layers > 0, weight)
    teach(scene, IS_BASAL, (layers == Layer.BASAL) | (layers == 0), layers > 0, weight)


def _drawn(stage: str, rng: Generator) -> Scene:
    drawn = draw_tubule(stage, WORKING_UM_PER_PX, rng)
    pixels, kinds = drawn.pixels, drawn.kinds[drawn.nuclei]
    if rng.random() < 0.3:  # cut out along its wall
        pixels = np.where(grown(drawn.parts > 0, 2)[..., None], pixels, np.uint8(255))
    if rng.random() < 0.15:  # as a weaker objective sees it
        zoom = rng.uniform(0.55, 0.8)
        pixels = cv2.resize(cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), kinds.shape)
    heads = kinds == Kind.ELONGATED_SPERMATID
    scene = _scene(pixels, drawn.parts == EPITHELIUM, drawn.nuclei * ~heads, kinds * ~heads, heads)
    if stage in STAGES:
        _teach_layers(scene, drawn.layers)
    scene.weights[~grown(drawn.parts > 0, 2)] = 0  # the nuclei between tubules are not marked
    return scene


def _at_working_size(pixels: Array, mask: Array, zoom: float) -> tuple[Array, Array]:
    pixels = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return pixels, cv2.resize(mask, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def _layers_around(kinds: Array, tubule: Array) -> Array:
    """Layers, model-labelled: each pixel goes with the nuclei near it, or with the lumen where there are none."""
    basal = np.isin(kinds, (Kind.SPERMATOCYTE, Kind.SPERMATOGONIUM, Kind.SERTOLI)) | ~tubule
    near = [cv2.GaussianBlur(each.astype(np.float32), (0, 0), 9) for each in (kinds == Kind.ROUND_SPERMATID, basal)]
    inner = fill_holes(biggest_piece((near[0] + near[1] < 0.11).view(np.uint8))) > 0
    return np.where(inner, Layer.INNER, np.where(near[0] > near[1], Layer.ROUND, Layer.BASAL)) * tubule


def _labelled_tubule(example: Example) -> Scene:
    """Its mask is generous, joins neighbours, and shares some nuclei between kinds. Dark specks beside it are heads."""
    zoom = float(example.row.text("um_per_px")) / WORKING_UM_PER_PX
    pixels, marked = _at_working_size(example.pixels(), example.mask("parts"), zoom)
    depth = cv2.GaussianBlur(cv2.distanceTransform((marked > 0).view(np.uint8), cv2.DIST_L2, 5), (0, 0), 1)
    seeds = np.zeros(depth.shape, np.int32)
    peaks = peak_local_max(depth, min_distance=4, threshold_abs=3)
    seeds[*peaks.T] = np.arange(1, len(peaks) + 1)
    ids = watershed(-depth, seeds, mask=depth > 1.3)
    votes = np.zeros((len(peaks) + 1, len(Kind)), int)
    np.add.at(votes, (ids, marked), ids > 0)
    kinds = votes.argmax(axis=1)[ids]
    tubule = fill_holes(biggest_piece((pixels[..., 1] < 225).view(np.uint8))) > 0
    red = cv2.GaussianBlur(pixels[..., 0], (0, 0), 0.6)
    heads = (red < 0.8 * np.median(red[tubule])) & ~grown(marked > 0, 2) & ~grown(~tubule, 40)
    scene = _scene(pixels, tubule, ids, kinds, heads)
    for kind in (Kind.SPERMATOCYTE, Kind.SPERMATOGONIUM):  # its "spermatogonia" look like young pachytenes
        scene.weights[kinds == Kind.SPERMATOGONIUM, MAP_OF[kind]] = 0
    _teach_layers(scene, _layers_around(kinds, tubule), 0.5)
    return scene


def _camera_tubule(example: Example, teacher: Network) -> Scene:
    """Model-labelled: the teacher outlines nuclei, and their size and depth say which kinds they cannot be."""
    zoom = float(example.row.text("um_per_px")) / WORKING_UM_PER_PX
    pixels, parts = _at_working_size(example.pixels(), example.mask("parts"), zoom)
    even = np.s_[: len(parts) // 2 * 2, : parts.shape[1] // 2 * 2]
    pixels, parts = np.ascontiguousarray(pixels[even]), parts[even]
    tissue = read_tissue(pixels, parts > 0, parts == EPITHELIUM, lambda batch: [teacher(batch)[0]] * 2)
    cells, shapes = cells_of(tissue)
    depths, sizes, ids = cells.depths[: len(shapes)], cells.diameters[: len(shapes)], np.zeros(parts.shape, np.uint16)
    for number, (shape, corner) in enumerate(zip(shapes, tissue.nuclei.boxes[:, :2], strict=True), 1):
        if shape.solidity > 0.85 and shape.eccentricity < 0.8:  # as an ellipse, for the teacher's outlines are ragged
            centre = tuple((corner + shape.centre - 0.5).tolist())
            cv2.ellipse(ids, (centre, (shape.length - 0.5, shape.width - 0.5), np.degrees(shape.angle)), number, -1)
    depth = depth_in(parts > 0) * WORKING_UM_PER_PX
    is_late = np.median(sizes[depths > 16]) > 6.2  # no round spermatids
    is_cyte = (depths > 9) & (sizes > 5) if is_late else (depths < 22) & (sizes > 6.5)
    is_round = (depths > 15) & (sizes < 6.3) & ~is_late
    kinds = np.r_[0, is_cyte * Kind.SPERMATOCYTE + is_round * Kind.ROUND_SPERMATID][ids]
    heads = (tissue.heads > 127) & (tissue.stain > 0.55) & (depth > 15)
    scene = _scene(pixels, parts == EPITHELIUM, ids, kinds, heads)
    for kind in (Kind.OTHER, Kind.ROUND_SPERMATID, Kind.ELONGATING_SPERMATID):
        scene.weights[(ids > 0) & (kinds == 0) & (depth < 12), MAP_OF[kind]] = FULL_WEIGHT
    basal = np.quantile(depths[is_cyte], 0.8) + 4
    inner = basal if is_late else np.quantile(depths[is_round], 0.9) + 3
    rings = depth < basal - 3, (depth > basal + 3) & (depth < inner - 8), depth > inner + 5
    _teach_layers(scene, np.select(rings, (Layer.BASAL, Layer.ROUND, Layer.INNER)))
    may_be_missed = grown(cv2.GaussianBlur(tissue.stain, (0, 0), 2) > 0.3, 3) | (tissue.nuclei.ids > 0)
    may_be_missed &= ~grown(ids > 0, 2) & (depth < inner + 5)
    scene.weights[may_be_missed, :SIZE] = 0
    scene.weights[grown((tissue.stain > 0.55) | heads, 1) & ~heads & (ids == 0) & (depth > 12), _HEADS] = 0
    scene.weights[parts == 0] = 0
    return scene


def _spleen(example: Example) -> Scene:
    """Outlines alone. Taught as another tissue's, they would make that kind the answer to any real picture."""
    ids = example.mask("masks")
    zoom = _DIAMETER / (2 * np.sqrt(np.median(np.unique(ids[ids > 0], return_counts=True)[1]) / np.pi))
    pixels, ids = _at_working_size(example.pixels(), ids, zoom)
    scene = _scene(pixels, np.ones(ids.shape, bool), ids, np.zeros_like(ids), np.zeros(ids.shape, bool))
    scene.weights[_at_working_size(example.pixels(), example.mask("parts"), zoom)[1] == 2] = 0  # marked ambiguous
    scene.weights[..., SIZE] = 0
    return scene


def with_embedding(source: Path, target: Path) -> None:
    """Gives the activations at an eighth of the resolution, on the way back up, as a second output."""
    model = onnx.load(source)
    last_enlargement = [node for node in model.graph.node if node.op_type == "Resize"][-2]
    model.graph.node.append(onnx.helper.make_node("Identity", last_enlargement.input[:1], ["embedding"]))
    model.graph.output.append(onnx.helper.make_tensor_value_info("embedding", onnx.TensorProto.FLOAT, [None] * 4))
    target.parent.mkdir(exist_ok=True)
    onnx.save(model, target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", type=Path, help="the int8 file of a run")
    parser.add_argument("--out", type=Path, default=MODELS / "germ-net" / "model.onnx")
    options = parser.parse_args()
    with_embedding(options.network, options.out)
