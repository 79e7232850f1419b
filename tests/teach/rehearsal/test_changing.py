"""Upgrades, rehearsals, promotion and re-analysis, through the daemon."""

import csv
import os
import shutil
import signal
import sys

import pytest
from onnx import TensorProto

from appliance.daemon.errands import Errands
from appliance.errors import ConflictError
from appliance.store.data_folder import DataFolder
from appliance.store.database import reading
from appliance.store.health import unsampled
from appliance.store.rehearsals import add_rehearsal
from appliance.teach.card import Card
from appliance.teach.from_store import reviewed_fields
from appliance.teach.graph import as_onnx
from appliance.teach.rehearsal.choosing import choose
from appliance.teach.rehearsal.editions import with_editions
from appliance.teach.rehearsal.kept import hashes_of
from appliance.teach.rehearsal.rehearsing import rehearse
from appliance.vision.rewritten import REWRITTEN
from tests.daemon.rig import eventually, running
from tests.teach.rehearsal import lamp_assay, lamps
from tests.teach.rehearsal.lamps import png

pytestmark = pytest.mark.usefixtures("lamps_installed")
LAMPS = "/assays/lamps"


def methods_in_use(rig):
    return {each["protocol"]: each["method"] for each in rig.get(f"{LAMPS}/models")["uses"]}


def upgrade(rig):
    return rig.get(f"{LAMPS}/models")["uses"][0]["upgrade"]


def rehearsed(rig, old, new):
    """In this process, which is quicker."""
    done = rehearse(rig.station.folder, rig.station.bench.assay, old, new, lambda *progress: None)
    with rig.station.writer.transaction() as db:
        add_rehearsal(db, "lamps", old, new, "Ada", done)
    return done.outcome


def refusal(rig, path, **body):
    response = rig.api.post(path, json=body)
    assert response.status_code in (400, 409), response.text
    return response.json()["detail"]


def count(rig, seed, **query):
    return rig.upload("new.png", png(seed), **query)["summary"].get("count")


def before_an_upgrade(tmp_path, fields=3):
    with running(tmp_path) as rig:
        rig.post("/protocols", name="Daily")
        sample = rig.post("/samples", name="Open", protocol="Daily")["id"]
        return sample, [lamps.review(rig, seed, sample=sample) for seed in range(fields)]


def test_an_upgrade_changes_nothing_until_it_is_rehearsed_and_promoted_and_one_step_goes_back(tmp_path):
    sample, fields = before_an_upgrade(tmp_path)
    lamps.install(lamps.ALL)
    with running(tmp_path) as rig:
        new, first = upgrade(rig), rig.get(f"/results/{fields[0]}")
        assert (count(rig, 10), rig.results()[0]["model_sha256"]) == (8, first["model_sha256"])
        assert "has not been rehearsed" in refusal(rig, f"{LAMPS}/promote", method=new, protocol="Daily")

        rehearsed(rig, "net", new)
        rehearsal = rig.get(f"/rehearsals/{rig.get(f'{LAMPS}/models')['rehearsals'][0]['id']}")
        outcome = rehearsal["outcome"]
        assert (outcome["verdict"], outcome["fields"], outcome["objects"]) == ("better", 3, 30)
        assert [(outcome[each]["recall"], outcome[each]["count_error"]) for each in ("old", "new")] == [
            (0.8, 0.2),
            (1, 0),
        ]
        assert "began from the answer of net" in outcome["notes"][0]
        assert [each["kind"] for each in rehearsal["differences"][0]["old"]["marks"]].count("missed") == 2

        rig.post(f"{LAMPS}/promote", method=new, protocol="Daily", by="Ada")
        later = rig.post("/samples", name="Later", protocol="Daily")["id"]
        assert [count(rig, 11, sample=later), count(rig, 12, sample=sample), count(rig, 13)] == [10, 8, 8]
        rig.post(f"{LAMPS}/promote", method=new, by="Ada")
        assert (count(rig, 14), rig.get("/status")["method"]) == (10, new)
        assert rig.get(f"/results/{fields[0]}") == first

    lamps.install(lamps.NONE)
    with running(tmp_path) as rig:
        assert count(rig, 15) == 10
        changes = rig.post(f"{LAMPS}/go-back", leaving=new, by="Grace")["changes"]
        assert (count(rig, 16), methods_in_use(rig)) == (8, {None: "net", "Daily": new})
        assert [(each["action"], each["made_by"]) for each in changes[:2]] == [
            ("went back", "Grace"),
            ("promoted", "Ada"),
        ]
        assert "is now net" in refusal(rig, f"{LAMPS}/go-back", leaving=new)
        assert "no earlier method" in refusal(rig, f"{LAMPS}/go-back", leaving="net")
        rig.change(f"/results/{fields[0]}", "delete")
        assert len(rig.get(f"/rehearsals/{rehearsal['id']}")["differences"]) == 2


