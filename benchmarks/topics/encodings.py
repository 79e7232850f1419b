"""Whether one real field gives the same count however it is saved."""

from collections.abc import Sequence

import numpy as np

from appliance.imaging.frame import Array
from appliance.pipeline import Analyser
from benchmarks.bench import Bench, read_pixels
from benchmarks.encodings import ENCODINGS, tiff
from benchmarks.figures import SHARE, Figure, Table

SETS = (
    "hemocytometer-trypan-insect",
    "hemocytometer-trypan-mixed",
    "hemocytometer-blood-neubauer",
    "hemocytometer-yeast-phone",
    "sperm-parsing",
    "sperm-scian-seg",
    "hep2-i3a-fields",
    "hep2-agh-fields",
    "nuclei-dsb2018",
    "chromatin-isbi-fields",
    "chromatin-liquid-fields",
    "testis-mouse-camera",
)
MOST_FIELDS = 12
MOST_CHANGE = 0.04


def measure(bench: Bench) -> list[Table]:
    tables = []
    for name in SETS:
        images = bench.images(name)
        fields = [read_pixels(each.path) for each in images[:: max(1, len(images) // MOST_FIELDS)][:MOST_FIELDS]]
        title = f"Change in the objects found when a field of {name}'s val is saved another way"
        tables.append(Table(title, changes(bench.analyser(name), fields)))
    return tables


def changes(analyser: Analyser, fields: Sequence[Array], encodings: Sequence[str] = tuple(ENCODINGS)) -> list[Figure]:
    """The fields' changes, added without their signs, over the objects in the plain files."""
    plain = np.array([_found(analyser, tiff(each)) for each in fields])
    figures = []
    for name in encodings:
        change = np.array([_found(analyser, ENCODINGS[name](each)) for each in fields]) - plain
        beyond = int((np.abs(change) > np.maximum(1, MOST_CHANGE * plain)).sum())
        note = f"{change.sum():+} of {plain.sum()}; {beyond} of {len(fields)} fields change by over 4% and over one"
        figures.append(Figure(name, np.abs(change).sum() / max(1, plain.sum()), SHARE, at_most=MOST_CHANGE, note=note))
    return figures


def _found(analyser: Analyser, content: bytes) -> int:
    """Whatever the border rule says, as a turn changes the sides that it leaves out. A refusal finds none."""
    (result,) = analyser.analyse_bytes(content, "field")
    return sum(each.label != "debris" for each in result.objects)
