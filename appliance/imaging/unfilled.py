"""A copy that reserved its room and then stopped ends in zeros, which many decoders take for part of the picture."""

from appliance.errors import RefusalError
from appliance.imaging.frame import Array

FEWEST_BLANK_BYTES = 4096
COMPRESSED_END_BYTES = 1024  # no compressor ends with so many zeros
_ROWS_BEFORE, _LIT_SHARE, _EDGE_PX = 4, 0.9, 8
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
    last = next((index for index in reversed(range(len(rows))) if rows[index].any()), 0)
    if last < _ROWS_BEFORE or rows[last + 1 :].nbytes < FEWEST_BLANK_BYTES:
        return
    end = int(rows[last].any(axis=1).nonzero()[0][-1]) + 1
    beyond = rows[last - _ROWS_BEFORE : last, end:].any(axis=2)
    # A picture that was turned by a hair, to align it, fades out along its last row.
    above, edge = rows[last - 1 : last + 1, max(0, end - _EDGE_PX) : end].mean(axis=(1, 2))
    if beyond.size and beyond.mean(axis=1).min() >= _LIT_SHARE and edge > above / 2:
        raise RefusalError(_UNFILLED)
