"""What the topics of one run share: the images, and what has been measured already."""

from dataclasses import dataclass, field
from pathlib import Path

from appliance.evaluation.dataset import LabelledImage, read_dataset
from appliance.evaluation.scoring import Evaluation, score_images
from appliance.imaging.frame import Array
from appliance.imaging.reading import open_image
from appliance.pipeline import Analyser
from appliance.pipeline.result import Result
from benchmarks.peers import PeerUnavailableError, forward_pass_seconds

ASSAY = "hemocytometer"
PEER = "yolo26n"


class UnavailableError(Exception):
    """A topic cannot be measured here; the message says why."""


@dataclass
class Bench:
    """`shared` holds data/ and tools/. A set is named without its assay, as in `trypan-insect`."""

    shared: Path
    live_minutes: float = 30
    _evaluations: dict[tuple[str, str | None], Evaluation] = field(default_factory=dict)
    peer_problem: str | None = None

    def images(self, name: str, split: str = "val") -> list[LabelledImage]:
        folder = self.shared / "data" / f"{ASSAY}-{name}"
        if not folder.is_dir():
            raise UnavailableError(f"{folder} is missing")
        return read_dataset(folder, split)

    def evaluation(self, name: str, method: str | None = None) -> Evaluation:
        if (name, method) not in self._evaluations:
            self._evaluations[name, method] = score_images(Analyser(ASSAY, method), self.images(name))
        return self._evaluations[name, method]

    def peer_seconds(self, width: int, height: int) -> float | None:
        """None where the peer cannot be timed; `peer_problem` then says why."""
        if not self.peer_problem:
            try:
                return forward_pass_seconds(self.shared / "tools" / "peers.py", PEER, width, height)
            except PeerUnavailableError as problem:
                self.peer_problem = str(problem)
        return None


def read_pixels(path: Path) -> Array:
    return open_image(path.read_bytes()).frame(0).pixels


def cells_found(result: Result) -> int:
    """Anywhere in the image, whatever the border rule says."""
    return sum(each.label != "debris" for each in result.objects)


def images_note(evaluation: Evaluation) -> str:
    unanalysed = f", {len(evaluation.errors)} NOT ANALYSED" if evaluation.errors else ""
    cells = f", {evaluation.scores['labelled']} cells" if evaluation.scores["labelled"] else ""
    return f"{evaluation.scores['images']} images{cells}{unanalysed}"
