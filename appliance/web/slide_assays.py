"""Which installed assays have slides."""

import logging
from functools import lru_cache

from appliance.assays.registry import assay_names
from appliance.daemon.bench import Bench

log = logging.getLogger(__name__)


@lru_cache(maxsize=1)
def slide_assays(bench: Bench) -> dict[str, str]:
    """Their titles by their names."""
    titles = {}
    for name in sorted({bench.assay.name, *assay_names()}):
        try:
            assay = bench.assay_named(name)
        except Exception:  # every page asks, and another package's broken assay must not take them all down
            log.exception("the assay %s cannot be loaded", name)
            continue
        if assay.controls:
            titles[name] = assay.title
    return titles