def test_a_worse_method_gets_into_no_protocol_without_a_recorded_reason(tmp_path):
    before_an_upgrade(tmp_path)
    lamps.install(lamps.NONE)
    with running(tmp_path) as rig:
        new = upgrade(rig)
        for name in ("Daily", "Another"):
            assert "has not been rehearsed" in refusal(rig, "/protocols", name=name, method=new)
        assert [rehearsed(rig, "net", each).verdict for each in (new, "paper")] == ["worse", "worse"]
        rig.api.delete(f"/protocols/{rig.get('/protocols')['protocols'][0]['id']}").raise_for_status()
        for method in (new, "paper"):
            assert "did worse" in refusal(rig, f"{LAMPS}/promote", method=method)
            assert "did worse" in refusal(rig, "/protocols", name="Daily", method=method)
        rig.post("/protocols", name="Daily", method=new, override="To try it", by="Ada")
        change = rig.get(f"{LAMPS}/models")["changes"][0]
        assert (change["action"], change["reason"], change["made_by"]) == ("overridden", "To try it", "Ada")
        assert rig.post("/protocols", name="Daily", settings={"left_edge": 5})["method"] == new
        rig.post(f"{LAMPS}/go-back", leaving=new, protocol="Daily")
        assert methods_in_use(rig) == {None: "net", "Daily": "net"}


def test_too_few_reviewed_objects_clear_nothing_and_a_fixed_method_stays(tmp_path):
    before_an_upgrade(tmp_path, fields=1)
    lamps.install(lamps.ALL)
    with running(tmp_path) as rig:
        assert "hold 10 reviewed objects, and 20 are needed" in rehearsed(rig, "net", upgrade(rig)).reasons[0]
        assert "too few" in refusal(rig, f"{LAMPS}/promote", method=upgrade(rig))
        rig.station.bench.method_is_fixed = True
        assert "was fixed" in refusal(rig, f"{LAMPS}/promote", method=upgrade(rig), override="Why not")


@pytest.mark.parametrize("cause", ["no longer give the answers", "or damaged"])
def test_kept_networks_that_no_longer_fit_give_no_number_and_lose_no_picture(tmp_path, monkeypatch, cause):
    before_an_upgrade(tmp_path)
    if "answers" in cause:
        monkeypatch.setattr(lamp_assay, "INPUT_SCALE", 0.5)
    if "damaged" in cause:
        next((tmp_path / "data").rglob("model.onnx")).write_bytes(b"?")
    lamps.install(lamps.ALL * lamp_assay.INPUT_SCALE)
    with running(tmp_path) as rig:
        refused = rig.upload("new.png", png(10))
        assert (refused["status"], cause in refused["error"]) == ("refused", True)
        with rig.station.reading() as db:
            assert len(rig.station.models.problems(db)) == 2
        new = upgrade(rig)
        assert rehearsed(rig, "net", new).old.recall == 0.8
        rig.post(f"{LAMPS}/promote", method=new)
        again = rig.post(f"/results/{refused['id']}/reanalyse")["id"]
        assert rig.get(f"/results/{again}")["summary"]["count"] == 10
        assert "cannot be used" in refusal(rig, f"{LAMPS}/go-back", leaving=new)


@pytest.mark.parametrize(("fields", "status"), [(0, "refused"), (1, "ok")])
def test_a_kept_network_of_another_shape_is_trusted_only_if_it_repeats_its_answers(tmp_path, fields, status):
    before_an_upgrade(tmp_path, fields)
    lamps.install(lamps.ALL, TensorProto.UINT8)
    with running(tmp_path) as rig:
        assert rig.upload("new.png", png(10))["status"] == status


