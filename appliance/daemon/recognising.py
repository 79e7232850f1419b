"""Whether a file was taken before, whole or half-written."""

from contextlib import suppress
from pathlib import Path

from sqlite_utils import Database

from appliance.errors import RefusalError
from appliance.imaging.files import read_content
from appliance.sources.arrival import Arrival, WatchedFile
from appliance.sources.partial_files import has_body_of, is_completed_by
from appliance.store import captures, fields
from appliance.store.captures import Capture
from appliance.store.fields import NewField


def recognise(
    db: Database, images: Path, arrival: Arrival, content: bytes | None
) -> tuple[Capture | None, Capture | None]:
    """The capture that already holds this file, and the one that holds it half-written."""
    if not (earlier := captures.captures_of(db, arrival)):
        return None, None
    sha256 = captures.sha256_of(content)
    for capture in captures.captures_of(db, arrival, unmodified=True):
        if capture.sha256 == sha256:
            return capture, None
    for capture in earlier:
        if _is_start_of(db, images, capture, content):
            # A stalled copy over a file that was already taken ends where it began.
            before = captures.capture_before(db, capture)
            return before if before and before.sha256 == sha256 else None, capture
    return None, None


def _is_start_of(db: Database, images: Path, capture: Capture, content: bytes | None) -> bool:
    if capture.image_file is None:
        return capture.sha256 is None
    with suppress(RefusalError):  # it is gone, or is a whole slide
        stored = read_content(images / capture.image_file)
        if content is not None and content != stored:
            return is_completed_by(stored, content) or (was_broken(db, capture) and has_body_of(stored, content))
    return False


def shorter_stack(db: Database, file: WatchedFile, analysed: list[NewField]) -> Capture | None:
    """What the file last held, if that was its first pages: a stack that is written plane by plane."""
    if len(analysed) < 2 or (last := captures.last_capture(db, file)) is None:
        return None
    held = [each for each in captures.pictures_of(db, last) if each]
    now = [each.pixels_sha256 for each in analysed if each.pixels_sha256]
    return last if held and len(held) < len(now) and held == now[: len(held)] else None


def was_broken(db: Database, capture: Capture) -> bool:
    """Whether it was refused, and not as a sound slide that lacks a pixel size or was cancelled."""
    results = fields.listed(db, fields.ids_of_capture(db, capture.id))
    return bool(results) and all(
        each["status"] != "ok" and (not each.get("whole_slide") or "damaged" in each["error"]) for each in results
    )
