"""What the sperm sets have too little of: odd heads, and debris."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from appliance.assays.sperm.net import IS_ACROSOME, IS_VACUOLE
from appliance.vision.maps import INSIDE
from appliance.vision.outlines import Outlines
from models.training.outlines.looks import smooth_noise
from models.training.outlines.scene import Scene


def deformed(scene: Scene, rng: Generator) -> Scene:
    """With heads bent out of shape, and most of them stained dark throughout or in patches."""
    pixels, weights = scene.pixels.astype(np.float32), scene.weights.copy()
    heads = Outlines.of_mask(cv2.connectedComponents(scene.targets[..., INSIDE])[1])
    for _, window, head in heads.each(3):
        if rng.random() < 0.75:
            dark = np.percentile(pixels[window][head], 15, axis=0) * rng.uniform(0.6, 1.1) * rng.uniform(0.85, 1.15, 3)
            inner = cv2.GaussianBlur(cv2.erode(head.astype(np.float32), None), (0, 0), scene.diameter / 22)
            share = inner * np.clip(rng.uniform(0.5, 1.3) + 0.4 * smooth_noise(rng, head.shape, 3), 0, 1)
            pixels[window] += share[..., None] * (dark - pixels[window])
            weights[*window, IS_ACROSOME] = weights[*window, IS_VACUOLE] = 0
    shape = pixels.shape[:2]
    rows, columns = (
        places + np.float32(0.09 * scene.diameter) * smooth_noise(rng, shape, 1.4 * max(shape) / scene.diameter)
        for places in np.indices(shape, np.float32)
    )
    pixels, targets, weights = (
        cv2.remap(each, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for each in (pixels.clip(0, 255).astype(np.uint8), scene.targets, weights)
    )
    return replace(
        scene, pixels=pixels, targets=targets, weights=weights, spots=heads.boxes[:, :2] + heads.boxes[:, 2:] / 2
    )


def littered(scene: Scene, rng: Generator, count: int = 14) -> Scene:
    """With drawn specks, droplets and round cells, of any colour, between the cells."""
    density, spots = np.zeros(scene.pixels.shape, np.float32), []
    taken = cv2.distanceTransform((scene.targets[..., INSIDE] == 0).view(np.uint8), cv2.DIST_L2, 3)
    for _ in range(count):
        radius = scene.diameter / 2 * np.exp(rng.choice([rng.uniform(-1.4, -0.3), rng.uniform(-0.3, 1)]))
        reach = round(1.6 * radius) + 2
        y, x = (rng.integers(reach, side - reach) for side in density.shape[:2])
        if taken[y, x] < 1.3 * radius:
            continue
        away = np.hypot(*np.ogrid[-reach:reach, -reach:reach]) / radius
        rough = 1 + rng.uniform(0.02, 0.18) * smooth_noise(rng, away.shape, 6)
        mottled = np.exp(rng.uniform(0, 0.25) * smooth_noise(rng, away.shape, rng.uniform(8, 16)))
        body = np.clip((1 - away * rough) * rng.uniform(2, 10), 0, 1) * mottled * rng.uniform(0.3, 1.6)
        density[y - reach : y + reach, x - reach : x + reach] += body[..., None] * rng.uniform(0.35, 1, 3)
        spots.append((x, y))
    pixels = (scene.pixels * np.exp(-cv2.GaussianBlur(density, (0, 0), 0.8))).round().astype(np.uint8)
    return replace(scene, pixels=pixels, spots=np.array(spots).reshape(-1, 2))