def test_a_folder_that_kept_nothing_goes_on_says_so_and_pools_no_two_models(tmp_path):
    sample, _ = before_an_upgrade(tmp_path)
    shutil.rmtree(tmp_path / "data" / "taught")
    lamps.install(lamps.ALL)
    with running(tmp_path) as rig:
        assert rig.get(f"{LAMPS}/models")["changes"][0]["action"] == "upgraded"
        assert count(rig, 10, sample=sample) == 10
        pool = rig.get(f"/samples/{sample}")["pool"]
        assert (pool["summary"]["count"], list(pool["not_pooled"].values())) == (30, ["other model"])
        outcome = rehearsed(rig, None, "net")
        assert (outcome.verdict, outcome.fields) == ("better", 3)
        rig.post(f"/samples/{sample}/reanalyse")
        assert rig.get(f"/samples/{lamps.finished(rig)['sample_id']}")["pool"]["summary"]["count"] == 40


def test_a_network_that_was_only_rewritten_is_pooled_with_its_released_file(tmp_path, monkeypatch):
    sample, _ = before_an_upgrade(tmp_path, fields=1)
    shutil.rmtree(tmp_path / "data" / "taught")
    released = hashes_of(["lamp-net"])["lamp-net"]
    lamps.install(lamps.BRIGHT_ONLY, TensorProto.UINT8)
    monkeypatch.setitem(REWRITTEN, released, hashes_of(["lamp-net"])["lamp-net"])
    with running(tmp_path) as rig:
        assert count(rig, 10, sample=sample) == 8
        assert rig.get(f"/samples/{sample}")["pool"]["summary"]["count"] == 18
        assert len({each["model_sha256"]["lamp-net"] for each in rig.results()}) == 2


def test_analysing_again_adds_results_and_leaves_a_signed_sample_as_it_is(tmp_path):
    with running(tmp_path) as rig:
        sample = rig.post("/samples", name="Flask", culture="HeLa")["id"]
        fields = [lamps.review(rig, seed, sample=sample, side=1 + seed % 2) for seed in range(3)]
        rig.edit(fields[2], "leave_out")
        signed = rig.change(f"/samples/{sample}", "sign")
        rig.post(f"/samples/{sample}/reanalyse", method="paper", by="Ada")
        again = rig.get(f"/samples/{lamps.finished(rig)['sample_id']}")
        assert (again["name"], again["culture"], again["pool"]["summary"]["count"]) == ("Flask (paper)", "", 8)
        assert [(each["side"], each["left_out"]) for each in again["fields"]] == [(1, False), (2, False), (1, True)]
        loose = rig.get(f"/results/{rig.post(f'/results/{fields[0]}/reanalyse', by='Ada')['id']}")
        assert (loose["sample_id"], loose["history"][0]["detail"]) == (None, {"again_of": fields[0]})
        assert (rig.get(f"/samples/{sample}"), rig.get("/results")["total"]) == (signed, 7)
        assert "no method" in refusal(rig, f"/samples/{sample}/reanalyse", method="other")
        for table, firsts in {"fields": [*[""] * 3, *fields, fields[0]], "samples": ["", sample]}.items():
            exported = csv.DictReader(rig.api.get("/export", params={"format": "csv", "table": table}).iter_lines())
            assert [each["again_of"] for each in exported] == list(map(str, firsts))
        with rig.station.reading() as db:
            assert not any(each["is_usable"] for each in unsampled(db, 99) if each["id"] not in fields)

        rig.change(f"/samples/{again['id']}", "delete")
        assert rig.api.get(f"/results/{fields[1]}/picture").is_success
        rig.post(f"/samples/{sample}/reopen", by="Ada", reason="To add one")
        rig.change(f"/results/{loose['id']}", "move", sample_id=sample)
        assert rig.get(f"/samples/{sample}")["pool"]["summary"] == signed["pool"]["summary"]


