from benchmarks.killing import kill_repeatedly


def test_kills_under_load_lose_and_double_nothing(tmp_path):
    outcome = kill_repeatedly(tmp_path, kills=2)
    assert (outcome.lost, outcome.doubled, outcome.faults) == ([], [], [])
    assert outcome.promises.watched
    assert outcome.promises.signed
