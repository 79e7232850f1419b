"""A small whole assay with exact answers, for testing the frame around assays: it counts bright spots."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from pydantic import Field

from appliance.assays.declaration import Assay, AssaySettings, Label, Method, Quantity
from appliance.assays.findings import FieldReport, Findings, FoundObject, Guide
from appliance.errors import RefusalError


class SpotSettings(AssaySettings):
    left_edge: float = Field(default=0, ge=0, description="Spots left of this are not counted.")
    remark: str = ""


def _find(frame, settings, networks):
    grey = frame.eight_bit if frame.eight_bit.ndim == 2 else frame.eight_bit.max(axis=2)
    if grey.min() == 255:
        raise RefusalError("the image is overexposed")
    _, _, boxes, _ = cv2.connectedComponentsWithStats((grey > 127).astype(np.uint8))
    spots = [
        FoundObject(number, x, y, width, height, "spot", 1.0, measures={"area_px": area})
        for number, (x, y, width, height, area) in enumerate(boxes[1:].tolist(), start=1)
    ]
    return Findings(frame.width, frame.height, spots, {"brightest": int(grey.max())})


def _report(findings, settings, pixel_size):
    spots = [replace(spot, counted=spot.x >= settings.left_edge) for spot in findings.objects]
    count = sum(spot.counted for spot in spots)
    area_mm2 = pixel_size and findings.width * findings.height * pixel_size.um_per_px**2 / 1e6
    summary = {"count": count, "density": area_mm2 and count / area_mm2}
    edge = Guide("include", [(settings.left_edge, 0.0), (settings.left_edge, float(findings.height))])
    return FieldReport(spots, summary, pixel_size, [] if pixel_size else ["The pixel size is unknown."], [edge])


SPOTS = Assay(
    name="spots",
    title="Spots",
    settings=SpotSettings,
    labels=(Label("spot", "#ff0000"),),
    quantities=(
        Quantity("count", "Spots", "count", headline=True),
        Quantity("density", "Density", "scientific", headline=True),
    ),
    methods={
        "threshold": Method("Brighter than middle grey.", (), _find),
        "faulty": Method("Has a bug.", (), lambda frame, settings, networks: 1 / 0),
    },
    report=_report,
    pool=lambda summaries, settings: {"count": sum(each["count"] for each in summaries)},
    required_settings={},
)


def picture(spots: int) -> np.ndarray:
    """200 x 60 grey. Spot n, from 0, is the square of 10 pixels whose top left is (10 + 20 n, 20)."""
    pixels = np.zeros((60, 200), np.uint8)
    for number in range(spots):
        pixels[20:30, 10 + 20 * number : 20 + 20 * number] = 220
    return pixels


def save(path: Path, spots: int) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, picture(spots))[1].tobytes())
    return path
