"""A slide whose headers and tiles are decoded in guarded processes, so that it can hang or crash only those."""

import os
import signal
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from threading import Semaphore
from uuid import uuid4

from appliance.imaging.frame import Array
from appliance.imaging.guard import call_guarded
from appliance.imaging.limits import MOST_BYTES
from appliance.imaging.whole_slide.pyramid import Level, Size, WholeSlide, refusing_damage

_BLOCK_BYTES = 100_000_000  # a block, and the largest tiles that it can touch
_KEPT_OPEN, KEPT_OPEN_S = 2, 20.0  # a deleted slide takes its room until it is closed
_MOST_READERS = 4  # each is a process, and a viewer asks for dozens of tiles at once

Opener = Callable[[Path], WholeSlide]


def guarded_slide(opener: Opener, path: Path, file_bytes: int) -> WholeSlide:
    """`opener` is a module's function. Any process may serve a read, and opens the slide for its first."""
    size, absolute = _BLOCK_BYTES + min(file_bytes, MOST_BYTES), path.absolute()
    slide, sizes = call_guarded(size, _described, opener, absolute)
    opening = uuid4().hex  # the path may hold another slide by the next time
    turns = Semaphore(min(os.cpu_count() or 1, _MOST_READERS))

    def read(level: int, x: int, y: int, width: int, height: int) -> Array:
        with turns:
            return call_guarded(size, _read, opener, absolute, opening, KEPT_OPEN_S, level, x, y, width, height)

    return replace(slide, path=path, levels=tuple(Level(*each, partial(read, n)) for n, each in enumerate(sizes)))


# What follows runs in a guarded process.
def _described(opener: Opener, path: Path) -> tuple[WholeSlide, list[Size]]:
    slide = opener(path)
    return replace(slide, levels=()), [(each.width, each.height) for each in slide.levels]


def _read(opener: Opener, path: Path, opening: str, kept_s: float, level: int, *region: int) -> Array:
    try:
        with refusing_damage():
            return _held(opener, path, opening).levels[level].read(*region)
    except Exception:
        _held.cache_clear()  # after one bad tile, OpenSlide gives no others
        raise
    finally:
        signal.signal(signal.SIGALRM, lambda *_: _held.cache_clear())
        signal.setitimer(signal.ITIMER_REAL, kept_s)


@lru_cache(_KEPT_OPEN)
def _held(opener: Opener, path: Path, opening: str) -> WholeSlide:
    return opener(path)
