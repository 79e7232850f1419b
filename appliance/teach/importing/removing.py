"""Takes a lab's model off the shelf. Its file is set aside, as results carry its hash."""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.errors import ConflictError, NotFoundError
from appliance.store import promotions, protocols
from appliance.store.data_folder import DataFolder
from appliance.store.images import sync
from appliance.store.own_classes import changing
from appliance.store.sql import rows
from appliance.teach.importing.listing import LabModel, lab_models
from appliance.teach.rehearsal.kept import records_of


@contextmanager
def held(folder: DataFolder, assay: str, name: str | None) -> Iterator[None]:
    """Meanwhile no process can remove it. This is for what a daemon's options name, which the database does not."""
    with ExitStack() as stack:
        for each in lab_models(folder):
            if (each.assay, each.name) == (assay, name):
                fcntl.flock(stack.enter_context(each.path.open("rb")), fcntl.LOCK_SH)
        yield


def _check_not_held(model: LabModel) -> None:
    with model.path.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ConflictError(
                f"{model.name} is in use: Scopeside was started with it; start it with another first"
            ) from None


def _check_unused(db: Database, assay: str, name: str) -> None:
    saved = {each.name: each.method for each in protocols.protocols(db) if each.assay == assay}
    places = {None: promotions.default_method(db, assay)} | saved
    for protocol, method in places.items():
        place = f"the protocol {protocol}" if protocol else f"the default of {assay}"
        if method == name:
            raise ConflictError(f"{name} is in use as {place}; promote another method there, or go back")
        if promotions.method_before(db, assay, protocol) == name:
            raise ConflictError(f"{name} is in use: going back leads to it for {place}")
    if waiting := [each["name"] for each in _samples(db, assay, name) if not each["signed_at"]]:
        raise ConflictError(f"{name} is in use by samples that are not signed, such as {waiting[0]}; sign them first")


def remove_model(db: Database | None, folder: DataFolder, assay: Assay[Any], name: str) -> None:
    """The name of one that a protocol or a sample ever had is retired with it."""
    with changing(assay, folder):
        if not (found := [each for each in lab_models(folder) if (each.assay, each.name) == (assay.name, name)]):
            raise NotFoundError(f"{assay.name} has no taught or imported model {name!r}")
        _check_not_held(found[0])
        is_remembered = False
        if db:
            _check_unused(db, assay.name, name)
            was_chosen = any(name in (each.old, each.new) for each in promotions.changes(db, assay.name))
            is_remembered = was_chosen or bool(_samples(db, assay.name, name))
        path = found[0].path
        aside = path.parent / (f"retired/{name}.onnx" if is_remembered else f"replaced/{found[0].sha256()}.onnx")
        aside.parent.mkdir(exist_ok=True)
        path.replace(aside)
        (records_of(folder, assay.name) / f"{name}.json").unlink(missing_ok=True)
        sync(path.parent)


def _samples(db: Database, assay: str, method: str) -> list[dict[str, Any]]:
    return list(rows(db, "select name, signed_at from samples where assay = ? and method = ?", assay, method))
