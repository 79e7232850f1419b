"""The whole analysis against a bare forward pass of YOLO26n on images of the same size."""

from collections.abc import Sequence
from statistics import median

from appliance.imaging.frame import Array, Frame
from appliance.pipeline import Analyser
from benchmarks.bench import ASSAY, Bench, UnavailableError, read_pixels
from benchmarks.figures import MILLISECONDS, Figure, Table

_SETS = ("trypan-insect", "blood-neubauer", "livedead-tiles", "trypan-mixed", "unlabelled")
_TIMES_FASTER = 2
_FEWEST_TIMINGS = 30  # as many as the peer gets


def measure(bench: Bench) -> list[Table]:
    figures = [against_peer(bench, name, [read_pixels(image.path) for image in bench.images(name)]) for name in _SETS]
    return [Table("Median time on real images (val), ruling included; the target is half of YOLO26n's", figures)]


def against_peer(bench: Bench, what: str, images: Sequence[Array]) -> Figure:
    """The peer is timed straight after, so that both meet the machine in the same state."""
    seconds = analysis_seconds(images)
    sizes = [(pixels.shape[1], pixels.shape[0]) for pixels in images]
    peer_by_size = {size: bench.peer_seconds(*size) for size in set(sizes)}
    peer = [peer_by_size[size] for size in sizes]
    if None in peer:
        note = f"ours took {1000 * median(seconds):.1f} ms, but YOLO26n could not be timed: {bench.peer_problem}"
        return Figure(what, None, MILLISECONDS, note=note)
    size = "{} x {}".format(*sizes[0]) if len(peer_by_size) == 1 else f"{len(peer_by_size)} sizes"
    peer_ms = 1000 * median(filter(None, peer))
    note = f"{size}; slowest {1000 * max(seconds):.1f} ms; YOLO26n {peer_ms:.1f} ms"
    return Figure(what, 1000 * median(seconds), MILLISECONDS, at_most=peer_ms / _TIMES_FASTER, note=note)


def analysis_seconds(
    images: Sequence[Array], fewest_timings: int = _FEWEST_TIMINGS, analyser: Analyser | None = None
) -> list[float]:
    """Each image's median time, after one run to warm up, as the peer has."""
    analyser = analyser or Analyser(ASSAY)

    def once(pixels: Array) -> float:
        result = analyser.analyse(Frame(pixels), "timed")
        if result.seconds is None:
            raise UnavailableError(f"an image was not analysed: {result.error}")
        return result.seconds

    once(images[0])
    rounds = [[once(pixels) for pixels in images] for _ in range(-(-fewest_timings // len(images)))]
    return [median(timings) for timings in zip(*rounds, strict=True)]
