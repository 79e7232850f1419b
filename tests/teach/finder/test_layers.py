"""The shipped networks in NumPy: the same answers, true gradients, and the same again as int8."""

from dataclasses import replace

import numpy as np
import pytest

from appliance.assays.registry import load_assay
from appliance.teach.finder.graph import read_net
from appliance.teach.finder.layers import Pass
from appliance.vision.network import MODELS, shipped_network
from tests.assays.test_adopting import FRAMES


@pytest.mark.parametrize("name", FRAMES)
def test_every_assays_network_is_read_with_its_answers(name):
    assay = load_assay(name)
    trunk = assay.trunk
    sight = trunk.sight(FRAMES[name](), assay.parse_settings({}))
    pixels = sight.zoomed(0.7)
    planes = np.ascontiguousarray(sight.preparer(pixels)(pixels)[None, :, :128, :128])
    shipped = shipped_network(trunk.model)(planes)[0]
    chances = 1 / (1 + np.exp(-Pass(read_net(MODELS / trunk.model / "model.onnx"), planes.transpose(0, 2, 3, 1)).maps))
    expected = shipped / 255 if shipped.dtype == np.uint8 else shipped
    assert np.corrcoef(chances.ravel(), expected.ravel())[0, 1] > 0.98


@pytest.mark.parametrize("model", ["hemocytometer-net", "nuclei-net"])
def test_gradients_are_the_slopes_of_the_loss(model):
    net, rng = read_net(MODELS / model / "model.onnx"), np.random.default_rng(0)
    layers = [
        replace(
            each,
            convolution=(one := each.convolution)
            and replace(one, weights=one.weights.astype(float), bias=one.bias.astype(float)),
        )
        for each in net.layers
    ]
    net = replace(net, layers=layers).with_maps((1, None, 0))
    batch = rng.normal(size=(2, 16, 32, net.convolutions[0].weights.shape[2]))
    run = Pass(net, batch)
    slope = rng.normal(size=run.maps.shape)
    parameters = [array for each in net.convolutions for array in (each.weights, each.bias)]
    for parameter, gradient in zip(parameters, run.gradients(slope), strict=True):
        nudge = 1e-8 * rng.normal(size=parameter.shape)
        parameter += nudge
        rise = ((Pass(net, batch).maps - run.maps) * slope).sum()
        parameter -= nudge
        assert rise == pytest.approx((gradient * nudge).sum(), rel=1e-2, abs=1e-10)
