"""Log lines that suit the journal: one an event, with its priority, without secrets, and never a flood."""

import logging
import os
import re
import time
import traceback
from dataclasses import dataclass
from pathlib import PurePath

MOST_ALIKE, ALIKE_S = 20, 600
LONGEST_LINE = 2000
FRAMES_SHOWN = 8
PRIORITIES = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4, logging.ERROR: 3, logging.CRITICAL: 2}

# Cameras and receivers take a password before the host, in the path or in the query.
_ADDRESS = re.compile(r"\b((?:https?|rtsps?)://)(?:\S*@)?([^\s/?#]*)\S*", re.IGNORECASE)


class OneLine(logging.Formatter):
    def __init__(self, *, for_journal: bool) -> None:
        super().__init__()
        self._for_journal = for_journal

    def format(self, record: logging.LogRecord) -> str:
        text = record.getMessage().strip()
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)[: -FRAMES_SHOWN - 1 : -1]
            places = " < ".join(f"{'/'.join(PurePath(each.filename).parts[-2:])}:{each.lineno}" for each in frames)
            text += f": {type(error).__name__}: {error} (at {places})"
        text = _ADDRESS.sub(r"\1\2", text[:LONGEST_LINE]) + getattr(record, "remark", "")
        # A file's name may hold a line break, and must not pass for another event.
        text = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
        return f"<{PRIORITIES.get(record.levelno, 6)}>{text}" if self._for_journal else f"{record.levelname}: {text}"


@dataclass
class _Run:
    since_s: float
    count: int = 0


class NoFlood(logging.Filter):
    """Lines are alike if one statement logs them."""

    def __init__(self) -> None:
        super().__init__()
        self._runs: dict[tuple[str, int], _Run] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        key, now = (record.pathname, record.lineno), time.monotonic()
        run = self._runs.setdefault(key, _Run(now))
        if now - run.since_s >= ALIKE_S:
            if run.count > MOST_ALIKE:
                record.remark = f" ({run.count - MOST_ALIKE} lines like this were left out)"
            run = self._runs[key] = _Run(now)
        run.count += 1
        if run.count == MOST_ALIKE:
            record.remark = " (more lines like this are left out for some minutes)"
        return run.count <= MOST_ALIKE


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(OneLine(for_journal=_goes_to_journal()))
    handler.addFilter(NoFlood())
    logging.basicConfig(handlers=[handler])
    logging.getLogger("appliance").setLevel(logging.INFO)
    logging.captureWarnings(True)


def _goes_to_journal() -> bool:
    """A terminal that systemd started inherits the variable, so its value has to be compared."""
    if not (stream := os.environ.get("JOURNAL_STREAM")):
        return False
    found = os.fstat(2)
    return stream == f"{found.st_dev}:{found.st_ino}"
