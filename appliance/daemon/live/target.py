"""Where live fields go just now, and how they are analysed, as the database has it."""

import time
from collections.abc import Hashable
from dataclasses import dataclass

from sqlite_utils import Database

from appliance.daemon.bench import Bench
from appliance.live.advice import Advice, advise, advise_on_goal
from appliance.live.scale import scale_from
from appliance.pipeline import Analyser, Result
from appliance.sources.arrival import LIVE_SOURCES
from appliance.store import fields, samples
from appliance.store.database import Writer, reading
from appliance.store.samples import Sample

FRESH_S = 2.0  # a sample also stops collecting by the clock, with no write


@dataclass(frozen=True)
class Target:
    """`taken` holds the camera's fields of the sample's present side, by id.

    Those left out are among them, or a bad field would be taken again at once.
    A collecting sample that holds only files is `of_files` and not the `sample`: the camera neither works for it
    nor adds to it, until a person captures a field.
    """

    sample: Sample | None
    analyser: Analyser
    taken: dict[Hashable, Result]
    on_other_side: int
    of_files: Sample | None = None

    @property
    def place(self) -> tuple[int, int] | None:
        return (self.sample.id, self.sample.side) if self.sample else None


class TargetReader:
    """For one thread. It gives the very same target until something that concerns it changes."""

    def __init__(self, bench: Bench, writer: Writer) -> None:
        self._bench = bench
        self._writer = writer
        self._revision, self._read_s = 0, 0.0
        self._basis: object = None
        self._target: Target | None = None
        self._loaded: dict[tuple[int, int], Result] = {}

    def read(self) -> Target:
        revision, now_s = self._writer.revision, time.monotonic()
        if self._target is None or revision != self._revision or now_s > self._read_s + FRESH_S:
            with reading(self._writer.folder) as db:
                sample = samples.collecting(db)
                recipe = sample or self._bench.recipe(db)
                if self._target is None or recipe != self._basis:
                    self._target, self._basis = self._load(db, sample, self._bench.analyser(recipe)), recipe
            self._revision, self._read_s = revision, now_s
        return self._target

    def _load(self, db: Database, sample: Sample | None, analyser: Analyser) -> Target:
        listed = fields.listed(db, samples.field_ids(db, sample.id)) if sample else []
        sides = {(each["id"], each["revision"]): each["side"] for each in listed if each["source"] in LIVE_SOURCES}
        self._loaded = {key: self._loaded.get(key) or fields.load_result(db, key[0]) for key in sides}
        taken: dict[Hashable, Result] = {
            key[0]: result for key, result in self._loaded.items() if sample and sides[key] == sample.side
        }
        if listed and not sides:
            return Target(None, analyser, {}, 0, of_files=sample)
        if analyser.pixel_size is None and (sampling := analyser.assay.sampling):
            scale = scale_from(self._loaded.values(), sampling.extent)
            analyser = Analyser(analyser.assay, analyser.method, analyser.settings, scale)
        return Target(sample, analyser, taken, len(sides) - len(taken))


def advice_for(sample: Sample, bench: Bench, precision: float) -> Advice | None:
    """None for an assay that neither has a goal nor counts a suspension."""
    if bench.assay_named(sample.assay).sampling:
        return advise(sample.pool.summary, sample.settings.get("dilution"), precision)
    return advise_on_goal(sample.pool.progress, sample.side) if sample.pool.progress else None
