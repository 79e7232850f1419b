"""A folder over this machine's cores."""

import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st

from appliance.batch import job, local, processes, spreading
from appliance.batch.crew import Crew
from appliance.batch.job import Analyst, Job
from appliance.config.compute import Compute
from appliance.errors import RefusalError
from appliance.pipeline import Page
from appliance.store.data_folder import DataFolder
from tests.batch.traps import DEADLY, HELD, PATIENCE_S, Field, contents, counts, results, wait_for
from tests.spots import picture

FIRST = [1] * 4  # the command's own process takes these


def spread_at_once(patch):
    """After the second file, and waiting for the workers."""
    start = processes.Processes.__init__

    def start_and_wait(crew, *arguments):
        start(crew, *arguments)
        wait_for(lambda: crew.seats)

    patch.setattr(processes.Processes, "__init__", start_and_wait)
    patch.setattr(local, "usable_cores", lambda: 2)
    patch.setattr(local, "WORTH_SPREADING_S", 0)
    patch.setattr(local, "LEAST_TIMED_S", 0)


def test_workers_give_what_one_process_gives(scopeside, tmp_path, monkeypatch):
    field, out = Field(tmp_path, [*FIRST, *range(8)]), tmp_path / "out"
    tifffile.imwrite(field.images / "5.tif", np.stack([picture(2), picture(3)]))
    (field.images / "6.jpg").touch()
    monkeypatch.setattr(local, "WORTH_SPREADING_S", 1e9)
    alone = scopeside(*field.arguments, "--out", out, "--masks", out)
    expected = contents(out)
    assert {process for _, process in field.counted()} == {os.getpid()}
    shutil.rmtree(out)

    spread_at_once(monkeypatch)
    spread = scopeside(*field.arguments, "--out", out, "--masks", out)
    assert (spread.exit_code, results(spread.stdout), spread.stderr) == (1, results(alone.stdout), alone.stderr)
    assert contents(out) == expected
    assert field.counted()[-1][1] != os.getpid()


def test_a_file_that_kills_workers_costs_only_itself(scopeside, tmp_path, monkeypatch):
    spread_at_once(monkeypatch)
    run = scopeside(*Field(tmp_path, [*FIRST, 2, DEADLY, 3, 4]).arguments)
    assert (run.exit_code, counts(run.stdout)) == (1, [*FIRST, 2, None, 3, 4])
    lost = results(run.stdout)[5]
    assert (lost["image"], lost["status"], "were lost" in lost["error"]) == ("5.png", "failed", True)


@pytest.mark.parametrize("ending", ["Ctrl+C", "head"])
def test_an_early_end_is_quiet_and_leaves_no_process(tmp_path, ending):
    field = Field(tmp_path, [*FIRST, HELD, 2, 3])
    (tmp_path / "shut").touch()
    before = "import pytest, tests.batch.test_cores as t; t.spread_at_once(pytest.MonkeyPatch())"
    with field.start(before=before) as run:
        assert field.holder() != run.pid
        family = psutil.Process(run.pid).children(recursive=True)
        if ending == "head":
            run.stdout.close()
            (tmp_path / "shut").unlink()
        else:
            os.killpg(run.pid, signal.SIGINT)
        assert (run.wait(PATIENCE_S), run.stderr.read().strip()) == (1 if ending == "head" else 130, "")
    wait_for(lambda: not any(map(_is_running, family)))


def _is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_an_unknown_provider_is_wrong_use(scopeside, tmp_path):
    run = scopeside(*Field(tmp_path, [1]).arguments, "--provider", "Abacus")
    assert (run.exit_code, "CPUExecutionProvider" in run.stderr) == (2, True)


class InThreads(Crew):
    def __init__(self, analyst, seats):
        super().__init__()
        self._analyst = analyst
        self._set_seats("here", seats)

    def _ask(self, worker, step, arguments):
        return step(self._analyst, *arguments)


def _analyst(notes):
    return Analyst(Job("traps", None, {"remark": str(notes)}, None, DataFolder(notes), Compute()))


def test_a_stack_too_large_to_hold_comes_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(job, "PART_BYTES", 10_000)
    tifffile.imwrite(stack := tmp_path / "a.tif", np.stack([picture(each) for each in range(1, 7)]))
    analyst, firsts = _analyst(tmp_path), []

    def part(path, first):
        firsts.append(first)
        return analyst.part_of_file(path, first)

    pages = spreading.spread([stack], analyst, InThreads(analyst, 1), part, None)
    assert [(each.result.page, each.result.summary["count"]) for _, each in pages] == [(n, n) for n in range(1, 7)]
    assert firsts == [1, 4, 6]


@pytest.fixture(scope="module")
def analyst(tmp_path_factory):
    return _analyst(tmp_path_factory.mktemp("notes"))


@given(seats=st.integers(1, 4), files=st.integers(0, 60))
def test_any_number_of_files_comes_in_order_with_few_taken_up_ahead(analyst, seats, files):
    crew, taken = InThreads(analyst, seats), []
    names = (taken.append(number) or Path(str(number)) for number in range(files))

    def part(path, first):
        return crew.call(lambda analyst: [analyst.outcome(Page(path.name, RefusalError("unread")))])

    given = 0
    for _, outcome in spreading.spread(names, analyst, crew, part, None):
        assert outcome.result.image == str(given)
        assert len(taken) <= (given := given + 1) + spreading.FILES_A_SEAT * seats
    assert given == files
