"""`run` and `demo` as processes, with the shipped network."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager

import cv2
import httpx
import pytest

from appliance.config.web import Web
from appliance.errors import ScopesideError
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.view import View
from appliance.web.server import listen
from tests.daemon.rig import eventually
from tests.patience import PATIENT_COMMAND

COMMAND = [sys.executable, "-m", "appliance"]


@contextmanager
def daemon(*arguments, start=COMMAND, **environment):
    command = [*start, *arguments, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
            with httpx.Client(base_url=f"{url}api", trust_env=False, timeout=30) as api:
                yield process, api
        finally:
            process.kill()


def total(api):
    return api.get("/results").json()["total"]


def test_run_gives_what_analyze_gives_and_ends_cleanly(tmp_path, scopeside):
    image = tmp_path / "field.png"
    cv2.imwrite(image, SimulatedChamber().render(View())[..., ::-1])
    settings = ["--set", "chamber=improved-neubauer", "--set", "dilution=2"]
    config = tmp_path / "scopeside.toml"
    config.write_text('data = "data"\nsettings = {dilution = 9}\n[[folder]]\npath = "."\n[web]\nport = 1')
    watched = ["--watch", tmp_path, "--watch", tmp_path / "other"]
    with daemon("run", "--config", config, *watched, *settings) as (process, api):
        eventually(lambda: total(api))
        eventually(lambda: [each["state"] for each in api.get("/status").json()["sources"]] == ["running", "missing"])
        stored = api.get("/results/1").json()
        process.terminate()
        assert process.wait(30) == 0
    assert (tmp_path / "data/scopeside.db").exists()
    direct = json.loads(scopeside("analyze", "hemocytometer", image, "--json", *settings).stdout)
    assert stored["summary"]["cells_per_ml"] > 0
    for key in direct.keys() - {"seconds", "path"}:
        assert stored[key] == direct[key], key


def test_the_demo_is_marked_as_simulated_and_leaves_nothing_behind(tmp_path):
    with daemon("demo", start=PATIENT_COMMAND, XDG_DATA_HOME=str(tmp_path), TMPDIR=str(tmp_path)) as (process, api):
        eventually(lambda: total(api))
        assert api.get("/status").json()["simulated"]
        result, stage = api.get("/results/1").json(), api.get("/status").json()["camera"]["stage"]
        process.terminate()
        assert process.wait(30) == 0
    assert result["simulated"]
    assert result["summary"]["cells_per_ml"] == pytest.approx(stage["cells_per_ml"], rel=0.6)
    assert list(tmp_path.glob("scopeside*")) == []


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ScopesideError, match=f"port {port} is in use; choose another with --port"):
            listen(Web(port=port))
