"""A small whole assay with outlines, parts, levels, galleries and a goal. It finds bright L-shaped tiles."""

from dataclasses import replace

import cv2
import numpy as np
from pydantic import Field

from appliance.assays.declaration import Assay, AssaySettings, Label, Method, Quantity
from appliance.assays.findings import LEFT_OUT_FOR, NEEDS_REVIEW, FieldReport, Findings, FoundObject
from appliance.assays.presentation import Gallery, Goal, Levels
from tests.daemon.rig import HEIGHT, WIDTH

LABELS = ("plain", *(f"kind {number}" for number in range(2, 11)))
SIDE, AREA, CORE = 24, 432, 64


class TileSettings(AssaySettings):
    goal: int = Field(default=200, title="Tiles wanted")


def _find(frame, settings, networks):
    """A tile's core is a part, and so is the thread below it, which is no pixel of the tile."""
    grey = frame.eight_bit if frame.eight_bit.ndim == 2 else frame.eight_bit[..., 1]
    _, ids, boxes, _ = cv2.connectedComponentsWithStats((grey > max(0.5 * grey.max(), 12)).astype(np.uint8))
    parts, levels, tiles = np.zeros_like(grey), np.zeros_like(grey), []
    for number, (x, y, width, height, area) in enumerate(boxes[1:].tolist(), start=1):
        parts[y + 2 : y + 10, x + 2 : x + 10] = 1
        parts[y + height : y + height + 8, x : x + 2] = 2
        for level in (1, 2, 3):
            levels[y + 14 : y + 22, x + 1 : x + 1 + 3 * level] |= 1 << level - 1
        measures = {"area_px": area, "width_px": 7, "direction": 90.0, "place": x}
        measures |= {f"marks_{level}": 10 * level + number for level in (1, 2, 3)} | {"marks": 20 + number}
        measures |= {"failed": "=too <b>thin"} if number == 2 else {}
        tiles.append(FoundObject(number, x, y, width, height, "plain", 1.0, measures=measures))
    return Findings(frame.width, frame.height, tiles, id_mask=ids, parts_mask=parts, levels_mask=levels)


def _report(findings, settings, pixel_size):
    def cut(tile):
        return replace(tile, counted=False, measures=tile.measures | {LEFT_OUT_FOR: "cut by the edge"})

    tiles = [each if each.x > 0 else cut(each) for each in findings.objects]
    kinds = sorted({each.label for each in tiles})
    summary = {"count": sum(each.counted for each in tiles), "label": ", ".join(kinds), NEEDS_REVIEW: len(kinds) > 1}
    return FieldReport(tiles, summary, pixel_size, ["The tiles are mixed."] * (len(kinds) > 1))


def _rightmost(tiles):
    return [each.measures.get("place", -1) for each in tiles]


TILES = Assay(
    name="tiles",
    title="Tiles",
    settings=TileSettings,
    labels=tuple(Label(name, f"#ff{25 * place:02x}00") for place, name in enumerate(LABELS)),
    quantities=(Quantity("count", "Tiles", "count", headline=True), Quantity("label", "Kinds", "text", headline=True)),
    methods={"threshold": Method("Brighter than half the brightest.", (), _find)},
    report=_report,
    pool=lambda summaries, settings: {"count": sum(each["count"] for each in summaries)},
    required_settings={},
    fluorescence=True,
    parts=(Label("core", "#0000ff"), Label("thread", "#00ffff")),
    levels=Levels("Depth", 3, 2, "#00ff00", ("marks",)),
    goal=Goal("count", "goal"),
    galleries=(Gallery("Rightmost first", ("plain",), _rightmost, "direction", ("marks", "failed")),),
)


def picture(*corners: tuple[int, int], level: int = 200) -> np.ndarray:
    """Each tile is a square of 24 pixels from its top left corner, less its top right quarter."""
    pixels = np.zeros((HEIGHT, WIDTH), np.uint8)
    for x, y in corners:
        pixels[y : y + SIDE, x : x + SIDE] = level
        pixels[y : y + SIDE // 2, x + SIDE // 2 : x + SIDE] = 0
    return pixels


def png(*corners: tuple[int, int], level: int = 200) -> bytes:
    return cv2.imencode(".png", picture(*corners, level=level))[1].tobytes()
