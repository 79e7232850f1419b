"""An earlier network as the labeller of images that have no outlines."""

from appliance.imaging.frame import Array
from appliance.vision.binary import grown
from appliance.vision.maps import INSIDE, mirrored
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines
from appliance.vision.shape import shape_of
from models.training.outlines.scene import Scene


class Teacher(Network):
    def __call__(self, batch: Array) -> list[Array]:
        return mirrored(super().__call__)(batch)


def leave_doubts_untaught(scene: Scene, found: Outlines, *, score: float, solidity: float) -> None:
    for number, window, mask in found.each(round(scene.diameter / 2)):
        if found.scores[number - 1] < score or shape_of(mask).solidity < solidity:
            scene.weights[window][grown(mask, scene.diameter / 4)] = 0


def leave_ground_untaught(scene: Scene, where: Array) -> None:
    """Where the teacher may have missed something."""
    scene.weights[where & ~grown(scene.targets[..., INSIDE] > 0, scene.diameter / 5)] = 0
