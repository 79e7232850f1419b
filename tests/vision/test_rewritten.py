"""The networks that count as their released files."""

import hashlib

from appliance.vision.network import MODELS
from appliance.vision.rewritten import REWRITTEN


def test_each_rewritten_file_is_the_one_that_ships():
    shipped = {hashlib.sha256(path.read_bytes()).hexdigest() for path in MODELS.glob("*/model.onnx")}
    assert set(REWRITTEN.values()) <= shipped
