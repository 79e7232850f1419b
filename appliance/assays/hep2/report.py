"""A field's findings under the run's controls, and the sum of a well's fields. No pixels are needed."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from appliance.assays.findings import FOUND_AS, NEEDS_REVIEW, FieldReport, Findings, FoundObject, Summary
from appliance.assays.hep2.grading import POSITIVE, grade
from appliance.assays.hep2.labels import DEBRIS, ICAP, MITOTIC, NEGATIVE, PATTERNS, UNCLASSIFIED
from appliance.assays.hep2.light import SEEN_AS, Light, Scene, chosen_label, class_of, light_of
from appliance.assays.hep2.settings import Hep2Settings
from appliance.assays.hep2.vote import Vote, vote_of
from appliance.assays.summaries import known_values, total_count
from appliance.imaging.frame import PixelSize

_TALLIES = {name: f"{name.replace('-', '_')}_cells" for name in PATTERNS}
_SURE = 0.5  # of a single cell's class


def report(findings: Findings, settings: Hep2Settings, pixel_size: PixelSize | None) -> FieldReport:
    scene = Scene(**findings.context)
    light = light_of(findings.objects, scene, settings)
    objects = [_reported(each, light, pixel_size) for each in findings.objects]
    cells = [each for each in objects if each.counted]
    counts = Counter(each.label for each in cells)
    if light.intensity == NEGATIVE:
        vote = Vote(NEGATIVE)
    elif not light.shows_patterns or not (light.signal is not None or light.is_saturated):
        vote = Vote()
    elif scene.is_cut_out and len(cells) == 1:
        vote = _class_of_one(cells[0])
    else:
        vote = vote_of(counts)
    doubts = [each for each in (light.doubt, vote.doubt) if each]
    summary: Summary = {
        **vote.to_summary(),
        "intensity": light.intensity,
        "signal": light.signal,
        "count": len(cells),
        MITOTIC: counts[MITOTIC] if light.shows_patterns else None,
        "saturated": light.is_saturated,
        NEEDS_REVIEW: bool(doubts),
        **{key: counts[name] if vote.label in PATTERNS else 0 for name, key in _TALLIES.items()},
    }
    return FieldReport(objects, summary, pixel_size, [*doubts, *light.notes])


def pool(fields: Sequence[Summary], settings: Hep2Settings) -> Summary:
    """A well's signal is its middle field's, and its pattern that of all the cells in its fields that show one."""
    lit = [field for field in fields if field["signal"] is not None or field["saturated"]]
    signal = median(math.inf if field["saturated"] else float(field["signal"] or 0) for field in lit) if lit else None
    is_graded = 2 * sum(field["intensity"] is not None for field in lit) > len(lit)
    if signal == math.inf:
        intensity = POSITIVE if all(field["intensity"] == POSITIVE for field in lit if field["saturated"]) else None
    else:
        intensity = grade(signal, settings) if is_graded and signal is not None else None
    shown = [field for field in lit if field["label"] not in (None, NEGATIVE)]
    counts = Counter({name: total_count(shown, key) for name, key in _TALLIES.items()})
    if intensity == NEGATIVE:
        vote = Vote(NEGATIVE)
    else:
        vote = vote_of(counts) if shown and 2 * len(shown) >= len(lit) else Vote()
    disagree = len({field["label"] for field in lit}) > 1
    return {
        **vote.to_summary(),
        "intensity": intensity,
        "signal": None if signal is None or signal == math.inf else round(signal, 2),
        "count": total_count(fields, "count") if fields else None,
        MITOTIC: total_count(fields, MITOTIC) if known_values(fields, MITOTIC) else None,
        "saturated": signal == math.inf,
        NEEDS_REVIEW: disagree or bool(vote.doubt) or any(field[NEEDS_REVIEW] for field in fields),
        **{key: counts[name] if vote.label in PATTERNS else 0 for name, key in _TALLIES.items()},
    }


def _reported(found: FoundObject, light: Light, pixel_size: PixelSize | None) -> FoundObject:
    label = class_of(found)
    is_chosen = chosen_label(found) is not None
    if not (is_chosen or light.shows_patterns or label == DEBRIS):
        label = NEGATIVE if light.intensity == NEGATIVE else UNCLASSIFIED
    measures = {key: value for key, value in found.measures.items() if key not in (SEEN_AS, FOUND_AS)}
    if pixel_size and (area := measures.get("area_px")):
        measures["area_um2"] = round(float(area) * pixel_size.um_per_px**2, 2)
    measures["icap"] = ICAP.get(label)
    return replace(
        found, label=label, score=1.0 if is_chosen else found.score, counted=label != DEBRIS, measures=measures
    )


def _class_of_one(cell: FoundObject) -> Vote:
    if cell.label == UNCLASSIFIED:
        return Vote()
    doubt = None if cell.score >= _SURE else f"The cell's class is doubtful: its score is only {cell.score:.2f}."
    return Vote(cell.label, doubt=doubt)
