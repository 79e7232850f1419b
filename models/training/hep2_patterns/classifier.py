"""The first block of each of ResNet-18's first three stages, started from its ImageNet weights."""

import torch
from torch import Tensor, nn

from appliance.assays.hep2.labels import CLASSES
from models.training.imagenet import resnet18_weights


class _Block(nn.Module):
    """Its parts bear the names that the pretrained file gives them."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False), nn.BatchNorm2d(outputs)
        shortcut = [nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)] if stride > 1 else []
        self.downsample = nn.Sequential(*shortcut)

    def forward(self, features: Tensor) -> Tensor:
        inner = self.bn1(self.conv1(features)).relu_()
        return (self.bn2(self.conv2(inner)) + self.downsample(features)).relu_()


class Classifier(nn.Module):
    """(n, 2, 64, 64) to logits, (n, classes, 1, 1)."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(2, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.pool = nn.MaxPool2d(3, 2, 1)
        self.layer1, self.layer2, self.layer3 = (
            nn.Sequential(_Block(*widths)) for widths in ((64, 64), (64, 128), (128, 256))
        )
        self.head = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Dropout(0.1), nn.Conv2d(256, len(CLASSES), 1))

    def forward(self, image: Tensor) -> Tensor:
        # Squeezed, or one bright neighbour would take up the range of int8.
        squeezed = 5 * torch.tanh(image / 6)
        features = self.pool(self.bn1(self.conv1(squeezed)).relu_())
        return self.head(self.layer3(self.layer2(self.layer1(features))))

    def load_pretrained(self) -> None:
        weights = resnet18_weights()
        colours = weights["conv1.weight"]
        # Filters that told colours apart now tell the picture from its texture.
        grey, opponent = colours.sum(dim=1), colours[:, 0] - colours[:, 2]
        weights["conv1.weight"] = torch.stack([grey, 0.3 * grey + opponent], dim=1)
        for kernel in weights.values():
            if kernel.ndim == 4:  # a norm follows each, so only the size of Adam's steps beside them changes
                kernel *= 0.05 / kernel.std()
        self.load_state_dict({name: weights.get(name, own) for name, own in self.state_dict().items()})
