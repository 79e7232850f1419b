"""What a field's ruling and the bench's word say together about its scale, and what to tell the operator."""

from dataclasses import dataclass

from appliance.assays.hemocytometer.ruling.scale import Match, Verdict, read_scale
from appliance.assays.hemocytometer.ruling.scene import Grid
from appliance.chambers import Chamber
from appliance.imaging.frame import PixelSize

CELL_DIAMETERS_UM = (1, 100)  # from bacteria to the chamber's own depth

_SOURCES = {
    "user": "The pixel size given",
    "objective": "The objective's stored pixel size",
    "file": "The file's pixel size",
    "ruling": "The pixel size from an earlier ruling",
}


@dataclass(frozen=True)
class Calibration:
    """With `is_disputed`, no area or length may be derived from `pixel_size` or `match`."""

    pixel_size: PixelSize | None
    match: Match | None = None
    warning: str | None = None
    is_disputed: bool = False

    @property
    def um_per_px(self) -> float | None:
        return None if self.is_disputed or self.pixel_size is None else self.pixel_size.um_per_px


def calibrate(
    grid: Grid | None, chamber: Chamber | None, given: PixelSize | None, cell_diameter_px: float | None
) -> Calibration:
    verdict = read_scale(grid, chamber, given.um_per_px if given else None, cell_diameter_px) if grid else Verdict()
    match = verdict.match
    if given and verdict.contradicts_given:
        by_ruling = _either([f"{scale:.3g}" for scale in ((match.um_per_px,) if match else verdict.possible)])
        warning = (
            f"{_SOURCES[given.source]}, {given.um_per_px:.3g} µm, contradicts the ruling, which gives {by_ruling} µm. "
            "There is no concentration until it is corrected: check the objective and the chamber."
        )
        return Calibration(given, match, warning, is_disputed=True)
    if match is None and given and cell_diameter_px:
        diameter_um = cell_diameter_px * given.um_per_px
        if not CELL_DIAMETERS_UM[0] <= diameter_um <= CELL_DIAMETERS_UM[1]:
            warning = (
                f"{_SOURCES[given.source]}, {given.um_per_px:.3g} µm, would make the cells {diameter_um:.3g} µm wide. "
                "There is no concentration until it is corrected: give the size on the slide, in µm a pixel."
            )
            return Calibration(given, None, warning, is_disputed=True)
    if match is None:
        return Calibration(given, warning=None if given else _no_scale(grid, verdict, chamber))
    pixel_size = given or PixelSize(match.um_per_px, "ruling")
    if chamber is None or match.chamber is None or match.chamber is chamber:
        return Calibration(pixel_size, match)
    unlike = f"The chamber is set to {chamber.title}, but the ruling looks like {match.chamber.title}"
    if match.chamber.depth_mm == chamber.depth_mm:
        return Calibration(pixel_size, match, f"{unlike}. Both are equally deep, and the squares in view were used.")
    warning = (
        f"{unlike}, which is {match.chamber.depth_mm:g} mm deep, not {chamber.depth_mm:g}. "
        "There is no concentration until the chamber is set to the one in use."
    )
    return Calibration(pixel_size, match, warning, is_disputed=True)


def _no_scale(grid: Grid | None, verdict: Verdict, chamber: Chamber | None) -> str:
    if len(verdict.possible) > 1:
        pitches = _either([f"{5 * round(scale * verdict.pitch_px / 5)}" for scale in verdict.possible])
        return (
            f"The scale is in doubt, so there is no concentration: the ruling's lines could be {pitches} µm apart. "
            f"To settle it, {'' if chamber else 'name the chamber, '}give the pixel size "
            "or take a field that shows a triple line and its neighbours."
        )
    if verdict.possible:
        return (
            f"The ruling suggests {verdict.possible[0]:.3g} µm a pixel, but then its lines or the cells would have an "
            "unlikely size, so there is no concentration. Give the pixel size to settle it."
        )
    is_ruled = grid is not None and min(len(grid.columns.lines), len(grid.rows.lines)) >= 3
    cause = (
        "The lines in view fit no known chamber (a squeezed picture does that too)"
        if is_ruled
        else "Too little ruling is in view to give the scale"
    )
    return f"{cause}, so there is no concentration. Give the pixel size or take a field with whole squares in focus."


def _either(options: list[str]) -> str:
    return " or ".join(filter(None, (", ".join(options[:-1]), options[-1])))
