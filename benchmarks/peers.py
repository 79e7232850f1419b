"""The networks that a lab would use instead, exported once and timed by the shared `tools/peers.py`."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scopeside-peers"

# Unpinned, torch brings gigabytes of CUDA; the second list would bring torchvision if allowed its dependencies.
_PACKAGES = ["torch==2.13.0", "onnx", "cellpose==3.1.1.2"]
_PACKAGES += ["einops", "matplotlib", "polars", "psutil", "pyyaml", "requests", "scikit-image"]
_PACKAGES_ALONE = ["instanseg-torch", "ultralytics"]


class PeerUnavailableError(Exception):
    """A peer cannot be timed here; the message says why."""


def forward_pass_seconds(script: Path, name: str, width: int, height: int) -> float:
    """The median time of one bare forward pass of the peer `name` on an image of this size."""
    ensure_exported(script, name)
    printed = _run("timing the peer", sys.executable, script, "time", CACHE, str(width), str(height), name)
    return float(json.loads(printed)[name]) / 1000


def ensure_exported(script: Path, name: str) -> None:
    if not script.is_file():
        raise PeerUnavailableError(f"{script} is missing")
    if (CACHE / f"{name}.onnx").is_file():
        return
    print(f"Exporting the peers into {CACHE}. This installs PyTorch for a few minutes, once.", file=sys.stderr)
    CACHE.mkdir(parents=True, exist_ok=True)
    # Files move into the cache only when whole, so an interrupted export is simply done again.
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        python = Path(scratch, "venv", "bin", "python")
        install = (python, "-m", "pip", "install", "--quiet", "--no-compile")
        _run("making the peers' environment", sys.executable, "-m", "venv", Path(scratch, "venv"))
        _run("installing the peers", *install, *_PACKAGES)
        _run("installing the peers", *install, "--no-deps", *_PACKAGES_ALONE)
        _run("exporting the peers", python, script, "export", scratch)
        for model in Path(scratch).glob("*.onnx"):
            model.replace(CACHE / model.name)


def _run(step: str, *command: str | Path) -> str:
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode:
        last_words = " ".join(finished.stderr.strip().splitlines()[-3:])
        raise PeerUnavailableError(f"{step} failed: {last_words}")
    return finished.stdout
