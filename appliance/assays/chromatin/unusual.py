"""How far each nucleus lies from the others that it is shown with."""

from collections.abc import Sequence

import numpy as np

from appliance.assays.chromatin.measures import MAIN
from appliance.assays.findings import FoundObject

_KEYS = list(dict.fromkeys(each.key(in_um=in_um) for each in MAIN for in_um in (True, False)))
_FEWEST = 3
_DEVIATIONS_PER_MEDIAN = 1.4826


def unusualness(nuclei: Sequence[FoundObject]) -> list[float]:
    """The length of a nucleus's vector of robust z-scores. A measure that it lacks adds nothing."""
    squares = np.zeros(len(nuclei))
    for key in _KEYS:
        values = np.array([each.measures.get(key) for each in nuclei], float)
        if (known := np.isfinite(values)).sum() >= _FEWEST:
            distances = np.abs(values[known] - np.median(values[known]))
            # Where most are equal the median distance is nothing, and the mean must do.
            if spread := max(_DEVIATIONS_PER_MEDIAN * float(np.median(distances)), float(distances.mean())):
                squares[known] += (distances / spread) ** 2
    return [round(each, 3) for each in np.sqrt(squares).tolist()]
