"""Cells that a taught or imported network found, with their dye and the ruling read as for the default method."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from appliance.assays.detected import Detected
from appliance.assays.findings import Findings, FoundObject
from appliance.assays.hemocytometer.doubts import CLEAR_SCORE, FEWEST_TO_JUDGE_SIZE, UNCLEAR, are_blurred, signs_in
from appliance.assays.hemocytometer.net.detector import objects_of
from appliance.assays.hemocytometer.net.dye import shows_dye
from appliance.assays.hemocytometer.net.maps import (
    ANY_CELL,
    CELL,
    DEBRIS,
    LOG_DIAMETER,
    WORKING_DIAMETER,
    Spots,
    find_spots,
)
from appliance.assays.hemocytometer.net.view import View
from appliance.assays.hemocytometer.report import ASSUMED_DIAMETER
from appliance.assays.hemocytometer.ruling.detect import survey
from appliance.assays.hemocytometer.settings import HemocytometerSettings
from appliance.assays.trunk import Sight, Trunk, mosaic_of
from appliance.imaging.field_of_view import lit_field
from appliance.imaging.frame import Array, Frame
from appliance.vision.beside import beside
from appliance.vision.clumps import close_pairs
from appliance.vision.flatten import CONTRAST, Background
from appliance.vision.network import Network

_TRACE, _SEEN = 0.02, 0.25  # scores of the shipped network
_FAMILIAR = 0.6  # the share of cells that it must see for its word on the dye to count
_PATCH = 24  # pixels across, at the working diameter
_SPARSE = 0.6  # the share of the picture that the patches may cover, or they would save nothing
_UNSURE, _MOST_UNSURE = 0.4, 0.1  # how near to even a chance of death is then, and a share of the cells
_ELONGATED = 1.2  # the usual box's longer side over its shorter


def _sight(frame: Frame, settings: HemocytometerSettings) -> Sight:
    return Sight(frame.eight_bit, lambda _: CONTRAST, _background(frame.eight_bit).flatten)


def _background(pixels: Array) -> Background:
    return Background(pixels, lit_field(pixels))


_MARKS = CELL, ANY_CELL, LOG_DIAMETER
TRUNK = Trunk("hemocytometer-net", WORKING_DIAMETER, _sight, outlines=False, marks=_MARKS, may_be_ruled=True)


def adopt(frame: Frame, settings: HemocytometerSettings, networks: Sequence[Network], detected: Detected) -> Findings:
    pixels = frame.eight_bit
    is_debris = np.array([label == "debris" for label in detected.labels or ("",) * len(detected.boxes)], bool)
    sides, context = detected.boxes[~is_debris, 2:], dict[str, object]()
    with beside(partial(survey, pixels)) as surveyed:
        if len(sides) and not {"live", "dead"} & set(detected.labels or ()):
            objects = _with_dye_read(frame, settings, networks[0], detected, is_debris)
        else:
            labelled = detected.labelled(Findings(frame.width, frame.height, detected.as_objects("cell"))).objects
            objects = [replace(each, counted=each.label != "debris") for each in labelled]
        if len(sides) >= FEWEST_TO_JUDGE_SIZE:
            is_blurred = np.median(detected.scores) < CLEAR_SCORE and are_blurred(pixels, float(np.median(sides)))
            context[UNCLEAR] = bool(detected.is_unclear or is_blurred)
            if np.median(sides.max(axis=1) / sides.min(axis=1)) > _ELONGATED:  # a slanted rod's box gives no diameter
                context[ASSUMED_DIAMETER] = float(np.median(sides))
    scene = surveyed()
    context |= scene.to_json() | signs_in(pixels, scene, objects)
    return Findings(frame.width, frame.height, objects, context)


def _with_dye_read(
    frame: Frame, settings: HemocytometerSettings, network: Network, detected: Detected, is_debris: Array
) -> list[FoundObject]:
    sides = detected.boxes[:, 2:].astype(float)
    centres = np.clip(detected.boxes[:, :2] + sides / 2, 0, (frame.width - 1, frame.height - 1))
    kinds = np.where(is_debris, DEBRIS, CELL)
    spots = Spots(centres, sides.mean(axis=1), detected.scores.astype(float), np.ones(len(sides)), kinds)
    dead = None if settings.dye == "no" else _chances_of_death(frame, network, spots, is_dyed=settings.dye == "yes")
    read = objects_of(spots if dead is None else replace(spots, dead=dead), dead is not None)
    boxes = zip(detected.boxes.astype(float).round(1).tolist(), read, strict=True)
    return [FoundObject(each.id, x, y, w, h, each.label, each.score, each.counted) for (x, y, w, h), each in boxes]


def _chances_of_death(frame: Frame, network: Network, spots: Spots, *, is_dyed: bool) -> Array | None:
    """None where there is no dye, or where these cells are too strange to the shipped network for it to tell."""
    is_cell = ~spots.is_debris
    zoom = WORKING_DIAMETER / float(np.median(spots.diameters[is_cell]))
    zoomed = Sight(frame.eight_bit, lambda _: CONTRAST).zoomed(zoom)
    background = _background(zoomed if zoom < 1 else frame.eight_bit)
    flat = background.flatten(zoomed)
    view = View(flat.shape[1] / frame.width, flat, background.colour, spots)
    if not (is_dyed or shows_dye(view, spots[is_cell])):  # not even if all were dead, as they are so far taken to be
        return None
    scores, dead = _read(flat, network, spots.scaled(flat.shape[1] / frame.width, flat.shape[0] / frame.height))
    if np.mean(scores[is_cell] >= _SEEN) < _FAMILIAR:
        return None
    return dead if is_dyed or shows_dye(view, replace(spots, dead=dead)[is_cell]) else None


def _read(flat: Array, network: Network, spots: Spots) -> tuple[Array, Array]:
    """A patch round each cell tells a clear dye. A faint one is judged better in the whole picture."""
    if len(spots) * _PATCH**2 < _SPARSE * flat.shape[0] * flat.shape[1]:
        mosaic, places = mosaic_of(flat, spots.centres.round(), _PATCH)
        scores, dead = _as_seen(replace(spots, centres=places), find_spots(mosaic, network, _TRACE))
        if np.mean(np.abs(dead - 0.5) < _UNSURE) < _MOST_UNSURE or np.mean(scores >= _SEEN) < _FAMILIAR / 2:
            return scores, dead
    return _as_seen(spots, find_spots(flat, network, _TRACE))


def _as_seen(spots: Spots, seen: Spots) -> tuple[Array, Array]:
    """The score and the chance of death of the nearest peak on each spot. Without one, that chance is even."""
    seen = seen[seen.kinds != DEBRIS]
    centres = np.concatenate([spots.centres, seen.centres])
    pairs = np.sort(close_pairs(centres, float(np.median(spots.diameters)) / 2), axis=0)
    own, peak = pairs[:, (pairs[0] < len(spots)) & (pairs[1] >= len(spots))]
    farthest_first = np.argsort(-np.hypot(*(centres[own] - centres[peak]).T))
    own, peak = own[farthest_first], peak[farthest_first] - len(spots)
    scores, dead = np.zeros(len(spots)), np.full(len(spots), 0.5)
    np.maximum.at(scores, own, seen.scores[peak])
    dead[own] = seen.dead[peak]
    return scores, dead
