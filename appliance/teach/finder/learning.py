"""Teaches a copy of an assay's own network to find the objects of labelled fields."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from appliance.assays.declaration import Assay
from appliance.errors import UsageError
from appliance.teach.finder.graph import read_net
from appliance.teach.finder.model import FACTS, Facts
from appliance.teach.finder.objections import check_count, check_fit, check_labels
from appliance.teach.finder.scenes import Scene, scenes_of
from appliance.teach.finder.sizing import with_sizes
from appliance.teach.finder.training import SEED, SHARDS, Training
from appliance.teach.finder.trial import best_score, f1_at, unmarked_clumps, usual_score
from appliance.teach.labelled import LabelledField
from appliance.vision.maps import CORE, INSIDE, SIZE
from appliance.vision.network import MODELS, network_threads

_STEPS_A_ROUND = 120
_RATE = 0.02
# Cells that the shipped network mostly finds are learnt gently, or it would forget more than a few fields teach.
_STRANGE, _GENTLEST = 0.3, 0.15  # what its F1 lacks, for the full rate; and the least share of that rate
_HELD_OUT, _HELD_OUT_ALONE = 0.3, 0.4  # of the objects, at most


def learn_finder(
    assay: Assay[Any],
    fields: Sequence[LabelledField],
    *,
    effort: float = 1.0,
    after_step: Callable[[int, int], None] = lambda done, total: None,
) -> bytes:
    """The finder's file. Time and memory are bounded whatever the fields, and `effort` scales the time.

    Two rounds of steps leave some fields out, on which the least score is chosen. The third learns from all.
    """
    if (trunk := assay.trunk) is None:
        raise UsageError(f"{assay.name} cannot be taught to find objects")
    fields = [each for each in fields if each.is_complete]
    check_labels(fields, trunk.working_diameter)
    fields = with_sizes(fields)
    scenes = scenes_of(assay, trunk, fields, np.random.default_rng(SEED))
    outlined = [each for each in scenes if each.ids is not None or not len(each.boxes)]
    outlines = 2 * _objects(outlined) > _objects(scenes)
    scenes = outlined if outlines else scenes
    check_count(_objects(scenes))
    maps = (INSIDE, CORE, SIZE) if outlines else (*trunk.marks, None)
    net = read_net(MODELS / trunk.model / "model.onnx").with_maps(maps)
    steps, held_out = max(1, round(effort * _STEPS_A_ROUND)), _held_out(scenes)
    taught = [number for number in range(len(scenes)) if number not in held_out]

    with threadpool_limits(1), ThreadPoolExecutor(min(SHARDS, network_threads())) as pool:
        start = partial(Training, net, trunk=trunk, pool=pool, outlines=outlines)
        rate, is_strange = _RATE, False
        if not outlines:
            shipped = start(scenes).tried()[1]
            scenes = [replace(each, unsure=discs) for each, discs in zip(scenes, unmarked_clumps(shipped), strict=True)]
            lacking = 1 - f1_at(shipped, best_score(shipped))
            rate, is_strange = rate * min(max(lacking / _STRANGE, _GENTLEST), 1), lacking >= _STRANGE
        training = start(scenes)

        def run_round(first_rate: float, last_rate: float) -> None:
            training.run(steps, first_rate * rate, last_rate * rate, lambda: after_step(training.steps_done, 3 * steps))

        training.use(taught)
        run_round(1, 0.6)
        training.use(taught, training.tried()[1])
        run_round(0.6, 0)
        trials = training.tried()[1]
        unseen = [trials[number] for number in held_out]
        training.use(range(len(scenes)), trials)
        run_round(0.5, 0)
        model, trials = training.tried()

    least_score = best_score(unseen, trials)
    check_fit(trials, least_score)
    sizes_um = [each.diameter_um for each in scenes if each.diameter_um]
    facts = Facts(
        assay=assay.name,
        outlines=outlines,
        working_diameter=trunk.working_diameter,
        diameter_px=float(np.quantile([each.diameter_px for each in scenes], 0.5, method="nearest")),
        diameter_um=float(np.median(sizes_um)) if sizes_um else None,
        least_score=round(least_score, 3),
        usual_score=round(usual_score(unseen or trials, least_score), 3),
        held_out_f1=round(f1_at(unseen, least_score), 3) if unseen else None,
        fields=len(scenes),
        objects=_objects(scenes),
        is_strange=is_strange,
    )
    model.metadata_props.add(key=FACTS, value=facts.model_dump_json())
    content: bytes = model.SerializeToString()
    return content


def _objects(scenes: Sequence[Scene]) -> int:
    return sum(len(each.boxes) for each in scenes)


def _held_out(scenes: Sequence[Scene]) -> list[int]:
    """Whole specimens if there are several, else single fields, and none if even one is too large a share."""
    by_group = [
        [n for n, each in enumerate(scenes) if each.group == name] for name in dict.fromkeys(s.group for s in scenes)
    ]
    for units in (by_group, [[number] for number in range(len(scenes))]):
        chosen: list[int] = []
        for unit in units:
            most = (_HELD_OUT if chosen else _HELD_OUT_ALONE) * _objects(scenes)
            if _objects([scenes[number] for number in chosen + unit]) <= most:
                chosen += unit
        if _objects([scenes[number] for number in chosen]):
            return chosen
    return []
