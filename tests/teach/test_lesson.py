"""The check that a module must pass, and what a taught model then does."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.assays.testis.assay import TESTIS
from appliance.assays.testis.stages import STAGES
from appliance.errors import RefusalError, UsageError
from appliance.pipeline import Analyser
from appliance.store.data_folder import DataFolder
from appliance.teach import shelf
from appliance.teach.checking import check
from appliance.teach.examples import StageExamples
from appliance.teach.fitting import Learner
from appliance.teach.mrmr import select
from tests.teach import drawn

STAGING = TESTIS.staging


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return drawn.taught(tmp_path_factory.mktemp("data"), drawn.examples())


def staged(model, found):
    return [each.measures["stage"] for each in model.apply(found, STAGING).objects]


def test_thirty_a_class_from_three_sections_pass_and_stage_a_new_section(model):
    groups, middle = model.card.checks
    assert (groups.lacking, middle.lacking) == ([], [])
    assert np.sum(groups.confusion, axis=1).tolist() == [30, 90, 30]
    assert len(middle.selected) == 11
    assert {drawn.TELLING[each] for each in STAGES[1:4]} == set(middle.selected[:3])
    assert staged(model, drawn.findings(STAGES, 9)) == list(STAGES)


@pytest.mark.parametrize("classifier", ["softmax", "lda", "qda", "svm", "forest"])
def test_the_file_answers_as_the_classifier_that_was_checked(tmp_path, classifier, monkeypatch):
    monkeypatch.setattr("appliance.teach.checking.LEAST_ACCURACY", 0)
    monkeypatch.setattr("appliance.teach.mrmr.REPEATS", 2)
    gathered, new = drawn.examples(apart=2), drawn.findings(STAGES[1:4] * 30, 9, apart=2)
    middle = [each for each in gathered.usable() if each.label in STAGES[1:4]]
    classes = np.array([STAGES.index(each.label) for each in middle])
    rows = np.array(list(new.context["features"]["of"].values()), np.float32)
    expected = Learner(classifier, 11).fit(np.array([each.features for each in middle]), classes).answer(rows)[0]
    pairs = zip(staged(drawn.taught(tmp_path, gathered, classifier=classifier), new), expected, strict=True)
    split = [stage == STAGES[index] for stage, index in pairs if stage in STAGES[1:4]]
    assert len(split) > 50
    assert all(split)


def test_one_tubule_short_the_middle_stays_unsplit(tmp_path):
    gathered = drawn.examples(stages=[each for each in STAGES if each != "VI"])
    for section, count in enumerate((10, 10, 9)):
        drawn.add(gathered, ["VI"] * count, section, seed=10 + section)
    model = drawn.taught(tmp_path, gathered)
    assert [each.lacking for each in model.card.checks] == [[], ["Add 1 more tubule of VI. It has 29 from 3 sections."]]
    assert staged(model, drawn.findings(STAGES, 9)) == ["I-V", "VI-VIII", "VI-VIII", "VI-VIII", "IX-XII"]


@pytest.mark.parametrize(
    ("gathered", "advice"),
    [
        (lambda: drawn.examples(2, 20), "Add 1 more tubule of early (I-V), from at least 1 more section."),
        (lambda: drawn.examples(stages=["I-V"]), "Add 30 more tubules of middle (VI-VIII), from at least 3 more"),
        (lambda: drawn.examples(apart=1), "and needs 85%. It took"),
        (lambda: drawn.examples(2, 1), "Add 28 more tubules of early (I-V)"),
        (lambda: StageExamples(STAGING), "It has 0 from 0 sections."),
    ],
)
def test_a_model_that_did_not_pass_says_what_to_add_and_stages_nothing(tmp_path, gathered, advice):
    model = drawn.taught(tmp_path, gathered(), classifier="qda")
    assert advice in model.card.checks[0].lacking[0]
    assert 'It follows "Early, middle or late"' in model.card.checks[1].lacking[-1]
    (tubule,) = model.apply(drawn.findings(["VI"], 9), STAGING).objects
    assert (tubule.label, tubule.measures["not_staged_for"]) == ("unstaged", "lab did not pass its check")


def test_features_are_chosen_without_the_section_held_out():
    """Among many features of pure noise, some fit all the labels by chance."""
    rng, classes = np.random.default_rng(0), np.arange(90) % 3
    features = rng.normal(size=(90, 300)).astype(np.float32)
    assert check(STAGING, STAGING.modules[1], "softmax", features, classes, np.arange(90) // 30).accuracy < 0.47


def test_mrmr_prefers_a_weaker_feature_to_a_copy_of_the_best():
    rng, classes = np.random.default_rng(0), np.arange(120) % 3
    best, weaker = (classes == 0) * 6 + rng.normal(size=120), (classes == 1) * 2 + rng.normal(size=120)
    assert select(np.column_stack([rng.normal(size=120), best, 2 * best, weaker]), classes, 2).tolist() == [1, 3]


def test_copies_count_once_and_contradictions_not_at_all():
    gathered = StageExamples(STAGING)
    for section, stages in enumerate((["VI", "I-V"], ["VI", "IX-XII"])):
        found = drawn.findings(["VI", "VI"], 0)
        for tubule, stage in zip(found.objects, stages, strict=True):
            gathered.add(found, tubule, stage, section)
    assert [each.label for each in gathered.usable()] == ["VI"]
    assert gathered.notes() == [
        "Left out 2 tubules: copies with different labels.",
        "Left out 1 tubule: a copy of another.",
    ]


def test_what_is_not_stageable_or_unlike_the_examples_stays_unstaged(model):
    duct = drawn.findings(["VI"], 9, stageable=False, not_staged_for="too few germ cells")
    assert model.apply(duct, STAGING) == duct
    (strange,) = model.apply(drawn.findings(["VI"], 9, shift=5), STAGING).objects
    assert strange.label == "unstaged"
    assert strange.measures["not_staged_for"] == "unlike the tubules that lab learnt from"


def test_a_model_refuses_other_networks_and_other_features(model, monkeypatch):
    found = drawn.findings(["VI"], 9)
    with pytest.raises(RefusalError, match="other features"):
        model.apply(replace(found, context={"features": found.context["features"] | {"names": ["x"]}}), STAGING)
    assay = shelf.with_taught(TESTIS, DataFolder(model.path.parents[2]))
    assert list(assay.methods) == ["net", "lab"]
    monkeypatch.setattr(shelf, "models_for", lambda folder, networks: None)
    assert list(assay.methods) == ["net"]
    with pytest.raises(UsageError, match="other networks"):
        Analyser(assay, "lab")


def test_a_file_with_a_card_of_the_first_format_still_stages(tmp_path, model):
    first = {"assay", "taught_at", "taught_by", "version", "networks", "features", "notes"}
    checks = [each.model_dump(exclude={"held_out"}) for each in model.card.checks]
    content = onnx.load(model.path)
    onnx.helper.set_model_props(
        content, {"scopeside.card": json.dumps(model.card.model_dump(include=first) | {"format": 1, "checks": checks})}
    )
    (tmp_path / "taught" / "testis").mkdir(parents=True)
    onnx.save(content, tmp_path / "taught" / "testis" / "old.onnx")
    analyser = Analyser(shelf.with_taught(TESTIS, DataFolder(tmp_path)), "old")
    assert [each.label for each in analyser.finish(drawn.findings(["I-V", "VI"], 9)).objects] == ["early", "middle"]


def test_only_a_model_that_stages_nothing_gives_up_its_name_and_it_is_kept(tmp_path, model):
    own = shelf.Shelf(TESTIS, DataFolder(tmp_path))
    failed = drawn.taught(tmp_path, StageExamples(STAGING))
    assert own.save("lab", model.path.read_bytes()).sha256 == model.sha256
    assert (failed.path.parent / "replaced" / f"{failed.sha256}.onnx").is_file()
    for name in ("lab", "net", "", "a/b", "..", "a b", "é", "a" * 61):
        with pytest.raises(UsageError, match="name"):
            own.check_free(name)
    (failed.path.parent / "torn.onnx").write_bytes(model.path.read_bytes()[:100])
    assert list(own) == ["net", "lab"]
    with pytest.raises(UsageError, match="damaged"):
        own["torn"]


def test_the_daemon_and_a_taught_method_load_no_library_of_teaching(model):
    script = (
        "import sys, pathlib, appliance.web.app, appliance.cli.main; from appliance.teach.model import TaughtModel;"
        "TaughtModel(pathlib.Path(sys.argv[1])); print({'sklearn', 'skl2onnx', 'onnx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, model.path], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("stage", "spellings"),
    [
        ("I-V", ["I", "I-II", "ii\N{EN DASH}v", "Stage 3", "early", "ES", "I to V"]),
        ("VI", ["vi", "6"]),
        ("VII-mVIII", ["VII", "VII-mVIII", "early VIII", "vii-mid viii", "mid-VIII"]),
        ("late VIII", ["late VIII", "late_viii", "late-VIII", "lVIII"]),
        ("VI-VIII", ["VI-VIII", "VII-VIII", "VIII", "Middle"]),
        ("IX-XII", ["IX", "X-XI", "XII", "late", "IX-XII"]),
        (None, ["", "unstaged", "VI-XII", "IV-XII", "XII-I"]),
    ],
)
def test_stages_are_read_as_people_write_them(stage, spellings):
    assert [STAGING.read(each) for each in spellings] == [stage] * len(spellings)


@given(st.text("ivxIVXlem0123- ", max_size=8))
def test_any_text_is_a_stage_or_none_or_an_error(text):
    try:
        assert STAGING.read(text) in (None, *STAGING.stages)
    except ValueError:
        assert text.strip()
