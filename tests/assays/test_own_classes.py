"""A lab's class changes none of the assay's figures, and follows its withholding."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from appliance.assays.findings import FOUND_AS, Findings, FoundObject
from appliance.assays.hep2.assay import HEP2
from appliance.assays.hep2.light import SEEN_AS, Scene
from appliance.assays.own_classes import counts_as, pool_of, report_of, with_own_class

SETTINGS = HEP2.parse_settings({})


def field(cells, signal=120):
    """Each cell is a label and a lab's class, or None."""
    objects = []
    for number, (label, name) in enumerate(cells, start=1):
        measures = {"signal": signal, "clipped": 0, "area_px": 900, SEEN_AS: label, FOUND_AS: label}
        objects.append(with_own_class(FoundObject(number, 40 * number, 9, 34, 34, label, 0.9, measures=measures), name))
    return Findings(999, 99, objects, Scene(255, 1, 2, is_flooded=False, is_cut_out=False).to_json())


def summary(cells, **light):
    return report_of(HEP2, field(cells, **light), SETTINGS, None).summary


@given(st.lists(st.tuples(st.sampled_from(["speckled", "golgi", "mitotic", "debris"]), st.booleans()), max_size=15))
def test_the_assays_figures_are_those_without_the_class(drawn):
    named = field([(label, f"our {label}" if is_own else None) for label, is_own in drawn])
    plain = replace(named, objects=[with_own_class(each, None) for each in named.objects])
    own, shipped = (report_of(HEP2, each, SETTINGS, None) for each in (named, plain))
    assert [(counts_as(each), each.counted) for each in own.objects] == [(e.label, e.counted) for e in shipped.objects]
    assert all(own.summary[key] == value for key, value in shipped.summary.items() if key != "label")


def test_the_class_of_most_cells_names_the_field_and_the_well():
    dense = summary([("speckled", "dense")] * 9 + [("speckled", None)] * 3)
    assert (dense["label"], dense["icap"], dense["class_dense"]) == ("dense", "AC-4,5", 9)
    well = pool_of(HEP2, [dense, dense, summary([("speckled", None)] * 12)], SETTINGS)
    assert (well["label"], well["icap"], well["class_dense"]) == ("dense", "AC-4,5", 18)


def test_a_class_that_counts_as_no_pattern_borrows_no_code():
    rods = summary([("unclassified", "rods")] * 9 + [("speckled", None)] * 3)
    assert (rods["label"], rods["icap"], rods["agreement"]) == ("rods", None, None)
    assert pool_of(HEP2, [rods, rods], SETTINGS)["icap"] is None


def test_a_dark_field_or_one_of_few_cells_gets_no_label_from_a_class():
    dark = summary([("speckled", "dense")] * 12, signal=3)
    assert (dark["label"], dark["class_dense"]) == (None, None)
    assert pool_of(HEP2, [dark, summary([("speckled", "dense")] * 12)], SETTINGS)["class_dense"] is None
    assert summary([("speckled", "dense")] * 3)["label"] is None
