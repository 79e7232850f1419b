"""How large an input may be. Each limit is checked before anything is decoded."""

from appliance.errors import RefusalError

MOST_BYTES = 1_000_000_000
MOST_PIXELS = 120_000_000  # a page; phone cameras reach 108 million
MOST_PAGES = 5_000
MOST_CHANNELS = 64
MOST_PLANE_BYTES = 1_000_000_000  # with all its channels, decoded
MOST_FILE_PIXELS = 5_000_000_000  # of all pages together: a compressed stack can hold far more than its size shows

MOST_SLIDE_BYTES = 50_000_000_000
LONGEST_SLIDE_PX = 1_000_000
LARGEST_TILE_PIXELS = 4096**2
SMALLEST_FLAT_SLIDE_PIXELS = 50_000_000  # a tiled picture with no pyramid is a camera's field below this


class TooLargeError(RefusalError):
    """An input is past a limit."""


def check_file_size(size: int, most: int | None = None) -> None:
    most = most or MOST_BYTES
    if size == 0:
        raise RefusalError("the file is empty")
    if size > most:
        raise TooLargeError(f"the file is too large: {size / 1e6:,.0f} MB, and the limit is {most / 1e6:,.0f} MB")


def check_slide_size(size: int) -> None:
    check_file_size(size, MOST_SLIDE_BYTES)


def check_slide_dimensions(width: int, height: int) -> None:
    if max(width, height) > LONGEST_SLIDE_PX:
        raise TooLargeError(
            f"the slide is too large: {width} x {height} pixels, and the limit is {LONGEST_SLIDE_PX:,} a side"
        )


def check_dimensions(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise RefusalError("the image has no pixels")
    if width * height > MOST_PIXELS:
        raise TooLargeError(
            f"the image is too large: {width} x {height} pixels, and the limit is {MOST_PIXELS // 10**6} million"
        )


def check_pages(pages: int) -> None:
    if pages > MOST_PAGES:
        raise TooLargeError(f"the file has too many pages: the limit is {MOST_PAGES:,}")


def check_totals(*, channels: int, plane_bytes: int, pixels: int) -> None:
    """The most channels and bytes that a plane has, and the pixels of all pages."""
    if channels > MOST_CHANNELS:
        raise TooLargeError(f"the image has too many channels: {channels:,}, and the limit is {MOST_CHANNELS}")
    if plane_bytes > MOST_PLANE_BYTES:
        raise TooLargeError(
            f"the image is too large: {plane_bytes / 1e6:,.0f} MB decoded, "
            f"and the limit is {MOST_PLANE_BYTES / 1e6:,.0f} MB"
        )
    if pixels > MOST_FILE_PIXELS:
        raise TooLargeError(
            f"the stack is too large: {pixels / 1e6:,.0f} million pixels, "
            f"and the limit is {MOST_FILE_PIXELS / 1e6:,.0f} million"
        )
