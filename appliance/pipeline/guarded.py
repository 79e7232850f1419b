"""Decodes files where a decoder that hangs or crashes costs only its own file."""

from collections.abc import Iterator

from appliance.pipeline.pages import Page, pages_of_bytes


def guarded_pages(content: bytes, name: str) -> Iterator[Page]:
    """`pages_of_bytes`, which is always guarded: see `appliance.imaging.guard`."""
    return pages_of_bytes(content, name)
