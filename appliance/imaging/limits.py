"""How large an input may be. Each limit is checked before anything is decoded."""

from appliance.errors import RefusalError

MOST_BYTES = 1_000_000_000
MOST_PIXELS = 120_000_000  # a page; phone cameras reach 108 million
MOST_PAGES = 5_000


def check_file_size(size: int) -> None:
    if size == 0:
        raise RefusalError("the file is empty")
    if size > MOST_BYTES:
        raise RefusalError(f"the file is too large: {size / 1e6:,.0f} MB, and the limit is {MOST_BYTES / 1e6:,.0f} MB")


def check_dimensions(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise RefusalError("the image has no pixels")
    if width * height > MOST_PIXELS:
        raise RefusalError(
            f"the image is too large: {width} x {height} pixels, and the limit is {MOST_PIXELS // 10**6} million"
        )
