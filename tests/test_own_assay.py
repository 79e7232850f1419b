"""The manual's example of an assay in another package, taken from the page, built and used as it says."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

from appliance.config.folder import Folder
from tests.daemon.rig import eventually, running

PAGE = (Path(__file__).parents[1] / "docs" / "own-assay.md").read_text()
FILES = dict(re.findall(r"`([\w.]+)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL))


def test_the_example_has_under_60_lines():
    assert list(FILES) == ["pyproject.toml", "colonies.py"]
    assert sum(len(text.splitlines()) for text in FILES.values()) < 60


def test_once_installed_it_serves_the_command_and_the_daemon(tmp_path, monkeypatch, scopeside):
    package, site, plates = (tmp_path / name for name in ("package", "site", "plates"))
    package.mkdir(), plates.mkdir()
    for name, text in FILES.items():
        (package / name).write_text(text)
    offline = ["--no-index", "--no-build-isolation", "--no-compile", "--no-cache-dir", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", site, package], check=True)
    monkeypatch.syspath_prepend(site)
    monkeypatch.chdir(tmp_path)
    plate = np.full((120, 200), 200, np.uint8)
    for x, radius in [(30, 9), (80, 12), (130, 3), (170, 1)]:
        cv2.circle(plate, (x, 60), radius, 40, -1)
    cv2.imwrite("plate.png", plate), cv2.imwrite("plates/plate.png", plate)
    analyze = shlex.split(re.findall(r"^scopeside (analyze .*)", PAGE, re.MULTILINE)[0])

    assert json.loads(scopeside(*analyze, "--data", "data", "--json").stdout)["summary"] == {"count": 2}

    with running(tmp_path, folders=[Folder(path=plates, assay="colonies")]) as rig:
        api = rig.api
        eventually(lambda: api.get("/results").json()["total"])
        field = api.get("/results/1").json()
        assert (field["assay"], field["summary"]) == ("colonies", {"count": 3})
        edit = {"kind": "add", "x": 100, "y": 100, "label": "colony"}
        edited = api.post("/results/1/edits", json={"revision": field["revision"], "edit": edit})
        assert edited.json()["summary"] == {"count": 4}
        (agreement,) = api.get("/assays/colonies/validation").json()["agreement"]
        assert agreement["pairs"] == [{"field_id": 1, "machine": 3, "reviewed": 4}]
        for kind in ("csv", "report&field=1", "dataset"):
            assert api.get(f"/export?format={kind}").status_code == 200
