"""Confirming, teaching and staging the rest, through the API."""

import pytest

from appliance.assays.testis.assay import TESTIS
from appliance.assays.testis.stages import GROUP_OF, STAGES
from appliance.pipeline.review import Stage
from appliance.teach.from_store import confirmed_examples
from tests.daemon.rig import encoded, running
from tests.teach import drawn


@pytest.fixture
def rig(tmp_path):
    with running(tmp_path) as rig:
        yield rig


@pytest.fixture(scope="module")
def passed(tmp_path_factory):
    return drawn.taught(tmp_path_factory.mktemp("data"), drawn.examples()).path.read_bytes()


@pytest.fixture
def model(rig, passed):
    return rig.station.staging.shelf("testis").save("lab", passed)


def confirm(rig, field, object_id, stage):
    return rig.edit(field, "stage", object_id=object_id, label=GROUP_OF.get(stage, "unstaged"), stage=stage)


def states(rig, field):
    return [(each["object"]["measures"]["stage"], each["staged_by"]) for each in queue(rig, field)]


def queue(rig, field):
    return rig.get(f"/results/{field}/staging")["objects"]


def learnt_from(rig):
    with rig.station.reading() as db:
        return confirmed_examples(db, TESTIS)


def test_a_stage_is_an_edit_with_who_and_when_that_a_signed_sample_refuses(rig):
    sample = drawn.new_sample(rig)
    field = drawn.store(rig, ["VI", "I-V"], 0, sample)
    edited = confirm(rig, field, 1, "late VIII")
    assert (edited["summary"]["middle"], edited["history"][-1]["made_by"]) == (1, "Ada")
    assert states(rig, field) == [("late VIII", "person"), (None, None)]
    wrong = [
        {"kind": "stage", "object_id": 1, "label": "early", "stage": "VI"},
        {"kind": "stage", "object_id": 1, "label": "early", "stage": "II"},
        {"kind": "stage", "object_id": 9, "label": "middle", "stage": "VI"},
        {"kind": "stage_remaining", "method": "lab", "sha256": "0", "verdicts": {}},
    ]
    assert {rig.try_change(f"/results/{field}", "edits", edit=each).status_code for each in wrong} == {400}
    rig.change(f"/samples/{sample}", "sign")
    edit = wrong[0] | {"label": "middle"}
    assert rig.try_change(f"/results/{field}", "edits", edit=edit).status_code == 409


def test_an_assay_without_stages_has_none_to_confirm(rig):
    field = rig.upload("a.png", encoded(2))["id"]
    edit = {"kind": "stage", "object_id": 1, "label": "live", "stage": None}
    assert "has no stages" in rig.try_change(f"/results/{field}", "edits", edit=edit).text
    assert rig.api.get(f"/results/{field}/staging").status_code == 400


def test_the_rest_is_staged_without_touching_a_persons_word_and_can_be_undone(rig, model):
    sample = drawn.new_sample(rig)
    field = drawn.store(rig, STAGES, 9, sample)
    confirm(rig, field, 1, "IX-XII")
    confirm(rig, field, 2, None)
    before = states(rig, field)
    assert rig.post(f"/samples/{sample}/staging", method="lab") == {"staged": 3}
    assert states(rig, field) == [
        ("IX-XII", "person"),
        (None, "person"),
        *((each, "taught/lab") for each in STAGES[2:]),
    ]
    result = rig.get(f"/results/{field}")
    assert (result["model_sha256"]["applied/lab"], len(result["review"]["corrections"])) == (model.sha256, 2)
    assert rig.get(f"/samples/{sample}")["pool"]["summary"]["staged"] == 4
    assert model.sha256[:12] in rig.api.get("/export", params={"format": "report", "sample": sample}).text
    assert rig.post(f"/results/{field}/staging", method="lab") == {"staged": 0}
    assert "applied/lab" not in rig.edit(field, "undo")["model_sha256"]
    assert states(rig, field) == before
    rig.change(f"/samples/{sample}", "sign")
    for path in (f"/samples/{sample}", f"/results/{field}"):
        assert rig.api.post(f"{path}/staging", json={"method": "lab"}).status_code == 409
    assert states(rig, field) == before


def test_only_what_a_person_confirmed_is_learnt_from(rig, model):
    field = drawn.store(rig, STAGES, 9, drawn.new_sample(rig))
    rig.post(f"/results/{field}/staging", method="lab")
    assert learnt_from(rig).usable() == []
    confirm(rig, field, 2, "VI")
    rig.edit(field, "relabel", object_id=3, label="middle")
    assert [each.label for each in learnt_from(rig).usable()] == ["VI", "VI-VIII"]
    rig.edit(field, "leave_out")
    assert learnt_from(rig).usable() == []


def test_fields_of_other_networks_neither_teach_nor_are_staged(rig, model):
    field = drawn.store(rig, STAGES, 9, hashes={"germ-net": "older"})
    confirm(rig, field, 2, "VI")
    assert learnt_from(rig).notes() == ["Left out 1 tubule: measured by other networks than those installed now."]
    assert "other networks" in rig.api.post(f"/results/{field}/staging", json={"method": "lab"}).text


def test_a_method_taught_at_the_page_serves_a_protocol_at_once(rig, monkeypatch):
    monkeypatch.setattr("appliance.daemon.errands.NICENESS", 0)  # or a busy machine would starve it
    stages = ["I-V", "VI", "IX-XII"] * 10
    for section in range(3):
        field = drawn.store(rig, stages, section, drawn.new_sample(rig, f"Mouse {section}"))
        for place, stage in enumerate(stages):
            edit = Stage(kind="stage", object_id=place + 1, label=GROUP_OF[stage], stage=stage)
            rig.station.fields.edit(field, place + 1, edit, "Ada")
    taught = rig.api.post("/assays/testis/taught", json={"name": "lab", "by": "Ada"}, timeout=300).json()
    assert (taught["passed"], taught["taught_by"]) == (True, "Ada")
    assert [bool(each["lacking"]) for each in taught["checks"]] == [False, True]
    assert rig.get("/assays/testis/taught") == {"methods": [taught], "teaching": None}
    assert rig.api.post("/assays/testis/taught", json={"name": "lab"}).status_code == 400
    rig.post("/protocols", name="Staged", assay="testis", method="lab")
    result = rig.upload("a.png", encoded(0), sample=rig.post("/samples", name="New", protocol="Staged")["id"])
    assert (result["status"], result["model_sha256"]["taught/lab"]) == ("ok", taught["sha256"])
