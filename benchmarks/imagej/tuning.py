"""Tunes the macro on each set's `train` part and rewrites recipes.json: `python -m benchmarks.imagej.tuning`."""

import argparse
import json
import random
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np

from appliance.evaluation.dataset import LabelledImage
from appliance.evaluation.detection import tally
from appliance.evaluation.label_masks import labelled_objects
from appliance.evaluation.outlines import OutlineTally, outline_scores, tally_outlines
from benchmarks.bench import Bench, read_pixels
from benchmarks.imagej.running import ANY_AREA, ImageJ, Recipe, warm_imagej

RECIPES = Path(__file__).with_name("recipes.json")
COUNTING_SETS = ("trypan-insect", "blood-neubauer", "livedead-tiles", "trypan-mixed")
NUCLEI_SETS = ("nuclei-dsb2018", "hep2-i3a-fields")

_METHODS = ("Default", "Otsu", "Triangle", "Li", "Huang", "Yen", "Moments", "Mean")
_STEPS = {
    "threshold": (*_METHODS, "8", "12", "18", "27", "40", "60", "90"),
    "opening": (0, 2, 4, 6, 9),
    "blur": (0, 1, 2, 3, 5),
    "background": (0, 10, 25, 50, 100),
    "closing": (0, 1, 2, 4),
    "channel": ("grey", "red", "green", "blue", "saturation"),
    "objects": ("bright", "dark", "edged"),
    "fill_holes": (True, False),
    "watershed": (True, False),
}
_LIMITS = {
    "least_area": (10, 20, 35, 50, 75, 110, 160, 240, 360, 540, 800, 1200),
    "least_circularity": (0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85),
    "most_area": (300, 500, 800, 1300, 2000, 3500, 6000, 12000, ANY_AREA),
}
_PASSES = 3
_SEARCH_PIXELS, _SEARCH_IMAGES = 6e6, 30
_FINAL_PIXELS, _FINAL_IMAGES, _FINALISTS = 20e6, 120, 3
_HOPELESS = 0.05  # so far behind in F1 on a quarter of the images, a recipe is not run on the rest

Counts = Callable[[Sequence[bool]], tuple[int, int]]


@dataclass(frozen=True)
class _Seen:
    """One image under one recipe without limits. `counts` gives the matched, and the found plus the labelled."""

    areas: np.ndarray
    circularities: np.ndarray
    counts: Counts

    def within(self, limits: Recipe) -> tuple[int, int]:
        sized = (limits.least_area <= self.areas) & (self.areas <= limits.most_area)
        return self.counts(tuple((sized & (self.circularities >= limits.least_circularity)).tolist()))


class _Trials:
    """Limits only choose among particles, so each recipe gets its best ones without ImageJ running again."""

    def __init__(self, imagej: ImageJ, images: Sequence[LabelledImage]) -> None:
        self._imagej, self._images = imagej, images
        self.pixels = [read_pixels(image.path) for image in images]
        self._seen, self.scored, self._labelled = cache(self._see), cache(self._score), cache(self._outlines)

    def images_within(self, pixels: float, most: int) -> int:
        return min(
            most, int(np.searchsorted(np.cumsum([each.shape[0] * each.shape[1] for each in self.pixels]), pixels))
        )

    def _score(self, recipe: Recipe, images: int) -> tuple[float, Recipe]:
        """F1 on the first so many images, and the recipe with the limits that give it."""
        seen = [self._seen(recipe, number) for number in range(images)]

        def f1(limited: Recipe) -> float:
            matched, both = np.sum([each.within(limited) for each in seen], axis=0)
            return float(2 * matched / max(both, 1))

        for name in (*_LIMITS, "least_area"):
            recipe = max((replace(recipe, **{name: value}) for value in _LIMITS[name]), key=f1)
        return f1(recipe), recipe

    def _outlines(self, number: int):
        return labelled_objects(self._images[number], None, crop=False)

    def _see(self, recipe: Recipe, number: int) -> _Seen:
        image = self._images[number]
        found = self._imagej.find(self.pixels[number], recipe, outlines=image.boxes is None)
        outlined = None if found.ids is None else tally_outlines(found.objects, found.ids, *self._labelled(number))
        objects = found.objects

        def counts(kept: Sequence[bool]) -> tuple[int, int]:
            if outlined:
                scores = outline_scores([OutlineTally(list(compress(outlined.finds, kept)), outlined.labelled, 0)])
                return scores["matched"], scores["found"] + scores["labelled"]
            boxed = tally(list(compress(objects, kept)), image.boxes, image.labels)
            return boxed.matched, boxed.found + boxed.labelled

        return _Seen(found.areas, found.circularities, cache(counts))


def tune(imagej: ImageJ, images: Sequence[LabelledImage]) -> dict[str, object]:
    """From the best of a few usual recipes, one step is changed at a time; more images choose among the best."""
    trials = _Trials(imagej, random.Random(0).sample(images, min(len(images), _FINAL_IMAGES)))
    some, more = (
        trials.images_within(_SEARCH_PIXELS, _SEARCH_IMAGES),
        trials.images_within(_FINAL_PIXELS, _FINAL_IMAGES),
    )
    few, is_colour = -(-some // 4), trials.pixels[0].ndim == 3
    kinds = _STEPS["objects"] if is_colour else ("bright",)
    starts = [Recipe(objects=kind, threshold=method, opening=2) for kind in kinds for method in ("Otsu", "Triangle")]
    scores = {recipe: trials.scored(recipe, some)[0] for recipe in starts}
    tried = set(starts)
    for name in [name for name in _STEPS if is_colour or name not in ("channel", "objects")] * _PASSES:
        best = max(scores, key=scores.get)
        for recipe in (replace(best, **{name: value}) for value in _STEPS[name]):
            tried.add(recipe)
            if trials.scored(recipe, few)[0] > trials.scored(best, few)[0] - _HOPELESS:
                scores[recipe] = trials.scored(recipe, some)[0]
    finalists = sorted(scores, key=scores.get, reverse=True)[:_FINALISTS]
    f1, recipe = max((trials.scored(each, more) for each in finalists), key=lambda scored: scored[0])
    return {"recipe": asdict(recipe), "train_f1": round(f1, 3), "train_images": more, "recipes_tried": len(tried)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.imagej.tuning", description=__doc__)
    parser.add_argument("sets", nargs="*", default=COUNTING_SETS + NUCLEI_SETS, metavar="SET")
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[3] / "shared")
    options = parser.parse_args()
    with warm_imagej() as warm:
        for set_name in options.sets:
            tuned = {set_name: tune(warm, Bench(options.shared).images(set_name, "train"))}
            RECIPES.write_text(json.dumps(json.loads(RECIPES.read_text()) | tuned, indent=2, sort_keys=True) + "\n")
            print(tuned, flush=True)
