"""A field's objects as the GeoJSON that QuPath imports. Coordinates are the image's pixels."""

import json
from collections.abc import Sequence

import numpy as np

from appliance.assays.declaration import Label
from appliance.assays.findings import FoundObject, Guide
from appliance.exports.overlay import GUIDE_COLOURS, rgb, unit_outline
from appliance.pipeline.result import Json, Result


def geojson(result: Result, labels: Sequence[Label], *, simulated: bool = False) -> bytes:
    """Objects are detections, and the edges of the counted area annotations."""
    colours = {label.name: rgb(label) for label in labels}
    features = [*(_detection(each, colours[each.label]) for each in result.objects), *map(_edge, result.guides)]
    for feature in features if simulated else ():
        feature["properties"]["name"] = f"simulated {feature['properties'].get('name', 'object')}"
    return json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False).encode()


def _detection(found: FoundObject, colour: Sequence[int]) -> Json:
    ring = (found.centre + np.array([found.width, found.height]) / 2 * unit_outline(0)[:-1]).round(2).tolist()
    # A class of their own, so that QuPath's count of a class is ours.
    name = found.label if found.counted else f"{found.label} (not counted)"
    measured = {"object_id": found.id, "score": found.score} | found.measures
    properties = {
        "objectType": "detection",
        "classification": {"name": name, "color": colour},
        "measurements": {key: float(each) for key, each in measured.items() if isinstance(each, int | float)},
    }
    return _feature("Polygon", [[*ring, ring[0]]], properties)


def _edge(guide: Guide) -> Json:
    properties = {"objectType": "annotation", "name": f"{guide.kind} edge", "color": GUIDE_COLOURS[guide.kind]}
    return _feature("LineString", guide.points, properties | {"isLocked": True})


def _feature(shape: str, coordinates: object, properties: Json) -> Json:
    return {"type": "Feature", "geometry": {"type": shape, "coordinates": coordinates}, "properties": properties}
