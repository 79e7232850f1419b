"""Tells and tries a retrained copy of an assay's own network, which needs no card."""

import math
import re
from contextlib import suppress
from typing import Any

import numpy as np
from onnx import ModelProto

from appliance.assays.declaration import Assay
from appliance.errors import UsageError
from appliance.imaging.frame import Array
from appliance.teach.importing.cage import uncaged
from appliance.teach.importing.description import shape_in_words
from appliance.teach.importing.graphs import inlet_of, metadata_of
from appliance.vision.levels import STEP
from appliance.vision.network import MODELS

LEARNT_FROM = "scopeside.learnt_from"  # in its metadata: the hashes of a lab's pictures
_TRIAL = (512, 640)


def is_of_the_family(model: ModelProto) -> bool:
    return [each.name for each in (*model.graph.input, *model.graph.output)] == ["image", "maps"]


def pictures_learnt(model: ModelProto) -> list[str]:
    return re.findall("[0-9a-f]{64}", metadata_of(model).get(LEARNT_FROM, ""))


def check_like_shipped(model: ModelProto, assay: Assay[Any]) -> None:
    if not (names := assay.method(assay.default_method).models):
        raise UsageError(f"{assay.name} has no network of its own to replace")
    content = (MODELS / names[0] / "model.onnx").read_bytes()
    shipped = ModelProto.FromString(content)
    ours, theirs, takes_levels = inlet_of(shipped), inlet_of(model), STEP in metadata_of(shipped)
    if (ours.dtype, ours.shape[1:]) != (theirs.dtype, theirs.shape[1:]):
        expected, found = (f"{each.dtype} {shape_in_words(each.shape)}" for each in (ours, theirs))
        raise UsageError(f"expected the input of {names[0]}, {expected}, found {found}")
    if takes_levels and not _is_a_step(metadata_of(model).get(STEP, "")):
        raise UsageError(f"expected a number above 0 as {STEP} in its metadata, as the recipes write it")
    given = np.random.default_rng(0).random((1, ours.shape[3 if takes_levels else 1] or 1, *_TRIAL), np.float32)
    expected, found = (_in_words(uncaged(each)(given)[0]) for each in (content, model.SerializeToString()))
    if found != expected:
        raise UsageError(f"expected the output of {names[0]}, {expected}, found {found}")


def _is_a_step(text: str) -> bool:
    with suppress(ValueError):
        return 0 < float(text) < math.inf
    return False


def _in_words(outputs: list[Array]) -> str:
    return " and ".join(f"{each.dtype} {shape_in_words(each.shape)}" for each in outputs)
