"""A copy of an assay's own network that was retrained elsewhere, and takes its place in the default method."""

import hashlib

from appliance.imaging.frame import Array
from appliance.vision.network import Network


class _Caged(Network):
    """It comes from outside, so it is not loaded into this process."""

    input_step = None  # it is given floats, and makes levels of them itself

    def __init__(self, content: bytes) -> None:
        from appliance.teach.importing.cage import CagedNetwork

        self._run, self.sha256, self.metadata = CagedNetwork(content), hashlib.sha256(content).hexdigest(), {}

    def __call__(self, batch: Array) -> list[Array]:
        return self._run(batch)[0]


class Retrained:
    def __init__(self, content: bytes) -> None:
        self.network: Network = _Caged(content)
