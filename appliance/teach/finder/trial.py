"""What a finder in training gets right and wrong in the scenes, and the least score that suits it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from appliance.evaluation.detection import UNBOXED_CLUMP
from appliance.imaging.frame import Array
from appliance.teach.finder.marks import CENTRE, Marks, marks_in
from appliance.teach.finder.scenes import Scene, at_working_scale
from appliance.vision.clumps import clump_sizes
from appliance.vision.instances import enlarged, find_blobs
from appliance.vision.maps import Run, predict

_SCORES = np.linspace(0.2, 0.95, 31)
_NEARLY_AS_GOOD = 0.01  # in F1
_IN_A_CLUMP, _FAMILIAR = 0.2, 0.8  # a score, and the share of the marked objects that reach it


@dataclass(frozen=True)
class Trial:
    """`hits` has for each mark the labelled object that it found, or -1. Surer marks choose first."""

    scene: Scene
    marks: Marks
    hits: Array

    def mistakes(self, least_score: float) -> Array:
        """The places of false marks and of missed objects."""
        kept = self.marks.scores >= least_score
        missed = np.delete(self.scene.centres, self.hits[kept & (self.hits >= 0)], axis=0)
        return np.vstack([self.marks.centres[kept & (self.hits < 0)], missed[_is_within(self.scene, missed)]])


def trial_of(network: Run, scene: Scene, working_diameter: float, *, outlines: bool) -> Trial:
    pixels, scale = at_working_scale(scene, working_diameter)
    maps = predict(pixels, scene.prepare, network)
    if outlines:
        blobs = find_blobs(maps)
        found, _ = enlarged(blobs.only(blobs.areas >= (working_diameter / 10) ** 2), *scene.pixels.shape[1::-1])
        marks = Marks(found.boxes[:, :2] + found.boxes[:, 2:] / 2, found.boxes[:, 2:], found.scores)
    else:
        marks = marks_in(maps, CENTRE, working_diameter, scale)
    hits, is_free = np.full(len(marks.scores), -1), np.ones(len(scene.boxes), bool)
    centres, radii = scene.centres, scene.boxes[:, 2:] / 2
    for index in np.argsort(-marks.scores, kind="stable") if len(centres) else ():
        distances = np.where(is_free, (np.abs(centres - marks.centres[index]) / radii).max(axis=1), np.inf)
        if distances[nearest := distances.argmin()] <= 1:
            hits[index], is_free[nearest] = nearest, scene.merged[nearest]
    is_judged = np.ones(len(hits), bool)
    for x, y, radius in scene.unsure:
        is_judged &= (hits >= 0) | (np.hypot(*(marks.centres - (x, y)).T) > radius)
    return Trial(scene, marks[is_judged], hits[is_judged])


def f1_at(trials: Sequence[Trial], least_score: float) -> float:
    kept = np.concatenate([each.hits[each.marks.scores >= least_score] for each in trials])
    labelled = sum(int(np.count_nonzero(_is_within(each.scene, each.scene.centres))) for each in trials)
    return min(2 * int(np.count_nonzero(kept >= 0)) / max(len(kept) + labelled, 1), 1)


def best_score(*runs: Sequence[Trial]) -> float:
    """Of the least scores that do about best over these runs, the nearest to half that F1 (Lipton et al. 2014).

    That suits true chances. A higher one suits the fields at hand, and loses the cells of a new specimen.
    """
    f1 = np.mean([[f1_at(trials, score) for score in _SCORES] for trials in runs if trials], axis=0)
    good = _SCORES[f1 >= f1.max() - _NEARLY_AS_GOOD]
    return float(good[np.abs(good - f1.max() / 2).argmin()])


def usual_score(trials: Sequence[Trial], least_score: float) -> float:
    scores = np.concatenate([each.marks.scores[each.marks.scores >= least_score] for each in trials])
    return float(np.median(scores)) if len(scores) else least_score


def unmarked_clumps(trials: Sequence[Trial]) -> list[list[tuple[float, float, float]]]:
    """For each scene, discs on the unmarked members of large clumps, which labellers often pass over.

    The trials are the shipped network's, and say nothing unless it knows these objects.
    """
    found = sum(np.count_nonzero(each.hits[each.marks.scores >= _IN_A_CLUMP] >= 0) for each in trials)
    is_familiar = found > _FAMILIAR * sum(len(each.scene.boxes) for each in trials)
    clumps = []
    for trial in trials:
        is_seen = np.asarray((trial.marks.scores >= _IN_A_CLUMP) & is_familiar)
        seen = trial.marks[is_seen]
        unmarked = seen[(trial.hits[is_seen] < 0) & (clump_sizes(seen.centres, seen.sizes) >= UNBOXED_CLUMP)]
        clumps.append([(x, y, size) for (x, y), size in zip(unmarked.centres, unmarked.sizes, strict=True)])
    return clumps


def _is_within(scene: Scene, places: Array) -> Array:
    return np.asarray(((places >= 0) & (places < scene.pixels.shape[1::-1])).all(axis=1))
