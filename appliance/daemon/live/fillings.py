"""Keeps samples in step with the simulator, which fills its chamber anew from time to time."""

from appliance.daemon.bench import Bench
from appliance.daemon.sample_desk import SampleDesk
from appliance.simulation.stage import StageState
from appliance.store import samples
from appliance.store.database import Writer, reading
from appliance.store.fields import PROGRAM


class Fillings:
    """A sample never spans two fillings. With `opens_samples`, as in the demo, each filling gets one."""

    def __init__(self, bench: Bench, writer: Writer, desk: SampleDesk, *, opens_samples: bool) -> None:
        self._bench = bench
        self._writer = writer
        self._desk = desk
        self.opens_samples = opens_samples
        self._filling: int | None = None
        self._opened = 0

    def follow(self, stage: StageState) -> None:
        if stage.filling == self._filling:
            return
        with reading(self._writer.folder) as db:
            sample = samples.collecting(db)
            known = {"chamber": stage.chamber, "dilution": stage.dilution}
            recipe = self._bench.recipe(db, settings=known) if self.opens_samples else None
        if recipe:
            self._opened += 1
            truth = f"It truly holds {stage.cells_per_ml:,.0f} cells/mL, {stage.viability:.0%} of them live."
            details = {"name": f"Simulated sample {self._opened}", "notes": truth}
            self._desk.create(details, recipe, PROGRAM, collect=True)
        elif sample and sample.pool.pooled:
            self._desk.collect(sample.id, collecting=False, side=None)
        self._filling = stage.filling
