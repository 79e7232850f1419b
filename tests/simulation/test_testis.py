"""The testis simulator's pictures agree with its truth."""

import cv2
import numpy as np
import pytest

from appliance.assays.testis.anatomy import Kind
from appliance.simulation.testis import EPIDIDYMIS, SERTOLI_ONLY, Look, Section, draw_tubule


def drawn(stage, seed=0):
    return draw_tubule(stage, 1.5, np.random.default_rng(seed), Look())


@pytest.mark.parametrize("um_per_px", [0.9, 5])
def test_regions_join_without_seams(um_per_px):
    section = Section(3, um_per_px, seed=1)
    whole = section.region(0, 0, section.width, section.height)
    x, y = section.tubules[0].centre
    assert (Section(3, um_per_px, seed=1).region(x, y, 41, 37) == whole[y : y + 37, x : x + 41]).all()


def test_a_seed_is_the_same_section_at_every_pixel_size():
    fine, coarse = Section(12, 2, seed=2), Section(12, 6, seed=2)
    assert [each.stage for each in fine.tubules] == [each.stage for each in coarse.tubules]
    places = [np.array([each.centre for each in section.tubules]) * section.um_per_px for section in (fine, coarse)]
    assert places[0] == pytest.approx(places[1], abs=8)


def test_the_truth_lies_on_the_picture():
    section = Section(12, 4, seed=3, size=(500, 480), look=Look())
    pixels, (ids, parts) = section.region(0, 0, 500, 480), section.truth(0, 0, 500, 480)
    assert [ids[each.centre[::-1]] for each in section.tubules] == list(range(1, 13))
    assert ((ids > 0) == (parts > 0)).all()
    assert np.percentile(pixels[parts == 1, 1], 90) < np.median(pixels[parts == 2, 1])
    assert cv2.mean(pixels[:20, :20])[:3] == pytest.approx(Look.white, abs=1)


@pytest.mark.parametrize("seed", range(3))
def test_elongated_spermatids_lie_nearer_the_lumen_in_stage_seven_than_in_early_stages(seed):
    def depth(tubule):
        from_lumen = cv2.distanceTransform((tubule.parts != 2).view(np.uint8), cv2.DIST_L2, 3)
        return from_lumen[tubule.kinds[tubule.nuclei] == Kind.ELONGATED_SPERMATID].mean()

    assert depth(drawn("I-V", seed)) > 2 * depth(drawn("VII-mVIII", seed))


@pytest.mark.parametrize(("stage", "kind"), [(SERTOLI_ONLY, Kind.SERTOLI), (EPIDIDYMIS, Kind.OTHER)])
def test_ducts_and_empty_tubules_have_no_germ_cells_in_their_wall(stage, kind):
    assert set(drawn(stage).kinds[1:]) - {Kind.ELONGATED_SPERMATID} == {kind}
