"""Slides through the daemon's API."""

import csv
from io import StringIO

import cv2
import numpy as np
import pytest

from appliance.sources.camera.settings import BaslerSettings
from tests.daemon.rig import eventually
from tests.daemon.slide import camera_on, field
from tests.glow import BRIGHT, DARK, DIM, Run, glowing, png

UNGRADED = {"blank": None, "standard": None, "dark_below": 0}


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with glowing(tmp_path_factory.mktemp("slides")) as rig:
        yield rig


@pytest.fixture
def run(rig):
    return Run.start(rig)


def table(rig, path, **query):
    return list(csv.DictReader(StringIO(rig.api.get(path, params=query).content.decode("utf-8-sig"))))


def grade_everywhere(rig, sample_id):
    """The one grade that the sample, its fields and their exports agree on."""
    sample = rig.get(f"/samples/{sample_id}")
    tables = [table(rig, "/export", format="csv", table=each, sample=sample_id) for each in ("samples", "fields")]
    summaries = [sample["pool"]["summary"], *(each["summary"] for each in sample["fields"]), *tables[0], *tables[1]]
    (grade,) = {each["strength"] or None for each in summaries}
    return grade


def first_field(run, well):
    return run.well(well)["fields"][0]["id"]


def test_wells_are_graded_once_both_controls_have_a_field(rig, run):
    wells = [run.add(signal) for signal in (DARK, DIM, BRIGHT)]
    run.add(DARK, role="negative control")
    assert run.read()["problems"] == ["The slide has no positive control."]
    positive = run.add(role="positive control")
    assert run.read()["problems"] == ["The positive control has no usable field."]
    assert [grade_everywhere(rig, each) for each in wells] == [None, None, None]
    rig.upload("positive.png", png(BRIGHT), sample=positive)
    assert [grade_everywhere(rig, each) for each in wells] == ["negative", "intermediate", "positive"]
    assert [run.well(each)["headlines"] for each in wells] == [{"code": "G-0"}, {"code": "G-1"}, {"code": "G-1"}]


def test_a_dark_well_is_not_negative_while_the_positive_control_fails(rig, run):
    run.add_controls(positive=DARK + 1)
    dark = run.add(DARK)
    well = run.well(dark)
    assert (well["grade"], well["pattern"], well["headlines"]) == (None, None, {"code": None})
    assert well["no_grade_because"] == "The positive control is too dim."
    assert "cannot be called negative" in run.try_confirm(dark, pattern="negative").text
    assert run.try_confirm(dark).status_code == 400


def test_a_positive_control_that_the_assay_finds_dark_brightens_nothing(rig):
    run = Run(rig, f"/slides/{rig.post('/slides', name='Dim', settings={'dark_below': 50})['id']}")
    run.add_controls(positive=40)
    slide = run.read()
    assert (slide["problems"], slide["display"]["white"]) == (["The positive control gets no grade itself."], 255)


def test_a_well_under_other_settings_withholds_grades(rig, run):
    run.add_controls()
    patient = run.add(BRIGHT)
    rig.change(f"/samples/{patient}", "", settings={"dark_below": 5})
    assert "differ in the setting dark_below" in run.read()["problems"][0]
    assert grade_everywhere(rig, patient) is None


def test_a_control_signal_that_the_assay_refuses_withholds_grades_and_loses_no_image(run):
    negative, _ = run.add_controls(negative=0)
    assert "cannot be used" in run.read()["problems"][0]
    assert run.well(negative)["signal"] == 0


def test_grades_follow_a_control_that_gains_and_leaves_out_a_field(rig, run):
    _, positive = run.add_controls()
    patient = run.add(90)
    assert grade_everywhere(rig, patient) == "intermediate"
    dimmer = rig.upload("dimmer.png", png(100), sample=positive)
    assert grade_everywhere(rig, patient) == "positive"
    rig.edit(dimmer["id"], "leave_out")
    assert grade_everywhere(rig, patient) == "intermediate"


