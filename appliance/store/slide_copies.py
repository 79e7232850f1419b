"""The data folder's copies of whole slides. They lie among the images, and are never whole in memory."""

import errno
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from appliance.errors import RefusalError
from appliance.imaging.files import read_content
from appliance.imaging.frame import Array
from appliance.imaging.reading import open_image
from appliance.imaging.whole_slide import WholeSlide, mirax, open_slide
from appliance.imaging.whole_slide.formats import slide_files
from appliance.imaging.whole_slide.hashing import slide_sha256
from appliance.imaging.whole_slide.pyramid import Level
from appliance.store.images import image_file_for, sync, write_durably

SPARE_BYTES = 500_000_000  # are left for the database and the camera
_QUICKLY_READ_PIXELS = 4096**2
_INCOMING, _OVERVIEW = "incoming", ".overview.jpg"


@contextmanager
def incoming(images: Path, name: str, size: int) -> Iterator[Path]:
    """Where to write a slide of about that size. What `adopt` has not taken by the end is removed."""
    if shutil.disk_usage(images).free < size + SPARE_BYTES:
        raise OSError(errno.ENOSPC, f"there is no room for a slide of {size / 1e6:,.0f} MB")
    with TemporaryDirectory(dir=incoming_folder(images)) as folder:
        yield Path(folder) / Path(image_file_for("slide", name)).name


def incoming_folder(images: Path) -> Path:
    (images / _INCOMING).mkdir(exist_ok=True)
    return images / _INCOMING


def clear_incoming(images: Path) -> None:
    """Removes what a power cut left half-copied."""
    shutil.rmtree(images / _INCOMING, ignore_errors=True)


def copy_slide(original: Path, copy: Path, on_bytes: Callable[[int], None]) -> str:
    """Gives the hash of what was written."""

    def write(file: Path, chunk: bytes) -> None:
        target = copy if file == original else mirax.folder_of(copy) / file.name
        target.parent.mkdir(exist_ok=True)
        with target.open("ab") as written:
            written.write(chunk)
        on_bytes(len(chunk))

    return slide_sha256(original, write)


def flush(copy: Path) -> None:
    """Slow, so it is done before `adopt` and outside any transaction."""
    for file in slide_files(copy):
        sync(file)
        sync(file.parent)


def adopt(images: Path, copy: Path, sha256: str) -> str:
    """Moves a flushed copy to its place, and gives its path under `images`. For one writer at a time."""
    image_file = image_file_for(sha256, copy.name)
    path = images / image_file
    path.parent.mkdir(exist_ok=True)
    if mirax.is_mirax(copy) and mirax.folder_of(copy).is_dir():
        mirax.folder_of(path).mkdir(exist_ok=True)
        for file in mirax.files_of(copy):
            file.replace(mirax.folder_of(path) / file.name)
        sync(mirax.folder_of(path))
    copy.replace(path)
    sync(path.parent)
    sync(images)
    return image_file


def keep_overview(images: Path, image_file: str, picture: Array) -> None:
    jpeg = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 92])[1]
    write_durably(images, image_file + _OVERVIEW, jpeg.tobytes())


def open_copy(path: Path) -> WholeSlide:
    """A slide with no small level of its own gets its overview as one, or each glance would decode it all."""
    slide = open_slide(path)
    if _lacks_small_level(slide):
        with suppress(RefusalError):
            frame = open_image(read_content(overview_of(path))).frame(0)
            level = Level(frame.width, frame.height, lambda x, y, wide, high: frame.pixels[y : y + high, x : x + wide])
            return replace(slide, levels=(*slide.levels, level))
    return slide


def _lacks_small_level(slide: WholeSlide) -> bool:
    return min(each.width * each.height for each in slide.levels) > _QUICKLY_READ_PIXELS


def overview_of(path: Path) -> Path:
    return Path(f"{path}{_OVERVIEW}")


def erase_image(path: Path) -> None:
    """An image file and, if it is a slide, what belongs to it."""
    path.unlink(missing_ok=True)
    overview_of(path).unlink(missing_ok=True)
    if mirax.is_mirax(path) and mirax.folder_of(path).is_dir():
        shutil.rmtree(mirax.folder_of(path))
