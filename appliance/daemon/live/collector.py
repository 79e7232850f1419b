"""Decides what becomes of each analysed frame, and stores those that are taken."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from appliance.daemon.bench import Bench
from appliance.daemon.intake import Intake
from appliance.daemon.live.setup import CameraSetup
from appliance.daemon.live.target import Target, advice_for
from appliance.daemon.pictures import as_png
from appliance.daemon.placing import Destination
from appliance.imaging.exposure import Exposure
from appliance.imaging.frame import Frame
from appliance.live.capture import FieldWatch, Sight, State
from appliance.live.scale import owes_scale_to_few_cells
from appliance.live.slide_map import SlideMap
from appliance.pipeline import Result
from appliance.sources.arrival import Arrival
from appliance.store.samples import Sample

_HELD = {
    "no sample": "Start a sample, and fields are counted as you move.",
    "of files": "This sample is counted from files. To count from the camera too, capture a field yourself.",
    "unseen": "A folder is watched too, so the camera starts a sample only while Live is open.",
    "by hand": "A new field. Capture it to count it.",
    "precise": "Precise enough, so no more fields are taken.",
    "complete": "Enough cells are counted, so no more fields are taken.",
    "seen before": "This field was in view for the last sample or side. Move on, or capture it yourself.",
    "no scale": "Here the scale shows only where there are cells, so empty fields would be lost. "
    "Move to a triple line, or choose an objective.",
}


@dataclass(frozen=True)
class Outcome:
    """`held` is a good, new field that hands-free capture leaves alone. `result_id` is set when it is `taken`."""

    state: State | Literal["taken", "held", "fault"]
    message: str
    result_id: int | None = None


class Collector:
    """For one thread, which calls `aim` and `see` for each frame, and then `decide` for those that are analysed."""

    def __init__(self, bench: Bench, intake: Intake, setup: CameraSetup) -> None:
        self._bench = bench
        self._intake = intake
        self._setup = setup
        self._watch = FieldWatch()
        self._target: Target | None = None
        self._just_taken: Outcome | None = None
        self._last_seen: Result | None = None
        self._before = SlideMap()

    def aim(self, target: Target) -> None:
        if self._target is None or target.place != self._target.place:
            self._watch, self._just_taken = FieldWatch(), None
            # A new sample is often named while the last slide is still on the stage.
            self._before.restore({0: self._last_seen} if self._last_seen else {})
        if target is not self._target:
            self._watch.restore(target.taken)
        self._target = target

    def see(self, frame: Frame, captured_s: float, exposure: Exposure) -> Sight:
        sight = self._watch.watch(frame, captured_s, exposure)
        if not sight.is_still:
            self._just_taken = None
        return sight

    def decide(
        self, target: Target, frame: Frame, sight: Sight, result: Result, *, by_hand: bool, may_start: bool = True
    ) -> Outcome:
        """Unless it `may_start`, an empty sample is left for the files that may be meant for it."""
        verdict = self._watch.judge(result, by_hand=by_hand)
        if sight.is_still and target.sample and verdict.state in ("new", "counted"):
            self._last_seen = result
        if verdict.state == "unusable" and result.warnings:
            return Outcome("unusable", " ".join(result.warnings))  # the cause need not be the first
        if not verdict.take:
            is_that_one = verdict.state == "counted" and not by_hand
            return (is_that_one and self._just_taken) or Outcome(verdict.state, verdict.message)
        if not (by_hand or may_start or target.taken or target.on_other_side) and target.sample:
            return Outcome("held", _HELD["unseen"])
        if not by_hand and (reason := self._reason_to_hold(target, result)):
            return Outcome("held", _HELD[reason])
        if frame.earlier:
            alone = replace(frame, earlier=None)
            return self.decide(target, alone, sight, target.analyser.analyse(alone, result.image), by_hand=by_hand)
        sample = target.sample or target.of_files
        result_id = self._store(sample, frame, result)
        if sample is None:
            return Outcome("taken", "Captured, in no sample.", result_id)
        self._watch.add(result_id, result, by_hand=by_hand)
        self._before.restore({})
        sampling = target.analyser.assay.sampling
        if sampling and not result.summary[sampling.extent]:
            message = " ".join(["Captured, but it adds nothing to the concentration.", *result.warnings])
        else:
            message = "Counted. Move on to the next field."
        self._just_taken = Outcome("taken", message, result_id)
        return self._just_taken

    def _reason_to_hold(self, target: Target, result: Result) -> str | None:
        settings, sampling = self._setup.settings, target.analyser.assay.sampling
        if target.sample is None:
            return "of files" if target.of_files else "no sample"
        # Or the next slide, put on before this sample is finished, would be counted into it.
        advice = advice_for(target.sample, self._bench, settings.precision)
        if advice and advice.is_precise and not sampling:
            return "complete"
        if advice and advice.is_precise and len(target.taken) >= target.on_other_side:
            return "precise"
        if not settings.hands_free:
            return "by hand"
        self._before.move(None)
        if self._before.novelty(result) == "counted":
            return "seen before"
        return "no scale" if sampling and owes_scale_to_few_cells(result, target.analyser, sampling.extent) else None

    def _store(self, sample: Sample | None, frame: Frame, result: Result) -> int:
        camera = self._setup.camera.spec
        is_simulated = camera.kind == "simulator"
        name = f"{'simulated' if is_simulated else 'camera'}-{datetime.now():%Y%m%d-%H%M%S}{result.image}.png"
        arrival = Arrival("simulator" if is_simulated else "camera", name, lambda: as_png(frame), origin=camera.name)
        destination = Destination(sample.id, sample.side) if sample else Destination(None)
        return self._intake.keep(arrival, frame, replace(result, image=name), destination)
