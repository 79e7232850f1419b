"""The camera: its newest frame with the result, capture, settings, flat field, and the simulator's stage."""

import time
from base64 import b64encode
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel, Field

from appliance.daemon.live.collector import Outcome
from appliance.daemon.live.loop import LiveLoop
from appliance.daemon.live.target import advice_for
from appliance.daemon.live.view import SIDE_PX, LiveFrame
from appliance.daemon.station import Station
from appliance.errors import NotFoundError
from appliance.exports.close_up import field_gain
from appliance.exports.tints import tint_of
from appliance.live.advice import Advice
from appliance.simulation.stage import StageCommand
from appliance.store import samples
from appliance.store.cameras import LiveSettings
from appliance.web.api.common import TheStation
from appliance.web.api.pictures import Layers, Outlines

FRAME_WAIT_S = 0.5

router = APIRouter(prefix="/live", tags=["live"])


class LiveState(BaseModel):
    settings: LiveSettings
    dust_share: float | None = Field(description="How much of the picture the flat field masks. Null without one.")
    advice: Advice | None = Field(description="For the collecting sample.")


class WantedFrame(Layers):
    after: int = 0
    brighten: bool = Field(False, description="Make a dim picture visible, by one factor for all of it.")


class AnalysedFrame(BaseModel):
    number: int
    age_s: float = Field(description="From the frame's arrival from the camera to this answer.")
    jpeg: str = Field(description="The picture, in base64. It may be smaller than the result's width and height.")
    result: dict[str, Any] = Field(description="Of this very picture, as `analyze --json` gives one.")
    outlines: Outlines
    tint: str | None = Field(description="The parts and marks asked for, as a see-through PNG in base64.")
    gain: float = Field(description="The factor by which `brighten` works; 1 for a picture that is not dim.")
    focus: float | None = Field(description="1 at the sharpest seen at this spot; null while that cannot be told.")
    exposure_warning: str | None
    outcome: Outcome


async def _loop(station: TheStation) -> LiveLoop:
    if station.live is None:
        raise NotFoundError("there is no camera; start Scopeside with --camera")
    return station.live


TheLoop = Annotated[LiveLoop, Depends(_loop)]


@router.get("")
def state(station: TheStation, live: TheLoop) -> LiveState:
    with station.reading() as db:
        sample = samples.collecting(db)
    settings, flat_field = live.setup.settings, live.setup.flat_field
    return LiveState(
        settings=settings,
        dust_share=flat_field.dust_share if flat_field else None,
        advice=advice_for(sample, station.bench, settings.precision) if sample else None,
    )


@router.patch("")
def change(station: TheStation, live: TheLoop, body: LiveSettings) -> LiveState:
    """Only the keys that are given change. `basler` is replaced whole, and the camera is then opened again."""
    live.setup.change({key: getattr(body, key) for key in body.model_fields_set})
    return state(station, live)


@router.get("/frame", response_model=AnalysedFrame | None)
def frame(station: TheStation, live: TheLoop, wanted: Annotated[WantedFrame, Query()]) -> Response:
    """The newest analysed frame but the one numbered `after`, or null if none comes within half a second."""
    newest = live.view.next_frame(wanted.after, FRAME_WAIT_S)
    answer = newest and AnalysedFrame(
        number=newest.number,
        jpeg=b64encode(newest.brightened_jpeg if wanted.brighten else newest.jpeg).decode(),
        outlines=newest.outlines,
        tint=_tint(station, newest, wanted),
        gain=field_gain(newest.shown),
        result=newest.result.to_json(),
        focus=newest.sight.focus,
        exposure_warning=newest.sight.exposure.warning,
        outcome=newest.outcome,
        age_s=time.monotonic() - newest.captured_s,
    )
    return Response(answer.model_dump_json() if answer else "null", media_type="application/json")


def _tint(station: Station, shown: LiveFrame, wanted: Layers) -> str | None:
    """Without what this frame's assay lacks: the viewer cannot know that another sample has just begun."""
    assay, findings = station.bench.assay_named(shown.result.assay), shown.result.findings
    parts = [each for each in wanted.part if 1 <= each <= len(assay.parts)]
    level = wanted.level if assay.levels and 1 <= (wanted.level or 0) <= assay.levels.count else None
    if findings is None or not (parts or level):
        return None
    return b64encode(tint_of(findings, assay, parts, level).png(SIDE_PX)).decode()


@router.post("/capture")
def capture(live: TheLoop) -> Outcome:
    """Stores the field in view, in the collecting sample if there is one. The `state` is `taken`, or says why not."""
    return live.capture()


@router.post("/flat-field")
def measure_flat_field(station: TheStation, live: TheLoop) -> LiveState:
    """From the empty field in view. It corrects every frame from then on."""
    live.setup.measure_flat_field()
    return state(station, live)


@router.delete("/flat-field")
def forget_flat_field(station: TheStation, live: TheLoop) -> LiveState:
    live.setup.use_flat_field(None)
    return state(station, live)


@router.post("/stage")
def move_stage(station: TheStation, live: TheLoop, body: StageCommand) -> LiveState:
    """For the simulator alone. The status shows how far the stage has come."""
    live.setup.camera.command(body)
    return state(station, live)
