"""The daemon's rehearsing process: DATA ASSAY NEW OLD COMPUTE. It prints JSON lines, as `teach --progress` does."""

import json
import sys
from pathlib import Path

from appliance.assays.registry import load_assay
from appliance.config.compute import Compute
from appliance.errors import ScopesideError
from appliance.store.data_folder import DataFolder
from appliance.teach.rehearsal.editions import with_editions
from appliance.teach.rehearsal.rehearsing import rehearse
from appliance.vision.network import run_networks_on


def main(data: str, assay: str, new: str, old: str, compute: str) -> None:
    def progress(done: int, total: int) -> None:
        print(json.dumps({"step": "Rehearsing", "done": done, "total": total}))

    folder = DataFolder(Path(data))
    try:
        run_networks_on(Compute.model_validate_json(compute))
        print(rehearse(folder, with_editions(load_assay(assay), folder), old or None, new, progress).model_dump_json())
    except ScopesideError as error:
        sys.exit(f"scopeside: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
