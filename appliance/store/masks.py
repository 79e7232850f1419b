"""A field's masks, kept apart from its findings so that only those who draw or export them pay for them."""

import zlib
from dataclasses import replace

import numpy as np
from sqlite_utils import Database

from appliance.assays.findings import Findings
from appliance.imaging.frame import Array
from appliance.store.sql import put, rows

PackedMasks = dict[str, bytes]

_TYPES = {"id_mask": np.int32, "parts_mask": np.uint8, "levels_mask": np.uint8}
_STORED = np.dtype("<u4")


def pack_masks(findings: Findings) -> PackedMasks:
    return {name: _pack(mask) for name in _TYPES if (mask := getattr(findings, name)) is not None}


def without_masks(findings: Findings) -> Findings:
    return replace(findings, id_mask=None, parts_mask=None, levels_mask=None)


def add_masks(db: Database, result_id: int, masks: PackedMasks) -> None:
    if masks:
        put(db, "masks", result_id=result_id, **masks)


def with_masks(db: Database, result_id: int, machine: Findings) -> Findings:
    """The machine's findings as they were before they were stored."""
    for row in rows(db, "select * from masks where result_id = ?", result_id):
        ids, parts, levels = (row[name] and _unpack(row[name], kind, machine) for name, kind in _TYPES.items())
        return replace(machine, id_mask=ids, parts_mask=parts, levels_mask=levels)
    return machine


def _pack(mask: Array) -> bytes:
    """The lengths of its runs in reading order and then their values, deflated."""
    pixels = mask.ravel()
    starts = np.append(0, np.flatnonzero(pixels[1:] != pixels[:-1]) + 1)
    runs = np.concatenate([np.diff(starts, append=pixels.size), pixels[starts]], dtype=_STORED, casting="unsafe")
    return zlib.compress(runs.tobytes(), 3)


def _unpack(packed: bytes, kind: type, findings: Findings) -> Array:
    lengths, values = np.frombuffer(zlib.decompress(packed), _STORED).reshape(2, -1)
    mask: Array = np.repeat(values.astype(kind), lengths).reshape(findings.mask_shape)
    return mask
