"""The daemon's parts, put together and running: a thread for each source."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from threading import Event, Thread

from sqlite_utils import Database

from appliance.config.storage import Storage
from appliance.daemon.bench import Bench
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
from appliance.daemon.reference_desk import ReferenceDesk
from appliance.daemon.sample_desk import SampleDesk
from appliance.daemon.staging_desk import StagingDesk
from appliance.daemon.whole_slides.keeper import SlideKeeper
from appliance.daemon.whole_slides.queue import SlideQueue
from appliance.daemon.whole_slides.status import JobStatus
from appliance.errors import ScopesideError
from appliance.pipeline import Analyser
from appliance.sources.arrival import Arrival, Source, SourceStatus, Stamp
from appliance.sources.camera import CameraSpec
from appliance.store import captures, erasing
from appliance.store.data_folder import DataFolder
from appliance.store.database import STORAGE_ERRORS, Writer, open_writer, reading

RETRY_S = 2

log = logging.getLogger(__name__)


class Station:
    def __init__(self, analyser: Analyser, writer: Writer, *, simulated: bool, storage: Storage) -> None:
        self.folder = writer.folder
        self.simulated = simulated
        self.bench = Bench(analyser, writer.folder)
        self.writer = writer = GradingWriter(writer, self.bench)
        self.courier = Courier(writer)
        self.samples = SampleDesk(self.bench, writer, self.courier)
        self.fields = FieldDesk(self.bench, writer)
        self.references = ReferenceDesk(self.bench, writer)
        self.staging = StagingDesk(self.bench, writer)
        self._stop = Event()
        self.intake = Intake(self.bench, writer, self._stop)
        self.slide_queue = SlideQueue(self.bench, writer, self.intake)
        self.slide_keeper = SlideKeeper(self.bench, writer, self.intake, self.slide_queue)
        self.housekeeper = Housekeeper(self.bench, writer, storage)
        self.models = ModelDesk(self.bench, writer, self.intake)
        self.monitor = Monitor(self)
        self.live: LiveLoop | None = None
        self._threads: dict[Source, Thread] = {}
        self._faults: dict[Source, str] = {}

    def reading(self) -> AbstractContextManager[Database]:
        return reading(self.folder)

    def taken_files(self) -> dict[bytes, Stamp]:
        with self.reading() as db:
            return captures.taken_files(db)

    def start(self, source: Source) -> None:
        self._threads[source] = Thread(target=self._run, args=[source], name=source.status().kind)
        self._threads[source].start()

    def start_camera(self, spec: CameraSpec, *, always_analyse: bool = False, opens_samples: bool = False) -> None:
        """`opens_samples` gives each filling of the simulator's chamber a sample."""
        setup = CameraSetup(spec, self.writer)
        self.writer.exposure = lambda: exposure_in_words(setup)
        self.live = LiveLoop(
            setup,
            TargetReader(self.bench, self.writer),
            Collector(self.bench, self.intake, setup),
            Fillings(self.bench, self.writer, self.samples, opens_samples=opens_samples),
            always_analyse=always_analyse,
        )
        self.live.start()

    def stop(self) -> None:
        self._stop.set()
        self.slide_queue.stop()
        self.slide_keeper.stop()
        self.courier.stop()
        self.staging.stop()
        self.monitor.stop()
        self.models.stop()
        self.housekeeper.stop()
        if self.live:
            self.live.stop()
        for thread in self._threads.values():
            thread.join()

    def job_statuses(self) -> list[JobStatus]:
        copying = self.slide_keeper.statuses()  # first, so that one which becomes a job just now is not missed
        with self.reading() as db:
            return self.slide_queue.statuses(db) + copying

    def source_statuses(self) -> list[SourceStatus]:
        return [
            replace(source.status(), state="paused", problem=fault)
            if (fault := self._faults.get(source))
            else source.status()
            for source in self._threads
        ]

    def stalled(self) -> list[str]:
        """The sources whose threads have stopped advancing. One that waits for a folder or for room still advances."""
        return []

    def _run(self, source: Source) -> None:
        def take(arrival: Arrival) -> None:
            self.housekeeper.check_room()
            if not self.slide_keeper.offer(arrival):
                self.intake.take(arrival)
            self._faults.pop(source, None)

        while not self._stop.is_set():
            try:
                source.run(take, self._stop)
            except Exception as error:
                if source not in self._faults:
                    log.exception("taking images is paused")
                storage = isinstance(error, STORAGE_ERRORS)
                cause = "the data folder cannot be written" if storage else "of a fault in Scopeside"
                self._faults[source] = f"New images wait, because {cause}: {error}. It keeps trying."
                self._stop.wait(RETRY_S)


@contextmanager
def open_station(
    folder: DataFolder, analyser: Analyser, *, simulated: bool = False, storage: Storage = Storage()
) -> Iterator[Station]:
    if simulated and folder.root.resolve() == DataFolder.default().root.resolve():
        raise ScopesideError(f"{folder.root} is the folder for real results; give simulated ones another --data")
    with open_writer(folder) as writer:
        with reading(folder) as db:
            sources = captures.sources(db)
        if any((source == "simulator") != simulated for source in sources):
            held = "real" if simulated else "simulated"
            raise ScopesideError(f"{folder.root} holds {held} results, which are kept apart; choose another --data")
        erasing.erase_images(writer)
        station = Station(analyser, writer, simulated=simulated, storage=storage)
        try:
            station.slide_keeper.start()
            station.slide_queue.start()
            station.housekeeper.start()
            station.models.start()
            station.monitor.start()
            yield station
        finally:
            station.stop()
