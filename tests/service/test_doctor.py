import json
import os
import socket
from datetime import UTC, datetime, timedelta

import pytest

from appliance.cli.checkup import cameras, folders, machine
from tests.daemon.rig import running


@pytest.fixture
def doctor(scopeside, tmp_path):
    """Gives the exit status, and the words of each check's problems."""

    def doctor(*options):
        run = scopeside("doctor", "--json", "--data", tmp_path / "data", "--port", 0, *options)
        found = [json.loads(each) for each in run.stdout.splitlines()]
        return run.exit_code, {e["check"]: f"{e['message']} {e['advice']}" for e in found if e["status"] == "problem"}

    return doctor


def state_of(folder):
    return {each: (each.stat().st_size, each.stat().st_mtime_ns) for each in folder.rglob("*")}


def test_a_fresh_install_a_running_daemon_and_a_used_folder_are_healthy_and_stay_untouched(doctor, tmp_path):
    assert doctor("--watch", tmp_path) == (0, {})
    assert state_of(tmp_path) == {}
    with running(tmp_path) as rig:
        rig.sample("a", 1)
        assert doctor("--port", rig.url.split(":")[-1].strip("/"), "--camera", "v4l2:999") == (0, {})
        assert "holds real results" in doctor("--camera", "simulator")[1]["settings"]
    before = state_of(tmp_path)
    assert doctor() == (0, {})
    assert state_of(tmp_path) == before


def test_each_fault_is_named_with_its_cure_and_hides_no_other(doctor, tmp_path):
    (taught := tmp_path / "data/taught/testis").mkdir(parents=True)
    (taught / "mine.onnx").write_bytes(b"half")
    (tmp_path / "data/scopeside.db").write_bytes(b"no database" * 500)
    (tmp_path / "file").touch()
    settings = tmp_path / "scopeside.toml"
    settings.write_text('[storage]\nleast_free_mb = 1_000_000_000\n[[folder]]\npath = "gone"\noutput = "file"\n')
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, problems = doctor("--config", settings, "--port", taken.getsockname()[1], "--camera", "v4l2:999")
    cures = {"disk": "keep_days", "folder": "mount", "output": "is a file", "models": "teach it again"}
    cures |= {"database": "scopeside restore", "port": "in use", "camera": "unplugged"}
    assert (status, problems.keys()) == (1, cures.keys())
    assert [check for check, cure in cures.items() if cure not in problems[check]] == []


def test_a_mistake_in_the_settings_is_named_with_its_line(doctor, tmp_path):
    for text in ('\ncamra = "basler"', '\nmethod = "magic"'):
        (tmp_path / "s.toml").write_text(text)
        status, problems = doctor("--config", tmp_path / "s.toml")
        assert (status, "line 2" in problems["settings"]) == (1, True)


def test_what_would_stop_the_daemon_is_a_problem_and_what_would_not_is_none(doctor, tmp_path):
    (tmp_path / "s.toml").write_text('method = "magic"')
    assert doctor("--config", tmp_path / "s.toml", "--assay", "nuclei") == (0, {})
    assert "does not go with --watch" in doctor("--camera", "simulator", "--watch", tmp_path)[1]["settings"]


def test_the_very_folder_that_keeps_the_user_out_is_named(tmp_path, monkeypatch):
    def access(path, mode):
        """As for a user who may not enter the home. Root, as which tests may run, is let in everywhere."""
        return home not in path.parents and (path != home or mode == os.F_OK)

    home = tmp_path / "a home"
    monkeypatch.setattr(folders.os, "access", access)
    advice = folders.check_access("folder", home / "pictures", writes=False).advice
    assert advice.startswith("Run: sudo setfacl -m u:")
    assert advice.endswith(f":x '{home}'")


def test_a_basler_camera_that_cannot_be_opened_points_to_the_udev_rule(tmp_path, monkeypatch):
    (tmp_path / "1-2").mkdir()
    for name, value in {"idVendor": "2676", "busnum": 1, "devnum": 7}.items():
        (tmp_path / "1-2" / name).write_text(f"{value}\n")
    for place in ("USB", "DEVICES"):
        monkeypatch.setattr(cameras, place, tmp_path)
    assert "69-scopeside-basler.rules" in next(cameras.check_plugged_in(None)).advice


def test_a_clock_behind_the_newest_result_is_noticed():
    (finding,) = machine.check_clock(datetime.now(UTC) + timedelta(days=1))
    assert (finding.status, "newest result" in finding.message) == ("warning", True)
