"""The family of networks: a small U-Net that does its work at a quarter of the input's resolution."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    padding = (size - stride + 1) // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)
    )


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(convolution(width, width), convolution(width, width)[:2])

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(features + self.body(features))


class QuarterUNet(nn.Module):
    """(n, 3, h, w) to (n, outputs, h/4, w/4); h and w are multiples of 16.

    Widths are multiples of 16 or 8, which onnxruntime's blocked convolutions need to run at full speed.
    """

    def __init__(self, outputs: int, widths: tuple[int, int, int, int] = (16, 32, 48, 64)) -> None:
        super().__init__()
        half, quarter, eighth, sixteenth = widths
        self.to_quarter = nn.Sequential(
            convolution(3, half, 4, 2), convolution(half, quarter, 3, 2), convolution(quarter, quarter)
        )
        self.to_eighth = nn.Sequential(convolution(quarter, eighth, 3, 2), convolution(eighth, eighth))
        self.to_sixteenth = nn.Sequential(
            convolution(eighth, sixteenth, 3, 2), Residual(sixteenth), convolution(sixteenth, eighth, 1)
        )
        self.back_to_eighth = convolution(eighth, quarter)
        self.back_to_quarter = convolution(quarter, quarter)
        self.head = nn.Conv2d(quarter, outputs, 1)

    def forward(self, image: Tensor) -> Tensor:
        quarter = self.to_quarter(image)
        eighth = self.to_eighth(quarter)
        eighth = self.back_to_eighth(eighth + functional.interpolate(self.to_sixteenth(eighth), scale_factor=2))
        return self.head(self.back_to_quarter(quarter + functional.interpolate(eighth, scale_factor=2)))
