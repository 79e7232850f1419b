"""The pixels behind a stored result: a page of its file, or a whole slide."""

from pathlib import Path

from appliance.imaging.frame import Frame
from appliance.imaging.guarded_reading import stored_frame
from appliance.imaging.whole_slide import WholeSlide
from appliance.pipeline.result import Json
from appliance.store.slide_copies import open_copy


def stored_picture(image: Path, listing: Json) -> Frame | WholeSlide:
    if listing.get("whole_slide"):
        return open_copy(image)
    return stored_frame(image, listing["page"], listing["pages"])
