"""All that a run gives for one page, small enough to send between processes."""

from dataclasses import dataclass, replace
from typing import Any

from appliance.assays.declaration import Assay
from appliance.assays.findings import Findings
from appliance.exports.masks import id_mask, mask_file
from appliance.exports.overlay import overlay_jpeg
from appliance.imaging.files import OVERLAY_SUFFIX
from appliance.pipeline import Page, Result
from appliance.pipeline.masks import as_reviewed

_OBJECT_BYTES = 2000  # about what one takes in memory, with its measures


@dataclass(frozen=True)
class Picture:
    """`kind` is `overlay`, `mask` or `parts`. `written_as` names the file that an interrupted run left it in."""

    kind: str
    suffix: str
    content: bytes
    written_as: str | None = None


@dataclass(frozen=True)
class Outcome:
    """Of its findings, the result keeps only the picture's size. `stamp` says how the file was before it was read."""

    result: Result
    pictures: tuple[Picture, ...] = ()
    stamp: str | None = None

    @property
    def bytes_held(self) -> int:
        return sum(len(each.content) for each in self.pictures) + _OBJECT_BYTES * len(self.result.objects)


def outcome_of(page: Page, result: Result, assay: Assay[Any], *, overlay: bool, masks: bool) -> Outcome:
    if result.findings is None or isinstance(page.frame, Exception):
        return Outcome(result)
    findings, pictures = as_reviewed(result.findings, result.objects), []
    if overlay:
        pictures.append(Picture("overlay", OVERLAY_SUFFIX, overlay_jpeg(page.frame, findings, result.guides, assay)))
    if masks:
        pictures.append(Picture("mask", *mask_file(id_mask(findings))))
    if masks and findings.parts_mask is not None:
        suffix, content = mask_file(findings.parts_mask)
        pictures.append(Picture("parts", f".parts{suffix}", content))
    return Outcome(replace(result, findings=Findings(findings.width, findings.height, [])), tuple(pictures))
