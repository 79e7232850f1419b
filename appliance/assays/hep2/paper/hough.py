"""The ellipses that make up a region, by the randomised Hough transform."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from appliance.imaging.frame import Array

_DRAWS_A_DIAMETER = 60  # triples drawn for each cell diameter of outline
_MOST_DRAWS = 1500
_TANGENT_REACH = 3  # outline pixels to either side
_SEMI_AXES = (0.2, 1.2)  # cell diameters
_SAME = 0.12  # cell diameters: ellipses this alike share their votes
_LEAST_VOTES = 3
_ON_OUTLINE = 1.5  # pixels
_LEAST_SUPPORT = 0.35  # of an ellipse's circumference
_LEAST_INSIDE = 0.85  # of its area


@dataclass(frozen=True)
class Ellipse:
    """The points p with (p - centre) @ form @ (p - centre) = 1."""

    centre: Array
    form: Array

    def reach(self, points: Array) -> Array:
        """0 at the centre and 1 on the ellipse."""
        offsets = points - self.centre
        return np.asarray(np.sqrt((offsets @ self.form * offsets).sum(axis=-1)))

    @property
    def mean_radius(self) -> float:
        return float(np.linalg.det(self.form) ** -0.25)


def find_ellipses(region: Array, diameter: float) -> list[Ellipse]:
    """In order of their votes. Each lies in the region and follows a stretch of outline of its own."""
    contours, _ = cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    outline = max(contours, key=len)[:, 0].astype(np.float64)
    centres, forms, axes = _drawn_ellipses(outline, diameter)
    places = np.column_stack([centres, axes])
    alike = cdist(places, places, "chebyshev") < _SAME * diameter
    votes = alike.sum(axis=1)
    pixels = np.argwhere(region)[:, ::-1]
    unexplained = np.ones(len(outline), bool)
    found: list[Ellipse] = []
    while votes.max(initial=0) >= _LEAST_VOTES:
        voters = alike[votes.argmax()]
        votes[voters] = 0
        ellipse = Ellipse(centres[voters].mean(axis=0), forms[voters].mean(axis=0))
        radius = ellipse.mean_radius
        followed = unexplained & (np.abs(ellipse.reach(outline) - 1) * radius < _ON_OUTLINE)
        if followed.sum() < _LEAST_SUPPORT * 2 * math.pi * radius:
            continue
        if (ellipse.reach(pixels) <= 1).sum() >= _LEAST_INSIDE * math.pi * radius**2:
            found.append(ellipse)
            unexplained &= ~followed
            votes[ellipse.reach(centres) < 1] = 0
    return found


def _drawn_ellipses(outline: Array, diameter: float) -> tuple[Array, Array, Array]:
    """Centres, forms and semi-axes of the cell-sized ellipses that best fit random triples and their tangents."""
    random = np.random.default_rng(0)
    draws = min(round(_DRAWS_A_DIAMETER * len(outline) / diameter), _MOST_DRAWS)
    gaps = random.uniform(0.25, 1, (draws, 3)) * diameter  # near points are likelier to be of one cell
    gaps[:, 0] = random.uniform(0, len(outline), draws)
    triples = gaps.cumsum(axis=1).astype(int) % len(outline)
    around = np.stack([np.roll(outline, shift, axis=0) for shift in range(-_TANGENT_REACH, _TANGENT_REACH + 1)])
    points, tangents = around[2:-2].mean(axis=0)[triples], (around[0] - around[-1])[triples] / (2 * _TANGENT_REACH)
    origins = points.mean(axis=1)
    x, y = np.moveaxis((points - origins[:, None]) / diameter, -1, 0)
    dx, dy = np.moveaxis(tangents, -1, 0) * 0.2  # a tangent is less sure than a point
    # A conic is a x² + 2 b x y + c y² + 2 d x + 2 e y = 1; along a tangent, the left side stays as it is.
    through = np.stack([x * x, 2 * x * y, y * y, 2 * x, 2 * y], axis=-1)
    along = 2 * np.stack([x * dx, x * dy + y * dx, y * dy, dx, dy], axis=-1)
    equations = np.concatenate([through, along], axis=1)
    normal = equations.mT @ equations + 1e-9 * np.eye(5)
    conics = np.linalg.solve(normal, through.sum(axis=1)[..., None])[..., 0]
    forms = conics[:, [[0, 1], [1, 2]]]
    closed = np.linalg.eigvalsh(forms)[:, 0] > 1e-3
    forms, linear = forms[closed], conics[closed, 3:]
    centres = -np.linalg.solve(forms, linear[..., None])[..., 0]
    forms = forms / (1 - (centres * linear).sum(axis=1))[:, None, None]
    axes = np.linalg.eigvalsh(forms) ** -0.5
    sized = (axes[:, 0] <= _SEMI_AXES[1]) & (axes[:, 1] >= _SEMI_AXES[0])
    return (origins[closed] + centres * diameter)[sized], forms[sized] / diameter**2, axes[sized] * diameter
