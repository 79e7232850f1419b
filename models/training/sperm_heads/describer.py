"""Describes a close-up by the first layers of an ImageNet ResNet-18, and by its widths from front to back."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.training.imagenet import resnet18_weights

_LEVELS = (0.25, 0.5, 0.75)  # of the stain, at which the head's width is taken
_CORE = (..., slice(4, -4), slice(4, -4))


def _folded(weights: dict[str, Tensor], convolution: str, norm: str, stride: int = 1) -> nn.Conv2d:
    """A convolution with its batch normalisation. One that took three colours takes grey."""
    kernel = weights[f"{convolution}.weight"]
    kernel = kernel.sum(1, keepdim=True) if kernel.shape[1] == 3 else kernel
    outputs, inputs, size, _ = kernel.shape
    layer = nn.Conv2d(inputs, outputs, size, stride, size // 2)
    mean, variance, gain, bias = (weights[f"{norm}.{key}"] for key in ("running_mean", "running_var", "weight", "bias"))
    layer.weight, layer.bias = nn.utils.fuse_conv_bn_weights(kernel, None, mean, variance, 1e-5, gain, bias)
    return layer


class _Block(nn.Module):
    def __init__(self, weights: dict[str, Tensor], name: str, stride: int = 1) -> None:
        super().__init__()
        first = _folded(weights, f"{name}.conv1", f"{name}.bn1", stride)
        self.body = nn.Sequential(first, nn.ReLU(), _folded(weights, f"{name}.conv2", f"{name}.bn2"))
        down = f"{name}.downsample"
        self.skip = nn.Identity() if stride == 1 else _folded(weights, f"{down}.0", f"{down}.1", stride)

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(self.body(features) + self.skip(features))


class Describer(nn.Module):
    """Close-ups to three groups of features: the head's look, its widths, and what lies around it."""

    def __init__(self) -> None:
        super().__init__()
        weights = resnet18_weights()
        self.trunk = nn.Sequential(
            _folded(weights, "conv1", "bn1", 2),
            nn.ReLU(),
            nn.MaxPool2d(3, 2, 1),
            _Block(weights, "layer1.0"),
            _Block(weights, "layer1.1"),
            _Block(weights, "layer2.0", 2),
            nn.AvgPool2d((3, 3), (2, 1), (1, 0), count_include_pad=False),
        )
        self.requires_grad_(False)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        stain, head = planes[_CORE].split(1, dim=1)
        near = (functional.avg_pool2d(head, 7, 1, 3) * 4).clamp(max=1)
        levels = torch.cat([head, *(torch.sigmoid(15 * (stain - level)) * near for level in _LEVELS)], 1)
        widths = torch.cat([levels.sum(-1), (levels - levels.flip(-1)).abs().sum(-1)], 1)
        around = planes[:, :1].clamp(0, 1) * functional.pad(1 - near, (4, 4, 4, 4), value=1.0)
        return (
            self.trunk(1.5 - 3 * stain * near).flatten(1),
            functional.avg_pool1d(widths, 3).flatten(1),
            (functional.avg_pool2d(around, 8) + 0.01).sqrt().flatten(1),
        )
