"""Uses Scopeside as installed from the wheel. Run it with that environment's Python, in a scratch folder."""

import json
import re
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import cv2
import numpy as np

import appliance
from appliance.assays.registry import assay_names, load_assay
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.view import View

SCOPESIDE = Path(sys.executable).with_name("scopeside")
PACKAGE = Path(appliance.__file__).parent


def check_files() -> None:
    assert PACKAGE.is_relative_to(sys.prefix), f"{PACKAGE} is not the installed copy"
    assert not (PACKAGE / "models" / "training").exists()
    assert all(model.with_name("README.md").is_file() for model in PACKAGE.glob("models/*/model.onnx"))


def save_field(path: Path) -> int:
    """Returns how many cells are in it."""
    chamber, view = SimulatedChamber(), View()
    path.parent.mkdir()
    path.write_bytes(cv2.imencode(path.suffix, cv2.cvtColor(chamber.render(view), cv2.COLOR_RGB2BGR))[1].tobytes())
    return sum(each.label != "debris" for each in chamber.truth(view))


def analyse(*arguments: str, assay: str = "hemocytometer") -> dict:
    return json.loads(subprocess.check_output([SCOPESIDE, "analyze", assay, "--json", *arguments]))


def watch(folder: str) -> dict:
    """The daemon's first result, once its page and the page's files have been served."""
    command = [SCOPESIDE, "run", "--watch", folder, "--data", "data", "--port", "0"]
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", daemon.stdout.readline())[0]
            for link in re.findall(r'="/?(static/[^"]+)"', fetch(address, timeout=30).read().decode()):
                fetch(address + link, timeout=30)
            for _ in range(300):
                if results := json.load(fetch(address + "api/results", timeout=30))["results"]:
                    return results[0]
                time.sleep(0.1)
            raise TimeoutError("the daemon took no image")
        finally:
            daemon.terminate()


check_files()
cells = save_field(Path("watched/field.tif"))
result = analyse("watched", "--out", "out", "--masks", "out")
found = sum(each["label"] != "debris" for each in result["objects"])
assert abs(found - cells) <= 0.1 * cells, f"found {found} of {cells} cells"
assert analyse("watched", "--method", "paper")["status"] == "ok"
cv2.imwrite("dark.png", np.full((200, 200), 20, np.uint8))
for name in assay_names():
    assert analyse("dark.png" if load_assay(name).fluorescence else "watched", assay=name)["status"] == "ok"
assert watch("watched")["summary"] == result["summary"]
print(f"The installed wheel found {found} of {cells} simulated cells.")
