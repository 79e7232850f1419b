"""A simulated microscope: a filled chamber under a stage and a focus that move, by themselves until told otherwise."""

from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Self

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.simulation.chamber import BLUR_PER_DEFOCUS, SimulatedChamber
from appliance.simulation.stage import StageCommand, StageState
from appliance.simulation.view import View

TOP_SPEED_UM_S = 2500.0
ACCELERATION_UM_S2 = 8000.0
FOCUS_SPEED_UM_S = 100.0
TRAVEL_UM = -700.0, 3700.0
MOST_DEFOCUS_UM = 200.0
PAUSE_S, LAST_PAUSE_S = 2.0, 8.0
# Round a Neubauer chamber's large squares, with one step back to a square already seen.
TOUR_UM = ((500, 500), (1500, 500), (2500, 500), (1500, 500), (1500, 1500), (500, 2500), (1500, 2500), (2500, 2500))
TILE, TILE_MARGIN, MOST_TILES = 400, 4, 64
NOISE_SPARE = 100_000  # samples


class Microscope:
    """Time passes only in `advance`. `view` is where it looks now, and what the chamber's `truth` takes."""

    def __init__(self, chamber: SimulatedChamber, view: View) -> None:
        self.is_automatic = True
        self._random = np.random.default_rng(chamber.seed)
        self._position = np.array(view.centre_um, float)
        self._target = self._position.copy()
        self._speed = self._rested_s = 0.0
        self._stop = 0
        self._optics = view
        self._defocus = self._focus_target = view.defocus_um
        samples = view.width * view.height * 3 + NOISE_SPARE
        self._noise = np.rint(chamber.noise * self._random.standard_normal(samples, np.float32)).astype(np.int8)
        self._load(chamber)

    @classmethod
    def filled(cls, seed: int) -> Self:
        return cls(_sample(seed), View(TOUR_UM[0], rotation_deg=1.5))

    @property
    def view(self) -> View:
        # On whole pixels, so that a picture can be put together from tiles drawn once.
        x, y = self._plane.to_chamber(self._corner() + np.array(self._size) / 2).tolist()
        return replace(self._optics, centre_um=(x, y), defocus_um=self._defocus)

    @property
    def is_at_rest(self) -> bool:
        return bool((self._position == self._target).all()) and self._defocus == self._focus_target

    @property
    def state(self) -> StageState:
        sample, (x, y) = self.chamber, self._position.round(1).tolist()
        truth = sample.seed, sample.cells_per_ml, sample.viability, sample.chamber, sample.dilution
        return StageState(x, y, round(self._defocus, 1), self.is_automatic, *truth)

    def obey(self, command: StageCommand) -> None:
        self.is_automatic = command.automatic
        self._target = np.clip(self._target + np.array([command.right_um, command.down_um]), *TRAVEL_UM)
        self._focus_target = float(np.clip(self._focus_target + command.focus_um, -MOST_DEFOCUS_UM, MOST_DEFOCUS_UM))
        if command.new_sample:
            self._load(_sample(int(self._random.integers(2**32))))
        if command.automatic:
            self._focus_target = 0.0

    def go_to(self, centre_um: tuple[float, float], *, at_once: bool = False) -> None:
        """`at_once` is a move too fast for the camera to see."""
        self._target = np.array(centre_um, float)
        if at_once:
            self._position = self._target.copy()

    def advance(self, seconds: float) -> None:
        if self.is_automatic and self.is_at_rest:
            self._tour(seconds)
        distance = float(np.hypot(*(self._target - self._position)))
        braking = (2 * ACCELERATION_UM_S2 * distance) ** 0.5
        self._speed = min(self._speed + ACCELERATION_UM_S2 * seconds, TOP_SPEED_UM_S, braking)
        if (step := self._speed * seconds) < distance:
            self._position += (self._target - self._position) * step / distance
        else:
            self._position, self._speed = self._target.copy(), 0.0
        turn = FOCUS_SPEED_UM_S * seconds
        self._defocus = min(max(self._focus_target, self._defocus - turn), self._defocus + turn)

    def photograph(self) -> Array:
        """uint8 RGB, with other noise each time."""
        (left, top), (width, height) = self._corner().tolist(), self._size
        picture = np.empty((height, width, 3), np.uint8)
        for x, y in product(range(-(left % TILE), width, TILE), range(-(top % TILE), height, TILE)):
            tile = self._tile(left + x, top + y)[max(-y, 0) : height - y, max(-x, 0) : width - x]
            picture[max(y, 0) : y + TILE, max(x, 0) : x + TILE] = tile
        if self._defocus:
            picture = _blurred(picture, BLUR_PER_DEFOCUS * abs(self._defocus) / self._optics.um_per_px)
        noise = self._noise[self._random.integers(NOISE_SPARE) :][: picture.size]
        return cv2.add(picture, noise.reshape(picture.shape), dst=picture, dtype=cv2.CV_8U)

    def _tour(self, seconds: float) -> None:
        self._rested_s += seconds
        is_over = self._stop == len(TOUR_UM) - 1
        if self._rested_s < (LAST_PAUSE_S if is_over else PAUSE_S):
            return
        if is_over:
            self.obey(StageCommand(new_sample=True, automatic=True))
            self._defocus = MOST_DEFOCUS_UM / 2  # a new slide is never in focus
        self._stop, self._rested_s = 0 if is_over else self._stop + 1, 0.0
        x, y = TOUR_UM[self._stop] + self._random.uniform(-30, 30, 2)
        self.go_to((x, y), at_once=is_over)

    def _load(self, chamber: SimulatedChamber) -> None:
        self.chamber = chamber
        self._stop, self._rested_s = 0, 0.0
        clean, plane = replace(chamber, noise=0), self._plane

        @lru_cache(MOST_TILES)
        def tile(left: int, top: int) -> Array:
            x, y = plane.to_chamber(np.array([left, top]) + TILE / 2).tolist()
            side = TILE + 2 * TILE_MARGIN
            drawn = clean.render(replace(plane, centre_um=(x, y), width=side, height=side))
            return drawn[TILE_MARGIN:-TILE_MARGIN, TILE_MARGIN:-TILE_MARGIN]

        self._tile = tile

    @property
    def _plane(self) -> View:
        """Pixels counted from the ruling's corner, wherever the stage is."""
        return replace(self._optics, centre_um=(0.0, 0.0), width=0, height=0, defocus_um=0.0)

    @property
    def _size(self) -> tuple[int, int]:
        return self._optics.width, self._optics.height

    def _corner(self) -> Array:
        corner: Array = np.rint(self._plane.to_pixels(self._position) - np.array(self._size) / 2).astype(int)
        return corner


def _sample(seed: int) -> SimulatedChamber:
    random = np.random.default_rng(seed)
    cells_per_ml, viability = round(random.uniform(1.4e6, 3e6), -5), round(random.uniform(0.75, 0.97), 2)
    return SimulatedChamber(seed, cells_per_ml, viability)


def _blurred(picture: Array, sigma: float) -> Array:
    """A wide blur is done on a smaller picture, at a fraction of the cost."""
    if sigma < 3:
        return cv2.GaussianBlur(picture, (0, 0), sigma)
    shrink = 2 if sigma < 8 else 4
    small = cv2.resize(picture, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma / shrink), picture.shape[1::-1])
