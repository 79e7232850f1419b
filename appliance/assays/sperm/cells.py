"""From either method's outlines to findings: each head is measured, classed, and counted or left out."""

from dataclasses import replace
from statistics import median

import cv2
import numpy as np

from appliance.assays.findings import LEFT_OUT_FOR, Findings, FoundObject, Value
from appliance.assays.sperm.close_up import CloseUp, close_up
from appliance.assays.sperm.criteria import judge
from appliance.assays.sperm.head import Head, head_measures, head_of
from appliance.assays.sperm.neck import Neck, neck_of
from appliance.assays.sperm.report import DOUBT, FOUND_AS, trusted_scale
from appliance.assays.sperm.settings import SpermSettings
from appliance.assays.sperm.shape_class import Look, looks_of
from appliance.assays.sperm.tails import Tail, follow_tails
from appliance.imaging.frame import Array, Frame
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines

_OVERLAPPING = 0.17  # of a head's outline lies on other heads; those that only touch share less
_IN_DEBRIS = 0.5  # of its surroundings are stained; a drop of cytoplasm covers only the back
_DEBRIS_STAIN = 0.35
_SHORTEST_HEAD = 14  # pixels, for a shape to be read


def findings_of(
    frame: Frame, outlines: Outlines, parts: Array, classifier: Network, settings: SpermSettings, *, has_all_parts: bool
) -> Findings:
    """Without `has_all_parts`, the method has not looked for vacuoles, midpieces or tails."""
    if not len(outlines):
        return Findings(frame.width, frame.height, [], {}, outlines.ids, parts)
    pixels = frame.eight_bit
    heads = [head_of(outlines, parts, number) for number in range(1, len(outlines) + 1)]
    views = [close_up(pixels, outlines.ids, parts, head) for head in heads]
    looks = looks_of(views, classifier)
    reasons = _reasons_to_leave_out(outlines, heads, views, crop=settings.crop)
    whole = [index for index, reason in enumerate(reasons) if not reason]
    unit = median(heads[index].shape.length for index in whole or range(len(heads)))
    necks = [neck_of(head, outlines, parts, unit) if has_all_parts else None for head in heads]
    tails = iter(follow_tails(pixels, parts, [neck for neck in necks if neck], unit))
    doubt = _doubt([looks[index] for index in whole], unit) if whole else None

    objects = []
    for head, look, reason, neck in zip(heads, looks, reasons, necks, strict=True):
        measures = head_measures(head, with_vacuoles=has_all_parts) | _flagellum(neck, next(tails) if neck else None)
        if reason:
            measures[LEFT_OUT_FOR] = reason
        elif not doubt:
            measures |= {"shape": look.shape, "shape_score": round(look.score, 3)}
        box, score = outlines.boxes[head.number - 1].astype(float).tolist(), float(outlines.scores[head.number - 1])
        objects.append(
            FoundObject(head.number, box[0], box[1], box[2], box[3], "", round(score, 3), not reason, measures)
        )
    return Findings(frame.width, frame.height, _labelled(objects, frame, settings), {DOUBT: doubt}, outlines.ids, parts)


def _reasons_to_leave_out(
    outlines: Outlines, heads: list[Head], views: list[CloseUp], *, crop: bool
) -> list[str | None]:
    """None of them looks at the head's own shape or size, which would drop odd heads and flatter the sample."""
    if crop:
        middle = outlines.middle()
        return [None if head.number == middle else "not the middle cell" for head in heads]

    def reason(head: Head, view: CloseUp, is_cut: bool) -> str | None:
        if is_cut:
            return "cut by the edge"
        if head.contact > _OVERLAPPING:
            return "overlapping"
        return "in debris" if _debris_around(view) > _IN_DEBRIS else None

    return list(map(reason, heads, views, outlines.at_edge))


def _debris_around(view: CloseUp) -> float:
    distance = cv2.distanceTransform((view.head < 0.5).view(np.uint8), cv2.DIST_L2, 3)
    ring = (distance > 3) & (distance < 8)
    return float(np.mean((view.stain[ring] > _DEBRIS_STAIN) & (view.explained[ring] < 0.1)))


def _doubt(looks: list[Look], unit: float) -> str | None:
    if unit < _SHORTEST_HEAD:
        return f"The heads are only {unit:.0f} pixels long, too few to class them. Use a stronger objective."
    if np.mean([look.foreign for look in looks]) > 0.5:
        return "What was found does not look like stained sperm, so there is no morphology."
    return None


def _flagellum(neck: Neck | None, tail: Tail | None) -> dict[str, Value]:
    width, angle = (neck.width, neck.angle) if neck else (None, None)
    length, is_coiled = (tail.length, tail.is_coiled) if tail else (None, None)
    return {
        "midpiece_width_px": None if width is None else round(width, 2),
        "midpiece_angle": None if angle is None else round(angle),
        "tail_length_px": None if length is None else round(length, 1),
        "tail_coiled": is_coiled,
    }


def _labelled(objects: list[FoundObject], frame: Frame, settings: SpermSettings) -> list[FoundObject]:
    """With the class that the first report shows, since a correction is recorded against it."""
    um_per_px, _ = trusted_scale(objects, frame.pixel_size)
    labels = [judge(each.measures, settings, um_per_px).label for each in objects]
    return [
        replace(each, label=label, measures=each.measures | {FOUND_AS: label})
        for each, label in zip(objects, labels, strict=True)
    ]
