"""A field's objects and parts as the GeoJSON that QuPath imports. Coordinates are the image's pixels."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from appliance.assays.declaration import Assay, Label
from appliance.assays.findings import Findings, FoundObject, Guide
from appliance.exports.overlay import GUIDE_COLOURS, rgb, unit_outline
from appliance.exports.tracing import Polygon, trace_object, trace_parts
from appliance.pipeline.result import Json


def geojson(findings: Findings, guides: Sequence[Guide], assay: Assay[Any], *, simulated: bool = False) -> bytes:
    """Objects are detections. Each part, over the whole field, and the edges of the counted area are annotations."""
    colours = {label.name: rgb(label) for label in assay.labels}
    features = [_detection(each, trace_object(findings, each), colours[each.label]) for each in findings.objects]
    features += [_part(part, polygons) for part, polygons in trace_parts(findings, assay.parts)]
    features += map(_edge, guides)
    for feature in features if simulated else ():
        feature["properties"]["name"] = f"simulated {feature['properties'].get('name', 'object')}"
    return json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False).encode()


def _detection(found: FoundObject, polygons: list[Polygon], colour: Sequence[int]) -> Json:
    if not polygons:
        polygons = [[(found.centre + np.array([found.width, found.height]) / 2 * unit_outline(0)[:-1]).round(2)]]
    # A class of their own, so that QuPath's count of a class is ours.
    name = found.label if found.counted else f"{found.label} (not counted)"
    measured = {"object_id": found.id, "score": found.score} | found.measures
    properties = {
        "objectType": "detection",
        "classification": {"name": name, "color": colour},
        "measurements": {key: float(each) for key, each in measured.items() if isinstance(each, int | float)},
    }
    texts = {key: each for key, each in measured.items() if isinstance(each, str)}
    return _area(polygons, properties | ({"metadata": texts} if texts else {}))


def _part(part: Label, polygons: list[Polygon]) -> Json:
    classification = {"name": f"{part.name} (part)", "color": rgb(part)}
    return _area(polygons, {"objectType": "annotation", "classification": classification, "isLocked": True})


def _edge(guide: Guide) -> Json:
    properties = {"objectType": "annotation", "name": f"{guide.kind} edge", "color": GUIDE_COLOURS[guide.kind]}
    return _feature("LineString", guide.points, properties | {"isLocked": True})


def _area(polygons: list[Polygon], properties: Json) -> Json:
    closed = [[[*ring.tolist(), ring[0].tolist()] for ring in polygon] for polygon in polygons]
    return _feature("MultiPolygon", closed, properties) if closed[1:] else _feature("Polygon", closed[0], properties)


def _feature(shape: str, coordinates: object, properties: Json) -> Json:
    return {"type": "Feature", "geometry": {"type": shape, "coordinates": coordinates}, "properties": properties}
