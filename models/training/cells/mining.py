"""Uses the network as it stands to find what it still gets wrong, and to label unlabelled photos."""

from pathlib import Path

import cv2
import numpy as np

from appliance.assays.hemocytometer.net.maps import CELL, WORKING_DIAMETER, Spots, find_spots, without_doubles
from appliance.assays.hemocytometer.net.scale import best_view
from appliance.evaluation.dataset import read_dataset
from appliance.imaging.frame import Array
from appliance.imaging.thumbnail import shrink
from appliance.vision.clumps import clump_sizes
from appliance.vision.network import Network
from models.training.cells.real import discs, lures
from models.training.cells.scene import DIAMETER, UNKNOWN, Scene
from models.training.lab_folders import frame_of

_IN_A_CLUMP, _DOUBTFUL, _SURE = 0.17, 0.2, 0.62
# Left out: looks in which the first model missed many cells, as overlays showed.
_POORLY_LABELLED = ("sim-1029", "coelho", "quy-green")
_MOST_OF_A_GROUP = 6


def mistakes(scene: Scene, network: Network) -> Array:
    """The places, (n, 2), where the network is close to inventing a cell or to missing one."""
    height, width = scene.flat.shape[:2]
    spots = _finds(scene, network, 0.3)
    near = np.linalg.norm(spots.centres[:, None] - scene.cells[:, :2], axis=2) < 0.3 * scene.cells[:, DIAMETER]
    invented = spots.centres[~near.any(axis=1)]
    if scene.ignored is not None:
        columns, rows = np.minimum(invented, (width - 1, height - 1)).astype(int).T
        invented = invented[scene.ignored[rows, columns] == 0]
    missed = ~(near & (spots.scores[:, None] > _SURE)).any(axis=0)
    return np.concatenate([invented, scene.cells[missed, :2]])


def label_clumps(scene: Scene, network: Network) -> None:
    """Give unboxed clumps the network's own centres, faint ones too: nothing else shows it real clumps."""
    assert scene.ignored is not None
    spots = _finds(scene, network, _IN_A_CLUMP, magnified=1.15)
    distances = np.linalg.norm(spots.centres[:, None] - scene.cells[:, :2], axis=2)
    unboxed = (distances > 0.6 * scene.cells[:, DIAMETER]).all(axis=1)
    chain = clump_sizes(spots.centres, spots.diameters)
    columns, rows = np.minimum(spots.centres, np.array(scene.flat.shape[1::-1]) - 1).astype(int).T
    masked = scene.ignored[rows, columns] > 0
    table = np.column_stack([spots.centres, spots.diameters, np.full((len(spots), 2), (UNKNOWN, 0.2))])
    unmasked_clump = unboxed & (chain >= 3) & (spots.scores > _SURE)
    # A masked mass in which nothing looks like a cell is dust or debris, and worth learning as such.
    _, masses = cv2.connectedComponents(scene.ignored)
    cell_like = masked & ((chain >= 3) | (spots.scores > _SURE))
    scene.ignored = np.isin(masses, masses[rows, columns][cell_like]).astype(np.uint8)
    scene.ignored |= discs(scene.ignored.shape, table[unmasked_clump], 0.6) // 255
    scene.cells = np.concatenate([scene.cells, table[unboxed & masked & (chain >= 4)]])


def model_labelled_scenes(data: Path, network: Network) -> list[Scene]:
    """Photos of real rulings. Sure finds become cells, doubtful ones are ignored, and the rest is background."""
    images = read_dataset(data / "hemocytometer-unlabelled", "train")
    scenes = []
    for group in sorted({image.group for image in images} - set(_POORLY_LABELLED)):
        for image in [each for each in images if each.group == group][:_MOST_OF_A_GROUP]:
            view = best_view(frame_of(image), network)
            spots = _cells(view.spots.scaled(view.zoom, view.zoom))
            table = np.column_stack([spots.centres, spots.diameters, np.full((len(spots), 2), (UNKNOWN, 0.3))])
            cells, doubtful = table[spots.scores > _SURE], table[(spots.scores > _DOUBTFUL) & (spots.scores <= _SURE)]
            if len(cells) >= 10:
                ignored = discs(view.flat.shape[:2], doubtful, 0.6) // 255
                typical = float(np.median(cells[:, DIAMETER]))
                scenes.append(Scene(view.flat, cells, typical, ignored=ignored, lures=lures(view.flat, table)))
    return scenes


def _finds(scene: Scene, network: Network, least_score: float, magnified: float = 1) -> Spots:
    zoom = magnified * WORKING_DIAMETER / scene.typical_diameter
    flat = shrink(scene.flat, (round(scene.flat.shape[1] * zoom), round(scene.flat.shape[0] * zoom)))
    return _cells(find_spots(flat, network, least_score).scaled(1 / zoom, 1 / zoom))


def _cells(spots: Spots) -> Spots:
    return without_doubles(spots[spots.kinds == CELL])
