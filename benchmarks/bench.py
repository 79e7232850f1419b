"""What the topics of one run share: the images, and what has been measured already."""

from dataclasses import dataclass, field
from pathlib import Path

from appliance.evaluation.conventions import UNSTATED, Conventions
from appliance.evaluation.dataset import LabelledImage, read_dataset
from appliance.evaluation.scoring import Evaluation, analyser_for, score_images
from appliance.imaging.frame import Array
from appliance.imaging.reading import open_image
from appliance.pipeline import Analyser
from appliance.pipeline.result import Result
from benchmarks.peers import PeerUnavailableError, forward_pass_seconds

ASSAY = "hemocytometer"
ASSAYS = (ASSAY, "sperm", "hep2", "nuclei", "chromatin", "testis")
PEER = "yolo26n"


class UnavailableError(Exception):
    """A topic cannot be measured here; the message says why."""


@dataclass
class Bench:
    """`shared` holds data/ and tools/. A set goes by its folder's name, which begins with its assay's.

    Those of the hemocytometer may go without that beginning, as in `trypan-insect`.
    """

    shared: Path
    live_minutes: float = 30
    _evaluations: dict[tuple[object, ...], Evaluation] = field(default_factory=dict)
    peer_problem: str | None = None

    def images(self, name: str, split: str | None = "val") -> list[LabelledImage]:
        folder = self.shared / "data" / _full_name(name)
        if not folder.is_dir():
            raise UnavailableError(f"{folder} is missing")
        return read_dataset(folder, split)

    def analyser(self, name: str, method: str | None = None, **settings: object) -> Analyser:
        """The set's assay, told whether the images are crops as `scopeside evaluate` tells it."""
        return analyser_for(_full_name(name).partition("-")[0], self.images(name), method, settings)

    def evaluation(
        self, name: str, method: str | None = None, conventions: Conventions = UNSTATED, **settings: object
    ) -> Evaluation:
        """Of `val`, and worked out once a run."""
        key = (_full_name(name), method, conventions, *sorted(settings.items()))
        if key not in self._evaluations:
            analyser = self.analyser(name, method, **settings)
            self._evaluations[key] = score_images(analyser, self.images(name), conventions=conventions)
        return self._evaluations[key]

    def peer_seconds(self, width: int, height: int, peer: str = PEER) -> float | None:
        """None where the peer cannot be timed; `peer_problem` then says why."""
        if not self.peer_problem:
            try:
                return forward_pass_seconds(self.shared / "tools" / "peers.py", peer, width, height)
            except PeerUnavailableError as problem:
                self.peer_problem = str(problem)
        return None


def _full_name(name: str) -> str:
    return name if name.partition("-")[0] in ASSAYS else f"{ASSAY}-{name}"


def read_pixels(path: Path) -> Array:
    return open_image(path.read_bytes()).frame(0).pixels


def cells_found(result: Result) -> int:
    """Anywhere in the image, whatever the border rule says."""
    return sum(each.label != "debris" for each in result.objects)


def images_note(evaluation: Evaluation) -> str:
    unanalysed = f", {len(evaluation.errors)} NOT ANALYSED" if evaluation.errors else ""
    cells = f", {evaluation.scores['labelled']} cells" if evaluation.scores.get("labelled") else ""
    return f"{evaluation.scores['images']} images{cells}{unanalysed}"
