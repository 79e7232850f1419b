"""The daemon's parts, put together and running: a thread for each source."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import Event, Thread

from sqlite_utils import Database

from appliance.config.storage import Storage
from appliance.daemon.attempts import Attempts
from appliance.daemon.bench import Bench
from appliance.daemon.conveyor import Conveyor
from appliance.daemon.courier import Courier
from appliance.daemon.exposure import exposure_in_words
from appliance.daemon.field_desk import FieldDesk
from appliance.daemon.grading import GradingWriter
from appliance.daemon.health.monitor import Monitor
from appliance.daemon.housekeeping import Housekeeper
from appliance.daemon.intake import Intake
from appliance.daemon.live.collector import Collector
from appliance.daemon.live.fillings import Fillings
from appliance.daemon.live.loop import LiveLoop
from appliance.daemon.live.setup import CameraSetup
from appliance.daemon.live.target import TargetReader
from appliance.daemon.model_desk import ModelDesk
from appliance.daemon.outputs import OutputFolder
from appliance.daemon.reference_desk import ReferenceDesk
from appliance.daemon.sample_desk import SampleDesk
from appliance.daemon.spare_cores import SpareCores
from appliance.daemon.staging_desk import StagingDesk
from appliance.daemon.whole_slides.keeper import SlideKeeper
from appliance.daemon.whole_slides.queue import SlideQueue
from appliance.daemon.whole_slides.status import JobStatus
from appliance.errors import ScopesideError
from appliance.imaging.guard import interrupt_decoding
from appliance.pipeline import Analyser
from appliance.sources.arrival import Source, SourceStatus, Stamp
from appliance.sources.camera import CameraSpec
from appliance.store import captures, erasing
from appliance.store.data_folder import DataFolder
from appliance.store.database import STORAGE_ERRORS, Writer, open_writer, reading

STOP_S = 2.5

log = logging.getLogger(__name__)


class Station:
    def __init__(
        self, analyser: Analyser, writer: Writer, *, simulated: bool, storage: Storage, method_is_fixed: bool
    ) -> None:
        self.folder = writer.folder
        self.simulated = simulated
        self.bench = Bench(analyser, writer.folder, method_is_fixed=method_is_fixed)
        self.writer = writer = GradingWriter(writer, self.bench)
        self.courier = Courier(writer)
        self.samples = SampleDesk(self.bench, writer, self.courier)
        self.fields = FieldDesk(self.bench, writer)
        self.references = ReferenceDesk(self.bench, writer)
        self.staging = StagingDesk(self.bench, writer)
        self._stop = Event()
        self.housekeeper = Housekeeper(self.bench, writer, storage)
        self.intake = Intake(self.bench, writer, self._stop, self.housekeeper.check_room)
        self.slide_queue = SlideQueue(self.bench, writer, self.intake.filing)
        self.slide_keeper = SlideKeeper(self.bench, writer, self.intake, self.slide_queue)
        self.models = ModelDesk(self.bench, writer)
        self.monitor = Monitor(self)
        self.live: LiveLoop | None = None
        self._attempts = Attempts(self.folder.attempts)
        self._conveyors: list[Conveyor] = []
        self._outputs: dict[Path | None, OutputFolder] = {}
        self._threads: list[Thread] = []

    def reading(self) -> AbstractContextManager[Database]:
        return reading(self.folder)

    def taken_files(self) -> dict[bytes, Stamp]:
        with self.reading() as db:
            return captures.taken_files(db)

    def start(self, source: Source) -> None:
        takers = self.intake, SpareCores(self.bench), self.slide_keeper
        conveyor = Conveyor(source, self.writer, *takers, self._attempts, self.housekeeper.check_room, self._stop)
        if (output := source.folder.output) and output not in self._outputs:
            self._outputs[output] = OutputFolder(output, self.writer)
            self._in_thread(f"output to {output}", lambda: self._outputs[output].run(self._stop))
        self.models.hold(source.folder.assay, source.folder.method)
        self._conveyors.append(conveyor)
        self._in_thread(f"watching {source.name}", conveyor.run)

    def start_camera(
        self,
        spec: CameraSpec,
        *,
        always_analyse: bool = False,
        opens_samples: bool = False,
        beside_folder: bool = False,
    ) -> None:
        """`opens_samples` gives each filling of the simulator's chamber a sample. `beside_folder`: one is watched."""
        setup = CameraSetup(spec, self.writer)
        self.writer.exposure = lambda: exposure_in_words(setup)
        self.live = LiveLoop(
            setup,
            TargetReader(self.bench, self.writer),
            Collector(self.bench, self.intake, setup),
            Fillings(self.bench, self.writer, self.samples, opens_samples=opens_samples),
            always_analyse=always_analyse,
            beside_folder=beside_folder,
        )
        self.live.start()

    def stop(self) -> bool:
        """Whether all has ended. What has not within `STOP_S` is left behind, and is done again at the next start."""
        if self._stop.is_set():
            return not any(each.is_alive() for each in self._threads)
        self._stop.set()
        interrupt_decoding()
        deadline = time.monotonic() + STOP_S
        parts = self.slide_queue, self.slide_keeper, self.courier, self.monitor, self.models, self.housekeeper
        for part in (*parts, self.live):
            if part:
                self._in_thread(f"stopping {type(part).__name__}", part.stop)
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        self._attempts.withdraw()
        if busy := [each.name for each in self._threads if each.is_alive()]:
            log.warning("ending without waiting for: %s", ", ".join(busy))
        return not busy

    def job_statuses(self) -> list[JobStatus]:
        copying = self.slide_keeper.statuses()  # first, so that one which becomes a job just now is not missed
        with self.reading() as db:
            return self.slide_queue.statuses(db) + copying

    def source_statuses(self) -> list[SourceStatus]:
        """It touches no watched folder, and so never waits."""
        return [self._status_of(each) for each in self._conveyors]

    def stalled(self) -> list[str]:
        """The sources whose threads have stopped advancing. One that waits for a folder or for room still advances."""
        return [each.source.name for each in self._conveyors if each.source.pulse.is_stalled]

    def watched_protocols(self) -> set[str]:
        return {name for each in self._conveyors if (name := each.source.folder.protocol)}

    def _status_of(self, conveyor: Conveyor) -> SourceStatus:
        status, output = conveyor.source.status(), self._outputs.get(conveyor.source.folder.output)
        if (fault := conveyor.fault) and status.state == "running":
            return replace(status, state="paused", problem=fault)
        return replace(status, problem=status.problem or (output.problem if output else None))

    def _in_thread(self, name: str, work: Callable[[], None]) -> None:
        self._threads.append(Thread(target=work, name=name, daemon=True))
        self._threads[-1].start()


def check_kept_apart(folder: DataFolder, db: Database, *, simulated: bool) -> None:
    if any((source == "simulator") != simulated for source in captures.sources(db)):
        held = "real" if simulated else "simulated"
        raise ScopesideError(f"{folder.root} holds {held} results, which are kept apart; choose another --data")


@contextmanager
def open_station(
    folder: DataFolder,
    analyser: Analyser,
    *,
    simulated: bool = False,
    storage: Storage = Storage(),
    method_is_fixed: bool = False,
) -> Iterator[Station]:
    if simulated and folder.root.resolve() == DataFolder.default().root.resolve():
        raise ScopesideError(f"{folder.root} is the folder for real results; give simulated ones another --data")
    with open_writer(folder) as writer:
        with reading(folder) as db:
            check_kept_apart(folder, db, simulated=simulated)
        with suppress(*STORAGE_ERRORS):  # it must start on a full disk too
            erasing.erase_images(writer)
        station = Station(analyser, writer, simulated=simulated, storage=storage, method_is_fixed=method_is_fixed)
        try:
            station.slide_keeper.start()
            station.models.start()
            station.slide_queue.start()
            station.housekeeper.start()
            station.monitor.start()
            yield station
        finally:
            station.stop()
