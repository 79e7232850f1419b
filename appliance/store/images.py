"""The copies of the images, each named by its hash, so the same bytes are kept once."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePath

UNFINISHED = "unfinished"
_IMAGE_NAME = re.compile(r"[0-9a-f]{64}([.][a-z]{1,4})?")


def image_file_for(sha256: str, name: str) -> str:
    """Its path under the images folder. The suffix is kept so that other programs open it."""
    suffix = PurePath(name).suffix.lower()
    return f"{sha256[:2]}/{sha256}{suffix if re.fullmatch(r'[.][a-z]{1,4}', suffix) else ''}"


def stored_images(folder: Path) -> Iterator[str]:
    """The path of each under the images folder, whether a result names it or not."""
    for path in folder.glob("??/*"):
        if _IMAGE_NAME.fullmatch(path.name) and path.is_file():
            yield f"{path.parent.name}/{path.name}"


def write_durably(folder: Path, image_file: str, content: bytes) -> None:
    """Once this returns, the whole file survives a power cut. For one writer at a time."""
    path, unfinished = folder / image_file, folder / UNFINISHED
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        unfinished.write_bytes(content)
        sync(unfinished)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    sync(path.parent)
    sync(folder)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
