"""An imported network as a finder: shows it the picture at its scale, window by window, and reads its answers."""

from contextlib import suppress
from itertools import product
from typing import Any

import cv2
import numpy as np

from appliance.assays.detected import Detected
from appliance.assays.registry import load_assay
from appliance.errors import RefusalError
from appliance.imaging.depth import to_eight_bit
from appliance.imaging.frame import Array, Frame
from appliance.teach.importing.boxes import Boxes
from appliance.teach.importing.cage import CagedNetwork, Run
from appliance.teach.importing.description import LONGEST_SIDE, Description, Kind
from appliance.teach.importing.maps import CentreMap, ClassMap
from appliance.teach.importing.reader import CrowdedError, Reader, Shape, Window
from appliance.teach.importing.stars import Stars
from appliance.teach.importing.steps import as_tensor, processed
from appliance.teach.importing.tiling import centred, spans
from appliance.vision.raw_levels import raw_values

SECONDS_A_PICTURE = 300
MOST_PIXELS, MOST_ZOOM, MOST_TILES = 40_000_000, 8, 10_000
_READERS: dict[Kind, type[Reader]] = {"class-map": ClassMap, "centre-map": CentreMap, "stardist": Stars, "yolo": Boxes}
_LETTERBOX_GREY = {"0-1": 114 / 255, "0-255": 114.0, "raw": 0.0}
_NEAR_ENOUGH = (1.15, 1.15, 1.25, 1.5)  # the ratio of two diameters, after each look


