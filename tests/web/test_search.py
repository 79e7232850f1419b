"""History, growth, uploads and retries, through the API."""

from unittest.mock import Mock

import pytest

from appliance.errors import RefusalError
from tests.daemon.rig import encoded, running


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with running(tmp_path_factory.mktemp("search")) as rig:
        rig.sample("Müller, Probe 1", 2, operator="Ada", culture="HeLa", counted_at="2026-03-02T09:00:00+01:00")
        rig.sample("HeLa", 12, operator="Ben", notes="100% confluent", counted_at="2026-03-05T08:00:00Z")
        rig.change("/samples/2", "sign")
        rig.upload("=1+1.jpg", b"no picture")
        yield rig


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ({"q": "MÜLLER,"}, [1]),
        ({"q": "hela"}, [2, 1]),
        ({"q": "%"}, [2]),
        ({"q": "' or 1=1 --"}, []),
        ({"operator": "Ada", "assay": "hemocytometer"}, [1]),
        ({"status": "signed"}, [2]),
        ({"status": "open"}, [1]),
        ({"since": "2026-03-02T08:00:00Z", "until": "2026-03-05T09:00:00+01:00"}, [1]),
    ],
)
def test_samples_are_found(rig, query, ids):
    found = rig.get("/samples", **query)
    assert (found["total"], [each["id"] for each in found["samples"]]) == (len(ids), ids)


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ({"q": "=1+1"}, [3]),
        ({"q": "probe", "status": "ok"}, [1]),
        ({"status": "not ok"}, [3]),
        ({"operator": "Ben"}, [2]),
        ({"sample": 1}, [1]),
        ({"until": "2001-01-01T00:00:00Z"}, []),
    ],
)
def test_fields_are_found(rig, query, ids):
    assert [each["id"] for each in rig.get("/results", **query)["results"]] == ids


def test_a_culture_is_gathered_by_its_name_and_by_days(rig):
    growth = rig.get("/growth", culture="HeLa")
    assert (growth["quantity"]["key"], [each["sample_id"] for each in growth["points"]]) == (
        "live_cells_per_ml",
        [1, 2],
    )
    assert len(rig.get("/growth", culture="HeLa", since="2026-03-03T00:00:00Z")["points"]) == 1
    assert rig.get("/growth", culture="CHO")["points"] == []


@pytest.mark.parametrize(
    "edit",
    [
        {"kind": "undo"},
        {"kind": "remove", "object_id": 99},
        {"kind": "relabel", "object_id": 1, "label": "teapot"},
        {"kind": "add", "x": -1, "y": 5, "label": "live"},
        {"kind": "move_area", "region": {"x": 0, "y": 0, "width": 1e9, "height": 5}},
    ],
)
def test_an_edit_that_makes_no_sense_is_refused(rig, edit):
    assert rig.try_change("/results/1", "edits", edit=edit).status_code == 400
    assert rig.get("/results/1")["revision"] == 1


@pytest.mark.parametrize(
    "body",
    [
        '{"name": " "}',
        '{"name": NaN}',
        r'{"name": "\ud800"}',
        r'{"name": "a", "notes": "\ud800"}',
        '{"name": "a", "counted_at": "0001-01-01T00:00:00+02:00"}',
    ],
)
def test_a_malformed_sample_is_refused(rig, body):
    assert rig.api.post("/samples", content=body, headers={"Content-Type": "application/json"}).status_code == 422


def test_an_upload_is_limited_in_size(rig, monkeypatch):
    monkeypatch.setattr("appliance.web.api.uploads.MOST_UPLOADED_BYTES", 1000)
    assert rig.api.post("/uploads?name=a.png", content=iter([bytes(600)] * 2)).status_code == 413
    assert rig.get("/results")["total"] == 3


def test_a_retry_takes_the_refusals_place_in_its_sample(tmp_path, monkeypatch):
    with running(tmp_path) as rig:
        with monkeypatch.context() as patch:
            patch.setattr("appliance.pipeline.pages.open_guarded", Mock(side_effect=RefusalError("too large")))
            assert "too large" in rig.sample("HeLa", 5)["fields"][0]["error"]
        assert rig.post("/results/1/retry")["summary"]["count"] == 5
        assert rig.api.post("/results/1/retry").status_code == 409
        assert rig.counts() == [("5.png", 5)]
        assert rig.get("/samples/1")["pool"]["summary"]["count"] == 5
        assert "add it again" in rig.api.post(f"/results/{rig.upload('a.png', b'')['id']}/retry").text
        assert rig.upload("../../b.png", encoded(1))["image"] == "../../b.png"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "inbox"]