LOSSES = {
    "field deleted": lambda run, control, _: run.rig.change(f"/results/{first_field(run, control)}", "delete"),
    "field moved": lambda run, control, _: run.rig.change(
        f"/results/{first_field(run, control)}", "move", sample_id=None
    ),
    "control deleted": lambda run, control, _: run.rig.change(f"/samples/{control}", "delete"),
    "control removed": lambda run, control, _: run.rig.post(f"{run.path}/wells/{control}/remove"),
    "role changed": lambda run, control, _: run.rig.api.patch(
        f"{run.path}/wells/{control}", json={"role": "patient", "specimen": "P2"}
    ),
    "well removed": lambda run, _, patient: run.rig.post(f"{run.path}/wells/{patient}/remove"),
    "slide deleted": lambda run, _, __: run.rig.post(f"{run.path}/delete"),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_no_grade_outlives_its_controls(rig, run, loss):
    _, positive = run.add_controls()
    patient = run.add(DARK)
    assert grade_everywhere(rig, patient) == "negative"
    LOSSES[loss](run, positive, patient)
    assert grade_everywhere(rig, patient) is None


def test_a_field_that_leaves_its_well_leaves_the_grade_behind(rig, run):
    run.add_controls()
    moved = rig.change(f"/results/{first_field(run, run.add(BRIGHT))}", "move", sample_id=None)
    assert (moved["summary"]["strength"], moved["settings"]) == (None, UNGRADED)


def test_a_slides_controls_reach_no_other_slide_or_sample(rig, run):
    run.add_controls()
    patient = run.add(BRIGHT)
    rig.post("/protocols", name="Copied", settings=rig.get(f"/samples/{patient}")["settings"])
    other = Run(rig, f"/slides/{rig.post('/slides', name='Run 2', protocol='Copied')['id']}")
    new = other.add(BRIGHT)
    rig.change(f"/samples/{new}", "", settings={"blank": DARK, "standard": BRIGHT})
    assert grade_everywhere(rig, new) is None
    assert rig.post("/samples", name="Next")["settings"] == UNGRADED
    assert rig.upload("loose.png", png(BRIGHT))["summary"]["strength"] is None
    assert rig.api.post(f"{other.path}/wells", json={"wells": [{"sample_id": patient}]}).status_code == 409


def test_a_signed_well_stays_as_signed_and_is_graded_again_when_reopened(rig, run):
    _, positive = run.add_controls()
    patient = run.add(90)
    signed = rig.change(f"/samples/{patient}", "sign")
    assert run.well(patient)["grade"] == "intermediate"
    assert run.try_confirm(patient).status_code == 409
    rig.upload("dimmer.png", png(100), sample=positive)
    for path in (f"{run.path}/wells/{patient}/remove", f"{run.path}/delete"):
        assert rig.api.post(path, json={}).status_code == 409
    assert rig.get(f"/samples/{patient}") == signed
    assert run.well(patient)["grade"] is None
    assert "signed under other control values" in run.well(patient)["no_grade_because"]
    rig.post(f"/samples/{patient}/reopen", by="Ada", reason="New control")
    assert grade_everywhere(rig, patient) == run.well(patient)["grade"] == "positive"


def test_images_of_another_depth_withhold_grades_until_they_are_left_out(rig, run):
    run.add_controls()
    patient = run.add(BRIGHT)
    deep = rig.upload("deep.png", png(160, dtype=np.uint16), sample=patient)
    assert "8 bits in wells 1, 2, 3; 16 bits in well 3" in run.read()["problems"][0]
    assert grade_everywhere(rig, patient) is None
    rig.edit(deep["id"], "leave_out")
    assert grade_everywhere(rig, patient) == "positive"


def test_live_fields_at_another_exposure_withhold_grades(tmp_path):
    with glowing(tmp_path) as rig, camera_on(rig) as camera:
        run = Run.start(rig)
        run.add_controls()

        def capture(seed):
            camera.picture, well = field(seed), run.add()
            rig.post(f"/samples/{well}/collect")
            eventually(lambda: rig.post("/live/capture") and run.well(well)["fields"])
            return run.well(well)

        assert capture(1)["grade"] == "positive"
        setup = rig.station.live.setup  # as the API does for a Basler camera, which a stream is not
        setup.settings = setup.settings.model_copy(update={"basler": BaslerSettings(exposure_ms=50)})
        assert "exposure_ms 50.0) in well 4" in capture(2)["no_grade_because"]


def test_a_confirmation_is_kept_and_goes_out_of_date_with_the_result(rig, run):
    _, positive = run.add_controls()
    patient = run.add(90)
    seen = run.well(patient)["revision"]
    run.try_confirm(patient)
    run.try_confirm(patient, pattern="long")
    rig.upload("alike.png", png(BRIGHT + 1), sample=positive)
    assert run.well(patient)["confirmed_pattern"] == "long"
    assert run.try_confirm(patient, revision=seen).status_code == 409
    assert run.try_confirm(patient, pattern="square").status_code == 400
    rig.upload("dimmer.png", png(40), sample=positive)
    well = run.well(patient)
    assert well["confirmed_pattern"] is None
    record = [(each["made_by"], each["pattern"], each["outdated"]) for each in well["confirmations"]]
    assert record == [("Ada", "round", True), ("Ada", "long", True)]


def test_the_titre_follows_the_grades_and_a_persons_word(run):
    run.add_controls()
    run.add(BRIGHT, specimen="P17", dilution=80)
    dim = run.add(DIM, specimen="p17", dilution="1/160")
    run.add(DARK, specimen="P17", dilution="1:320")
    run.add(BRIGHT, specimen="P18", dilution=80)
    assert [(each["specimen"], each["titre"]) for each in run.read()["titres"]] == [("P17", "1:160"), ("P18", None)]
    run.try_confirm(dim, pattern="negative")
    assert run.read()["titres"][0]["titre"] == "1:80"


@pytest.mark.parametrize(("dtype", "unit"), [(np.uint8, 1), (np.uint16, 16)])
def test_a_negative_well_looks_dark_with_and_without_controls(rig, run, dtype, unit):
    def add(signal, **setup):
        well = run.add(**setup)
        rig.upload("a.png", png(unit * signal, dtype=dtype), sample=well)
        return well

    def brightest(well):
        jpeg = rig.api.get(f"/slides/pictures/{first_field(run, well)}", params=run.read()["display"]).content
        return np.percentile(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)[..., 1], 96)

    patient = add(DARK)
    assert brightest(patient) == pytest.approx(255 * unit * DARK / np.iinfo(dtype).max, abs=3)
    add(DARK, role="negative control")
    positive = add(100, role="positive control")
    assert (brightest(patient), brightest(positive)) == pytest.approx((25, 255), abs=4)


