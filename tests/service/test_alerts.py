"""Troubles on the pages, in the metrics and at the webhook."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families

from appliance.daemon.health.alerts import Alerts
from appliance.daemon.health.problems import Trouble
from appliance.sources.camera import parse_spec
from appliance.store.room import Room
from tests.daemon.rig import encoded, eventually, running
from tests.daemon.test_webhook import receiver  # noqa: F401

LOST = Trouble("folder", "/mnt/scope", "It is missing.")


def lived_through(spells, trouble=LOST):
    """`spells` are the seconds with the trouble and without it, in turn."""
    alerts = Alerts([], 0)
    for second, is_lost in enumerate(index % 2 == 0 for index, length in enumerate(spells) for _ in range(length)):
        alerts.observe([trouble] * is_lost, second)
    return alerts.all()


@given(st.lists(st.integers(1, 3), max_size=40))
def test_a_blink_is_no_alert_and_a_short_return_does_not_end_one(spells):
    assert lived_through(spells) == []
    assert [each.ended_at for each in lived_through([10, *spells])] == [None]


def test_a_trouble_that_comes_and_goes_for_hours_gives_few_alerts_and_still_ends():
    alerts = lived_through([20, 40] * 200 + [1, 1801])
    assert len(alerts) == 2
    assert all(each.ended_at for each in alerts)


@pytest.fixture
def brisk(monkeypatch):
    monkeypatch.setattr("appliance.daemon.health.monitor.LOOK_S", 0.02)
    monkeypatch.setattr("appliance.daemon.courier.POLL_S", 0.02)
    monkeypatch.setattr("appliance.daemon.health.alerts.BEGINS_AFTER_S", 0)
    monkeypatch.setattr("appliance.daemon.health.alerts.ENDS_AFTER_S", 0)


def told(server):
    return [(each["event"], each.get("alert", {}).get("kind")) for each in messages(server)]


def messages(server):
    return [json.loads(body) for _, _, body in server.got]


def metrics(rig):
    families = text_string_to_metric_families(rig.api.get(f"{rig.url}metrics").text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def test_a_lost_folder_is_told_once_and_its_return_once_across_a_restart(tmp_path, brisk, receiver):  # noqa: F811
    with running(tmp_path) as rig:
        rig.station.courier.start(receiver.webhook)
        rig.sample("a", 1, 2)
        rig.inbox.rmdir()
        eventually(lambda: rig.get("/health")["alerts"] and rig.get("/health")["alerts"][0]["told"] == "began")
        assert [each["kind"] for each in rig.get("/status")["problems"]] == ["folder"]
        measured = metrics(rig)
        assert measured["scopeside_problems", "folder"] == 1
        assert measured["scopeside_folder_up", str(rig.inbox)] == 0
        assert measured["scopeside_stored_results", "hemocytometer", "ok"] == measured["scopeside_results_total",] == 2
    with running(tmp_path) as rig:
        rig.station.courier.start(receiver.webhook)
        eventually(lambda: rig.get("/health")["alerts"][0]["told"] == "ended")
        assert rig.get("/status")["problems"] == []
    assert told(receiver) == [("alert.began", "folder"), ("alert.ended", "folder")]
    began, ended = messages(receiver)
    assert began["alert"]["id"] == ended["alert"]["id"]
    assert began["id"] != ended["id"]


def test_a_full_disk_is_told_though_nothing_can_be_stored(tmp_path, brisk, receiver, monkeypatch):  # noqa: F811
    with running(tmp_path) as rig:
        rig.station.courier.start(receiver.webhook)
        with rig.station.writer.alone() as db:
            db.execute("pragma query_only = on")
        with monkeypatch.context() as patch:
            patch.setattr(rig.station.housekeeper, "problem", lambda: "The disk is full.")
            eventually(lambda: receiver.got)
        eventually(lambda: rig.get("/health")["alerts"][0]["told"] == "ended")
    assert told(receiver) == [("alert.began", "disk"), ("alert.ended", "disk")]


def test_a_disk_that_fills_has_one_alert_at_a_time_however_many_files_wait(tmp_path, brisk, monkeypatch):
    def alerts():
        return [(each.kind, "is full" in each.message, not each.ended_at) for each in rig.station.monitor.alerts.all()]

    def leave(free):
        monkeypatch.setattr(rig.station.housekeeper, "room", lambda: Room(free, least=10, low=20))

    with running(tmp_path) as rig:
        leave(15)
        eventually(alerts)
        leave(5)
        (rig.inbox / "a.png").write_bytes(encoded(1))
        eventually(lambda: rig.source()["state"] == "paused" and len(alerts()) == 2)
        assert [each["kind"] for each in rig.get("/status")["problems"]] == ["disk"]
        assert alerts() == [("disk", False, False), ("disk", True, True)]


def test_a_disk_that_hovers_between_filling_and_full_is_told_once_as_each():
    alerts = Alerts([], 0)
    for second in range(100):
        is_full = second % 20 >= 10
        alerts.observe([Trouble("disk", "/data", "Full." if is_full else "Filling.", is_full)], second)
    assert [each.message for each in alerts.all()] == ["Filling.", "Full."]


def test_a_refused_alert_holds_up_no_sample_and_comes_again_unchanged(tmp_path, brisk, receiver):  # noqa: F811
    with running(tmp_path) as rig:
        receiver.status = 500
        rig.station.courier.start(receiver.webhook)
        rig.station.start_camera(parse_spec("v4l2:999"))
        eventually(lambda: rig.station.monitor.messenger._failures)
        receiver.status = 200
        rig.sample("a", 1)
        rig.change("/samples/1", "sign")
        eventually(lambda: len(receiver.got) == 2)
        eventually(lambda: rig.post("/webhook/retry") and len(receiver.got) == 3)
    assert told(receiver) == [("alert.began", "camera"), ("sample.signed", None), ("alert.began", "camera")]
    assert receiver.got[0][2] == receiver.got[2][2]
    assert "/dev/video999" in messages(receiver)[0]["alert"]["message"]
