"""Copies files into a backup or out of one. An image is checked and on the disk before it has its name."""

import shutil
from contextlib import suppress
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from appliance.errors import RefusalError
from appliance.imaging.whole_slide.formats import slide_files
from appliance.store import slide_copies
from appliance.store.images import sync
from appliance.store.verifying import Fault, fault_of


def copy_file(source: Path, target: Path) -> None:
    """For a target in a folder that is itself not yet in use."""
    target.parent.mkdir(0o700, parents=True, exist_ok=True)
    target.touch(0o600)
    shutil.copyfile(source, target)
    sync(target)


def copy_image(source: Path, target: Path, image_file: str, scratch: Path) -> Fault | None:
    """From one images folder to another. Gives the source's fault, if it has one; nothing is copied then."""
    original, sha256 = source / image_file, PurePath(image_file).stem
    with TemporaryDirectory(dir=scratch) as folder:
        copy = Path(folder, original.name)
        try:
            if slide_copies.copy_slide(original, copy, lambda size: None) != sha256:
                return "damaged"
        except RefusalError:
            return "unreadable" if original.exists() else "missing"
        slide_copies.flush(copy)
        if fault_of(copy.parent, copy.name):
            raise OSError(f"the copy of {original} differs from what was written; the disk of {target} is failing")
        slide_copies.adopt(target, copy, sha256)
    return None


def copy_overview(source: Path, target: Path, image_file: str, scratch: Path) -> None:
    """A slide gets its overview some time after it is stored."""
    original, wanted = (slide_copies.overview_of(each / image_file) for each in (source, target))
    if original.exists() and not wanted.exists():
        with suppress(FileNotFoundError):
            copy_file(original, scratch / wanted.name)
            (scratch / wanted.name).replace(wanted)


def size_of(path: Path) -> int | None:
    """Of an image, with its folder if it has one. None where it is missing."""
    with suppress(FileNotFoundError):
        return sum(each.stat().st_size for each in slide_files(path))
    return None
