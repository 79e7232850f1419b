import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sqlite_utils import Database

from appliance.assays.findings import Findings
from appliance.store.masks import add_masks, pack_masks, with_masks, without_masks
from appliance.store.migrations.masks_references_slides import MASKS


@given(arrays(np.int32, (5, 7), elements=st.integers(0, 2**31 - 1)), arrays(np.uint8, (7, 5)))
def test_masks_come_back_as_they_were(ids, levels):
    db, findings = Database(memory=True), Findings(7, 5, [], id_mask=ids, levels_mask=levels.T)
    db.execute(MASKS[0])
    add_masks(db, 1, pack_masks(findings))
    back = with_masks(db, 1, without_masks(findings))
    np.testing.assert_array_equal([back.id_mask, back.levels_mask], [ids, levels.T])
    assert back.parts_mask is None
    assert with_masks(db, 2, without_masks(findings)).id_mask is None
