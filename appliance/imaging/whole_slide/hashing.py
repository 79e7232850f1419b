"""A slide's hash, worked out as its bytes stream by."""

import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from appliance.errors import RefusalError
from appliance.imaging.whole_slide.formats import slide_files

_CHUNK_BYTES = 4 * 2**20


def slide_sha256(path: Path, each_chunk: Callable[[Path, bytes], None] = lambda file, chunk: None) -> str:
    """The file's SHA-256. Of an MRXS slide, that of the file and then each name and file in its folder."""
    digest = hashlib.sha256()
    for file in slide_files(path):
        digest.update(b"" if file == path else os.fsencode(file.name))
        for chunk in _chunks(file):
            digest.update(chunk)
            each_chunk(file, chunk)
    return digest.hexdigest()


def _chunks(path: Path) -> Iterator[bytes]:
    """At least one, so that an empty file is seen too."""
    try:
        with path.open("rb") as file:
            yield file.read(_CHUNK_BYTES)
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk
    except OSError as error:
        raise RefusalError(f"the file cannot be read: {error.strerror}") from None
