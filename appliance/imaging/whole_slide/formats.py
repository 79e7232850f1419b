"""Which files are whole slides, and which reader opens each. Each reader is imported when first needed."""

from contextlib import suppress
from pathlib import Path

from appliance.errors import RefusalError
from appliance.imaging.guard import call_guarded
from appliance.imaging.limits import check_slide_dimensions, check_slide_size
from appliance.imaging.reading import TIFF_SIGNATURES
from appliance.imaging.whole_slide import mirax
from appliance.imaging.whole_slide.guarded import guarded_slide
from appliance.imaging.whole_slide.pyramid import WholeSlide, refusing_damage

SCANNER_SUFFIXES = (".svs", ".ndpi", mirax.SUFFIX)
TIFF_SUFFIXES = (".tif", ".tiff", ".btf", ".tf8")


def is_slide(path: Path) -> bool:
    """Told by the content. A scanner's file that is too broken to tell goes by its name, and so does an MRXS file."""
    if mirax.is_mirax(path):
        return path.is_file()
    with suppress(OSError, RefusalError):
        return _is_tiff(path) and call_guarded(0, _holds_slide, path.absolute())
    return path.suffix.lower() in SCANNER_SUFFIXES and path.is_file()


def open_slide(path: Path) -> WholeSlide:
    """Checks that all its data is there, and decodes none. Raises `RefusalError`, as reading it later may."""
    slide = guarded_slide(_opened_here, path, _checked_size(path))
    check_slide_dimensions(slide.width, slide.height)
    return slide


def slide_pixels(path: Path) -> int:
    """To be called in a guarded process."""
    _checked_size(path)
    slide = _opened_here(path)
    return slide.width * slide.height


def slide_files(path: Path) -> list[Path]:
    """The file, and those of an MRXS slide's folder."""
    return [path, *(mirax.files_of(path) if mirax.is_mirax(path) else ())]


def _holds_slide(path: Path) -> bool:
    from appliance.imaging.whole_slide.tiled_tiff import holds_slide

    with refusing_damage():
        return holds_slide(path)


def _checked_size(path: Path) -> int:
    try:
        check_slide_size(size := sum(each.stat().st_size for each in slide_files(path)))
        path.open("rb").close()
    except OSError as error:
        raise RefusalError(f"the file cannot be read: {error.strerror}") from None
    return size


@refusing_damage()
def _opened_here(path: Path) -> WholeSlide:
    from appliance.imaging.whole_slide import scanners, tiled_tiff

    if mirax.is_mirax(path):
        mirax.check_complete(path)
        return scanners.open_scan(path)
    if path.suffix.lower() == ".ndpi":  # beyond 4 GB, not even its first page is where TIFF has it
        return scanners.open_scan(path)
    return tiled_tiff.open_tiled(path) or scanners.open_scan(path)


def _is_tiff(path: Path) -> bool:
    if not path.is_file():  # reading a pipe would wait for ever
        return False
    with path.open("rb") as file:
        return file.read(4) in TIFF_SIGNATURES
