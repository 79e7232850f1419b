"""The unit, as systemd reads it."""

import shutil
import subprocess
from pathlib import Path

import pytest

UNIT = Path(__file__).parents[2] / "systemd" / "scopeside.service"

pytestmark = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd-analyze is not installed")


def analyze(*arguments):
    return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)


def test_systemd_understands_every_line(tmp_path):
    unit = tmp_path / UNIT.name
    text = UNIT.read_text().replace("/opt/scopeside/current/bin/scopeside", shutil.which("true"))
    unit.write_text(text)
    verdict = analyze("verify", "--recursive-errors=no", unit)
    assert (verdict.returncode, UNIT.name in verdict.stderr) == (0, False), verdict.stderr
    unit.write_text(text.replace("WatchdogSec", "WatchdogSeconds"))
    assert analyze("verify", "--recursive-errors=no", unit).returncode == 1


def test_it_is_hardened_and_still_reaches_cameras_homes_and_the_network():
    verdict = analyze("security", "--offline=true", "--threshold=39", UNIT)
    assert verdict.returncode == 0, verdict.stdout
    for access in ("access to hardware devices", "has no device ACL", "full access to home", "the host's network"):
        assert access in verdict.stdout
