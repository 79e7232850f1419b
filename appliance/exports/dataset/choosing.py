"""The reviewed fields that a data set holds, and the specimen of each."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from appliance.assays.declaration import Assay
from appliance.errors import UsageError
from appliance.exports.reviews import Reviewed, review_of
from appliance.exports.selection import Selection
from appliance.store import samples, staged
from appliance.store.sample_well import sample_well


@dataclass(frozen=True)
class Chosen:
    """`fields` has each one's group. `left_out` counts the reviewed ones that are missing, by cause."""

    assay: Assay[Any]
    fields: list[tuple[Reviewed, str]]
    left_out: Counter[str]


def choose(selection: Selection) -> Chosen:
    db, wanted = selection.db, set(selection.field_ids)
    reviewed = [
        (assay, rows)
        for assay in selection.assays()
        if (rows := [row for row in staged.checked_or_corrected(db, assay.name) if row["id"] in wanted])
    ]
    if not reviewed:
        raise UsageError("none of these fields is reviewed; correct some, or mark them as checked")
    if len(reviewed) > 1:
        raise UsageError(f"a data set is of one assay; choose {' or '.join(assay.name for assay, _ in reviewed)}")
    ((assay, rows),) = reviewed
    chosen, groups = Chosen(assay, [], Counter()), {None: "no sample"}
    for row in rows:
        review = review_of(db, row["id"], assay)
        if review.is_cut_out:
            chosen.left_out["cut-out cells"] += 1
        elif review.listing.get("whole_slide"):
            chosen.left_out["whole slides"] += 1
        elif not (selection.folder.images / row["image_file"]).is_file():
            chosen.left_out["pictures that are no longer kept"] += 1
        else:
            if row["sample_id"] not in groups:
                groups[row["sample_id"]] = _specimen(selection, row["sample_id"], assay)
            chosen.fields.append((review, groups[row["sample_id"]]))
    if not chosen.fields:
        raise UsageError(f"these reviewed fields make no data set: all are {' or '.join(chosen.left_out)}")
    return chosen


def _specimen(selection: Selection, sample_id: int, assay: Assay[Any]) -> str:
    """A sample is one, but the wells of a titration share theirs."""
    well = sample_well(selection.db, samples.get(selection.db, sample_id), assay)
    return f"specimen {well.specimen.strip()}" if well and well.specimen else f"sample {sample_id}"
