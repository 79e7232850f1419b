"""The files of a lab's models, damaged ones too."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from appliance.errors import UsageError
from appliance.store.data_folder import DataFolder


@dataclass(frozen=True)
class LabModel:
    assay: str
    name: str
    path: Path

    def sha256(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def lab_models(folder: DataFolder) -> list[LabModel]:
    return [LabModel(path.parent.name, path.stem, path) for path in sorted(folder.taught.glob("*/*.onnx"))]


def lab_model(folder: DataFolder, name: str, assay: str | None) -> LabModel:
    """`name` may also be as results record it, after `taught/`."""
    models = [each for each in lab_models(folder) if assay in (None, each.assay)]
    found = [each for each in models if each.name == name.rpartition("/")[2]]
    if len(found) > 1:
        raise UsageError(f"{' and '.join(each.assay for each in found)} each have a {name}; choose with --assay")
    if not found:
        known = f"; it has {', '.join(each.name for each in models)}" if models else ""
        raise UsageError(
            f"{folder.root} has no taught or imported model {name!r}{f' for {assay}' * bool(assay)}{known}"
        )
    return found[0]
