"""A field's objects and parts as the GeoJSON that QuPath imports. Coordinates are the image's pixels.

QuPath crops a whole slide to its scanned part, so there they count from that part's corner.
"""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from appliance.assays.declaration import Assay, Label
from appliance.assays.findings import SCANNED_FROM, Findings, FoundObject, Guide
from appliance.exports.overlay import GUIDE_COLOURS, unit_outline
from appliance.exports.tints import rgb
from appliance.exports.tracing import Polygon, trace_object, trace_parts
from appliance.imaging.frame import Array
from appliance.pipeline.result import Json


def geojson(findings: Findings, guides: Sequence[Guide], assay: Assay[Any], *, simulated: bool = False) -> bytes:
    """Objects are detections. Each part, over the whole field, and the edges of the counted area are annotations."""
    colours = {label.name: rgb(label.colour) for label in assay.labels}
    origin = np.array(findings.context.get(SCANNED_FROM, (0, 0)))
    features = [
        _area(trace_object(findings, each) or _ellipse(each), origin, _detection(each, colours[each.label]))
        for each in findings.objects
    ]
    features += [_area(polygons, origin, _part(part)) for part, polygons in trace_parts(findings, assay.parts)]
    features += [_feature("LineString", np.subtract(guide.points, origin).tolist(), _edge(guide)) for guide in guides]
    for feature in features if simulated else ():
        feature["properties"]["name"] = f"simulated {feature['properties'].get('name', 'object')}"
    return json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False).encode()


def _ellipse(found: FoundObject) -> list[Polygon]:
    return [[(found.centre + np.array([found.width, found.height]) / 2 * unit_outline(0)[:-1]).round(2)]]


def _detection(found: FoundObject, colour: Sequence[int]) -> Json:
    # A class of their own, so that QuPath's count of a class is ours.
    name = found.label if found.counted else f"{found.label} (not counted)"
    measured = {"object_id": found.id, "score": found.score} | found.measures
    properties: Json = {
        "objectType": "detection",
        "classification": {"name": name, "color": colour},
        "measurements": {key: float(each) for key, each in measured.items() if isinstance(each, int | float)},
    }
    texts = {key: each for key, each in measured.items() if isinstance(each, str)}
    return properties | ({"metadata": texts} if texts else {})


def _part(part: Label) -> Json:
    classification = {"name": f"{part.name} (part)", "color": rgb(part.colour)}
    return {"objectType": "annotation", "classification": classification, "isLocked": True}


def _edge(guide: Guide) -> Json:
    colour = GUIDE_COLOURS[guide.kind]
    return {"objectType": "annotation", "name": f"{guide.kind} edge", "color": colour, "isLocked": True}


def _area(polygons: list[Polygon], origin: Array, properties: Json) -> Json:
    closed = [[(np.concatenate([ring, ring[:1]]) - origin).tolist() for ring in polygon] for polygon in polygons]
    return _feature("MultiPolygon", closed, properties) if closed[1:] else _feature("Polygon", closed[0], properties)


def _feature(shape: str, coordinates: object, properties: Json) -> Json:
    return {"type": "Feature", "geometry": {"type": shape, "coordinates": coordinates}, "properties": properties}
