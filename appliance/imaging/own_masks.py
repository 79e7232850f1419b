"""A mask is named like a picture, so ours say what they are, and a watched folder passes over them."""

import zlib
from contextlib import suppress
from pathlib import Path

SOFTWARE = "Scopeside mask"
_PNG_HEADER_BYTES = 33
_SEARCHED_BYTES = 65_536  # a TIFF lists its strips before it names its software


def marked_png(png: bytes) -> bytes:
    text = f"Software\0{SOFTWARE}".encode()
    chunk = len(text).to_bytes(4) + b"tEXt" + text + zlib.crc32(b"tEXt" + text).to_bytes(4)
    return png[:_PNG_HEADER_BYTES] + chunk + png[_PNG_HEADER_BYTES:]


def is_own_mask(path: Path) -> bool:
    """A PNG from `marked_png`, or a TIFF that names `SOFTWARE`."""
    if path.suffix in (".png", ".tif"):
        with suppress(OSError), path.open("rb") as file:  # reading it as a picture names the cause
            return SOFTWARE.encode() in file.read(_SEARCHED_BYTES)
    return False
