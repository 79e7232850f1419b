"""Rewrites the table of Herlev's seven classes in docs/chromatin.md: `python -m benchmarks.chromatin_classes`."""

import argparse
import re
from pathlib import Path

import numpy as np

from appliance.assays.chromatin.measures import MAIN, values_of
from appliance.pipeline import Analyser
from benchmarks.bench import Bench

_ROOT = Path(__file__).resolve().parents[1]
_PAGE = _ROOT / "docs" / "chromatin.md"
_TABLE = re.compile(r"^\| Herlev class .*\n(\|.*\n)+", re.MULTILINE)
_CLASSES = ("normal_superficial", "normal_intermediate", "normal_columnar")
_CLASSES += ("light_dysplastic", "moderate_dysplastic", "severe_dysplastic", "carcinoma_in_situ")


def table(bench: Bench) -> str:
    images = bench.images("chromatin-herlev", None)
    analyser = Analyser("chromatin", settings={"crop": True}, um_per_px=images[0].um_per_px)
    columns = [["Herlev class", "Cells", "With granule measures", *(each.heading(in_um=True) for each in MAIN)]]
    for name in _CLASSES:
        results = [analyser.analyse_file(each.path)[0] for each in images if each.label == name]
        nuclei = [each for result in results for each in result.objects if each.counted]
        spreads = [_quartiles(values_of(nuclei, each.key(in_um=True))) for each in MAIN]
        columns.append([name.replace("_", " "), str(len(results)), str(len(values_of(nuclei, "granules"))), *spreads])
    rows = [f"| {' | '.join(row)} |\n" for row in zip(*columns, strict=True)]
    return "".join([rows[0], "|---" * len(columns) + "|\n", *rows[1:]])


def _quartiles(values: list[float]) -> str:
    if not values:
        return ""
    low, middle, high = np.percentile(values, (25, 50, 75))
    size = max(abs(low), abs(high))
    decimals = 0 if size >= 10 or all(each.is_integer() for each in values) else 2 if size >= 0.1 else 3
    return f"{middle:.{decimals}f} ({low:.{decimals}f} to {high:.{decimals}f})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chromatin_classes", description=__doc__)
    parser.add_argument("--shared", type=Path, default=_ROOT.parent / "shared", help="the folder that holds data/")
    fresh = table(Bench(parser.parse_args().shared))
    _PAGE.write_text(_TABLE.sub(fresh, _PAGE.read_text()))
    print(fresh)
