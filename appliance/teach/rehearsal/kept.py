"""The data folder's copies of shipped networks, by hash, so that an upgrade takes none away."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from appliance.store.data_folder import DataFolder
from appliance.store.images import write_durably
from appliance.vision import network

Hashes = Mapping[str, str]  # by the network's name


def records_of(folder: DataFolder, assay: str) -> Path:
    """The folder that says which networks each of the assay's methods has."""
    return _root(folder) / "methods" / assay


def assays_with_kept(folder: DataFolder) -> set[str]:
    return {each.name for each in _root(folder).glob("methods/*")}


def file_of(model: str) -> Path:
    """`model` is an entry of a method's `models`: a shipped network's name, or a kept one's absolute folder."""
    return network.MODELS / model / "model.onnx"


def hashes_of(models: Sequence[str]) -> dict[str, str]:
    return {Path(model).name: _sha256(model) for model in models}


def models_for(folder: DataFolder, networks: Hashes) -> tuple[str, ...] | None:
    """A method's `models` for exactly these networks, installed or kept. None if one is gone or damaged."""
    found = []
    for name, sha256 in networks.items():
        places = (name, str(_kept_folder(folder, name, sha256)))
        if (model := next((each for each in places if _sha256(each) == sha256), None)) is None:
            return None
        found.append(model)
    return tuple(found)


def keep_copies(folder: DataFolder, models: Sequence[str]) -> None:
    for model in models:
        kept = _kept_folder(folder, Path(model).name, sha256 := _sha256(model))
        if sha256 and _sha256(str(kept)) != sha256:
            write_durably(kept, file_of(model).name, file_of(model).read_bytes())


def _root(folder: DataFolder) -> Path:
    return folder.taught.absolute() / "kept"


def _kept_folder(folder: DataFolder, name: str, sha256: str) -> Path:
    return _root(folder) / "networks" / sha256 / name


def _sha256(model: str) -> str:
    """Empty where there is no such file."""
    if not (path := file_of(model)).is_file():
        return ""
    stat = path.stat()
    return _hashed(path, stat.st_ino, stat.st_ctime_ns)


@lru_cache(maxsize=128)
def _hashed(path: Path, inode: int, changed_ns: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
