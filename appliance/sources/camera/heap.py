"""Tunes glibc's allocator for a process through which frames stream."""

import ctypes

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def give_frames_back() -> None:
    """By default each thread keeps a heap of the frames that it has freed."""
    for parameter, value in ((_M_ARENA_MAX, 1), (_M_MMAP_THRESHOLD, 4_000_000), (_M_TRIM_THRESHOLD, 16_000_000)):
        ctypes.CDLL(None).mallopt(parameter, value)
