"""How two methods are compared, and which fields are held back for it."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from appliance.assays.findings import FoundObject
from appliance.teach.labelled import LabelledField
from appliance.teach.rehearsal.comparing import compare, disagreements, pair_up
from appliance.teach.rehearsal.holdout import hold_back
from appliance.teach.rehearsal.judging import judge, scores_of


def cells(*labels, start=0):
    return [FoundObject(n, 20 * n, 0, 10, 10, label, 1, label != "debris") for n, label in enumerate(labels, start)]


def verdict(known, old, new, *, is_complete=True):
    labels = Counter(each.label for each in known if each.label)
    scores = [scores_of([compare(known, each, is_complete=is_complete)], labels, 0) for each in (old, new)]
    return judge(*scores, fields=1, objects=len(known))


@given(st.sets(st.tuples(st.integers(0, 40), st.integers(0, 40)), max_size=30), st.randoms())
def test_a_crowd_is_paired_with_itself_in_any_order(corners, random):
    known = [FoundObject(n, x, y, 12, 12, "live", 1) for n, (x, y) in enumerate(corners)]
    found = random.sample(known, len(known))
    assert {place: found[other].id for place, other in pair_up(known, found).items()} == dict(
        enumerate(range(len(known)))
    )


def test_each_kind_of_mistake_is_marked_and_what_does_not_count_is_not():
    known = cells("live", "live", "dead", "debris", "debris")
    compared = compare(known, cells("live", "debris", "live", "live", "debris", "dead"), is_complete=True)
    assert [each.kind for each in compared.marks] == ["right", "missed", "other class", "extra", "extra"]
    assert disagreements(compared, compare(known, known, is_complete=True)) == 4
    assert disagreements(compared, compared) == 0


def test_finding_more_does_not_make_up_for_losing_a_class():
    known = cells(*["dead"] * 5, *["live"] * 45)
    assert verdict(known, known[:30], known)[0] == "better"
    assert verdict(known, known, known)[0] == "same"
    assert verdict(known, known[:30], cells(*["live"] * 50)) == (
        "worse",
        ["Class accuracy falls from 100.0% to 50.0%."],
    )


def test_one_lucky_find_does_not_outdo_a_method_that_finds_all_and_misnames_one():
    known = cells(*["live"] * 50)
    assert verdict(known, known[:1], cells(*["live"] * 49, "dead"))[0] == "better"


def test_where_only_some_classes_are_known_other_finds_are_no_mistakes_but_lost_objects_are():
    known = cells(*["early"] * 20)
    assert verdict(known, known, known + cells("late", "late", start=20), is_complete=False)[0] == "same"
    assert verdict(known, known, known[:10], is_complete=False)[0] == "worse"


@given(st.lists(st.integers(1, 12), min_size=1, max_size=8))
def test_some_fields_are_held_back_from_three_on_and_most_are_learnt_from(sizes):
    fields = [
        LabelledField("", f"sample {group}", f"{group} {number}", [], True, {}, print, print)
        for group, size in enumerate(sizes)
        for number in range(size)
    ]
    learnt, held = hold_back(fields)
    assert sorted(each.pixels_sha256 for each in learnt + held) == sorted(each.pixels_sha256 for each in fields)
    assert (bool(held), len(held) <= len(learnt)) == (len(fields) >= 3, True)
    if len(sizes) >= 4 and len(set(sizes)) == 1:
        assert not {each.group for each in learnt} & {each.group for each in held}
