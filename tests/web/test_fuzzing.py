"""A short run of what `make bench ARGS=api_fuzz` does at length."""

import pytest

from appliance.store.data_folder import DataFolder
from benchmarks.fuzzing import Outcome, fuzz, own_station


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    with own_station(DataFolder(tmp_path_factory.mktemp("fuzzed"))) as target:
        target.store_samples(["hemocytometer"])
        yield target


def test_generated_requests_meet_no_fault_and_get_the_described_answers(target):
    outcome = Outcome()
    fuzz(target, outcome, examples=2, seed=1, modes=["positive"])
    assert outcome.faults == {}
    assert outcome.not_called == []
    assert len(outcome.succeeded) > 30


def test_a_fault_would_be_noticed(target, monkeypatch):
    monkeypatch.setattr("appliance.web.api.culture.mixture_for", lambda *_: 1 / 0)
    outcome = Outcome()
    fuzz(target, outcome, examples=1, seed=1, modes=["positive"], paths="seeding")
    assert "POST /api/seeding: Server error" in outcome.faults
