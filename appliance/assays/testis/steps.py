"""The assay's two steps. A field goes through both at once, and a slide a region at a time."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace

import cv2
import numpy as np

from appliance.assays.findings import CUT_BY_THE_EDGE, Findings, FoundObject, Value
from appliance.assays.teaching import FEATURES, NOT_STAGED_FOR, STAGE, STAGEABLE, SUGGESTED_STAGE
from appliance.assays.testis.anatomy import EPITHELIUM, LUMEN, USUAL_DIAMETER_UM
from appliance.assays.testis.cells import cells_of
from appliance.assays.testis.criteria import TOO_FEW, obstacle, suggestion
from appliance.assays.testis.doubts import CUT, with_doubts
from appliance.assays.testis.edges import cut_tubules, within_stop
from appliance.assays.testis.evidence import evidence_of
from appliance.assays.testis.features import FEATURE_NAMES, features_of
from appliance.assays.testis.germ_net import WORKING_UM_PER_PX, Tissue, read_tissue
from appliance.assays.testis.net import find_tubules
from appliance.assays.testis.settings import TestisSettings
from appliance.assays.testis.stages import UNSTAGED
from appliance.assays.whole_slides import SlideSteps
from appliance.imaging.frame import Array, Frame
from appliance.imaging.thumbnail import shrink
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines
from appliance.vision.shape import shape_of

__all__ = ["DETAIL_UM_PER_PX", "FEATURE_NAMES", "MODELS", "OVERVIEW_UM_PER_PX", "find", "measure", "outline"]

MODELS = ("testis-net", "germ-net")  # both steps are handed both
OVERVIEW_UM_PER_PX = 3.0
DETAIL_UM_PER_PX = WORKING_UM_PER_PX
UNRESOLVED = "cells not resolved"

_COARSEST_UM_PER_PX = 0.9
_WIDTHS_UM, _LONGEST_UM = (50, 450), 1500
_OF_ELONGATED = ("elongated_spermatids", "elongated_deep_share", "orientation_entropy")
_MARGIN = 0.06  # of a tubule's box


def find(frame: Frame, settings: TestisSettings, networks: Sequence[Network]) -> Findings:
    return with_cells(outline(frame, settings, networks), frame, settings, networks)


def with_cells(found: Findings, frame: Frame, settings: TestisSettings, networks: Sequence[Network]) -> Findings:
    assert found.id_mask is not None
    assert found.parts_mask is not None
    objects, features = [], {}
    for tubule in found.objects:
        more: dict[str, Value] = {}
        if not tubule.measures[CUT]:
            margin = round(_MARGIN * min(tubule.width, tubule.height))
            rows, columns = (
                slice(max(int(start) - margin, 0), int(start + span) + margin)
                for start, span in ((tubule.y, tubule.height), (tubule.x, tubule.width))
            )
            parts = found.parts_mask[rows, columns] * (found.id_mask[rows, columns] == tubule.id)
            more, vector = measure(Frame(frame.eight_bit[rows, columns], frame.pixel_size), parts, settings, networks)
            if vector:
                features[str(tubule.id)] = vector
        objects.append(replace(tubule, measures=tubule.measures | more))
    return replace(found, objects=objects, context={FEATURES: {"names": list(FEATURE_NAMES), "of": features}})


def outline(frame: Frame, settings: TestisSettings, networks: Sequence[Network]) -> Findings:
    """Every measure that ends in `_px` is a length. No tubule is stageable until `measure` says so."""
    pixels, stop = within_stop(frame.eight_bit)
    tubules, parts = find_tubules(pixels, networks[0], frame.pixel_size.um_per_px if frame.pixel_size else None)
    return tubule_findings(frame, pixels, stop, tubules, parts)


def tubule_findings(frame: Frame, pixels: Array, stop: Array | None, tubules: Outlines, parts: Array) -> Findings:
    """`pixels` and `stop` are what `within_stop` gives."""
    objects = []
    for (number, window, mask), is_cut in zip(tubules.each(), cut_tubules(tubules, pixels, stop), strict=True):
        shape = shape_of(mask)
        lumen_share = np.count_nonzero(parts[window][mask] == LUMEN) / shape.area
        measures: dict[str, Value] = {
            STAGE: None,
            **_no_stage(CUT_BY_THE_EDGE if is_cut else UNRESOLVED),
            CUT: is_cut,
            "diameter_px": round(shape.diameter, 2),
            "short_diameter_px": round(shape.width, 2),
            "epithelium_height_px": round(shape.diameter / 2 * (1 - math.sqrt(lumen_share)), 2),
            "lumen_share": round(float(lumen_share), 4),
            "roundness": round(shape.roundness, 3),
            "axis_ratio": round(shape.length / shape.width, 3),
        }
        x, y, width, height = tubules.boxes[number - 1].tolist()
        score = round(float(tubules.scores[number - 1]), 3)
        objects.append(FoundObject(number, x, y, width, height, UNSTAGED, score, measures=measures))
    return Findings(frame.width, frame.height, with_doubts(objects), id_mask=tubules.ids, parts_mask=parts)


def measure(
    detail: Frame, parts: Array, settings: TestisSettings, networks: Sequence[Network]
) -> tuple[dict[str, Value], list[float] | None]:
    """One whole tubule's cells and suggested stage, which replace the measures of the same names, and its features."""
    tissue = tissue_of(detail, parts, networks[1])
    if isinstance(tissue, str):
        return _no_stage(tissue), None
    cells, shapes = cells_of(tissue)
    evidence = evidence_of(cells, shape_of(tissue.layers > 0).perimeter * WORKING_UM_PER_PX)
    features = features_of(tissue, cells, shapes, evidence)
    cause = obstacle(cells, tissue.chances)
    if cause == TOO_FEW:  # with no dark nuclei to compare them with, streaks of cytoplasm pass for elongated spermatids
        return _no_stage(cause) | asdict(evidence) | dict.fromkeys(_OF_ELONGATED), features
    if cause:
        return _no_stage(cause), features
    stage, reason = suggestion(evidence)
    staging: dict[str, Value] = {SUGGESTED_STAGE: stage, STAGEABLE: True, NOT_STAGED_FOR: None, "evidence": reason}
    return staging | asdict(evidence), features


