"""A taught method's stages against those of a labelled folder."""

from collections.abc import Callable, Sequence

from appliance.assays.findings import FoundObject
from appliance.assays.own_classes import COUNTS_AS
from appliance.assays.teaching import STAGE, Module, Staging
from appliance.evaluation.classes import class_scores
from appliance.evaluation.dataset import LabelledImage
from appliance.evaluation.scoring import Evaluation
from appliance.pipeline import Analyser
from appliance.teach.examples import counted, staging_of
from appliance.teach.staged_folder import labelled_objects, stages_in


def has_stages(analyser: Analyser, images: Sequence[LabelledImage]) -> bool:
    """Whether both the method and the labels give any."""
    if analyser.assay.staging is None or analyser.assay.method(analyser.method).taught is None:
        return False
    stages = stages_in(images[0].dataset, staging_of(analyser.assay))
    return any(one.is_known for each in images for one in stages[each.path])


def score_stages(
    analyser: Analyser, images: Sequence[LabelledImage], after_each: Callable[[], None] = lambda: None
) -> Evaluation:
    """An object that is missed or left unstaged is wrong. `class_accuracy` is the first module's, if it has any."""
    staging, labelled, given, matched = staging_of(analyser.assay), [], [], 0
    errors: dict[str, str] = {}
    own: list[tuple[str, str | None]] = []
    for each in labelled_objects(analyser, images, after_each):
        stage = each.found and each.found.measures.get(STAGE)
        labelled.append(each.stage)
        given.append(str(stage) if stage else None)
        if each.named:
            own.append((each.named, _class_of(each.found, staging) if each.found else None))
        matched += each.found is not None
        errors |= {each.result.image: each.result.error} if each.result.error else {}
    evaluation = Evaluation({"images": len(images), "labelled": len(labelled), "matched": matched}, errors)
    both = list(zip(labelled, given, strict=True))
    scored = {
        module: [
            (true, staging.class_in(module, one)) for stage, one in both if (true := staging.class_in(module, stage))
        ]
        for module in (staging.modules if any(labelled) else ())
    }
    scored |= {Module("The lab's classes", tuple(sorted({true for true, _ in own}))): own} if own else {}
    for module, pairs in scored.items():
        scores, classes = class_scores([true for true, _ in pairs], [one for _, one in pairs], module.stages)
        evaluation.scores.setdefault("class_accuracy", scores["class_accuracy"])
        evaluation.classes.update(classes)
        if (accuracy := scores["class_accuracy"]) is not None:
            evaluation.notes.append(f"{module.title}: {accuracy:.3f} over {counted(len(pairs), staging.thing)}.")
    evaluation.notes.append(f"Each class counts {staging.thing}s; one that is missed or left unstaged is wrong.")
    return evaluation


def _class_of(found: FoundObject, staging: Staging) -> str:
    return found.label if COUNTS_AS in found.measures else staging.others