def test_the_fields_worth_correcting_are_unreviewed_and_unlike_those_reviewed(tmp_path):
    with running(tmp_path) as rig:
        lamps.review(rig, 0)
        rig.upload("copy.png", png(0))
        rig.edit(rig.upload("checked.png", png(1))["id"], "check")
        for name, seed in (("alike.png", 2), ("pale.png", 39), ("alike too.png", 3)):
            rig.upload(name, png(seed))
        suggested = rig.get(f"{LAMPS}/suggestions")["fields"]
        assert (suggested[0]["image"], suggested[0]["reason"]) == ("pale.png", "It looks unlike the reviewed fields.")
        assert (len(suggested), rig.get(f"{LAMPS}/models")["reviewed"]) == (3, 2)


def test_a_rehearsal_shuns_what_the_new_method_learnt_from_and_the_old_one_too_while_enough_is_left(tmp_path):
    before_an_upgrade(tmp_path, fields=4)
    folder = DataFolder(tmp_path / "data")
    assay = with_editions(lamp_assay.LAMPS, folder)
    (folder.taught / "lamps").mkdir(exist_ok=True)
    with reading(folder) as db:
        reviewed = reviewed_fields(db, folder, assay)
        for name, learnt in {"new": reviewed[:1], "little": reviewed[1:2], "much": reviewed[:3]}.items():
            about = {"assay": "lamps", "taught_at": "", "taught_by": "", "version": "", "finder": "taught"}
            card = Card(**about, learnt_from=[each.pixels_sha256 for each in learnt])
            (folder.taught / "lamps" / f"{name}.onnx").write_bytes(as_onnx(card, {}, b"never run"))
        assert choose(db, assay, reviewed, "little", "new")[0] == reviewed[2:]
        chosen, notes = choose(db, assay, reviewed, "much", "new")
        imported = Card(**about | {"finder": "imported"})
        (folder.taught / "lamps" / "theirs.onnx").write_bytes(as_onnx(imported, {}, b"never run"))
        assert "does not say what it learnt from" in choose(db, assay, reviewed, "net", "theirs")[1][0]
    assert (chosen, notes[0]) == (reviewed[1:], "much learnt from 2 of these 3 fields, which favours it.")


def test_teaching_that_fails_says_what_to_add(tmp_path, scopeside, monkeypatch):
    def run_quickly(errands, errand, module, arguments, run=Errands.run):
        """The command runs here, and a bare process says its last words."""
        (tmp_path / "site" / "failing.py").write_text(f"raise SystemExit({scopeside(*arguments).stderr!r})")
        return run(errands, errand, "failing", [])

    monkeypatch.setattr(Errands, "run", run_quickly)
    with running(tmp_path) as rig:
        assert "a method 'net' already" in refusal(rig, f"{LAMPS}/teach", name="net")
        rig.post(f"{LAMPS}/teach", name="lab")
        job = lamps.finished(rig)
        assert (job["state"], job["problem"].startswith("no field of lamps has been reviewed")) == ("failed", True)


def test_an_errand_runs_niced_and_alone_and_can_be_cancelled(tmp_path, monkeypatch):
    (tmp_path / "site" / "endless.py").write_text(
        "import os, time\nwhile True:\n"
        """    print('{"step": "Waiting", "done": %d, "total": 20}' % os.nice(0)); time.sleep(0.02)"""
    )
    monkeypatch.setattr("appliance.daemon.errands.NICENESS", os.nice(0) + 1)
    errands = Errands()
    errand, _ = errands.start("teaching", "lamps", "lab", lambda errand: errands.run(errand, "endless", []))
    try:
        eventually(lambda: errand.done == os.nice(0) + 1, 120)
        with pytest.raises(ConflictError, match="lab is being taught"):
            errands.start("rehearsal", "lamps", "net", print)
    finally:
        errands.cancel(errand.id)
    assert (errand.state, errand.problem) == ("cancelled", None)


def test_an_errands_process_ends_when_the_daemons_end_of_its_pipe_closes():
    reading, writing = os.pipe()
    with Errands()._launch([sys.executable, "-c", "import time; time.sleep(60)"], reading) as process:
        os.close(writing)  # as the kernel does for a daemon that is killed
        assert process.wait() == -signal.SIGIO
    os.close(reading)
