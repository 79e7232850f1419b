"""Adds a model to a data folder, once it has been read and run."""

import re
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import PurePath

from appliance import __version__
from appliance.assays.registry import load_assay
from appliance.errors import UsageError
from appliance.store.data_folder import DataFolder
from appliance.teach.card import Card
from appliance.teach.importing.bioimage import DESCRIPTIONS
from appliance.teach.importing.cage import Cage, CagedNetwork
from appliance.teach.importing.description import Description
from appliance.teach.importing.finder import ImportedFinder
from appliance.teach.importing.opening import Offer, Opened, blaming, open_offer
from appliance.teach.model import TaughtModel
from appliance.teach.shelf import Shelf

_KINDS = {"class-map": "a class map", "centre-map": "a centre map", "stardist": "StarDist rays", "yolo": "YOLO boxes"}


def add_model(folder: DataFolder, offer: Offer, name: str | None = None, added_by: str = "") -> TaughtModel:
    """By default under the file's name. Raises `UsageError`, and keeps nothing, unless it can be used here."""
    name = name or _name_of(offer)
    with ExitStack() as stack:
        stack.callback((cage := Cage()).end)
        with blaming(None):
            try:
                opened = cage.call(open_offer, offer)
            except RuntimeError as error:  # whatever a library makes of a strange file
                raise UsageError(f"{offer.name} cannot be read as a model ({str(error)[:300]})") from None
        shelf = Shelf(load_assay(opened.assay), folder)
        shelf.check_free(name)
        if description := opened.description:
            with blaming(opened.card):
                run = CagedNetwork(opened.network, cage)
                if opened.exam:
                    opened.exam.check(description, run)
                ImportedFinder(description, run).try_out()
    return shelf.save(name, opened.model or _as_model(opened, added_by))


def _name_of(offer: Offer) -> str:
    is_described = offer.name in DESCRIPTIONS or offer.path.is_dir()
    folder = (offer.path if offer.path.is_dir() else offer.path.parent).resolve()
    return re.sub(r"[^A-Za-z0-9._]+", "-", folder.name if is_described else PurePath(offer.name).stem).strip("-._")[:60]


def _as_model(opened: Opened, added_by: str) -> bytes:
    from appliance.teach.graph import as_onnx  # slow to import

    description = opened.description
    notes = [f"Imported from {opened.origin}.", _in_words(description), *filter(None, [opened.exam_note])]
    if not opened.learnt_from:
        notes.append("What it learnt from is not known, so rehearse it on fields that it was not trained on.")
    card = Card(
        assay=opened.assay,
        taught_at=datetime.now(UTC).isoformat(timespec="seconds"),
        taught_by=added_by,
        version=__version__,
        finder="imported" if description else "retrained",
        notes=notes,
        learnt_from=list(opened.learnt_from),
    )
    return as_onnx(card, {}, description.packed_with(opened.network) if description else opened.network)


def _in_words(description: Description | None) -> str:
    if description is None:
        return "It takes the place of the assay's own network."
    if description.um_per_px:
        scale = f"at {description.um_per_px:g} micrometres a pixel, so their pixel size must be known"
    elif description.zoom:
        scale = f"at {description.zoom:g} times their size"
    elif description.diameter_px and description.output != "centre-map":
        scale = f"with objects {description.diameter_px:g} pixels across"
    else:
        scale = "whole, in a letterbox" if description.output == "yolo" else "at their own size"
    return f"It gives {_KINDS[description.output]} ({', '.join(description.meanings[:20])}), and sees pictures {scale}."
