"""Files into decoded pages. Nothing here raises: a bad file becomes a page that holds its error."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from appliance.errors import RefusalError
from appliance.imaging.files import printable, read_content
from appliance.imaging.frame import Frame
from appliance.imaging.reading import open_image


@dataclass(frozen=True)
class Page:
    """One picture of a file, or the error that kept it from being read. `number` counts from 1."""

    name: str
    frame: Frame | Exception
    sha256: str | None = None
    number: int = 1
    of: int = 1


def pages_of_file(path: Path) -> Iterator[Page]:
    try:
        content = read_content(path)
    except RefusalError as refusal:
        yield Page(printable(path.name), refusal)
    else:
        yield from pages_of_bytes(content, path.name)


def pages_of_bytes(content: bytes, name: str) -> Iterator[Page]:
    """Decodes one page at a time, so that a long stack is never whole in memory."""
    name, sha256 = printable(name), hashlib.sha256(content).hexdigest()
    try:
        image = open_image(content)
    except Exception as error:
        yield Page(name, error, sha256)
        return
    for index in range(image.pages):
        frame: Frame | Exception
        try:
            frame = image.frame(index)
        except Exception as error:
            frame = error
        yield Page(name, frame, sha256, index + 1, image.pages)
