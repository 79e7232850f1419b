"""From outlines to findings: each cell's pattern and signal. Both methods end here."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain

import cv2
import numpy as np

from appliance.assays.findings import FOUND_AS, Findings, FoundObject, Value
from appliance.assays.hep2.classing import Classifier
from appliance.assays.hep2.close_ups import close_up, view_diameters
from appliance.assays.hep2.labels import CLASSES, DEBRIS, UNCLASSIFIED
from appliance.assays.hep2.light import SEEN_AS, Scene, light_of
from appliance.assays.hep2.settings import Hep2Settings
from appliance.assays.hep2.signal import blank_signal, clipped_shares, ground_at, peaks_of
from appliance.imaging.frame import Array
from appliance.vision.detail import noise_in
from appliance.vision.network import network_threads
from appliance.vision.outlines import Outlines
from appliance.vision.raw_levels import clipping_level, full_scale, grey_step, has_structure, overview, sample_of
from appliance.vision.shape import shape_of

_CHUNK = 16  # cells that are classed at once; more would leave the processor's cache
_SLIVER = 0.75  # of the view's diameter: less of a nucleus at the picture's edge shows no pattern
_CUT_OUT_FILL = 0.7  # a nucleus's diameter over the side of a picture that is cut close round it
_LEAST_FILL = 0.5  # a smaller outline in a close cut is a nucleolus or a Golgi stack
_WIDEST_CLOSE_CUT = 128  # pixels
_NOISE_WINDOW = 256


def findings_of(raw: Array, outlines: Outlines, classifier: Classifier, settings: Hep2Settings) -> Findings:
    plane = raw.astype(np.float32, copy=False)
    scale = full_scale(raw)
    is_deep = scale > 255
    if is_deep and settings.bit_depth:
        scale = 2**settings.bit_depth - 1
    ceiling = clipping_level(raw, scale)
    objects, ids = (_cut_out if settings.crop else _field)(plane, outlines, classifier, ceiling)
    window = plane[tuple(slice(max(0, side - _NOISE_WINDOW) // 2, (side + _NOISE_WINDOW) // 2) for side in raw.shape)]
    scene = Scene(
        full_scale=scale,
        noise=round(noise_in(window, np.ones(window.shape, bool)), 3),
        blank_signal=round(blank_signal(plane), 2),
        is_flooded=bool(np.quantile(sample_of(raw), 0.25) >= (ceiling if is_deep else scale / 2)),
        is_cut_out=settings.crop,
        grey_step=grey_step(raw),
        # A deep file may have any offset, and a cut-out cell shows little background.
        background=0 if is_deep or settings.crop else round(float(np.quantile(overview(plane), 0.1)), 2),
    )
    # Not even the stored findings of a dark field name a pattern: review shows them as the machine's answer.
    if not light_of(objects, scene, Hep2Settings()).shows_patterns:
        objects = [each if each.label == DEBRIS else replace(each, label=UNCLASSIFIED) for each in objects]
    objects = [replace(each, measures=each.measures | {FOUND_AS: each.label}) for each in objects]
    return Findings(raw.shape[1], raw.shape[0], objects, scene.to_json(), ids)


def _field(plane: Array, outlines: Outlines, classifier: Classifier, ceiling: float) -> tuple[list[FoundObject], Array]:
    if not len(outlines):
        return [], outlines.ids
    shapes = [shape_of(mask) for _, _, mask in outlines.each()]
    centres = outlines.boxes[:, :2] + [shape.centre for shape in shapes]
    diameters = np.array([shape.diameter for shape in shapes])
    views = view_diameters(diameters)
    is_sliver = outlines.at_edge & (diameters < _SLIVER * np.median(views))
    grounds = ground_at(plane, centres, float(np.median(views)))

    def cells_from(start: int) -> list[FoundObject]:
        chunk, objects = range(start, min(start + _CHUNK, len(outlines))), []
        close_ups = [close_up(plane, tuple(centres[index]), views[index]) for index in chunk]
        lights = _lights(close_ups, grounds[chunk], ceiling)
        for index, chances, light in zip(chunk, classifier.chances(close_ups), lights, strict=True):
            found = _cell(index + 1, outlines.boxes[index], chances, light | {"area_px": round(shapes[index].area)})
            if is_sliver[index] and found.label != DEBRIS:
                found = replace(found, label=UNCLASSIFIED, measures={SEEN_AS: UNCLASSIFIED})
            objects.append(found)
        return objects

    # One chunk's close-ups are cut while the network looks at another's.
    with ThreadPoolExecutor(min(network_threads(), 2)) as pool:
        objects = list(chain.from_iterable(pool.map(cells_from, range(0, len(outlines), _CHUNK))))
    return objects, outlines.ids


def _cut_out(
    plane: Array, outlines: Outlines, classifier: Classifier, ceiling: float
) -> tuple[list[FoundObject], Array]:
    """Where the middle cell has no plausible outline, it is taken to fill the picture as cut-out cells do."""
    mask: Array = np.zeros(plane.shape, np.uint8)
    if not has_structure(plane):
        return [], mask.astype(np.int32)
    mask[outlines.ids == outlines.middle()] = 1
    side = math.sqrt(plane.size)
    least = _LEAST_FILL * side if side <= _WIDEST_CLOSE_CUT else 1
    is_outlined = bool(mask.sum() >= math.pi * least**2 / 4)
    if not is_outlined:
        height, width = plane.shape
        ellipse = ((width - 1) / 2, (height - 1) / 2), (_CUT_OUT_FILL * width, _CUT_OUT_FILL * height), 0
        mask = cv2.ellipse(np.zeros_like(mask), ellipse, (1,), -1)
    shape = shape_of(mask > 0)
    grounds = ground_at(plane, np.array([shape.centre]), shape.diameter)
    (light,) = _lights([close_up(plane, shape.centre, shape.diameter)], grounds, ceiling)
    chances = classifier.chances_of_cut_out(plane, shape.centre, shape.diameter)
    measures = light | {"area_px": round(shape.area) if is_outlined else None}
    return [_cell(1, np.array(cv2.boundingRect(mask)), chances, measures)], mask.astype(np.int32)


def _lights(close_ups: list[Array], grounds: Array, ceiling: float) -> list[dict[str, Value]]:
    signals = np.maximum(peaks_of(close_ups) - grounds, 0).tolist()
    shares = clipped_shares(close_ups, ceiling).tolist()
    return [
        {"signal": round(signal, 2), "clipped": round(share, 3)} for signal, share in zip(signals, shares, strict=True)
    ]


def _cell(number: int, box: Array, chances: Array, measures: dict[str, Value]) -> FoundObject:
    best = int(chances.argmax())
    x, y, width, height = box.tolist()
    score = round(float(chances[best]), 3)
    return FoundObject(number, x, y, width, height, CLASSES[best], score, measures=measures | {SEEN_AS: CLASSES[best]})
