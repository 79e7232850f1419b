"""A tubule's nuclei by kind, its layers and its embedding, by germ-net."""

from dataclasses import dataclass

import cv2
import numpy as np

from appliance.assays.testis.anatomy import Kind, Layer
from appliance.imaging.frame import Array
from appliance.vision.binary import depth_in
from appliance.vision.density import density_planes
from appliance.vision.instances import Blobs, enlarged, find_blobs
from appliance.vision.maps import COMMON_MAPS, INSIDE
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines

WORKING_UM_PER_PX = 0.5
OUTLINED_KINDS = tuple(kind for kind in Kind if kind != Kind.ELONGATED_SPERMATID)
MAP_OF = {kind: COMMON_MAPS + index for index, kind in enumerate(Kind)}
IS_INNER = COMMON_MAPS + len(Kind)
IS_BASAL = IS_INNER + 1
EMBEDDING_WIDTH = 32

_STRIDE = 16
_WHITE = np.array(255)
_LEAST_CONTRAST = 0.08  # so that the noise of a blank picture is not stretched into nuclei
_LEAST_SCORE, _LEAST_AREA = 0.5, 7  # in the maps' pixels
_SECTORS, _SECTORS_SMOOTHED = 180, 3
_DEPTHS_UM = {Kind.SPERMATOGONIUM: (0, 13), Kind.ROUND_SPERMATID: (6, np.inf), Kind.ELONGATING_SPERMATID: (10, np.inf)}


@dataclass(frozen=True)
class Tissue:
    """Nucleus n of `nuclei` is of the `Kind` `kinds[n - 1]`, with `chances[n - 1]`. Pictures are of one size.

    `stain` is the density above the cytoplasm's, about 1 in a dark nucleus. `heads` is the chance, to 255, of an
    elongated spermatid. `embedding` has the mean of the network's inner activations in each layer.
    """

    stain: Array
    nuclei: Outlines
    kinds: Array
    chances: Array
    heads: Array
    layers: Array
    embedding: Array


def stain_level(pixels: Array, epithelium: Array) -> Array:
    """The cytoplasm's three densities, and how much denser the nuclei are. They differ from lab to lab."""
    densities = density_planes(pixels[::3, ::3], _WHITE)[:, epithelium[::3, ::3]]
    usual, dark = np.percentile(densities.mean(axis=0), (50, 97))
    return np.array([*np.median(densities, axis=1), max(dark - usual, _LEAST_CONTRAST)], np.float32)


def levelled(pixels: Array, level: Array) -> Array:
    planes: Array = (density_planes(pixels, _WHITE) - level[:3, None, None]) / level[3]
    return planes.clip(-2, 3)


def read_tissue(pixels: Array, tubule: Array, epithelium: Array, network: Network) -> Tissue:
    """`pixels` is 8-bit, at `WORKING_UM_PER_PX`, with even sides. Only what lies in the mask `tubule` is kept."""
    height, width = tubule.shape
    planes = levelled(pixels, stain_level(pixels, epithelium))
    chances, inner = network(np.pad(planes, ((0, 0), (0, -height % _STRIDE), (0, -width % _STRIDE)))[None])
    maps = np.rint(255 * chances[0, :, : height // 2, : width // 2]).astype(np.uint8)
    depth = depth_in(tubule[::2, ::2]) * (2 * WORKING_UM_PER_PX)
    layers = _layers(maps, depth).repeat(2, axis=0).repeat(2, axis=1) * tubule

    blobs = find_blobs(maps)
    within = np.bincount(blobs.owners, tubule[::2, ::2].ravel()[blobs.at], len(blobs.areas)) > blobs.areas / 2
    blobs = blobs.only(within & (blobs.scores >= _LEAST_SCORE) & (blobs.areas >= _LEAST_AREA))
    nuclei, kept = enlarged(blobs, width, height)
    kinds, chances = _kinds(blobs.only(kept), depth)

    coarse = layers[4::8, 4::8]
    inner = inner[0, :, : coarse.shape[0], : coarse.shape[1]]
    embedding = [inner[:, coarse == layer].sum(axis=1) / max((coarse == layer).sum(), 1) for layer in Layer]
    heads = maps[MAP_OF[Kind.ELONGATED_SPERMATID]] * (maps[INSIDE] < 200)
    heads = cv2.resize(heads, (width, height)) * tubule
    return Tissue(planes.mean(axis=0), nuclei, kinds, chances, heads, layers, np.concatenate(embedding))


def _kinds(blobs: Blobs, depth: Array) -> tuple[Array, Array]:
    """Each nucleus's likeliest kind, of those that occur at its depth, and that kind's chance."""
    depths = np.bincount(blobs.owners, depth.ravel()[blobs.at], len(blobs.areas)) / blobs.areas
    chances = [blobs.mean(MAP_OF[kind]) / 255 for kind in OUTLINED_KINDS]
    for kind, (least, most) in _DEPTHS_UM.items():
        chances[OUTLINED_KINDS.index(kind)] *= (least < depths) & (depths < most)
    return np.array(OUTLINED_KINDS)[np.argmax(chances, axis=0)], np.max(chances, axis=0)


def _layers(maps: Array, depth: Array) -> Array:
    """The rings that fit the maps best: in each direction, the depths at which one layer gives way to the next."""
    rows, columns = np.nonzero(depth)
    turns = np.arctan2(rows - rows.mean(), columns - columns.mean()) / (2 * np.pi)
    sectors, depths = np.floor(turns * _SECTORS).astype(int) % _SECTORS, depth[rows, columns].astype(int)
    steps = depths.max() + 2

    def best_depths(votes: Array) -> Array:
        table = np.bincount(sectors * steps + depths + 1, votes, _SECTORS * steps).reshape(_SECTORS, steps)
        around = cv2.GaussianBlur(np.tile(table, (3, 1)), (1, 0), 0, sigmaY=_SECTORS_SMOOTHED)[_SECTORS:-_SECTORS]
        best: Array = around.cumsum(axis=1).argmax(axis=1)[sectors]
        return best

    is_basal = depths < best_depths(maps[IS_BASAL][rows, columns] - 127.5)
    is_outer = depths < best_depths(127.5 - maps[IS_INNER][rows, columns])
    layers = np.full(depth.shape, Layer.BASAL, np.uint8)
    layers[rows, columns] = np.select((is_basal, is_outer), (Layer.BASAL, Layer.ROUND), Layer.INNER)
    return layers
