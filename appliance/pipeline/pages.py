"""Files into decoded pages. Nothing here raises: a bad file becomes a page that holds its error."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from appliance.errors import RefusalError
from appliance.imaging.files import printable, read_content
from appliance.imaging.frame import Array, Frame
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


def read_ahead(files: Iterable[Path]) -> Iterator[tuple[Path, Page]]:
    """The files' pages in order. The next one is decoded while the caller works on this one."""
    pages = ((path, page) for path in files for page in pages_of_file(path))
    with ThreadPoolExecutor(1, "decode") as decoder:
        coming = decoder.submit(next, pages, None)
        while current := coming.result():
            coming = decoder.submit(next, pages, None)
            yield current


def single_page(image: Array | str | os.PathLike[str]) -> Page:
    """An array, or a file that must hold just one picture."""
    if isinstance(image, str | os.PathLike):
        page = next(pages_of_file(Path(image)))
        several = RefusalError(f"the file has {page.of} pages; Analyser.analyse_file gives a result for each")
        return page if page.of == 1 else replace(page, frame=several)
    pixels = np.ascontiguousarray(image)
    is_picture = pixels.ndim >= 2 and pixels.shape[2:] in ((), (3,)) and pixels.size and pixels.dtype.kind in "uif"
    if not is_picture:
        problem = (
            f"expected numbers in the shape (height, width) or (height, width, 3), not {pixels.dtype} {pixels.shape}"
        )
        return Page("array", RefusalError(problem))
    return Page("array", Frame(pixels), hashlib.sha256(pixels.data).hexdigest())
