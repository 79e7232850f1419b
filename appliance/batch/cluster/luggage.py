"""The files of a data folder that a method needs. They travel to each worker, which needs no such folder."""

from collections.abc import Mapping
from pathlib import Path

from appliance.batch.job import Analyst
from appliance.store.data_folder import DataFolder
from appliance.teach.rehearsal.editions import base_of
from appliance.teach.rehearsal.kept import file_of, records_of

Luggage = Mapping[str, bytes]  # by the path within the folder of taught methods


def pack(analyst: Analyst) -> Luggage:
    data, assay, method = analyst.job.data, analyst.job.assay, analyst.analyser.method
    root = data.taught.absolute()
    files = [root / assay / f"{base_of(method)}.onnx", *(root / assay).glob("*.json")]
    files += [records_of(data, assay) / f"{method}.json"]
    files += [file_of(model) for model in analyst.models if Path(model).is_absolute()]
    return {str(each.relative_to(root)): each.read_bytes() for each in files if each.is_file()}


def unpack(luggage: Luggage, data: DataFolder) -> None:
    for name, content in luggage.items():
        (data.taught / name).parent.mkdir(parents=True, exist_ok=True)
        (data.taught / name).write_bytes(content)
