"""The pixels behind a stored result: a page of its file, or a whole slide."""

from pathlib import Path

from appliance.imaging.files import read_content
from appliance.imaging.frame import Frame
from appliance.imaging.reading import open_image
from appliance.imaging.whole_slide import WholeSlide
from appliance.pipeline.result import Json
from appliance.store.slide_copies import open_copy


def stored_picture(image: Path, listing: Json) -> Frame | WholeSlide:
    if listing.get("whole_slide"):
        return open_copy(image)
    return open_image(read_content(image)).frame(listing["page"] - 1)
