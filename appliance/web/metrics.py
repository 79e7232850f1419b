"""`/metrics`, for Prometheus. No label holds the name of a file, a sample or a person."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, get_args

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from appliance import __version__
from appliance.daemon.health.drift import MEASURES
from appliance.daemon.health.problems import troubles_of
from appliance.daemon.live.loop import LiveLoop
from appliance.daemon.station import Station
from appliance.store import outbox, totals
from appliance.store.alerts import Kind
from appliance.store.data_folder import DataFolder
from appliance.store.database import STORAGE_ERRORS, reading
from appliance.web.api.common import TheStation

router = APIRouter(include_in_schema=False)


@router.get("/metrics")
def metrics(station: TheStation) -> Response:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_StationCollector(station))
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _StationCollector(Collector):
    def __init__(self, station: Station) -> None:
        self._station = station

    def collect(self) -> Iterator[Metric]:
        yield from _of_daemon(self._station)
        if self._station.live:
            yield from _of_camera(self._station.live)
        with suppress(*STORAGE_ERRORS):  # the rest is wanted most when the data folder is lost
            yield from _of_store(self._station)


def _of_daemon(station: Station) -> Iterator[Metric]:
    kinds, sources = Counter(each.kind for each in troubles_of(station)), station.source_statuses()
    yield _by(["version"], "info", "Always 1.", {(__version__,): 1})
    yield _by(["kind"], "problems", "What is wrong now.", {(each,): kinds[each] for each in get_args(Kind)})
    yield _gauge("stalled_parts", "Parts whose work no longer advances.", len(station.monitor.stalled()))
    up = {(each.name,): each.state == "running" for each in sources}
    yield _by(["folder"], "folder_up", "1 while its images are being taken.", up)
    yield _by(["folder"], "files_waiting", "Files seen and not yet taken.", {(e.name,): e.waiting for e in sources})


def _of_camera(live: LiveLoop) -> Iterator[Metric]:
    yield _gauge("camera_up", "1 while the camera is live.", live.setup.camera.status.state == "live")
    yield CounterMetricFamily("scopeside_frames_analysed", "Live frames since the start.", live.analysed)


def _of_store(station: Station) -> Iterator[Metric]:
    disk = shutil.disk_usage(station.folder.images)
    yield _gauge("disk_free_bytes", "Room left on the data folder's disk.", disk.free)
    yield _gauge("disk_size_bytes", "The size of that disk.", disk.total)
    yield _gauge("database_bytes", "The size of the database.", station.folder.database.stat().st_size)
    counted = _counted(station.folder, station.writer.revision)
    yield _by(["assay", "status"], "stored_results", "Results that are listed now.", counted)
    with station.reading() as db:
        newest, last_at, waiting = totals.newest_result(db), totals.last_result_at(db), outbox.count_waiting(db)
    yield CounterMetricFamily("scopeside_results", "Results ever stored in this data folder.", newest)
    if last_at:
        yield _gauge("last_result_timestamp_seconds", "When the newest result was stored.", last_at.timestamp())
    yield _gauge("webhook_waiting", "Samples' messages that are not delivered yet.", waiting)
    yield _gauge("slide_jobs", "Whole slides that wait or are being analysed.", len(station.job_statuses()))
    trends = (trend for course in station.monitor.trends.courses() for trend in course.trends)
    drifting = Counter(each.key for each in trends if each.state == "drifting")
    by_measure = {(each.key,): drifting[each.key] for each in MEASURES}
    yield _by(["measure"], "drifting_instruments", "Instruments that the health page flags.", by_measure)


@lru_cache(maxsize=1)
def _counted(folder: DataFolder, revision: int) -> dict[tuple[str, str], int]:
    with reading(folder) as db:
        return totals.results_by_assay_and_status(db)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"scopeside_{name}", meaning, value)


def _by(labels: list[str], name: str, meaning: str, values: Mapping[Any, float]) -> Metric:
    family = GaugeMetricFamily(f"scopeside_{name}", meaning, labels=labels)
    for label_values, value in values.items():
        family.add_metric(label_values, value)
    return family
