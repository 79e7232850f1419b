"""Opens a slide with a decoder that fails as its pixel size says. It imports little, as guarded processes load it."""

import ctypes
import re
from dataclasses import replace

from appliance.imaging.whole_slide.formats import _opened_here


def crash(*region):
    ctypes.string_at(0)


def hang(*region):
    re.match("(a+)+$", "a" * 60 + "b")


def with_bad_decoder(path):
    slide = _opened_here(path)
    if slide.pixel_size.um_per_px == 0.1:
        crash()
    read = {0.2: crash, 0.3: hang}.get(slide.pixel_size.um_per_px)
    return replace(slide, levels=tuple(replace(each, read=read or each.read) for each in slide.levels))