def test_the_csv_has_a_row_for_each_well_and_keeps_text_as_text(rig):
    run = Run.start(rig, "=Run, 1")
    run.add_controls()
    confirmed = run.add(BRIGHT, specimen="@P1", dilution=80)
    run.add(DARK, specimen="@P1", dilution=160)
    run.try_confirm(confirmed, pattern="long")
    rows = table(rig, f"{run.path}/export")
    assert [each["grade"] for each in rows] == ["negative", "positive", "positive", "negative"]
    expected = {"slide": "'=Run, 1", "specimen": "'@P1", "dilution": "80", "titre": "80", "titre_bound": "exactly"}
    expected |= {"pattern": "round", "code": "G-1", "confirmed_pattern": "long", "confirmed_by": "Ada"}
    assert {key: rows[2][key] for key in expected} == expected


@pytest.mark.parametrize(
    ("setup", "status"),
    [
        ({"role": "negative control"}, 409),
        ({"specimen": "P1", "position": 1}, 409),
        ({"specimen": " "}, 400),
        ({"specimen": "P1", "dilution": "0.5"}, 422),
        ({"specimen": "P1", "sample_id": 10**9}, 404),
    ],
)
def test_one_bad_well_adds_none(rig, run, setup, status):
    run.add(role="negative control")
    before = rig.get("/samples")["total"]
    assert rig.api.post(f"{run.path}/wells", json={"wells": [{"specimen": "P0"}, setup]}).status_code == status
    assert (len(run.read()["wells"]), rig.get("/samples")["total"]) == (1, before)


def test_a_corrected_well_renames_its_sample_and_says_so_in_its_record(rig, run):
    well = run.add(specimen="P1", dilution=80)
    rig.api.patch(f"{run.path}/wells/{well}", json={"specimen": "P7"})
    sample = rig.get(f"/samples/{well}")
    assert sample["name"] == "P7 1:80"
    assert "Run 1, well 1: P7 1:80" in str(sample["history"])


def test_an_assay_without_controls_has_no_slides(rig):
    assert "no slides" in rig.api.post("/slides", json={"name": "A", "assay": "hemocytometer"}).text
