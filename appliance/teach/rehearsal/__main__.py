"""The daemon's rehearsing process: DATA ASSAY NEW OLD. It prints JSON lines, as `scopeside teach --progress` does."""

import json
import sys
from pathlib import Path

from appliance.assays.registry import load_assay
from appliance.errors import ScopesideError
from appliance.store.data_folder import DataFolder
from appliance.teach.rehearsal.editions import with_editions
from appliance.teach.rehearsal.rehearsing import rehearse


def main(data: str, assay: str, new: str, old: str) -> None:
    def progress(done: int, total: int) -> None:
        print(json.dumps({"step": "Rehearsing", "done": done, "total": total}))

    folder = DataFolder(Path(data))
    try:
        print(rehearse(folder, with_editions(load_assay(assay), folder), old or None, new, progress).model_dump_json())
    except ScopesideError as error:
        sys.exit(f"scopeside: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
