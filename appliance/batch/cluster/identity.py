"""All that decides a result beside the job and the file: the models, the program and its libraries."""

import hashlib
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

import appliance
from appliance.batch.job import Analyst

Identity = dict[str, str]


def identity_of(analyst: Analyst) -> Identity:
    models = {f"model {name}": sha256[:16] for name, sha256 in analyst.analyser.model_sha256.items()}
    libraries = {"onnxruntime": onnxruntime.__version__, "OpenCV": cv2.__version__, "NumPy": np.__version__}
    return models | {"Scopeside": f"{appliance.__version__} (source {_source_hash()})"} | libraries


def difference(theirs: Identity, ours: Identity) -> str | None:
    differing = [key for key in ours | theirs if theirs.get(key) != ours.get(key)]
    told = (f"its {key} is {theirs.get(key, 'missing')}, and ours is {ours.get(key, 'missing')}" for key in differing)
    return "; ".join(told) or None


@cache
def _source_hash() -> str:
    """Two installations from git can differ under one version number."""
    digest = hashlib.sha256()
    for path in sorted(Path(appliance.__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
