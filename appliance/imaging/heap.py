"""Tunes glibc's allocator for a process through which frames stream."""

import ctypes
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def reuse_frame_memory() -> None:
    """One heap, which keeps a few frames' room.

    By default each thread keeps a heap of the frames that it has freed. Giving every frame back to the kernel is
    no cure, as mapping the next one costs as much as decoding it.
    """
    if sys.platform != "linux":
        return
    for parameter, value in ((_M_ARENA_MAX, 1), (_M_MMAP_THRESHOLD, 16_000_000), (_M_TRIM_THRESHOLD, 32_000_000)):
        ctypes.CDLL(None).mallopt(parameter, value)
