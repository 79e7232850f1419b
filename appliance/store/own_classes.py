"""The classes that a lab has added to each assay. They lie beside its models, as teaching writes to no database."""

import fcntl
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import TypeAdapter, ValidationError

from appliance.assays.declaration import Assay, Label
from appliance.assays.own_classes import MOST_CLASSES, new_class, with_classes
from appliance.assays.registry import load_assay
from appliance.errors import UsageError
from appliance.store.data_folder import DataFolder
from appliance.store.images import write_durably

_FILE = "classes.json"
_CLASSES = TypeAdapter(list[Label])


def with_kept_classes(assay: Assay[Any] | str, folder: DataFolder) -> Assay[Any]:
    """With those that the folder has at this moment."""
    assay = load_assay(assay) if isinstance(assay, str) else assay
    return with_classes(assay, kept_classes(assay, folder))


def kept_classes(assay: Assay[Any], folder: DataFolder) -> list[Label]:
    """Oldest first."""
    path = folder.taught / assay.name / _FILE
    try:
        return _CLASSES.validate_json(path.read_bytes()) if path.is_file() else []
    except ValidationError:
        raise UsageError(f"{path} is damaged; restore it, or delete it and make the classes again") from None


def keep_classes(assay: Assay[Any], folder: DataFolder, classes: Iterable[Label]) -> None:
    """All or none. A class never comes to count as something else, or old and new results would disagree."""
    with changing(assay, folder):
        before = {each.name: each for each in kept_classes(assay, folder)}
        kept = dict(before)
        for given in classes:
            label = new_class(assay, given.name, given.counts_as or "", given.colour)
            if (earlier := kept.setdefault(label.name, label)).counts_as != label.counts_as:
                raise UsageError(
                    f"the class {label.name} counts as {earlier.counts_as} here, not as {label.counts_as}; "
                    "give the new one another name"
                )
        if len(kept) > MOST_CLASSES:
            raise UsageError(f"an assay takes up to {MOST_CLASSES} classes of a lab's own, and this makes {len(kept)}")
        if kept != before:
            write_durably(folder.taught / assay.name, _FILE, _CLASSES.dump_json(list(kept.values()), indent=1))


@contextmanager
def changing(assay: Assay[Any], folder: DataFolder) -> Iterator[None]:
    """One process at a time changes an assay's classes and models."""
    root = folder.taught / assay.name
    folder.create()
    root.mkdir(parents=True, exist_ok=True)
    with (root / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
