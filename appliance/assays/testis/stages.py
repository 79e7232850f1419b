"""The stages of the mouse's seminiferous cycle, as far as H&E tells them apart."""

from appliance.assays.findings import FoundObject
from appliance.assays.teaching import STAGE

EARLY, MIDDLE, LATE, UNSTAGED = "early", "middle", "late", "unstaged"
GROUPS = (EARLY, MIDDLE, LATE)
STAGES = ("I-V", "VI", "VII-mVIII", "late VIII", "IX-XII")
MIDDLE_STAGES = STAGES[1:4]
UNSPLIT = "VI-VIII"
GROUP_OF = {"I-V": EARLY, **dict.fromkeys((*MIDDLE_STAGES, UNSPLIT), MIDDLE), "IX-XII": LATE}
SPAN_OF = {EARLY: "I-V", MIDDLE: UNSPLIT, LATE: "IX-XII"}
# Of 2,314 tubules in 12 sections of normal C57BL/6 mice (Xu et al. 2021).
PUBLISHED_SHARES = dict(zip(STAGES, (0.407, 0.094, 0.169, 0.048, 0.282), strict=True))


def stage_of(tubule: FoundObject) -> str | None:
    """The label decides the group. The measure only refines it."""
    stage = str(tubule.measures.get(STAGE))
    return stage if GROUP_OF.get(stage) == tubule.label else SPAN_OF.get(tubule.label)
