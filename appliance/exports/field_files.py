"""The formats that give a file for each field, made from its reviewed state."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import tifffile

from appliance.assays.registry import load_assay
from appliance.errors import NotFoundError, RefusalError
from appliance.exports.choices import Format
from appliance.exports.imagej import roi_zip
from appliance.exports.masks import id_mask
from appliance.exports.names import safe_name
from appliance.exports.overlay import overlay_jpeg
from appliance.exports.qupath import geojson
from appliance.exports.selection import Selection
from appliance.exports.stored_picture import stored_picture
from appliance.imaging.files import OVERLAY_SUFFIX
from appliance.imaging.frame import PixelSize
from appliance.imaging.own_masks import SOFTWARE
from appliance.pipeline.result import Json, Result
from appliance.store.reviewed import ReviewedField, reviewed_field


@dataclass(frozen=True)
class FieldFormat:
    suffix: str
    media_type: str
    content: Callable[[ReviewedField], bytes]

    def name(self, listing: Json) -> str:
        """The field's id keeps two files of one name apart."""
        page = f".page{listing['page']}" if listing["pages"] > 1 else ""
        marks = [listing["not_pooled"], listing["simulated"] and "simulated"]
        told = "".join(f" ({each})" for each in marks if each)
        return f"{listing['id']}-{safe_name(PurePath(listing['image']).stem)}{page}{told}{self.suffix}"

    def write_zip(self, file: IO[bytes], selection: Selection) -> None:
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:
            for listing in selection.listings():
                if listing["status"] == "ok":
                    field = reviewed_field(selection.db, selection.folder, listing["id"])
                    archive.writestr(self.name(listing), self.content(field))


def stored_overlay(field: ReviewedField, longest_side_px: int | None = None) -> bytes:
    result, missing = field.result, f"field {field.listing['id']} has no picture"
    if field.image is None:
        raise NotFoundError(missing)
    try:
        frame = stored_picture(field.image, field.listing)
    except RefusalError as refusal:
        raise NotFoundError(f"{missing}: {refusal}") from None
    assay, simulated = field.assay, field.listing["simulated"]
    return overlay_jpeg(frame, field.outlined(), result.guides, assay, longest_side_px, simulated=simulated)


def trusted_pixel_size(result: Result) -> PixelSize | None:
    """A disputed one stays in the result, to be corrected; then the assay has measured nothing by it."""
    sampling = load_assay(result.assay).sampling
    has_lengths = any(key.endswith("_um") for each in result.objects for key in each.measures)
    return result.pixel_size if sampling is None or result.summary[sampling.extent] or has_lengths else None


def _ome_mask(field: ReviewedField) -> bytes:
    """The first image holds the objects. Parts and levels follow, where the assay has them."""
    findings, content = field.outlined(), io.BytesIO()
    images = {"objects": id_mask(findings), "parts": findings.parts_mask, "levels": findings.levels_mask}
    metadata: Json = {"axes": "YX"}
    size = trusted_pixel_size(field.result)
    sides = [size.um_per_px * each for each in findings.mask_scale] if size else []
    for axis, side in zip("XY", sides, strict=False):
        metadata |= {f"PhysicalSize{axis}": side, f"PhysicalSize{axis}Unit": "\N{MICRO SIGN}m"}
    # For programs that read no OME-XML, such as plain ImageJ.
    per_cm = (1e4 / sides[0], 1e4 / sides[1]) if size else None
    with tifffile.TiffWriter(content, ome=True) as tiff:
        for name, mask in images.items():
            if mask is not None:
                tiff.write(
                    mask,
                    metadata=metadata | {"Name": "simulated " * field.listing["simulated"] + name},
                    compression="zlib",
                    software=SOFTWARE,
                    resolution=per_cm,
                    resolutionunit="CENTIMETER" if size else None,
                )
    return content.getvalue()


def _geojson(field: ReviewedField) -> bytes:
    result = field.result
    return geojson(field.outlined(), result.guides, field.assay, simulated=field.listing["simulated"])


def _rois(field: ReviewedField) -> bytes:
    result = field.result
    position = result.page if result.pages > 1 else 0
    return roi_zip(field.outlined(), field.assay, position=position, simulated=field.listing["simulated"])


FIELD_FORMATS: dict[Format, FieldFormat] = {
    "overlays": FieldFormat(OVERLAY_SUFFIX, "image/jpeg", stored_overlay),
    "masks": FieldFormat(".ome.tif", "image/tiff", _ome_mask),
    "geojson": FieldFormat(".geojson", "application/geo+json", _geojson),
    "rois": FieldFormat(".rois.zip", "application/zip", _rois),
}