class ImportedFinder:
    """Safe to call from several threads."""

    def __init__(self, description: Description, run: Run) -> None:
        self._description, self._run, self._assay = description, run, load_assay(description.assay)

    @classmethod
    def of(cls, content: bytes) -> "ImportedFinder":
        description, network = Description.unpacked(content)
        return cls(description, CagedNetwork(network))

    def detect(self, frame: Frame, settings: Any) -> Detected:
        described = self._description
        zoom = self._um_per_px(frame, settings) / described.um_per_px if described.um_per_px else described.zoom
        pixels = self._pixels(frame, settings)
        if zoom or not described.diameter_px or described.output == "centre-map":
            return self._look(pixels, zoom)
        return self._look_at_diameter(pixels, described.diameter_px)

    def try_out(self) -> None:
        """Raises unless its largest window and an oblong one are answered in the shapes that it was said to give."""
        sides, generator = self._description.sides, np.random.default_rng(0)
        for lengths in ((2 * LONGEST_SIDE,) * 2, (150, 215)):
            window = (spans(lengths[0], sides[0])[0], spans(lengths[1], sides[1])[0])
            shape = (window[0].own.stop, window[1].own.stop)
            blobs = cv2.resize(generator.random((12, 12, 3), np.float32) ** 4, shape[::-1])
            planes = self._planes(self._levelled((20 + 220 * blobs).astype(np.uint8)), shape)
            outputs, _ = self._run(self._input(planes, window))
            with suppress(CrowdedError):
                _READERS[self._description.output](self._description, shape).take(outputs, window)

    def _um_per_px(self, frame: Frame, settings: Any) -> float:
        if frame.pixel_size:
            return frame.pixel_size.um_per_px
        if self._assay.ruler and (measured := self._assay.ruler(frame, settings)):
            return measured
        raise RefusalError(
            f"this method's network needs {self._description.um_per_px:g} micrometres a pixel, and the picture's pixel "
            "size is not known; give it with --um-per-px, or choose an objective"
        )

    def _look_at_diameter(self, pixels: Array, wanted: float) -> Detected:
        """Zooms until the usual object that it finds has that diameter."""
        zoom, most = None, min(MOST_ZOOM / 2, 0.99 * (MOST_PIXELS / (pixels.shape[0] * pixels.shape[1])) ** 0.5)
        for zoom in (None, 0.5, min(2, most)):
            if len((found := self._look(pixels, zoom)).scores):
                break
        for near_enough in _NEAR_ENOUGH:
            better = min(most, wanted / _usual_diameter(found)) if len(found.scores) else None
            if not better or 1 / near_enough < better / (zoom or self._usual_zoom(pixels)) < near_enough:
                return found
            if near_enough != _NEAR_ENOUGH[-1]:
                found = self._look(pixels, zoom := better)
        raise RefusalError(
            f"no zoom makes the objects that the network finds {wanted:g} pixels across; "
            "add it again with um_per_px or zoom on its card"
        )

    def _usual_zoom(self, pixels: Array) -> float:
        described = self._description
        if described.output != "yolo":
            return 1.0
        lengths = [side.holding(described.size) for side in described.sides]
        return float(min(np.divide(lengths, pixels.shape[:2])))

    def _look(self, pixels: Array, zoom: float | None) -> Detected:
        """With no zoom, YOLO gets the whole picture in a letterbox, and the others get it as it is."""
        described, frame = self._description, (pixels.shape[0], pixels.shape[1])
        is_boxed, factor = zoom is None and described.output == "yolo", zoom or self._usual_zoom(pixels)
        shape = (max(1, round(frame[0] * factor)), max(1, round(frame[1] * factor)))
        if not is_boxed and (factor > MOST_ZOOM or shape[0] * shape[1] > MOST_PIXELS):
            raise RefusalError(
                f"the network would need this picture at {shape[1]} by {shape[0]} pixels, {factor:.3g} times its size; "
                f"check the pixel size, as the most is {MOST_ZOOM} times and {MOST_PIXELS / 1e6:g} megapixels"
            )
        sides = zip(shape, described.sides, strict=True)
        rows, columns = ([centred(*each)] if is_boxed else spans(*each) for each in sides)
        windows, spent = list(product(rows, columns)), 0.0
        if len(windows) > MOST_TILES:
            raise RefusalError(f"the network's input is so small that this picture makes over {MOST_TILES:,} tiles")
        planes, reader = self._planes(pixels, shape, is_boxed=is_boxed), _READERS[described.output](described, shape)
        for done, window in enumerate(windows, 1):
            outputs, seconds = self._run(self._input(planes, window))
            reader.take(outputs, window)
            spent += seconds
            if spent * (len(windows) / done if spent > SECONDS_A_PICTURE / 20 else 1) > SECONDS_A_PICTURE:
                raise RefusalError(f"the network would need more than {SECONDS_A_PICTURE} s for this picture; crop it")
        return reader.detected(frame)

    def _pixels(self, frame: Frame, settings: Any) -> Array:
        """A fluorescence assay chooses the channel, as for its own network."""
        is_raw = self._description.levels == "raw"
        if self._assay.fluorescence and self._assay.trunk and self._description.channels == "grey":
            plane = self._assay.trunk.sight(frame, settings).pixels
            fits_a_byte = frame.pixels.dtype == np.uint8 and plane.max() <= 255
            return self._levelled(plane if is_raw else plane.astype(np.uint8) if fits_a_byte else to_eight_bit(plane))
        return self._levelled(raw_values(frame) if is_raw else frame.eight_bit)

    def _levelled(self, pixels: Array) -> Array:
        values: Array = pixels.astype(np.float32)
        if values.ndim == 3 and self._description.channels == "grey":
            values = cv2.cvtColor(values, cv2.COLOR_RGB2GRAY)
        return values / np.float32(255) if self._description.levels == "0-1" else values

    def _planes(self, pixels: Array, shape: Shape, *, is_boxed: bool = False) -> Array:
        """Statistics are the whole picture's, so that all its tiles are normalised alike."""
        if shape != pixels.shape[:2]:
            blend = cv2.INTER_AREA if shape[0] < pixels.shape[0] and not is_boxed else cv2.INTER_LINEAR
            pixels = cv2.resize(pixels, shape[::-1], interpolation=blend)
        channels = self._description.channels
        planes = (
            pixels.transpose(2, 0, 1) if pixels.ndim == 3 else np.stack([pixels] * (1 if channels == "grey" else 3))
        )
        return processed(planes[::-1] if channels == "bgr" else planes, self._description.steps)

    def _input(self, planes: Array, window: Window) -> Array:
        described, (rows, columns) = self._description, window
        part = planes[:, max(rows.start, 0) : rows.stop, max(columns.start, 0) : columns.stop]
        missing = [
            (max(-span.start, 0), max(span.stop - end, 0)) for span, end in zip(window, planes.shape[1:], strict=True)
        ]
        if described.output == "yolo":  # a mirrored object would get a box
            part = np.pad(part, [(0, 0), *missing], constant_values=_LETTERBOX_GREY[described.levels])
        else:
            part = np.pad(part, [(0, 0), *missing], "reflect")
        return as_tensor(part, described.axes, described.dtype)


def _usual_diameter(found: Detected) -> float:
    if found.id_mask is None:
        return float(np.median(found.boxes[:, 2:].mean(axis=1)))
    return float(2 * np.sqrt(np.median(np.bincount(found.id_mask.ravel())[1:]) / np.pi))
