"""Objects that were marked with a click."""

from dataclasses import replace

import numpy as np
import pytest

from appliance.imaging.frame import PixelSize
from appliance.teach.finder.scenes import usual_size
from appliance.teach.finder.sizing import with_sizes
from tests.teach.finder.test_learning import field


def clicked(known, first=0, side=7):
    """As review leaves it: all but the first few have a box of one size."""
    marks = [
        replace(each, x=each.centre[0] - side / 2, y=each.centre[1] - side / 2, width=side, height=side)
        for each in known.objects[first:]
    ]
    return replace(known, objects=[*known.objects[:first], *marks], result_id=1)


@pytest.mark.parametrize("zoom", [0.7, 2])
@pytest.mark.parametrize("rods", [False, True])
def test_clicks_get_about_the_size_of_the_objects_and_teach_no_outline(rods, zoom):
    known = field(0, rods=rods, zoom=zoom)
    (sized,) = with_sizes([clicked(known)])
    assert usual_size([sized]) == pytest.approx(usual_size([known]), rel=0.3)
    assert np.allclose([each.centre for each in sized.objects], [each.centre for each in known.objects])
    assert sized.id_mask() is None


def test_clicks_under_two_objectives_get_two_sizes():
    def under(zoom):
        known = field(0, rods=False, zoom=zoom)
        frame = replace(known.frame(), pixel_size=PixelSize(1 / zoom, "objective"))
        return replace(clicked(known), frame=lambda: frame)

    small, large = with_sizes([under(1), under(2)])
    assert [usual_size([small]), usual_size([large])] == pytest.approx([25, 50], rel=0.25)


def test_drawn_boxes_and_clicks_among_found_objects_of_their_size_stay():
    known = field(0)
    fields = [known, clicked(known, first=8, side=20)]
    assert with_sizes(fields) == fields
