"""Why a field's shares are withheld, in words."""

from appliance.assays.findings import Summary
from appliance.assays.sperm.settings import SpermSettings
from appliance.assays.sperm.summary import DEFECT_SHARES

_NEEDING_SIZE = ("abnormal_length", "abnormal_width", "thick_midpiece", "short_tail")


def causes_of_withholding(summary: Summary, settings: SpermSettings, size_warning: str | None) -> list[str]:
    if not summary["count"]:
        if settings.crop:
            return ["No sperm head was found in the middle of the image, so it has no class."]
        return ["No head could be counted, so there are no shares."] if summary["left_out"] else []
    causes = [size_warning] if size_warning else []
    if summary["normal_forms"] is None and not size_warning:
        causes.append("Too few midpieces and tails could be judged for normal forms, so the field shows no WHO limit.")
    withheld = [key for key in DEFECT_SHARES if summary[key] is None and not (size_warning and key in _NEEDING_SIZE)]
    if withheld:
        causes.append(f"Too many cells could not be judged for a share of: {', '.join(withheld).replace('_', ' ')}.")
    return causes
