from dataclasses import replace

import cv2
import numpy as np
import pytest

from appliance.imaging.frame import Frame
from appliance.live.capture import FieldWatch
from appliance.pipeline import Analyser, Result
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.microscope import Microscope
from appliance.simulation.stage import StageCommand
from appliance.simulation.view import View

START = 375, 375


class Rig:
    """A microscope whose picture holds a few small squares, and a sample's capture."""

    def __init__(self, cells_per_ml=2e6, dust=0, **filling):
        view = View(START, rotation_deg=2, width=640, height=480)
        self.microscope = Microscope(SimulatedChamber(7, cells_per_ml, **filling), view)
        self.microscope.is_automatic = False
        self.analyser = Analyser("hemocytometer", settings={"chamber": "improved-neubauer"}, um_per_px=1)
        self.watch, self.stored, self.seconds, self.lamp = FieldWatch(), {}, 0.0, 1.0
        self.dust = np.random.default_rng(1).integers(40, 440, (dust, 2)).tolist()

    def frame(self, seconds=0.04):
        self.microscope.advance(seconds)
        self.seconds += seconds
        pixels = cv2.convertScaleAbs(self.microscope.photograph(), alpha=self.lamp)
        for speck in self.dust:
            cv2.circle(pixels, speck, 7, (60, 70, 130), -1)
        self.sight = self.watch.watch(frame := Frame(pixels), self.seconds)
        return frame

    def stop_at(self, place=None, *, jump=False, by_hand=False):
        self.frame()
        if place:
            self.microscope.go_to(place, at_once=jump)
        while not self.microscope.is_at_rest:
            self.frame()
        self.frame(), self.frame()
        return self.judge(self.frame(0.5), by_hand)

    def judge(self, frame, by_hand=False):
        result = self.analyser.analyse(frame, "live")
        verdict = self.watch.judge(result, by_hand=by_hand)
        if verdict.take:
            self.stored[key := len(self.stored)] = result
            self.watch.add(key, result, by_hand=by_hand)
        return verdict.state


@pytest.mark.parametrize("jump", [False, True])
@pytest.mark.parametrize(("cells_per_ml", "dust"), [(6e5, 0), (6e5, 6), (6e6, 0)])
def test_going_back_or_overlapping_counts_nothing_twice(cells_per_ml, dust, jump):
    rig = Rig(cells_per_ml, dust)
    path = [START, (1130, 400), (385, 360), (260, 375), (400, 1110), (1140, 380)]
    assert [rig.stop_at(place, jump=jump) for place in path] == ["new", "new", "counted", "counted", "new", "counted"]


def test_the_neighbouring_square_is_new_although_the_pictures_overlap():
    rig = Rig()
    assert [rig.stop_at(place) for place in (START, (375, 625), (375, 125))] == ["new"] * 3


def test_empty_fields_count_and_count_once():
    rig = Rig(0, debris_per_mm2=0)
    assert [rig.stop_at(place) for place in (START, START, (375, 625), START)] == ["new", "counted", "new", "counted"]


def test_a_sparse_sample_waits_for_a_person_once_the_track_is_lost():
    rig = Rig(0, debris_per_mm2=0)
    rig.stop_at(START)
    assert rig.stop_at((1510, 1490), jump=True) == "unsure"
    assert len(rig.stored) == 1
    rig.stop_at(by_hand=True)
    assert len(rig.stored) == 2
    assert rig.stop_at((1510, 2400)) == "new"


def test_a_capture_by_hand_cannot_count_twice_either():
    rig = Rig()
    assert [rig.stop_at(place, by_hand=True) for place in (START, START, (400, 380))] == ["new", "counted", "counted"]
    assert len(rig.stored) == 1


def test_after_a_restart_the_stored_fields_are_known_and_one_left_out_is_free_again():
    rig = Rig()
    rig.stop_at(START), rig.stop_at((2375, 375), jump=True)
    stored = {key: Result.from_record(result.to_record()) for key, result in rig.stored.items()}
    rig.watch = FieldWatch(stored)
    assert [rig.stop_at(), rig.stop_at((390, 360), jump=True)] == ["counted", "counted"]
    rig.watch.restore({1: stored[1]})
    assert rig.stop_at() == "new"


def test_nothing_is_taken_in_motion_out_of_focus_or_in_bad_light():
    rig = Rig()
    rig.microscope.go_to((2375, 375))
    assert {rig.judge(rig.frame(0.1)) for _ in range(7)} == {"moving"}
    rig.microscope.obey(StageCommand(focus_um=35))
    assert rig.stop_at() == "blurred"
    rig.microscope.obey(StageCommand(focus_um=-35))
    for rig.lamp in (0.03, 2.5):
        assert rig.stop_at() == "badly-lit"
    rig.lamp = 1
    assert rig.stop_at() == "new"
    rig.microscope.obey(StageCommand(focus_um=35))
    rig.stop_at()
    assert rig.sight.focus < 0.6


def test_bare_glass_is_no_count_of_zero():
    assert Rig(0, debris_per_mm2=0, ruling=None).stop_at() == "blank"


def test_another_magnification_cannot_be_compared():
    rig = Rig()
    rig.stop_at()
    rig.microscope = Microscope(rig.microscope.chamber, replace(rig.microscope.view, um_per_px=0.7))
    rig.microscope.is_automatic = False
    rig.analyser = Analyser("hemocytometer", settings=rig.analyser.settings, um_per_px=0.7)
    assert rig.stop_at() == "unsure"


def settled(watch, analyser, pixels, seconds=0.0):
    for later in (0, 0.5):
        watch.watch(frame := Frame(np.ascontiguousarray(pixels)), seconds + later)
    return watch.judge(result := analyser.analyse(frame, "live"), by_hand=seconds > 0).state, result


@pytest.mark.parametrize("name", ["trypan-insect", "trypan-mixed", "yeast-phone"])
def test_a_real_picture_is_sharp_until_it_is_blurred(shared_data, name):
    analyser = Analyser("hemocytometer")
    pixels = cv2.imread(str(sorted(shared_data.glob(f"hemocytometer-{name}/images/*"))[3]))[..., ::-1]
    state, result = settled(FieldWatch(), analyser, pixels)
    assert state in ("new", "unusable")  # some show too little ruling for an area
    blurred = cv2.GaussianBlur(pixels, (0, 0), 0.3 * np.median([each.width for each in result.objects]))
    assert settled(FieldWatch(), analyser, blurred)[0] in ("blurred", "blank")


def test_real_cells_are_recognised_in_an_overlapping_cut(shared_data):
    paths = sorted(shared_data.glob("hemocytometer-trypan-insect/images/*"))
    one, other = (cv2.imread(str(paths[index]))[..., ::-1] for index in (3, 20))
    analyser = Analyser("hemocytometer")
    stored = {0: analyser.analyse(Frame(np.ascontiguousarray(one[:500, :600])), "first")}
    assert settled(FieldWatch(stored), analyser, one[170:670, 330:930], 1)[0] == "counted"
    assert settled(FieldWatch(stored), analyser, other[:500, :600], 1)[0] == "new"
