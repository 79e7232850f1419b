"""A file that kills the daemon is given up, and one that was only there when it died is not."""

from appliance.daemon.attempts import MOST_TRIES, TRIES_AT_ONCE, Attempts
from appliance.sources.arrival import WatchedFile
from appliance.sources.folder import stamp_of
from tests.daemon.rig import encoded, running


def died_over(tmp_path, name, count, deaths):
    path = tmp_path / "inbox" / name
    path.write_bytes(encoded(count))
    file = WatchedFile(str(path), stamp_of(str(path)))
    for _ in range(deaths):
        run = Attempts(tmp_path / "data/attempts")
        run.begin(file, run.deaths(file))
    return file


def test_only_the_file_that_killed_every_run_is_given_up_and_it_can_be_tried_again(tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.daemon.attempts.PROBATION_S", 0)
    for folder in ("inbox", "data"):
        (tmp_path / folder).mkdir()
    died_over(tmp_path, "a.png", 2, MOST_TRIES)
    died_over(tmp_path, "b.png", 3, MOST_TRIES - 1)
    with running(tmp_path) as rig:
        rig.expect(("a.png", None), ("b.png", 3))
        failed = rig.results()[1]
        assert (failed["status"], "ended 6 times" in failed["error"]) == ("failed", True)
        rig.station.intake.retry(failed["id"])
        rig.expect(("b.png", 3), ("a.png", 2))


def test_short_runs_and_clean_stops_count_against_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.daemon.attempts.PROBATION_S", 1000)
    for folder in ("inbox", "data"):
        (tmp_path / folder).mkdir()
    file = died_over(tmp_path, "a.png", 2, TRIES_AT_ONCE)
    with running(tmp_path) as rig:
        rig.add("b.png", encoded(3))
        rig.expect(("b.png", 3))
    stopped = Attempts(tmp_path / "data/attempts")
    stopped.begin(file, stopped.deaths(file))
    stopped.withdraw()
    assert stopped.deaths(file) == TRIES_AT_ONCE
