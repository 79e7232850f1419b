"""Finds the lit field and the ruling's lines in a picture, knowing nothing of the chamber."""

import math

import cv2
import numpy as np

from appliance.assays.hemocytometer.ruling.lines import find_lines
from appliance.assays.hemocytometer.ruling.orientation import line_normals
from appliance.assays.hemocytometer.ruling.profile import STRIPS, Profile, Strips, profile_of
from appliance.assays.hemocytometer.ruling.scene import Bend, Family, Grid, Line, Scene
from appliance.imaging.field_of_view import lit_field, lit_outline
from appliance.imaging.frame import Array

LONGEST_SIDE = 1150  # pixels; larger pictures are binned
LONGEST_FOR_SPECTRUM = 600
SHORTEST_SIDE = 96
SAMPLES_A_STRIP = 4  # along the lines; cells limit what can be seen, not noise, so more would gain little
FIELD_STOP_MARGIN = 0.03  # of the field's radius, where its edge darkens and shows colour fringes


def survey(eight_bit: Array) -> Scene:
    """`eight_bit` is uint8, grey or RGB."""
    field = lit_field(eight_bit)
    outline = lit_outline(field, eight_bit.shape[1], eight_bit.shape[0])
    return Scene(outline, _find_grid(eight_bit, outline, is_masked=field is not None))


def _find_grid(eight_bit: Array, outline: Array, is_masked: bool) -> Grid | None:
    corner = outline.min(axis=0).astype(int)
    extent = outline.max(axis=0).astype(int) - corner
    grain = math.ceil(extent.max() / LONGEST_SIDE)
    size = extent // grain // 2 * 2
    if size.min() < SHORTEST_SIDE:
        return None
    origin = corner + size * grain / 2
    (left, top), (right, bottom) = corner, corner + size * grain
    grey = eight_bit[top:bottom, left:right]
    if grey.ndim == 3:
        grey = cv2.cvtColor(grey, cv2.COLOR_RGB2GRAY)
    if grain > 1:
        grey = cv2.resize(grey, size.tolist(), interpolation=cv2.INTER_AREA)
    # From here on lengths are in binned pixels, and places are measured from the middle.
    inner = (outline - origin) / grain * (1 - (FIELD_STOP_MARGIN if is_masked else 3 / size.min()))

    detail, clip, background = _detail_and_background(grey, inner if is_masked else None)
    angles = line_normals(detail)
    if angles is None:
        return None
    normals = np.array([(math.cos(angle), math.sin(angle)) for angle in angles])
    profiles = [profile_of(_strips(grey, background, inner, axes), clip) for axes in (normals, normals[::-1])]
    found = find_lines(profiles)
    if not any(found):
        return None
    columns, rows = (_family(*each, grain) for each in zip(angles, profiles, found, strict=True))
    return Grid((float(origin[0]), float(origin[1])), columns, rows, grain)


def _detail_and_background(grey: Array, outline: Array | None) -> tuple[Array, float, Array]:
    """The fine detail at a size fit for the spectrum, the contrast at which to clip, and a tiny background."""
    shrink = 2 if max(grey.shape) > LONGEST_FOR_SPECTRUM else 1
    small = cv2.resize(grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    smooth = cv2.blur(small, (5, 5))
    detail = cv2.subtract(small, smooth, dtype=cv2.CV_32F)
    if outline is not None:
        corners = np.rint(outline / shrink + np.array(small.shape[::-1]) / 2).astype(np.int32)
        detail = cv2.copyTo(detail, cv2.fillConvexPoly(np.zeros_like(small), corners, 255))
    sample = np.abs(detail[::7, ::5]).ravel()
    clip = max(2.0, float(np.partition(sample, rank := int(0.8 * sample.size))[rank]))
    background = cv2.medianBlur(cv2.resize(smooth, (40, 40), interpolation=cv2.INTER_LINEAR), 9)
    return np.clip(detail, -clip, clip, out=detail), 2 * clip, cv2.blur(background.astype(np.float32), (3, 3))


def _strips(grey: Array, background: Array, outline: Array, axes: Array) -> Strips:
    """Cut the picture into strips across one family. `axes` are that family's normal and the other's."""
    turned = outline @ axes.T
    width, length = np.ceil(2 * np.abs(turned).max(axis=0)).astype(int).tolist()
    from_strips, level = np.linalg.inv(axes), float(background.mean())

    def sample(image: Array, rows: int, zoom: Array) -> Array:
        linear = zoom[:, None] * from_strips * (1, length / rows)
        shift = (np.array(image.shape[::-1]) - 1) / 2 - linear @ ((width - 1) / 2, (rows - 1) / 2)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        # A constant border: a replicated one is three times slower.
        return cv2.warpAffine(image, np.column_stack([linear, shift]), (width, rows), flags=flags, borderValue=level)

    samples = sample(grey, STRIPS * SAMPLES_A_STRIP, np.ones(2)).reshape(STRIPS, SAMPLES_A_STRIP, width)
    padded = cv2.copyMakeBorder(background, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    contrast = samples.sum(axis=1, dtype=np.uint16).astype(np.float32) / SAMPLES_A_STRIP
    contrast -= sample(padded, STRIPS, np.divide(background.shape, grey.shape)[::-1])
    corners = (turned + np.array([width, length]) / 2) * (1, STRIPS / length) - 0.5
    in_view = cv2.fillConvexPoly(np.zeros(contrast.shape, np.uint8), np.rint(corners * 16).astype(np.int32), 1, shift=4)
    return Strips(contrast, in_view, length / STRIPS)


def _family(angle: float, profile: Profile, lines: list[Line], grain: int) -> Family:
    """From a profile's samples to the image's pixels."""
    middle = (len(profile.values) - 1) / 2
    seen = (np.flatnonzero(np.isfinite(profile.noise)) - middle) * grain
    slant, fan, bow, pincushion = profile.bend if lines else Bend()
    return Family(
        angle,
        Bend(slant, fan / grain, bow / grain, pincushion / grain**2),
        (float(seen[0]), float(seen[-1])) if len(seen) else (0.0, 0.0),
        [
            Line((at - middle) * grain, width * grain, weight * grain, spacing * grain)
            for at, width, weight, spacing in lines
        ],
    )
