"""From either method's outlines to findings: each head is measured, classed, and counted or left out."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from statistics import median

from appliance.assays.findings import LEFT_OUT_FOR, Findings, FoundObject, Value
from appliance.assays.sperm.close_up import close_up
from appliance.assays.sperm.criteria import judge
from appliance.assays.sperm.doubts import Evidence, doubt_about, reasons_to_leave_out
from appliance.assays.sperm.head import head_measures, head_of
from appliance.assays.sperm.neck import Neck, neck_of
from appliance.assays.sperm.report import DOUBT, FOUND_AS, trusted_scale
from appliance.assays.sperm.settings import SpermSettings
from appliance.assays.sperm.shape_class import looks_of
from appliance.assays.sperm.tails import Tail, follow_tails
from appliance.imaging.frame import Array, Frame
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines


def findings_of(
    frame: Frame, outlines: Outlines, parts: Array, classifier: Network, settings: SpermSettings, *, has_all_parts: bool
) -> Findings:
    """Without `has_all_parts`, the method has not looked for vacuoles, midpieces or tails."""
    if not len(outlines):
        return Findings(frame.width, frame.height, [], {}, outlines.ids, parts)
    pixels = frame.eight_bit
    heads = [head_of(outlines, parts, number) for number in range(1, len(outlines) + 1)]
    views = [close_up(pixels, outlines.ids, parts, head) for head in heads]
    reasons = reasons_to_leave_out(outlines, heads, views, crop=settings.crop)
    whole = [index for index, reason in enumerate(reasons) if not reason]
    unit = median(heads[index].shape.length for index in whole or range(len(heads)))
    with ThreadPoolExecutor(1) as beside:  # the classifier takes the core that the tracing leaves idle
        classed = beside.submit(looks_of, [views[index] for index in whole], classifier)
        necks = [neck_of(head, outlines, parts, unit) if has_all_parts else None for head in heads]
        tails = iter(follow_tails(pixels, parts, [neck for neck in necks if neck], unit))
    looks = dict(zip(whole, classed.result(), strict=True))
    finds = {
        index: Evidence(views[index], look.foreign, necks[index] is not None if has_all_parts else None)
        for index, look in looks.items()
    }
    doubt = doubt_about(list(finds.values()), unit, crop=settings.crop)

    objects = []
    for index, (head, reason, neck) in enumerate(zip(heads, reasons, necks, strict=True)):
        measures = head_measures(head, with_vacuoles=has_all_parts) | _flagellum(neck, next(tails) if neck else None)
        if not reason and finds[index].is_debris(unit):
            reason = "debris"
        if reason:
            measures[LEFT_OUT_FOR] = reason
        elif not doubt:
            measures |= {"shape": looks[index].shape, "shape_score": round(looks[index].score, 3)}
        box, score = outlines.boxes[head.number - 1].astype(float).tolist(), float(outlines.scores[head.number - 1])
        objects.append(
            FoundObject(head.number, box[0], box[1], box[2], box[3], "", round(score, 3), not reason, measures)
        )
    return Findings(frame.width, frame.height, _labelled(objects, frame, settings), {DOUBT: doubt}, outlines.ids, parts)


def _flagellum(neck: Neck | None, tail: Tail | None) -> dict[str, Value]:
    width, angle = (neck.width, neck.angle) if neck else (None, None)
    length, is_coiled = (tail.length, tail.is_coiled) if tail else (None, None)
    return {
        "midpiece_width_px": None if width is None else round(width, 2),
        "midpiece_angle": None if angle is None else round(angle),
        "tail_length_px": None if length is None else round(length, 1),
        "tail_ends_abruptly": bool(tail and tail.ends_abruptly),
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
