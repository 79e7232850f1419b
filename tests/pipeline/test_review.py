"""Edits replayed over the machine's findings."""

from hypothesis import given
from hypothesis import strategies as st

from appliance.assays.findings import Findings, FoundObject
from appliance.assays.hemocytometer.assay import HEMOCYTOMETER
from appliance.errors import UsageError
from appliance.pipeline.review import Add, Relabel, Remove, Step, check_edit, replay

MACHINE = Findings(100, 100, [FoundObject(number, 10 * number, 10, 4, 6, "live", 0.9) for number in (1, 2, 3)])
UNDO, REDO = Step(kind="undo"), Step(kind="redo")
IDS, LABELS = st.integers(1, 8), st.sampled_from(["live", "dead", "teapot"])
EDITS = st.one_of(
    st.builds(Add, x=st.floats(-20, 120), y=st.floats(0, 100), label=LABELS),
    st.builds(Remove, object_id=IDS),
    st.builds(Relabel, object_id=IDS, label=LABELS),
    st.builds(Step),
)


def accepted(edits):
    log = []
    for edit in edits:
        try:
            check_edit(edit, *replay(MACHINE, log), HEMOCYTOMETER)
        except UsageError:
            continue
        log.append(edit)
    return log


@given(st.lists(EDITS, max_size=30))
def test_undoing_everything_gives_the_machines_answer_and_redoing_it_gives_the_review(edits):
    log = accepted(edits)
    reviewed, review = replay(MACHINE, log)
    undone = accepted([*log, *[UNDO] * len(log)])
    assert replay(MACHINE, undone)[0] == MACHINE
    again, review_again = replay(MACHINE, undone + [REDO] * (len(undone) - len(log)))
    assert (again, review_again.left_out) == (reviewed, review.left_out)


@given(st.lists(EDITS, max_size=30))
def test_the_corrections_are_just_the_differences_from_the_machine(edits):
    reviewed, review = replay(MACHINE, accepted(edits))
    labels = {each.id: each.label for each in MACHINE.objects}
    for each in review.corrections:
        assert labels.get(each.object_id) == each.was != each.now
        labels[each.object_id] = each.now
    assert [(each.id, each.label) for each in reviewed.objects] == [each for each in labels.items() if each[1]]
    assert all(0 <= each.centre[0] + 1e-9 <= 101 and each.label != "teapot" for each in reviewed.objects)


def test_a_new_edit_ends_redoing_and_an_added_object_has_the_usual_size():
    reviewed, review = replay(
        MACHINE, [Remove(kind="remove", object_id=1), UNDO, Add(kind="add", x=50, y=50, label="dead")]
    )
    assert not review.can_redo
    assert (reviewed.objects[-1].centre, reviewed.objects[-1].width, reviewed.objects[-1].height) == ((50, 50), 4, 6)
