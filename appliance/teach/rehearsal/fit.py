"""Whether kept networks still work with the code that an upgrade installed."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import onnxruntime
from sqlite_utils import Database

from appliance import __version__
from appliance.assays.declaration import Assay
from appliance.errors import RefusalError
from appliance.imaging.guarded_reading import stored_frame
from appliance.pipeline import Analyser
from appliance.store import fields
from appliance.store.data_folder import DataFolder
from appliance.store.sql import column
from appliance.teach.rehearsal.editions import editions_of
from appliance.teach.rehearsal.kept import file_of, hashes_of

TRIED_FIELDS = 3
LEAST_AGREEMENT = 0.9

_ANALYSED_BY = """select results.id from results join reports on result_id = results.id
    join captures on captures.id = capture_id
    where assay = ?1 and found and image_file is not null and listing ->> 'method' = ?2
    and listing ->> 'whole_slide' is null order by results.id desc limit ?3"""


def check_kept(db: Database, folder: DataFolder, assay: Assay[Any]) -> None:
    """Once for each installation."""
    editions = editions_of(assay)
    for name in editions.kept_names():
        if (edition := editions.edition(name)) is None:
            continue
        installed = hashes_of(list(edition.networks))
        installation = " ".join([__version__, *installed.values()])
        if installed == edition.networks or edition.checked_with == installation:
            continue
        if editions.hindrance(name) not in (None, edition.misfit):
            continue
        misfit = _misfit(db, folder, replace(assay, methods={name: editions.as_kept(name, edition)}), name)
        editions.note(name, edition.model_copy(update={"checked_with": installation, "misfit": misfit}))


def _misfit(db: Database, folder: DataFolder, assay: Assay[Any], name: str) -> str | None:
    """A network of the right shape can still be fed wrongly, so shapes decide only where there is no field to try."""
    try:
        has_same_shapes = all(_shapes(each) == _shapes(Path(each).name) for each in assay.method(name).models)
    except Exception:  # onnxruntime's errors share no narrower base
        return "this Scopeside cannot load its networks"
    if not (agrees := _repeats_itself(db, folder, assay, name)):
        return None if has_same_shapes else "its networks have other inputs or outputs than this Scopeside expects"
    if 2 * sum(agrees) > len(agrees):
        return None
    return "with this Scopeside, its networks no longer give the answers that they gave before"


def _shapes(model: str) -> list[tuple[str, list[int | None]]]:
    session = onnxruntime.InferenceSession(file_of(model), providers=["CPUExecutionProvider"])
    ends = [*session.get_inputs(), *session.get_outputs()]
    return [(end.type, [size if isinstance(size, int) else None for size in end.shape]) for end in ends]


def _repeats_itself(db: Database, folder: DataFolder, assay: Assay[Any], name: str) -> list[bool]:
    """For each of the last fields that it analysed, whether it finds again what it found then."""
    from appliance.teach.rehearsal.comparing import pair_up  # its SciPy would cost every daemon 25 MB

    agrees = []
    for result_id in column(db, _ANALYSED_BY, assay.name, name, TRIED_FIELDS):
        then = fields.load_result(db, result_id, objects=False)
        image = folder.images / str(fields.place_of(db, result_id).image_file)
        try:
            frame = stored_frame(image, then.page, then.pages)
        except RefusalError:
            continue
        now = Analyser(assay, name, then.settings, then.given_pixel_size).analyse(frame, then.image)
        before, after = (each.findings.objects if each.findings else [] for each in (then, now))
        same = sum(before[one].label == after[other].label for one, other in pair_up(before, after).items())
        agrees.append(2 * same >= LEAST_AGREEMENT * (len(before) + len(after)))
    return agrees
