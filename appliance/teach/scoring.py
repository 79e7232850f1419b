"""A taught method's stages against those of a labelled folder."""

from collections.abc import Callable, Sequence

from appliance.assays.teaching import STAGE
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
    return any(any(stages[each.path]) for each in images)


def score_stages(
    analyser: Analyser, images: Sequence[LabelledImage], after_each: Callable[[], None] = lambda: None
) -> Evaluation:
    """An object that is missed or left unstaged is wrong. `class_accuracy` is the first module's."""
    staging, labelled, given, matched = staging_of(analyser.assay), [], [], 0
    errors: dict[str, str] = {}
    for each in labelled_objects(analyser, images, after_each):
        stage = each.found and each.found.measures.get(STAGE)
        labelled.append(each.stage)
        given.append(str(stage) if stage else None)
        matched += each.found is not None
        errors |= {each.result.image: each.result.error} if each.result.error else {}
    evaluation = Evaluation({"images": len(images), "labelled": len(labelled), "matched": matched}, errors)
    for module in staging.modules:
        both = zip(labelled, given, strict=True)
        pairs = [
            (true, staging.class_in(module, one)) for stage, one in both if (true := staging.class_in(module, stage))
        ]
        scores, classes = class_scores([true for true, _ in pairs], [one for _, one in pairs], module.stages)
        evaluation.scores.setdefault("class_accuracy", scores["class_accuracy"])
        evaluation.classes.update(classes)
        if (accuracy := scores["class_accuracy"]) is not None:
            evaluation.notes.append(f"{module.title}: {accuracy:.3f} over {counted(len(pairs), staging.thing)}.")
    evaluation.notes.append(f"Each class counts {staging.thing}s; one that is missed or left unstaged is wrong.")
    return evaluation
