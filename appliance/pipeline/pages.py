"""Files into decoded pages. A bad file raises nothing: it becomes a page that holds its error."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from appliance.errors import RefusalError
from appliance.imaging.files import printable, read_content
from appliance.imaging.frame import Array, Frame
from appliance.imaging.guard import DecodingInterruptedError, call_guarded
from appliance.imaging.guarded_reading import open_guarded
from appliance.imaging.limits import MOST_BYTES, MOST_PIXELS, TooLargeError
from appliance.imaging.whole_slide import WholeSlide, is_slide, open_slide
from appliance.imaging.whole_slide.formats import slide_pixels
from appliance.imaging.whole_slide.hashing import slide_sha256
from appliance.imaging.whole_slide.mirax import is_mirax

NO_WHOLE_SLIDES = "this is a whole slide, and this assay takes single pictures; export a region of it as TIFF or PNG"
_QUICKLY_READ_BYTES = 10_000_000

_Read = TypeVar("_Read")


@dataclass(frozen=True)
class Page:
    """One picture of a file, or the error that kept it from being read. `number` counts from 1."""

    name: str
    frame: Frame | WholeSlide | Exception
    sha256: str | None = None
    number: int = 1
    of: int = 1
    whole_slide: bool = False


def pages_of_file(path: Path, *, slides: bool = False, first: int = 1) -> Iterator[Page]:
    """With `slides`, a whole slide is one page, to be read by region. Without, only a small one can be read."""
    if slides and is_slide(path):
        yield page_of_slide(path, path.name)
        return
    try:
        check_is_picture(path)
        content = read_content(path)
    except RefusalError as refusal:
        yield Page(printable(path.name), refusal)
    else:
        yield from pages_of_bytes(content, path.name, first)


def page_of_slide(path: Path, name: str, sha256: str | None = None) -> Page:
    try:
        sha256 = sha256 or slide_sha256(path)
        return Page(printable(name), open_slide(path), sha256, whole_slide=True)
    except Exception as error:
        return Page(printable(name), error, sha256, whole_slide=True)


def check_is_picture(path: Path) -> None:
    """Refuses a whole slide that cannot pass for a picture, and a large file that is past a limit, unread."""
    if is_slide(path) and not _passes_for_picture(path):
        raise RefusalError(NO_WHOLE_SLIDES)
    try:
        if path.stat().st_size > _QUICKLY_READ_BYTES:
            with open_guarded(path):
                pass
    except TooLargeError:
        raise
    except (RefusalError, OSError):  # reading it names the cause, and keeps the copy
        pass


def _passes_for_picture(path: Path) -> bool:
    if is_mirax(path):  # the file itself is a JPEG preview
        return False
    with suppress(RefusalError, OSError):  # reading it as a picture names the cause
        return call_guarded(0, slide_pixels, path.absolute()) <= MOST_PIXELS and path.stat().st_size <= MOST_BYTES
    return True


def pages_of_bytes(content: bytes, name: str, first: int = 1) -> Iterator[Page]:
    """A page for each plane from the `first` on, with all its channels. Safe to call from several threads.

    They are decoded in a guarded process and one at a time, so that a long stack is never whole in memory.
    """
    name, sha256 = printable(name), hashlib.sha256(content).hexdigest()
    with ExitStack() as stack:
        image = _or_error(lambda: stack.enter_context(open_guarded(content)))
        if isinstance(image, Exception):
            stack.close()
            yield Page(name, image, sha256)
            return
        planes = image.facts.planes
        for index in range(first - 1, planes):
            frame = _or_error(partial(image.frame, index))
            if index == planes - 1:  # the next file may want the process before this page is done with
                stack.close()
            yield Page(name, frame, sha256, index + 1, planes)


def _or_error(read: Callable[[], _Read]) -> _Read | Exception:
    try:
        return read()
    except DecodingInterruptedError:
        raise
    except Exception as error:
        return error


def read_ahead(files: Iterable[Path], *, slides: bool = False) -> Iterator[tuple[Path, Page]]:
    """The files' pages in order. The next one is decoded while the caller works on this one."""
    pages = ((path, page) for path in files for page in pages_of_file(path, slides=slides))
    with ThreadPoolExecutor(1, "decode") as decoder:
        coming = decoder.submit(next, pages, None)
        while current := coming.result():
            coming = decoder.submit(next, pages, None)
            yield current


def single_page(image: Array | str | os.PathLike[str], *, slides: bool = False) -> Page:
    """An array, or a file that must hold just one picture."""
    if isinstance(image, str | os.PathLike):
        page = next(pages_of_file(Path(image), slides=slides))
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
