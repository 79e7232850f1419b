"""The same cells never count twice in a sample, unless a person says that they are others."""

import io

import cv2
import numpy as np
import tifffile

from tests.daemon.rig import discs
from tests.daemon.slide import DISCS, field


def standing(rig):
    pool = rig.get("/samples/1")["pool"]
    return pool["summary"]["count"], pool["not_pooled"]


def saved(pixels, suffix=".png"):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def test_of_a_files_pages_only_the_fullest_pools_until_a_person_says_otherwise(rig):
    stack = io.BytesIO()
    tifffile.imwrite(stack, np.array([discs(2), discs(6), discs(5)]), imagej=True, metadata={"axes": "ZYX"})
    rig.sample("HeLa")
    rig.upload("stack.tif", stack.getvalue(), sample=1)
    assert standing(rig) == (6, {"1": "other page", "3": "other page"})
    assert "2 fields are not pooled" in rig.get("/samples/1")["pool"]["warnings"][0]
    rig.edit(2, "leave_out")
    assert standing(rig) == (5, {"1": "other page", "2": "left out"})
    rig.edit(1, "pool_anyway")
    assert standing(rig) == (7, {"2": "left out"})
    assert "1 pooled anyway" in rig.api.get("/export?format=report&sample=1").text
    rig.edit(1, "undo")
    assert standing(rig)[0] == 5


def test_a_field_saved_again_or_barely_moved_pools_once(rig):
    rig.sample("HeLa")
    pictures = [saved(field(1)), saved(field(1), ".jpg"), saved(np.roll(field(1), 21, 1)), saved(field(2))]
    for content in pictures:
        rig.upload("a.png", content, sample=1)
    assert standing(rig) == (2 * DISCS, {"2": "overlap", "3": "overlap"})
    rig.edit(1, "leave_out")
    assert standing(rig) == (2 * DISCS, {"1": "left out", "3": "overlap"})
    rig.change("/results/2", "delete")
    assert standing(rig)[1] == {"1": "left out"}


def test_an_older_field_that_is_moved_in_is_recognised_too(rig):
    rig.upload("a.png", saved(field(1)))
    rig.sample("HeLa")
    rig.upload("a.jpg", saved(field(1), ".jpg"), sample=1)
    rig.change("/results/1", "move", sample_id=1)
    assert standing(rig) == (DISCS, {"2": "overlap"})


def test_sparse_fields_that_share_only_dust_all_pool(rig):
    rig.sample("Thin")
    for brightness in range(3):
        rig.upload("a.png", saved(discs(2) + brightness), sample=1)
    assert standing(rig) == (6, {})
