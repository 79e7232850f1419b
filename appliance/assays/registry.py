"""Finds assays by name through the entry point `scopeside.assays`, ours and other packages' alike."""

from functools import cache
from importlib.metadata import entry_points
from typing import Any

from appliance.assays.declaration import Assay
from appliance.errors import UsageError

GROUP = "scopeside.assays"


def assay_names() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


@cache
def load_assay(name: str) -> Assay[Any]:
    found = entry_points(group=GROUP)
    if name not in found.names:
        raise UsageError(f"there is no assay {name!r}; choose from {', '.join(assay_names())}")
    assay: Assay[Any] = found[name].load()
    return assay
