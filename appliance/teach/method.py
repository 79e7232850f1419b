"""A lab's model as a method of its assay."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from appliance.assays.declaration import Assay, Method
from appliance.assays.findings import Findings
from appliance.assays.teaching import Taught
from appliance.imaging.frame import Frame
from appliance.teach.model import TaughtModel
from appliance.vision.network import Network


def method_of(model: TaughtModel, assay: Assay[Any]) -> Method[Any]:
    shipped, detect = assay.method(assay.default_method), model.detect

    def find(frame: Frame, settings: Any, networks: Sequence[Network]) -> Findings:
        if detect and assay.adopt:
            return assay.adopt(frame, settings, networks, detect(frame, settings))
        return shipped.find(frame, settings, networks)

    stage = partial(model.apply, staging=assay.staging) if assay.staging and model.card.checks else lambda each: each
    taught = Taught(model.key, model.sha256, stage, finds=detect is not None)
    return replace(shipped, description=f"Taught on {model.card.taught_at[:10]}.", find=find, taught=taught)
