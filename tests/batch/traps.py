"""An assay that counts spots, notes who counted, and can be held up or made to kill its process."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from appliance.assays.declaration import Method
from appliance.assays.nuclei.assay import NUCLEI
from tests.spots import SPOTS, save

HELD, DEADLY = 8, 9  # spots
MODEL = NUCLEI.method(NUCLEI.default_method).models[0]
ROOT = Path(__file__).parents[2]
PATIENCE_S = 120
# A script's background job ignores it, and so would all that such a test run starts.
HEEDS_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"


def _find(frame, settings, networks):
    """The setting `remark` names a folder. While that holds `shut`, a picture with `HELD` spots is not finished."""
    findings, notes = SPOTS.method("threshold").find(frame, settings, networks), Path(settings.remark)
    spots = len(findings.objects)
    with (notes / "counted").open("a") as file:
        file.write(f"{spots} {os.getpid()}\n")
    if spots == DEADLY:
        os.kill(os.getpid(), signal.SIGKILL)
    while spots == HELD and (notes / "shut").exists():
        time.sleep(0.02)
    return findings


TRAPS = replace(SPOTS, name="traps", methods={"threshold": Method("Brighter than middle grey.", (MODEL,), _find)})


class Field:
    """A folder of pictures, and what became of them."""

    def __init__(self, root, spots):
        self.root, self.images = root, root / "images"
        for number, count in enumerate(spots):
            save(self.images / f"{number}.png", count)
        (root / "counted").touch()
        self.arguments = "analyze", "traps", self.images, "--set", f"remark={root}", "--json"

    def counted(self):
        """Spots and process, in the order of the work."""
        return [tuple(map(int, line.split())) for line in (self.root / "counted").read_text().splitlines()]

    def holder(self):
        return wait_for(lambda: [process for spots, process in self.counted() if spots == HELD])[-1]

    @contextmanager
    def start(self, *options, before=""):
        """The command as a terminal starts it, in a group of its own."""
        code = f"{HEEDS_CTRL_C}\n{before}\nfrom appliance.cli.main import app; app()"
        command = [sys.executable, "-c", code, *map(str, (*self.arguments, *options))]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, **pipes, text=True, start_new_session=True) as run:
            try:
                yield run
            except BaseException:  # or a failed test would wait for ever for a picture that is held up
                with suppress(ProcessLookupError):
                    os.killpg(run.pid, signal.SIGKILL)
                raise


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (met := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return met


def results(stdout):
    return [json.loads(line) | {"seconds": None} for line in stdout.splitlines()]


def counts(stdout):
    return [each["summary"].get("count") for each in results(stdout)]


def contents(folder):
    """Of the table, without the column that holds the time."""
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    rows = list(csv.DictReader(files.pop("results.csv").decode("utf-8-sig").splitlines()))
    return files, [row | {"seconds": None} for row in rows]
