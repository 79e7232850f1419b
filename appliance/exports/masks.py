"""Label images: each pixel holds its object's id, and the background 0."""

import io

import cv2
import numpy as np

from appliance.assays.ellipses import draw_ellipses
from appliance.assays.findings import Findings
from appliance.imaging.frame import Array
from appliance.imaging.own_masks import SOFTWARE, marked_png


def id_mask(findings: Findings) -> Array:
    """16-bit, or 32-bit where an id needs it. Without a mask of the assay's own, the boxes' ellipses."""
    kind = np.promote_types(np.uint16, np.min_scalar_type(max((each.id for each in findings.objects), default=0)))
    if findings.id_mask is not None:
        return findings.id_mask.astype(kind)
    mask = np.zeros((findings.height, findings.width), kind)
    draw_ellipses(mask, findings.objects)
    return mask


def mask_file(mask: Array) -> tuple[str, bytes]:
    """Its suffix and content: a PNG, unless the mask has more than the 16 bits that one can hold."""
    if mask.itemsize <= 2:
        return ".png", marked_png(cv2.imencode(".png", mask)[1].tobytes())
    import tifffile  # slow to import, and rarely needed

    content = io.BytesIO()
    tifffile.imwrite(content, mask, compression="zlib", software=SOFTWARE)
    return ".tif", content.getvalue()
