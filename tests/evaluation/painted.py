"""An assay that reads its answers from the picture: red is an object's id, green its part and blue its label."""

import cv2
import numpy as np

from appliance.assays.declaration import Assay, AssaySettings, Label, Method, Quantity
from appliance.assays.findings import FieldReport, Findings, FoundObject

LABELS = ("round", "long", "stray")


class PaintedSettings(AssaySettings):
    crop: bool = False


def _find(frame, settings, networks):
    ids, parts, labels = np.moveaxis(frame.pixels, 2, 0)
    objects = []
    for number in np.unique(ids[ids > 0]).tolist():
        label = LABELS[labels[ids == number][0]]
        box = cv2.boundingRect((ids == number).astype(np.uint8))
        objects.append(FoundObject(number, *box, label, 1.0, counted=label != "stray"))
    return Findings(frame.width, frame.height, objects, id_mask=ids.astype(np.int32), parts_mask=parts)


def _report(findings, settings, pixel_size):
    label = findings.objects[0].label if settings.crop and findings.objects else None
    return FieldReport(findings.objects, {"label": label, "scale": pixel_size and pixel_size.um_per_px}, pixel_size)


PAINTED = Assay(
    name="painted",
    title="Painted",
    settings=PaintedSettings,
    labels=tuple(Label(name, "#ff0000") for name in LABELS),
    quantities=(Quantity("label", "Class", "text"), Quantity("scale", "Scale", "decimal", headline=True)),
    methods={"read": Method("Reads the channels.", (), _find)},
    report=_report,
    pool=lambda summaries, settings: {},
    required_settings={},
    parts=tuple(Label(name, "#00ff00") for name in ("front", "back", "tail")),
)
