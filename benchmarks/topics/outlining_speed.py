"""The whole analysis of a field against a bare forward pass of InstanSeg on its size, and its peak memory."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from appliance.evaluation.dataset import LabelledImage
from appliance.pipeline import Analyser
from benchmarks.bench import Bench, read_pixels
from benchmarks.figures import MEGABYTES, TIMES, Figure, Table
from benchmarks.topics.footprint import run_scopeside
from benchmarks.topics.speed import analysis_seconds

_MOST_MB = {
    "sperm-scian-seg": 300,
    "sperm-parsing": 300,
    "hep2-i3a-fields": 400,
    "hep2-agh-fields": 400,
    "nuclei-dsb2018": 400,
    "chromatin-isbi-fields": 300,
    "chromatin-liquid-fields": 300,
}
_TIMES_FASTER = 40
_SIZES_A_SET = 3  # the peer takes seconds a megapixel
_IMAGES_A_SIZE = 10
_FEWEST_TIMINGS = 10


def measure(bench: Bench) -> list[Table]:
    speeds, memories = [], []
    for name, most_mb in _MOST_MB.items():
        analyser, by_size = bench.analyser(name), _by_size(bench.images(name))
        speeds += _against_peer(bench, name, analyser, by_size)
        width, height = max(by_size, key=lambda size: size[0] * size[1])
        image = by_size[width, height][0]
        calibration = ["--um-per-px", str(image.um_per_px)] if image.um_per_px else []
        run = run_scopeside("analyze", analyser.assay.name, "--json", *calibration, image.path)
        memories.append(Figure(name, run.peak_mb, MEGABYTES, at_most=most_mb, note=f"{width} x {height}"))
    return [
        Table("How much faster than InstanSeg's forward pass the whole analysis of a real field is (val)", speeds),
        Table("Peak memory of `scopeside analyze` on each set's largest field (val)", memories),
    ]


def _by_size(images: list[LabelledImage]) -> dict[tuple[int, int], list[LabelledImage]]:
    """The commonest size first."""
    by_size = defaultdict(list)
    for image in images:
        height, width = read_pixels(image.path).shape[:2]
        by_size[width, height].append(image)
    return dict(sorted(by_size.items(), key=lambda item: -len(item[1])))


def _against_peer(
    bench: Bench, name: str, analyser: Analyser, by_size: dict[tuple[int, int], list[LabelledImage]]
) -> Iterator[Figure]:
    """The peer is timed straight after, so that both meet the machine in the same state."""
    for (width, height), images in list(by_size.items())[:_SIZES_A_SET]:
        timed = images[:: -(-len(images) // _IMAGES_A_SIZE)]
        calibrated = Analyser(analyser.assay, um_per_px=timed[0].um_per_px)
        seconds = analysis_seconds([read_pixels(image.path) for image in timed], _FEWEST_TIMINGS, calibrated)
        ours = f"{1000 * median(seconds):.1f} ms, the median of {len(timed)} images, slowest {1000 * max(seconds):.1f}"
        peer = bench.peer_seconds(width, height, "instanseg")
        note = f"{ours}; InstanSeg " + (f"{1000 * peer:.0f} ms" if peer else f"was not timed: {bench.peer_problem}")
        times = peer and peer / median(seconds)
        yield Figure(f"{name}, {width} x {height}", times, TIMES, at_least=_TIMES_FASTER, note=note)
