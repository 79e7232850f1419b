"""A U-Net of the shipped family in NumPy, forwards and backwards. Values are float32, (n, height, width, channels)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from appliance.imaging.frame import Array


@dataclass(frozen=True)
class Convolution:
    """`weights` is (size, size, inputs, outputs). Training changes both arrays in place."""

    weights: Array
    bias: Array
    stride: int = 1
    padding: int = 0


@dataclass(frozen=True)
class Layer:
    """`sources` number the values: 0 is the input, and n + 1 what layer n gives.

    Without a `convolution` it adds its two sources, or doubles the size of its one.
    """

    sources: tuple[int, ...]
    convolution: Convolution | None = None
    relu: bool = False


@dataclass(frozen=True)
class Net:
    """The last layer is the head. It gives `block` x `block` values of each map for each of its pixels."""

    layers: Sequence[Layer]
    block: int

    @property
    def convolutions(self) -> list[Convolution]:
        return [layer.convolution for layer in self.layers if layer.convolution]

    def with_maps(self, maps: Sequence[int | None]) -> "Net":
        """The head gives these of its maps, and 0 for None."""
        head = self.convolutions[-1]
        rows = np.array([(each or 0) * self.block**2 + part for each in maps for part in range(self.block**2)])
        used = np.repeat([each is not None for each in maps], self.block**2)
        head = replace(head, weights=np.ascontiguousarray(head.weights[..., rows] * used), bias=head.bias[rows] * used)
        return replace(self, layers=[*self.layers[:-1], replace(self.layers[-1], convolution=head)])


class Pass:
    """One batch through a net. `maps` is (n, maps, height / 2, width / 2), before any sigmoid."""

    def __init__(self, net: Net, batch: Array) -> None:
        self._net, self._values = net, [batch]
        self._patches: dict[int, Array] = {}
        for index, layer in enumerate(net.layers):
            first, *second = (self._values[source] for source in layer.sources)
            if each := layer.convolution:
                patches = _patches(first, len(each.weights), each.stride, each.padding)
                self._patches[index] = rows = patches.reshape(-1, patches.shape[-1])
                value = (rows @ each.weights.reshape(rows.shape[1], -1)).reshape(*patches.shape[:3], -1)
                value += each.bias
            else:
                value = first + second[0] if second else first.repeat(2, axis=2).repeat(2, axis=1)
            self._values.append(np.maximum(value, 0, out=value) if layer.relu else value)
        count, height, width, _ = self._values[-1].shape
        blocks = self._values[-1].reshape(count, height, width, -1, net.block, net.block)
        self.maps: Array = blocks.transpose(0, 3, 1, 4, 2, 5).reshape(count, -1, height * net.block, width * net.block)

    def gradients(self, of_maps: Array) -> list[Array]:
        """Of each convolution's weights and bias in turn, from the loss's gradient at the maps."""
        net, shape = self._net, self._values[-1].shape
        blocks = of_maps.reshape(shape[0], -1, shape[1], net.block, shape[2], net.block)
        slopes: dict[int, Array] = {len(net.layers): blocks.transpose(0, 2, 4, 1, 3, 5).reshape(shape)}
        found: list[Array] = []
        for index, layer in reversed(list(enumerate(net.layers))):
            slope = slopes.pop(index + 1)
            if layer.relu:
                slope = slope * (self._values[index + 1] > 0)
            if each := layer.convolution:
                rows = slope.reshape(-1, slope.shape[-1])
                of_weights = (self._patches.pop(index).T @ rows).reshape(each.weights.shape)
                found[:0] = of_weights, np.ones(len(rows), rows.dtype) @ rows
                if not layer.sources[0]:
                    continue
                slope = _back_through(each, slope, self._values[layer.sources[0]].shape)
            elif len(layer.sources) == 1:
                slope = slope[:, ::2] + slope[:, 1::2]
                slope = slope[:, :, ::2] + slope[:, :, 1::2]
            for source in layer.sources:
                slopes[source] = slopes[source] + slope if source in slopes else slope
        return found


def _patches(values: Array, size: int, stride: int, padding: int) -> Array:
    """What each output pixel of a convolution sees, along the last axis."""
    if size == 1:
        return values
    count, height, width, channels = values.shape
    padded = np.zeros((count, height + 2 * padding, width + 2 * padding, channels), values.dtype)
    padded[:, padding : padding + height, padding : padding + width] = values
    lines = padded.reshape(*padded.shape[:2], -1)
    windows = sliding_window_view(lines, (size, size * channels), (1, 2))[:, ::stride, :: stride * channels]
    return windows.reshape(*windows.shape[:3], -1)


def _back_through(convolution: Convolution, slope: Array, shape: tuple[int, ...]) -> Array:
    weights, stride, padding = convolution.weights, convolution.stride, convolution.padding
    size, (count, height, width, channels) = len(weights), shape
    if stride == 1:
        turned = weights[::-1, ::-1].transpose(0, 1, 3, 2).reshape(-1, channels)
        return np.reshape(_patches(slope, size, 1, size - 1 - padding).reshape(-1, len(turned)) @ turned, shape)
    spread = np.zeros((count, height + 2 * padding, width + 2 * padding, channels), slope.dtype)
    rows = slope.reshape(-1, slope.shape[-1])
    for down, across in np.ndindex(size, size):
        share = (rows @ weights[down, across].T).reshape(*slope.shape[:3], channels)
        spread[:, down : down + height : stride, across : across + width : stride] += share
    return spread[:, padding : padding + height, padding : padding + width]
