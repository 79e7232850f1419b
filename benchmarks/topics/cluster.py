"""What an image costs on a Dask cluster on loopback, and a million images worked out from that."""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import dask
from distributed import Client, LocalCluster

from benchmarks.archives import SETS, archive, processor_seconds, timed_analyze
from benchmarks.bench import Bench
from benchmarks.figures import COUNT, MILLISECONDS, Figure, Table

FILES, FEW = 150, 10  # a run of a few is subtracted, and with it the start
_IDLE_S = 10
_HOURS_A_MILLION = 1e6 / 3600
_LOOPBACK = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}


def measure(bench: Bench) -> list[Table]:
    dask.config.set({"distributed.worker.profile.enabled": False})  # as the manual has it
    with LocalCluster(n_workers=2, threads_per_worker=1, **_LOOPBACK) as cluster, Client(cluster) as client:
        idling = _idling(client)
        return [_costs(bench, name, client, idling) for name in SETS]


def _idling(client: Client) -> float:
    """The share of a core that the scheduler takes with no work. It goes by the clock, and not by the image."""
    before = client.run_on_scheduler(time.thread_time)
    time.sleep(_IDLE_S)
    return (client.run_on_scheduler(time.thread_time) - before) / _IDLE_S


def _costs(bench: Bench, name: str, client: Client, idling: float) -> Table:
    workers = list(client.run(os.getpid).values())

    def spent(folder: Path) -> tuple[float, float, float]:
        """By the workers, the command and the scheduler."""
        before = sum(processor_seconds(workers).values()), client.run_on_scheduler(time.thread_time)
        run = timed_analyze(name, folder, "--scheduler", client.scheduler.address)
        scheduler = client.run_on_scheduler(time.thread_time) - before[1] - idling * run.seconds
        return sum(processor_seconds(workers).values()) - before[0], run.processor_seconds, scheduler

    with TemporaryDirectory() as scratch:
        few, many = (archive(bench, name, files, Path(scratch, str(files))) for files in (FEW, FILES))
        spread = timed_analyze(name, few, "--scheduler", client.scheduler.address)
        is_identical = spread.results == timed_analyze(name, few).results
        worker, command, scheduler = ((a - b) / (FILES - FEW) for a, b in zip(spent(many), spent(few), strict=True))
        megabytes = sum(each.stat().st_size for each in many.iterdir()) / FILES / 1e6
    figures = [
        Figure("a worker", 1000 * worker, MILLISECONDS, note="identical results" if is_identical else "RESULTS DIFFER"),
        Figure("the command", 1000 * command, MILLISECONDS, note=f"files of {megabytes:.2f} MB"),
        Figure("the scheduler", 1000 * scheduler, MILLISECONDS, note=f"beside {idling:.1%} of a core when idle"),
        Figure("a million images", _HOURS_A_MILLION * worker, "{:.1f} core-hours"),
        Figure("cores that one command keeps busy", worker / max(command, scheduler), COUNT),
        Figure("a million images on those", _HOURS_A_MILLION * max(command, scheduler), "{:.1f} hours"),
    ]
    return Table(f"Processor time an image on a cluster: {name} (val, repeated), with --json", figures)
