"""Nothing contacts the network unasked, on any way into the program."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.spots import save

ROOT = Path(__file__).parents[1]
TELEMETRY_OFF = 'os.environ["ORT_DISABLE_TELEMETRY"] = "1"'

# onnxruntime's own traffic is native code, which no hook sees; so its switch is checked, before it can load.
WATCHED = """
import os, runpy, sys

def watch(event, arguments):
    telemetry = event == "import" and arguments[0] == "onnxruntime" and os.environ.get("ORT_DISABLE_TELEMETRY") != "1"
    traffic = event.startswith(("socket.connect", "socket.send", "socket.getaddrinfo", "socket.gethostby"))
    if telemetry or traffic:
        print("caught", event, flush=True)
        os._exit(99)

sys.addaudithook(watch)
"""


def run_watched(code: str, *arguments: object) -> subprocess.CompletedProcess[str]:
    environment = {key: value for key, value in os.environ.items() if key != "ORT_DISABLE_TELEMETRY"}
    command = [sys.executable, "-c", WATCHED + code, *map(str, arguments)]
    return subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("code", ["import onnxruntime", "import socket; socket.getaddrinfo('127.0.0.1', None)"])
def test_the_watch_catches_what_it_should(code):
    assert run_watched(code).returncode == 99


@pytest.mark.parametrize(
    "code",
    [
        "sys.argv[1:1] = ['analyze', 'hemocytometer']; runpy.run_module('appliance')",
        "import appliance; assert appliance.analyse('hemocytometer', sys.argv[1], method='paper').status == 'ok'",
        "import appliance.vision.network",
        "import appliance.web.server",
    ],
    ids=["command", "python", "network", "daemon"],
)
def test_a_way_in_stays_offline(code, tmp_path):
    run = run_watched(code, save(tmp_path / "a.png", 3))
    assert run.returncode == 0, run.stdout + run.stderr


def test_scripts_outside_the_package_turn_telemetry_off_before_they_import_onnxruntime():
    for path in [*ROOT.glob("benchmarks/**/*.py"), *ROOT.glob("models/**/*.py"), *ROOT.glob(".ci/*.py")]:
        before, *after = re.split(r"^\s*(?:import|from) onnxruntime", path.read_text(), flags=re.MULTILINE)
        packages = [ROOT / folder / "__init__.py" for folder in path.relative_to(ROOT).parents]
        run_first = before + "".join(each.read_text() for each in packages if each.is_file())
        assert not after or TELEMETRY_OFF in run_first or re.search(r"^(import|from) appliance", run_first, re.M), path
