"""The shipped and the taught models."""

import base64
import hashlib
from importlib.metadata import files
from pathlib import Path

from appliance.assays.registry import assay_names, load_assay
from appliance.cli.checkup.finding import Finding, Findings
from appliance.errors import UsageError
from appliance.store.data_folder import DataFolder
from appliance.teach.shelf import Shelf
from appliance.vision.network import shipped_network

_REINSTALL = "Install Scopeside again."


def check_shipped() -> Findings:
    names = {name for assay in assay_names() for each in load_assay(assay).methods.values() for name in each.models}
    faults = [f"{name} is not the file that was installed" for name in _changed_since_install()]
    for name in sorted(names):
        try:
            shipped_network(name)
        except Exception:  # onnxruntime's errors share no narrower base
            faults.append(f"the model {name} is missing or damaged")
    yield from (Finding("problem", "models", each, _REINSTALL) for each in faults)
    if not faults:
        yield Finding("ok", "models", f"all {len(names)} shipped models load")


def _changed_since_install() -> list[str]:
    """A model with damaged weights still loads, so each is compared with the hash that pip noted."""
    changed = []
    for each in files("scopeside") or ():
        if each.suffix == ".onnx" and each.hash and Path(each.locate()).exists():
            digest = hashlib.new(each.hash.mode, each.read_binary()).digest()
            if base64.urlsafe_b64encode(digest).rstrip(b"=").decode() != each.hash.value:
                changed.append(str(each))
    return changed


def check_taught(folder: DataFolder) -> Findings:
    for path in sorted(folder.taught.glob("*/*.onnx")):
        if path.parent.name not in assay_names():
            continue
        shelf = Shelf(load_assay(path.parent.name), folder)
        try:
            obstacle = shelf.obstacle(shelf.model(path.stem))
        except UsageError as error:
            yield Finding("problem", "models", str(error), "Copy it from a backup, or remove it and teach it again.")
            continue
        loads = f"the taught method {path.stem} of {path.parent.name} loads"
        yield Finding("warning" if obstacle else "ok", "models", obstacle or loads)
