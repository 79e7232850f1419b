"""A small assay that declares all that a sample can show. Bright squares are good beads, and dim ones odd."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
import pytest
from pydantic import Field

from appliance.assays.declaration import Assay, AssaySettings, Label, Method, Quantity
from appliance.assays.findings import FieldReport, Findings, FoundObject
from appliance.assays.presentation import Distribution, Gallery, Goal, Reference, Table, TwoSlides
from appliance.errors import UsageError
from appliance.statistics import binomial_interval
from tests.daemon.rig import Rig, running

ROW_PX, WIDTH = 16, 600


class BeadSettings(AssaySettings):
    goal: int = Field(20, ge=1, title="Beads wanted")


def _find(frame, settings, networks):
    grey = frame.eight_bit
    boxes = cv2.connectedComponentsWithStats((grey > 100).astype(np.uint8))[2][1:, :4].tolist()
    beads = [
        FoundObject(number, x, y, width, height, "good" if grey[y, x] > 200 else "odd", 1.0, x > 0, {"width_px": width})
        for number, (x, y, width, height) in enumerate(boxes, 1)
    ]
    return Findings(frame.width, frame.height, beads)


def summary_of(beads: int, good: int | None, um_per_px: float | None = 1.0, widest_px: float = 6) -> dict:
    share = (good / beads, *binomial_interval(good, beads)) if beads and good is not None else (None,) * 3
    shares = dict(zip(("share", "share_low", "share_high"), share, strict=True))
    widest_um = um_per_px and widest_px * um_per_px
    return {"count": beads, "good": good, **shares, "pixel_um": um_per_px, "width_um": widest_um}


def _report(findings, settings, pixel_size):
    scale = pixel_size and pixel_size.um_per_px
    beads = [
        replace(each, measures={"width_um": each.width * scale}) if scale and each.measures else each
        for each in findings.objects
    ]
    labels = [each.label for each in beads if each.counted]
    warnings = [f"{cut} beads are cut by the edge."] if (cut := len(beads) - len(labels)) else []
    widest = max((each.width for each in beads if each.counted), default=0)
    return FieldReport(beads, summary_of(len(labels), labels.count("good"), scale, widest), pixel_size, warnings)


def _pool(summaries, settings):
    good, (scale, *others) = [each["good"] for each in summaries], {each["pixel_um"] for each in summaries}
    beads = sum(each["count"] for each in summaries)
    widest = max(each["width_um"] or 0 for each in summaries) / (scale or 1)
    return summary_of(beads, None if None in good else sum(good), None if others else scale, widest)


def _widths(fields):
    beads = (each for field in fields for each in field.report.objects if each.counted)
    return [each.measures["width_um"] for each in beads if "width_um" in each.measures]


def _study(fields, settings):
    beads = len(_widths(fields))
    return [Table("Chance", ("Test", "Beads", "p"), [("All heads", beads, 0.5**beads)], "A coin for each bead.")]


def _build(fields):
    if len(widths := _widths(fields)) < 3:
        raise UsageError("a reference needs 3 beads")
    return {"beads": len(widths), "width_um": fmean(widths)}


def _compare(fields, reference):
    widths = _widths(fields)
    rows = [("Beads", len(widths), reference["beads"]), ("Width", fmean(widths), reference["width_um"])]
    return Table("Against the reference", ("Measure", "Sample", "Reference"), rows)


BEADS = Assay(
    name="beads",
    title="Beads",
    settings=BeadSettings,
    labels=(Label("good", "#00c853"), Label("odd", "#ff3d71")),
    quantities=(
        Quantity("count", "Beads", "count", headline=True),
        Quantity("share", "Good share", "share", interval=True, headline=True),
        Quantity("good", "Good beads", "count"),
        Quantity("width_um", "Widest", "decimal", "µm"),
    ),
    methods={"threshold": Method("Brighter than the ground.", (), _find)},
    report=_report,
    pool=_pool,
    required_settings={},
    goal=Goal("count", "goal"),
    two_slides=TwoSlides("good", "count", ("share",)),
    galleries=(
        Gallery("Widest first", rank=lambda beads: [each.width for each in beads], caption=("width_um",)),
        Gallery("Odd beads", ("odd",)),
    ),
    distributions=(Distribution("width_um", "Width", "µm"), Distribution("height_um", "Height", "µm")),
    study=_study,
    reference=Reference(_build, _compare),
)


def png(good: Sequence[int], odd: Sequence[int] = (), cut: int = 0) -> bytes:
    """Beads of these widths, up to 14, from the top down. They are scattered, or pictures would seem to overlap."""
    beads = [(width, 230) for width in good] + [(width, 150) for width in odd]
    chance = np.random.default_rng([*good, 0, *odd])
    tops = np.cumsum(chance.integers(ROW_PX, 2 * ROW_PX, len(beads)))
    pixels = np.full((tops[-1] + 6 * ROW_PX, WIDTH), 30, np.uint8)
    for top, (width, grey) in zip(tops, beads, strict=True):
        left = chance.integers(ROW_PX, WIDTH - ROW_PX)
        pixels[top : top + width, left : left + width] = grey
    for place in range(cut):
        pixels[ROW_PX * place : ROW_PX * place + 14, :14] = 230
    return cv2.imencode(".png", pixels)[1].tobytes()


def bead_sample(rig: Rig, name: str, *pictures: bytes) -> str:
    """Its path in the API."""
    sample_id = rig.post("/samples", name=name, assay="beads")["id"]
    for number, picture in enumerate(pictures, 1):
        rig.upload(f"{number}.png", picture, sample=sample_id)
    return f"/samples/{sample_id}"


@contextmanager
def with_beads(tmp_path: Path) -> Iterator[Rig]:
    package = tmp_path / "site" / "beads-1.dist-info"
    package.mkdir(parents=True, exist_ok=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: beads\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[scopeside.assays]\nbeads = tests.beads:BEADS\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(package.parent)
        with running(tmp_path) as rig:
            yield rig
