"""Live counting's parts, given frames by hand. No camera is opened."""

import numpy as np

from appliance.daemon.live.collector import Collector
from appliance.daemon.live.setup import CameraSetup
from appliance.daemon.live.target import TargetReader
from appliance.imaging.exposure import measure_exposure
from appliance.imaging.flat_field import FlatField
from appliance.imaging.frame import Frame
from appliance.sources.camera import BaslerSettings, parse_spec
from tests.daemon.slide import field, start_sample


def test_a_move_between_analysed_frames_ends_the_word_counted(rig):
    station, here, there = rig.station, Frame(field(1)), Frame(field(2))
    start_sample(rig)
    collector = Collector(station.bench, station.intake, CameraSetup(parse_spec("basler"), station.writer))
    collector.aim(target := TargetReader(station.bench, station.writer).read())

    def state_after(*frames: Frame, from_s: float) -> str:
        for index, frame in enumerate(frames):
            sight = collector.see(frame, from_s + 0.5 * index, measure_exposure(frame.pixels))
        return collector.decide(target, frame, sight, target.analyser.analyse(frame, ""), by_hand=False).state

    assert state_after(here, here, from_s=0) == state_after(here, from_s=1) == "taken"
    assert state_after(there, here, here, from_s=1.5) == "counted"


def test_a_flat_field_goes_with_the_cameras_region(rig):
    def setup() -> CameraSetup:
        return CameraSetup(parse_spec("basler"), rig.station.writer)

    setup().use_flat_field(FlatField(np.full((48, 64), 100, np.uint8)))
    setup().change({"basler": BaslerSettings(gain_db=3)})
    assert setup().flat_field
    (moved := setup()).change({"basler": BaslerSettings(region=(16, 0, 64, 48))})
    assert moved.flat_field is setup().flat_field is None
