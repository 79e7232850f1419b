import logging
from io import StringIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.daemon.health import logs


def journal():
    log, handler = logging.Logger("test"), logging.StreamHandler(lines := StringIO())
    handler.setFormatter(logs.OneLine(for_journal=True))
    handler.addFilter(logs.NoFlood())
    log.addHandler(handler)
    return log, lambda: lines.getvalue().splitlines()


@given(st.text(st.characters()))
def test_any_name_and_a_traceback_stay_on_one_line_with_its_priority(name):
    log, lines = journal()
    try:
        raise ValueError("first\nsecond")
    except ValueError:
        log.exception("file %s failed", name)
    (line,) = lines()
    assert line.encode().startswith(b"<3>file ")
    assert "ValueError: first\\nsecond (at service/test_logs.py:" in line


@pytest.mark.parametrize(
    "address", ["rtsp://me:hunter2@cam:554/a", "HTTP://cam:554/?pwd=hunter2", "https://me:hun/ter@2@cam:554/hunter2"]
)
def test_an_address_loses_its_password(address):
    log, lines = journal()
    log.warning("cannot open %s today", address)
    assert lines() == [f"<4>cannot open {address.split('//')[0]}//cam:554 today"]


def test_a_flood_is_cut_and_counted_and_hides_nothing_else(monkeypatch):
    log, lines = journal()
    for number in range(1001):
        if number == 1000:
            log.error("another matter")
            monkeypatch.setattr(logs, "ALIKE_S", 0)
        log.warning("file %d is refused", number)
    assert lines()[20:] == ["<3>another matter", "<4>file 1000 is refused (980 lines like this were left out)"]