def tissue_of(detail: Frame, parts: Array, network: Network) -> Tissue | str:
    """The tubule as germ-net reads it, or why it cannot. Without a pixel size, it is taken to be of the usual width."""
    if not parts.any():
        return UNRESOLVED
    shape = shape_of(parts > 0)
    usual = USUAL_DIAMETER_UM / min(shape.diameter, 1.1 * shape.width)
    um_per_px = detail.pixel_size.um_per_px if detail.pixel_size else usual
    if um_per_px > _COARSEST_UM_PER_PX:
        return UNRESOLVED
    if not _WIDTHS_UM[0] < shape.width * um_per_px < _WIDTHS_UM[1] or shape.length * um_per_px > _LONGEST_UM:
        return "not the size of a mouse's tubule"
    width, height = (2 * round(side * um_per_px / WORKING_UM_PER_PX / 2) for side in (detail.width, detail.height))
    parts = cv2.resize(parts.astype(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    if not (parts[::6, ::6] == EPITHELIUM).any():
        return "no epithelium"
    return read_tissue(shrink(detail.eight_bit, (width, height)), parts > 0, parts == EPITHELIUM, network)


def _no_stage(cause: str) -> dict[str, Value]:
    return {SUGGESTED_STAGE: None, STAGEABLE: False, NOT_STAGED_FOR: cause}


SLIDE_STEPS = SlideSteps(outline, OVERVIEW_UM_PER_PX, measure, DETAIL_UM_PER_PX, _MARGIN, CUT, FEATURE_NAMES, "tubules")
