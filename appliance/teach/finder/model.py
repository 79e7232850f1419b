"""A taught finder: one ONNX network, with what is needed to run it in its metadata."""

from typing import Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from appliance.assays.detected import Detected
from appliance.assays.registry import load_assay
from appliance.errors import UsageError
from appliance.imaging.frame import Frame
from appliance.teach.finder.marks import Marker
from appliance.vision.network import Network
from appliance.vision.outlining import Outliner

FACTS = "scopeside.finder"  # the key in the metadata
_MANY = 12  # finds, whose median score is then judged
_CLEAR = 0.4  # the share of the way from the least score to the usual that it must reach


class Facts(BaseModel):
    """`diameter_px`, `diameter_um` and `usual_score` are those of the usual object that it was taught.

    `held_out_f1` is on fields that it had not yet seen when `least_score` was chosen, before its last steps.
    `is_strange` says that the shipped network hardly knew these objects. Such a finder is less steady, and looks twice.
    """

    assay: str
    outlines: bool
    working_diameter: float = Field(ge=4, le=256)
    diameter_px: float = Field(gt=0, lt=1e5)
    diameter_um: float | None = Field(gt=0, lt=1e5)
    least_score: float = Field(ge=0, le=1)
    usual_score: float = Field(ge=0, le=1)
    held_out_f1: float | None
    fields: int
    objects: int
    is_strange: bool = False


class Finder:
    """Safe to call from several threads."""

    def __init__(self, content: bytes) -> None:
        self._network = Network(content)
        try:
            self.facts = Facts.model_validate_json(self._network.metadata.get(FACTS, ""))
        except ValidationError:
            raise UsageError("its finder was not taught by this release of Scopeside; teach it again") from None
        if (trunk := load_assay(self.facts.assay).trunk) is None:
            raise UsageError(f"{self.facts.assay} takes no taught finder")
        self._trunk = trunk

    def detect(self, frame: Frame, settings: Any) -> Detected:
        facts, sight = self.facts, self._trunk.sight(frame, settings)
        likely_px = facts.diameter_px
        if facts.diameter_um and frame.pixel_size:
            likely_px = facts.diameter_um / frame.pixel_size.um_per_px
        if facts.outlines:
            outliner = Outliner(self._network, facts.working_diameter, sight.preparer, facts.least_score)
            found, _ = outliner.outline(sight.pixels, crop=getattr(settings, "crop", False), likely_px=likely_px)
            return Detected(found.boxes, found.scores, found.ids)
        marks = Marker(sight, self._network, facts.working_diameter, facts.is_strange).marks(likely_px)
        marks = marks.accepted(facts.least_score)
        marks = marks[np.argsort(marks.centres[:, 1], kind="stable")]
        clear = facts.least_score + _CLEAR * (facts.usual_score - facts.least_score)
        is_unclear = len(marks.scores) >= _MANY and bool(np.median(marks.scores) < clear)
        return Detected(marks.boxes, marks.scores, is_unclear=is_unclear)
