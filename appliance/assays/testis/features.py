"""A tubule's feature vector: the families of Xu et al. (2021), then the network's embedding."""

from collections.abc import Sequence
from dataclasses import astuple, fields

import numpy as np

from appliance.assays.testis.anatomy import Kind, Layer
from appliance.assays.testis.cells import Cells
from appliance.assays.testis.elongated import orientation_statistics
from appliance.assays.testis.evidence import Evidence
from appliance.assays.testis.germ_net import EMBEDDING_WIDTH, Tissue
from appliance.assays.testis.haralick import LEVELS, STATISTICS, co_occurrences, haralick
from appliance.imaging.frame import Array
from appliance.vision.shape import Shape, shape_of

_KINDS = (Kind.SPERMATOGONIUM, Kind.SPERMATOCYTE, Kind.ROUND_SPERMATID)
_SHAPE = ("area", "perimeter", "length", "width", "eccentricity", "roundness", "solidity")
_LAYER_SHAPE = ("share", "eccentricity", "roundness", "solidity")
_BLOCK = 24  # pixels a side, in which a layer's texture is taken
_STAINS = np.linspace(-0.5, 1.3, LEVELS - 1)


def _spread_names(family: str, names: Sequence[str]) -> list[str]:
    return [f"{family}_{name}_{summary}" for summary in ("mean", "median", "sd") for name in names]


FEATURE_NAMES = (
    *(each.name for each in fields(Evidence)),
    *_spread_names("elongated_spermatid_orientation", STATISTICS),
    *_spread_names("elongated_spermatid", ("depth",)),
    *(
        name
        for kind in _KINDS
        for family, names in (("shape", (*_SHAPE, "depth")), ("orientation", STATISTICS), ("texture", STATISTICS))
        for name in _spread_names(f"{kind.name.lower()}_{family}", names)
    ),
    *(
        name
        for layer in (f"{each.name.lower()}_layer" for each in Layer)
        for name in (*(f"{layer}_{each}" for each in _LAYER_SHAPE), *_spread_names(f"{layer}_texture", STATISTICS))
    ),
    *(f"embedding_{index}" for index in range(len(Layer) * EMBEDDING_WIDTH)),
)


def features_of(tissue: Tissue, cells: Cells, shapes: Sequence[Shape], evidence: Evidence) -> list[float]:
    """In the order of `FEATURE_NAMES`. What the tubule lacks is 0."""
    levels = np.digitize(tissue.stain, _STAINS)
    textures = haralick(co_occurrences(levels, tissue.nuclei.ids))
    sizes = np.array([[getattr(shape, name) for name in _SHAPE] for shape in shapes]).reshape(-1, len(_SHAPE))
    heads = cells.of(Kind.ELONGATED_SPERMATID)
    families = [
        np.array([each or 0 for each in astuple(evidence)]),
        _spread(orientation_statistics(heads.centres, heads.angles)),
        _spread(heads.depths[:, None]),
    ]
    for kind in _KINDS:
        own, chosen = cells.of(kind), tissue.kinds == kind
        tables = np.c_[sizes[chosen], own.depths], orientation_statistics(own.centres, own.angles), textures[chosen]
        families += map(_spread, tables)
    rows, columns = np.arange(len(levels))[:, None], np.arange(levels.shape[1])
    blocks = 1 + rows // _BLOCK * (levels.shape[1] // _BLOCK + 1) + columns // _BLOCK
    for layer in Layer:
        mask = tissue.layers == layer
        counts = co_occurrences(levels, blocks * mask)
        families += [_layer_shape(mask, tissue.layers), _spread(haralick(counts[counts.sum(axis=(1, 2)) > _BLOCK**2]))]
    return [float(f"{each:.4g}") for each in np.concatenate([*families, tissue.embedding]).round(6).tolist()]


def _spread(table: Array) -> Array:
    if not len(table):
        return np.zeros(3 * table.shape[1])
    return np.concatenate([table.mean(axis=0), np.median(table, axis=0), table.std(axis=0)])


def _layer_shape(mask: Array, layers: Array) -> Array:
    if not mask.any():
        return np.zeros(len(_LAYER_SHAPE))
    shape = shape_of(mask)
    return np.array([shape.area / np.count_nonzero(layers), shape.eccentricity, shape.roundness, shape.solidity])
