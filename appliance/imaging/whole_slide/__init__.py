"""Scans of whole slides, which are read by region and are never whole in memory."""

from appliance.imaging.whole_slide.formats import is_slide, open_slide
from appliance.imaging.whole_slide.pyramid import Box, WholeSlide

__all__ = ["Box", "WholeSlide", "is_slide", "open_slide"]
