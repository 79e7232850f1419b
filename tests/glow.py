"""A small whole assay with controls and exact answers, and a daemon that runs it. It measures how much spots glow."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
import pytest
from pydantic import Field

from appliance.assays.declaration import Assay, AssaySettings, Label, Method, Quantity
from appliance.assays.findings import NEEDS_REVIEW, FieldReport, Findings, FoundObject
from appliance.assays.presentation import Controls
from appliance.pipeline import Analyser
from tests.daemon.rig import Rig, running

CODES = {"round": "G-1", "long": "G-2", "negative": "G-0"}
DARK, DIM, BRIGHT = 10, 60, 200  # the negative control's signal, an intermediate one, and the positive control's


class GlowSettings(AssaySettings):
    blank: float | None = Field(default=None, gt=0, title="Negative control")
    standard: float | None = Field(default=None, gt=0, title="Positive control")
    dark_below: float = Field(default=0, title="The least that a positive control must glow")


def _failure(negative, positive):
    return None if positive >= 3 * negative else "The positive control is too dim."


def _find(frame, settings, networks):
    plane = frame.pixels if frame.pixels.ndim == 2 else frame.pixels[..., 1]
    _, _, boxes, _ = cv2.connectedComponentsWithStats((plane > plane.max() / 2).astype(np.uint8))
    spots = [
        FoundObject(number, x, y, width, height, "long" if width > height else "round", 1.0)
        for number, (x, y, width, height, _) in enumerate(boxes[1:].tolist(), start=1)
    ]
    return Findings(frame.width, frame.height, spots, {"signal": float(plane.max())})


def _summary(signal, count, long, settings):
    grade, pattern = None, "long" if long > count / 2 else "round"
    if (
        settings.blank
        and (settings.standard or 0) > settings.dark_below
        and not _failure(settings.blank, settings.standard)
    ):
        share = (signal - settings.blank) / (settings.standard - settings.blank)
        grade = "negative" if share < 0.1 else "intermediate" if share < 0.5 else "positive"
    if grade == "negative" or signal <= DARK:  # careless without controls, as another package's assay might be
        pattern = "negative"
    figures = {"count": count, "long": long, "glow": signal, "strength": grade, "shape": pattern}
    return figures | {"code": CODES[pattern], NEEDS_REVIEW: 0 < long < count}


def _report(findings, settings, pixel_size):
    long = sum(each.label == "long" for each in findings.objects)
    summary = _summary(findings.context["signal"], len(findings.objects), long, settings)
    return FieldReport(findings.objects, summary, pixel_size)


def _pool(summaries, settings):
    count, long = (sum(each[key] for each in summaries) for key in ("count", "long"))
    return _summary(fmean(each["glow"] for each in summaries), count, long, settings)


GLOW = Assay(
    name="glow",
    title="Glow",
    settings=GlowSettings,
    labels=(Label("round", "#ff0000"), Label("long", "#0000ff")),
    quantities=(
        Quantity("shape", "Shape", "text", headline=True),
        Quantity("code", "Code", "text", headline=True),
        Quantity("strength", "Strength", "text", headline=True),
        Quantity("count", "Spots", "count"),
        Quantity("glow", "Glow", "decimal"),
    ),
    methods={"threshold": Method("Brighter than half the brightest.", (), _find)},
    report=_report,
    pool=_pool,
    required_settings={},
    fluorescence=True,
    controls=Controls("glow", "blank", "standard", "strength", "shape", tuple(CODES), _failure),
)


def png(signal: int, *, long: int = 0, dtype: type = np.uint8) -> bytes:
    """200 x 150, green on black, with three spots of which `long` are long."""
    pixels = np.zeros((150, 200, 3), dtype)
    for number in range(3):
        top = 15 + 45 * number
        pixels[top : top + 30, 30 + 40 * number :][:, : 60 if number < long else 30, 1] = signal
    return cv2.imencode(".png", pixels)[1].tobytes()


@contextmanager
def glowing(tmp_path: Path) -> Iterator[Rig]:
    """The assay is installed through its entry point, as another package's would be."""
    package = tmp_path / "site" / "glow-1.dist-info"
    package.mkdir(parents=True, exist_ok=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: glow\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[scopeside.assays]\nglow = tests.glow:GLOW\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(package.parent)
        patch.setattr("tests.daemon.rig.disc_analyser", lambda: Analyser(GLOW))
        with running(tmp_path) as rig:
            yield rig


@dataclass
class Run:
    """A slide in a rig. A well goes by its sample's id."""

    rig: Rig
    path: str

    @classmethod
    def start(cls, rig: Rig, name: str = "Run 1") -> "Run":
        return cls(rig, f"/slides/{rig.post('/slides', name=name)['id']}")

    def add(self, *signals: int, long: int = 0, **setup: object) -> int:
        """A new well with a field of each signal."""
        wells = self.rig.post(f"{self.path}/wells", wells=[setup or {"specimen": "P1"}])["wells"]
        well = max(each["sample_id"] for each in wells)
        for signal in signals:
            self.rig.upload(f"{signal}.png", png(signal, long=long), sample=well)
        return well

    def add_controls(self, negative: int = DARK, positive: int = BRIGHT) -> tuple[int, int]:
        return self.add(negative, role="negative control"), self.add(positive, role="positive control")

    def read(self) -> dict:
        return self.rig.get(self.path)

    def well(self, sample_id: int) -> dict:
        return next(each for each in self.read()["wells"] if each["sample_id"] == sample_id)

    def try_confirm(self, sample_id: int, **verdict: object):
        seen = {"sample_id": sample_id, "revision": self.well(sample_id)["revision"]}
        return self.rig.api.post(f"{self.path}/confirmations", json={"by": "Ada", "wells": [seen | verdict]})
