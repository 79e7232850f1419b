"""The pixel size that a TIFF file's metadata states, if it is a microscope's and not a printer's."""

import math
import re
from xml.etree import ElementTree

from tifffile import RESUNIT, TiffFile, TiffPage

from appliance.imaging.frame import PixelSize

_UNKNOWN = math.nan, math.nan
_UM_PER_INCH = 25_400
_UM_PER_UNIT = {
    "nm": 1e-3,
    "um": 1.0,
    "\N{MICRO SIGN}m": 1.0,
    "\N{GREEK SMALL LETTER MU}m": 1.0,
    "\\u00b5m": 1.0,  # as ImageJ escapes it
    "micron": 1.0,
    "microns": 1.0,
    "micrometer": 1.0,
    "micrometre": 1.0,
    "mm": 1e3,
    "cm": 1e4,
    "m": 1e6,
    "in": _UM_PER_INCH,
    "inch": _UM_PER_INCH,
}
_UM_PER_TAG_UNIT: dict[int, float] = {
    RESUNIT.INCH: _UM_PER_INCH,
    RESUNIT.CENTIMETER: 1e4,
    RESUNIT.MILLIMETER: 1e3,
    RESUNIT.MICROMETER: 1,
}
# Up to this, every resolution is taken for a print setting: a pixel of 20 µm would hold a whole cell.
_FINEST_PRINT_DPI = 1270
_PRINTER_AND_SCANNER_DPI = (1440, 1600, 2000, 2400, 2880, 3200, 3600, 4000, 4800, 5760, 6400, 7200, 9600)


class TiffCalibration:
    """From OME's PhysicalSize, of all its images or the one named, else Aperio's MPP, else the resolution tags."""

    def __init__(self, file: TiffFile, image_name: str | None = None) -> None:
        self._ome_sizes = _ome_sizes(file.ome_metadata, image_name)
        self._imagej_unit = (file.imagej_metadata or {}).get("unit")

    def pixel_size(self, page: TiffPage, image: int | None = None) -> PixelSize | None:
        """`image` is the number of the page's OME image. Without it, the file's images must agree."""
        sizes = {size for number, size in self._ome_sizes.items() if image in (None, number)}
        stated = sizes.pop() if len(sizes) == 1 else _UNKNOWN if self._ome_sizes else None
        return square_pixel_size(*stated or _aperio_sizes(page) or _resolution_sizes(page, self._imagej_unit))


def square_pixel_size(across: float, down: float) -> PixelSize | None:
    """Pixels that are not square have no one size."""
    if not (0 < across < math.inf and math.isclose(across, down, rel_tol=0.01)) or _is_print_setting(across):
        return None
    return PixelSize(across, "file")


def _aperio_sizes(page: TiffPage) -> tuple[float, float] | None:
    stated = re.search(r"\|MPP = (\d+\.?\d*)(\||$)", page.description) if page.is_svs else None
    return (float(stated[1]), float(stated[1])) if stated else None


def _ome_sizes(xml: str | None, image_name: str | None) -> dict[int, tuple[float, float]]:
    """By each image's number. NaN where the metadata is unreadable."""
    try:
        return {
            number: (_ome_size(pixels, "X"), _ome_size(pixels, "Y" if pixels.get("PhysicalSizeY") else "X"))
            for number, image in enumerate(ElementTree.fromstring(xml or "<none/>").iterfind(".//{*}Pixels/.."))
            if image_name in (None, image.get("Name", ""))
            for pixels in image.iterfind("{*}Pixels[@PhysicalSizeX]")
        }
    except (ElementTree.ParseError, ValueError):
        return {0: _UNKNOWN}


def _ome_size(pixels: ElementTree.Element, axis: str) -> float:
    unit = pixels.get(f"PhysicalSize{axis}Unit", "um")
    return float(pixels.attrib[f"PhysicalSize{axis}"]) * _UM_PER_UNIT.get(unit.lower(), math.nan)


def _resolution_sizes(page: TiffPage, imagej_unit: object) -> tuple[float, float]:
    if imagej_unit is None:
        um_per_unit = _UM_PER_TAG_UNIT.get(page.resolutionunit, math.nan)
    else:
        um_per_unit = _UM_PER_UNIT.get(str(imagej_unit).lower(), math.nan)
    fractions = (page.tags.valueof(tag, (0, 1)) for tag in ("XResolution", "YResolution"))
    across, down = (um_per_unit * units / pixels if pixels else math.nan for pixels, units in fractions)
    return across, down


def _is_print_setting(um_per_px: float) -> bool:
    dpi = _UM_PER_INCH / um_per_px
    return dpi <= _FINEST_PRINT_DPI or any(abs(dpi - setting) < 0.5 for setting in _PRINTER_AND_SCANNER_DPI)
