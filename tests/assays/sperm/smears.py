"""Drawn smears with known cells: the picture, and the masks that a faultless method would give."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from appliance.assays.sperm.assay import SPERM
from appliance.assays.sperm.cells import findings_of
from appliance.assays.sperm.parts import ACROSOME, MIDPIECE, NUCLEUS, TAIL, VACUOLE
from appliance.imaging.frame import Frame, PixelSize
from appliance.vision.network import shipped_network
from appliance.vision.outlines import Outlines

UM_PER_PX = 0.125
GLASS = (215, 210, 215)
DYE = np.array([0.6, 1.0, 0.5])


@dataclass
class Smear:
    """Lengths are in pixels, and a `direction` is in degrees clockwise from the top."""

    width: int = 640
    height: int = 560
    ids: np.ndarray = field(init=False)
    parts: np.ndarray = field(init=False)
    density: np.ndarray = field(init=False)

    def __post_init__(self):
        self.ids, self.parts, self.density = (
            np.zeros((self.height, self.width), dtype) for dtype in (np.int32, np.uint8, np.float32)
        )

    def cell(
        self,
        x,
        y,
        direction=0,
        *,
        length=37,
        width=24,
        pear=0.08,
        acrosome=0.5,
        vacuoles=(),
        midpiece=5,
        bend=0,
        tail=360,
        curl=0,
    ):
        """`vacuoles` are (forward, sideways, radius) from the centre. `curl` is the tail's whole turn, in degrees."""
        front = -1j * np.exp(1j * np.radians(direction))
        rows, columns = np.indices(self.ids.shape)
        local = (columns + 1j * rows - complex(x, y)) / front
        forward = local.real / (length / 2)
        head = forward**2 + (local.imag / (width / 2 * (1 + pear * forward.clip(-1, 1)))) ** 2 <= 1
        if tail:
            along = np.arange(tail)
            turns = np.radians(bend + curl * (along - 36).clip(0) / max(tail - 36, 1))
            path = complex(x, y) - front * (length / 2 - 1 + np.cumsum(np.exp(1j * turns)))
            self._stroke(path, 3, TAIL, 0.2)
            self._stroke(path[:36], midpiece, MIDPIECE, 0.35)
        border = np.quantile(forward[head], 1 - acrosome)
        self.ids[head] = self.ids.max() + 1
        self.parts[head] = np.where(forward[head] > border, ACROSOME, NUCLEUS)
        self.density[head] = 0.55 + 1.0 / (1 + np.exp(6 * (forward[head] - border)))
        for ahead, aside, radius in vacuoles:
            hole = np.abs(local - complex(ahead, aside)) <= radius
            self.parts[hole], self.density[hole] = VACUOLE, 0.3
        return self

    def _stroke(self, path, thickness, part, density):
        line = np.ones(self.ids.shape, np.uint8)
        cv2.polylines(line, [np.c_[path.real, path.imag].round().astype(np.int32)], False, 0)
        stroke = (cv2.distanceTransform(line, cv2.DIST_L2, 5) < thickness / 2) & (self.ids == 0)
        self.parts[stroke], self.density[stroke] = part, density

    def pixels(self, glass=GLASS):
        soft = cv2.GaussianBlur(self.density, (0, 0), 1)
        return (np.exp(-soft[..., None] * DYE) * glass).round().astype(np.uint8)

    def findings(self, um_per_px=UM_PER_PX, *, has_all_parts=True, pixels=None, **settings):
        frame = Frame(self.pixels() if pixels is None else pixels, um_per_px and PixelSize(um_per_px, "user"))
        outlines, classifier = Outlines.of_mask(self.ids), shipped_network("sperm-heads")
        parsed = SPERM.parse_settings(settings)
        return findings_of(frame, outlines, self.parts, classifier, parsed, has_all_parts=has_all_parts)

    def report(self, um_per_px=UM_PER_PX, *, has_all_parts=True, **settings):
        findings = self.findings(um_per_px, has_all_parts=has_all_parts, **settings)
        return SPERM.report(findings, SPERM.parse_settings(settings), um_per_px and PixelSize(um_per_px, "user"))

    def measures(self, **options):
        """Of the first cell."""
        return self.report(**options).objects[0].measures
