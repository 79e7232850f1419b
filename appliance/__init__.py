"""Scopeside: microscope assays on a small computer beside the microscope."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from appliance.imaging.frame import Array
    from appliance.pipeline import Result

# onnxruntime calls home unless this is set before its first import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"


def analyse(
    assay: str,
    image: "Array | str | os.PathLike[str]",
    *,
    method: str | None = None,
    um_per_px: float | None = None,
    **settings: object,
) -> "Result":
    """Analyses a file with one page, a whole slide, or an array: (height, width) grey or (height, width, 3) RGB.

    An unusable image gives a result whose `status` says so; a wrong name or setting raises `UsageError`.
    """
    from appliance.pipeline import Analyser, single_page

    analyser = Analyser(assay, method, settings, um_per_px)
    return analyser.analyse_page(single_page(image, slides=analyser.takes_slides))
