"""From either method's outlines to findings: each head is measured, classed, and counted or left out."""

from dataclasses import replace
from functools import partial
from statistics import median

from appliance.assays.findings import FOUND_AS, LEFT_OUT_FOR, Findings, FoundObject, Value
from appliance.assays.sperm.close_up import close_up
from appliance.assays.sperm.criteria import judge
from appliance.assays.sperm.debris import is_debris, other_hues
from appliance.assays.sperm.doubts import SHORTEST_HEAD, Evidence, doubt_about, reasons_to_leave_out
from appliance.assays.sperm.head import head_measures, head_of
from appliance.assays.sperm.ownership import own_parts
from appliance.assays.sperm.report import DOUBT, trusted_scale
from appliance.assays.sperm.settings import SpermSettings
from appliance.assays.sperm.shape_class import looks_of
from appliance.assays.sperm.tails import Tail, follow_tails
from appliance.imaging.frame import Array, Frame
from appliance.vision.beside import beside
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines

_IN_VIEW = 0.5  # of a typical head's length: a cut head that is still this wide keeps its tail


def findings_of(
    frame: Frame, outlines: Outlines, parts: Array, classifier: Network, settings: SpermSettings, *, has_all_parts: bool
) -> Findings:
    """Without `has_all_parts`, the method has not looked for vacuoles, midpieces or tails."""
    if not len(outlines):
        return Findings(frame.width, frame.height, [], {}, outlines.ids, parts * 0)
    pixels, crop = frame.eight_bit, settings.crop
    heads = [head_of(outlines, parts, number) for number in range(1, len(outlines) + 1)]
    views = {
        head.number: close_up(pixels, outlines.ids, parts, head)
        for head, is_cut in zip(heads, outlines.at_edge, strict=True)
        if crop or not is_cut
    }
    reasons = reasons_to_leave_out(outlines, heads, views, crop=crop)
    whole = [head for head in heads if head.number not in reasons]
    unit = median(head.shape.length for head in whole or heads)
    with beside(partial(looks_of, [views[head.number] for head in whole], classifier)) as classed:
        in_view = [head for head in heads if head.number in views or head.shape.width > _IN_VIEW * unit]
        tails = follow_tails(in_view, outlines, parts, pixels, unit) if has_all_parts else {}
        measures = {
            head.number: head_measures(head, with_vacuoles=has_all_parts) | _flagellum(tails.get(head.number))
            for head in heads
        }
        hues = other_hues(whole, pixels)
    looks = classed()

    finds = []
    for head, look, has_other_hue in zip(whole, looks, hues, strict=True):
        tail = tails.get(head.number)
        finds.append(Evidence(views[head.number], look.foreign, tail is not None if has_all_parts else None))
        has_tail, score = finds[-1].has_tail, 1 if crop else outlines.scores[head.number - 1]
        if tail and tail.is_scrap and not crop:  # crumpled debris has loops too
            has_tail = bool(tail.is_coiled) and not has_other_hue
        if unit >= SHORTEST_HEAD and is_debris(look.foreign, has_tail, score, has_other_hue):
            reasons[head.number] = "debris"
            tails.pop(head.number, None)
    doubt = doubt_about(finds, unit, crop=crop)
    for head, look in zip(whole, looks, strict=True):
        if not doubt and head.number not in reasons:
            measures[head.number] |= {"shape": look.shape, "shape_score": round(look.score, 3)}

    objects = [_found(number, outlines, each, reasons.get(number)) for number, each in measures.items()]
    if has_all_parts:
        parts = own_parts(parts, [(heads[number - 1], tail) for number, tail in tails.items()], unit)
    return Findings(frame.width, frame.height, labelled(objects, frame, settings), {DOUBT: doubt}, outlines.ids, parts)


def _found(number: int, outlines: Outlines, measures: dict[str, Value], left_out_for: str | None) -> FoundObject:
    (x, y, width, height), score = outlines.boxes[number - 1].astype(float).tolist(), float(outlines.scores[number - 1])
    measures = measures | {LEFT_OUT_FOR: left_out_for} if left_out_for else measures
    return FoundObject(number, x, y, width, height, "", round(score, 3), not left_out_for, measures)


def _flagellum(tail: Tail | None) -> dict[str, Value]:
    neck = tail and tail.neck
    width, angle = (neck.width, neck.angle) if neck else (None, None)
    return {
        "midpiece_width_px": None if width is None else round(width, 2),
        "midpiece_angle": None if angle is None else round(angle),
        "tail_length_px": round(tail.followed, 1) if tail and tail.has_tip else None,
        "tail_followed_px": round(tail.followed, 1) if tail else None,
        "tail_ends_abruptly": bool(tail and tail.ends_abruptly),
        "tail_leaves_picture": bool(tail and tail.leaves_picture),
        "tail_coiled": tail.is_coiled if tail else None,
    }


def labelled(objects: list[FoundObject], frame: Frame, settings: SpermSettings) -> list[FoundObject]:
    """With the class that the first report shows, since a correction is recorded against it."""
    um_per_px, _ = trusted_scale(objects, frame.pixel_size)
    labels = [judge(each.measures, settings, um_per_px).label for each in objects]
    return [
        replace(each, label=label, measures=each.measures | {FOUND_AS: label})
        for each, label in zip(objects, labels, strict=True)
    ]
