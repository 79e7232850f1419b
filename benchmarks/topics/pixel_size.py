"""The pixel size that the ruling gives on real images."""

from benchmarks.bench import Bench
from benchmarks.figures import SHARE, Figure, Table


def measure(bench: Bench) -> list[Table]:
    figures = []
    for name, target in (("unlabelled", 0.8), ("blood-neubauer", 0.6)):
        scores = bench.evaluation(name).scores
        found = scores["pixel_size_found"] or 0
        note = f"of {scores['pixel_size_known']} images whose size is known; withheld on {1 - found:.0%}"
        figures += [
            Figure(f"{name}, within 4%", scores["pixel_size_within_4_percent"], SHARE, at_least=target, note=note),
            Figure(f"{name}, worst error", scores["pixel_size_worst_error"], SHARE, at_most=0.08),
        ]
    return [Table("Pixel size on real images (val)", figures)]
