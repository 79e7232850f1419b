"""A copy that reserved its room and then stopped ends in zeros, which many decoders take for part of the picture."""

from collections.abc import Callable

import numpy as np

from appliance.errors import RefusalError
from appliance.imaging.frame import Array

FEWEST_BLANK_BYTES = 4096
COMPRESSED_END_BYTES = 1024  # no compressor ends with so many zeros
_ROWS_BEFORE, _EDGE_PX, _FEWEST_BEGUN_PX = 4, 8, 64
_LIT_SHARE, _NOISY_SHARE, _OVER_EXPLAINED = 0.9, 0.3, 2
_UNFILLED = "the file is truncated: it has its full length, but its end is blank"


def check_compressed_end(data: bytes) -> None:
    if data.endswith(bytes(COMPRESSED_END_BYTES)):
        raise RefusalError(_UNFILLED)


def check_filled(rows: Array) -> None:
    """Of bare pixels. `rows` is (height, width, samples), in the file's order.

    A border, a caption or a round field of view ends with a row or narrows towards its end. A copy stops in mid-row.
    """
    if rows[-1].any():
        return
    last = next((index for index in reversed(range(len(rows))) if rows[index].any()), None)
    if last is not None and rows[last + 1 :].nbytes >= FEWEST_BLANK_BYTES:
        ending = rows[max(0, last - _ROWS_BEFORE) : last + 1]
        if _stops_in_mid_row(ending) if last >= _ROWS_BEFORE else _has_only_begun(ending):
            raise RefusalError(_UNFILLED)


def check_tiles_filled(tile: Callable[[int], Array], tiles: int, across: int, down: int) -> None:
    """As `check_filled`. `tile` gives one by its number, without its padding; `across` by `down` make a plane."""
    last = next((index for index in reversed(range(tiles)) if tile(index).any()), None)
    if last is None:
        return
    rows = tile(last)
    above = tile(last - across) if last >= across else rows[:0]
    blank = np.zeros((0 if last == tiles - 1 else FEWEST_BLANK_BYTES // rows[0].nbytes + 1, *rows.shape[1:]), np.uint8)
    check_filled(np.concatenate([above, rows, blank]))
    # Only a copy leaves a step just at a tile's edge. A montage's empty place is higher than a tile.
    height, column = int(np.flatnonzero(rows.any(axis=(1, 2)))[-1]) + 1, last % across
    if rows[height - 1].any(axis=1).mean() < _NOISY_SHARE:
        return
    ends_before_left = column > 0 and _has_lit_edge(tile(last - 1)[height:])
    if column == across - 1:
        ends_with_tile = height >= len(rows) - 1 and (last + 1) % (across * down) > 0
    else:
        ends_with_tile = _has_lit_edge(rows) and (last < across or bool(tile(last + 1 - across)[-1].any()))
    if ends_before_left or ends_with_tile:
        raise RefusalError(_UNFILLED)


def _has_lit_edge(rows: Array) -> bool:
    """The right one, in the first rows."""
    return len(rows) > 1 and bool(rows[:_ROWS_BEFORE, -1].any(axis=1).all())


def _has_only_begun(rows: Array) -> bool:
    lit = np.trim_zeros(rows.any(axis=2).ravel())
    return len(lit) >= _FEWEST_BEGUN_PX and bool(lit.mean() >= _NOISY_SHARE)


def _stops_in_mid_row(rows: Array) -> bool:
    """Whether the last of these falls short of those before it."""
    lit = np.asarray(rows.any(axis=2))
    end = int(lit[-1].nonzero()[0][-1]) + 1
    above, edge = rows[-2:, max(0, end - _EDGE_PX) : end].mean(axis=(1, 2))
    # A picture that was turned by a hair, to align it, fades out along its last row.
    if end == lit.shape[1] or edge <= above / 2 or not lit.any(axis=1).all():
        return False
    if lit[:-1, end:].mean(axis=1).min() >= _LIT_SHARE:
        return True
    # With black corners or a background that is partly zero, it must fall shorter than those explain.
    places = [each.nonzero()[0] for each in lit]
    starts, ends = np.array([(each[0], each[-1] + 1) for each in places]).T
    explained = max(np.diff(each).max(initial=1) for each in places) + np.ptp(starts) + np.ptp(ends[:-1])
    is_wide = ends[:-1].min() - starts.max() >= lit.shape[1] / 2
    return bool(is_wide and ends[:-1].min() - end > _OVER_EXPLAINED * explained)
