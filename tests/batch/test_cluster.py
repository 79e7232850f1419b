"""`--scheduler`, with a real scheduler and real workers on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import dask
import numpy as np
import pytest
import tifffile
from distributed import Client, LocalCluster

from appliance.batch.cluster import workers
from appliance.batch.cluster.journal import Journal, cache_folder
from appliance.store.data_folder import DataFolder
from appliance.teach.lesson import Lesson, learn
from appliance.teach.shelf import Shelf
from appliance.vision.network import MODELS
from tests import blots, scans
from tests.batch.discs import DISCS
from tests.batch.traps import DEADLY, HELD, MODEL, PATIENCE_S, Field, contents, counts, results, wait_for
from tests.spots import picture, save
from tests.teach import dots

LOOPBACK = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}


@pytest.fixture(scope="module")
def client(installed):
    with (
        # Or the cluster closes a worker's nanny for good, if it is restarting 15 s after an earlier death.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}),
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=0, **LOOPBACK) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def on_cluster(client, monkeypatch):
    monkeypatch.setattr(workers, "ROLL_CALL_S", 0.05)
    monkeypatch.setattr(workers, "CONNECTING_S", PATIENCE_S)
    monkeypatch.setattr(workers, "FIRST_WORKER_S", PATIENCE_S)
    monkeypatch.setattr("appliance.batch.spreading.MOST_FILES", 24)
    client.wait_for_workers(2, PATIENCE_S)
    return "--scheduler", client.scheduler.address


def test_a_cluster_gives_what_one_process_gives(scopeside, on_cluster, tmp_path, monkeypatch):
    field, out = Field(tmp_path, range(8)), tmp_path / "out"
    tifffile.imwrite(field.images / "5.tif", np.stack([picture(2), picture(3)]))
    (field.images / "6.jpg").touch()
    monkeypatch.chdir(field.images)  # so the workers cannot find the files by their paths
    arguments = "analyze", "traps", ".", *field.arguments[3:], "--out", out, "--masks", out
    spread = scopeside(*arguments, *on_cluster)
    assert os.getpid() not in {process for _, process in field.counted()}
    written = contents(out)
    shutil.rmtree(out)
    alone = scopeside(*arguments, "--threads", 1)
    assert (spread.exit_code, results(spread.stdout), spread.stderr) == (1, results(alone.stdout), alone.stderr)
    assert written == contents(out)


def test_a_taught_method_travels_to_the_workers(scopeside, on_cluster, tmp_path):
    lesson = Lesson([dots.field(seed) for seed in range(4)], subject="classes", counts_as={"budding": "live"})
    Shelf(DISCS, DataFolder(tmp_path / "data")).save("lab", learn(DISCS, lesson))
    (tmp_path / "a.png").write_bytes(dots.encoded(dots.USUAL, 9))
    arguments = "analyze", "discs", tmp_path / "a.png", "--method", "lab", "--data", tmp_path / "data", "--json"
    before = sorted((tmp_path / "data").rglob("*"))
    (result,) = results(scopeside(*arguments, *on_cluster).stdout)
    assert tuple(each["label"] for each in result["objects"]) == dots.USUAL
    assert [result] == results(scopeside(*arguments).stdout)
    assert sorted((tmp_path / "data").rglob("*")) == before


def test_a_slides_objects_are_measured_by_the_workers(scopeside, on_cluster, tmp_path, monkeypatch):
    slide = scans.write_svs(tmp_path / "a.svs", blots.blot_pixels())
    (spread,), (alone,) = (
        results(scopeside("analyze", "blots", slide, "--json", *each).stdout) for each in (on_cluster, ())
    )
    assert os.getpid() not in [each["measures"].pop("process") for each in spread["objects"]]
    assert [each["measures"].pop("process") for each in alone["objects"]] == [os.getpid()] * 4
    assert spread == alone

    monkeypatch.setattr("appliance.batch.cluster.slides._looks_of", lambda path: [(1, 1)])
    (refused,) = results(scopeside("analyze", "blots", slide, "--json", *on_cluster).stdout)
    assert (refused["status"], "do not see this slide" in refused["error"]) == ("refused", True)


def test_an_interrupted_slide_keeps_what_was_measured(scopeside, on_cluster, tmp_path, monkeypatch):
    arguments = "analyze", "blots", scans.write_svs(tmp_path / "a.svs", blots.blot_pixels()), "--json", *on_cluster
    note, noted = Journal.note, []

    def note_and_stop_at_the_third(journal, key, value):
        note(journal, key, value)
        noted.append(key)
        if len(noted) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(Journal, "note", note_and_stop_at_the_third)
    assert scopeside(*arguments).exit_code == 130
    (result,) = results(scopeside(*arguments).stdout)
    assert sorted(each["measures"]["grey"] for each in result["objects"]) == [100, 100, 100, 120]
    assert sum(" crop " in key for key in noted) == 4
    assert not list(cache_folder().iterdir())


def test_an_interrupted_run_goes_on_and_does_again_only_what_has_changed(scopeside, on_cluster, tmp_path):
    field, out = Field(tmp_path, [1, 2, 3, 4, HELD]), tmp_path / "out"
    options = "--out", out, "--masks", out, *on_cluster
    (tmp_path / "shut").touch()
    one_at_a_time = "import appliance.batch.spreading as s; s.MOST_FILES = 1"
    with field.start(*options, before=one_at_a_time) as run:
        assert counts("".join(run.stdout.readline() for _ in range(4))) == [1, 2, 3, 4]
        field.holder()
        os.killpg(run.pid, signal.SIGINT)
        assert (run.wait(PATIENCE_S), run.stderr.read().strip()) == (130, "")
    (tmp_path / "shut").unlink()

    def analysed_again(*more):
        (tmp_path / "counted").write_text("")
        run = scopeside(*field.arguments, *more)
        return run, sorted(spots for spots, _ in field.counted())

    shutil.copytree(out, tmp_path / "interrupted")
    assert analysed_again(*options, "--set", "left_edge=20")[1] == [1, 2, 3, 4, HELD]
    shutil.copytree(tmp_path / "interrupted", out, dirs_exist_ok=True)

    modified = (changed := field.images / "1.png").stat().st_mtime_ns
    os.utime(save(changed, 6), ns=(modified, modified))
    (out / "2.png").write_bytes(b"torn")
    resumed, again = analysed_again(*options)
    assert (counts(resumed.stdout), again) == ([1, 6, 3, 4, HELD], [3, 6, HELD])
    written = contents(out)
    shutil.rmtree(out)
    assert results(resumed.stdout) == results(scopeside(*field.arguments, *options[:4]).stdout)
    assert written == contents(out)


def test_a_worker_with_another_model_is_refused_when_it_joins(scopeside, client, on_cluster, tmp_path, monkeypatch):
    field = Field(tmp_path, [HELD, *[1] * 40])
    (tmp_path / MODEL).mkdir()
    described = b"\x32\x01x"  # the field `doc_string`
    (tmp_path / MODEL / "model.onnx").write_bytes((MODELS / MODEL / "model.onnx").read_bytes() + described)
    (tmp_path / "shut").touch()
    told = []
    monkeypatch.setattr("appliance.cli.analyze._tell", told.append)
    code = f"import appliance.vision.network as n; n.MODELS = n.Path({str(tmp_path)!r})\n"
    code += "from distributed.cli.dask_worker import main; main()"
    options = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--no-nanny"

    def join():
        field.holder()
        with subprocess.Popen([sys.executable, "-c", code, on_cluster[1], *options]) as odd:
            try:
                wait_for(lambda: told)
            finally:
                (tmp_path / "shut").unlink()
                wait_for(lambda: len(field.counted()) == 41)
                odd.kill()
        return odd.pid

    with ThreadPoolExecutor(1) as beside:
        joining = beside.submit(join)
        run = scopeside(*field.arguments, *on_cluster)
    assert (run.exit_code, counts(run.stdout)) == (0, [HELD, *[1] * 40])
    assert f"is refused: its model {MODEL} is " in told[0]
    assert joining.result() not in {process for _, process in field.counted()}
    wait_for(lambda: len(client.nthreads()) == 2)


def test_workers_of_another_version_leave_none_to_use(scopeside, on_cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "__version__", "0.0.1")
    monkeypatch.setattr(workers, "FIRST_WORKER_S", 0.3)
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "results.csv").write_text("earlier")
    run = scopeside(*Field(tmp_path, [1]).arguments, "--out", tmp_path / "out", *on_cluster)
    assert (run.exit_code, run.stdout, run.stderr.count("and ours is 0.0.1")) == (1, "", 2)
    assert "has no worker that can be used" in run.stderr
    assert (tmp_path / "out" / "results.csv").read_text() == "earlier"


def test_a_killed_worker_loses_nothing_and_a_deadly_file_only_itself(scopeside, on_cluster, tmp_path):
    field = Field(tmp_path, [HELD, *[2] * 24, DEADLY, 3, 4, 5])  # the deadly one is not taken up before the kill
    (tmp_path / "shut").touch()

    def kill():
        os.kill(field.holder(), signal.SIGKILL)
        (tmp_path / "shut").unlink()

    with ThreadPoolExecutor(1) as beside:
        killing = beside.submit(kill)
        run = scopeside(*field.arguments, *on_cluster)
    killing.result()
    assert (run.exit_code, counts(run.stdout)) == (1, [HELD, *[2] * 24, None, 3, 4, 5])
    assert results(run.stdout)[25]["status"] == "failed"
    assert "has left" in run.stderr


def test_a_scheduler_that_cannot_be_reached_is_named_in_one_line(tmp_path):
    before = "import appliance.batch.cluster.workers as w; w.CONNECTING_S = 0.2"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with Field(tmp_path, [1]).start("--scheduler", address, before=before) as run:
            stdout, stderr = run.communicate(timeout=PATIENCE_S)
    assert (run.returncode, stdout, stderr.count("\n")) == (1, "", 1)
    assert f"the scheduler at {address} cannot be reached" in stderr


def test_without_the_extra_the_message_names_it(scopeside, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    run = scopeside(*Field(tmp_path, [1]).arguments, "--scheduler", "tcp://127.0.0.1")
    assert (run.exit_code, "scopeside[cluster]" in run.stderr) == (2, True)
