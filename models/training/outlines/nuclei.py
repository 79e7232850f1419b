"""What nuclei-net learns from."""

from pathlib import Path

from numpy.random import Generator

from appliance.assays.nuclei.channel import fluorescent_channels
from appliance.imaging.depth import finite
from appliance.vision.network import Network
from models.training.outlines import hep2
from models.training.outlines.crops import Source
from models.training.outlines.fluorescent import RECIPE, empty_scene, fluorescent_scene
from models.training.outlines.lab import LabField
from models.training.outlines.scene import Scene, examples

__all__ = ["RECIPE", "lab_scene", "sources"]


def sources(data: Path, teacher: Network | None, rng: Generator) -> list[Source]:
    return [
        Source(bowl_scenes(data), 0.86, size=1.1, paired=0.1),
        Source(hep2.field_scenes(data), 0.09),
        Source([empty_scene(rng) for _ in range(80)], 0.05),
    ]


def lab_scene(field: LabField) -> Scene:
    channels, nuclear = fluorescent_channels(field.frame, field.settings.channel)
    return fluorescent_scene(finite(channels[nuclear]), field.ids, field.diameter)


def bowl_scenes(data: Path) -> list[Scene]:
    """Crowded pictures come up more often, as they hold more of the nuclei."""
    scenes = [fluorescent_scene(each.pixels(), each.mask("masks")) for each in examples(data, "nuclei-dsb2018")]
    return [scene for scene in scenes for _ in range(1 + min(len(scene.spots) // 25, 3))]
