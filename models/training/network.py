"""The family of networks: small U-Nets that do most of their work at a quarter of the input's resolution or less."""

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


class HalfUNet(nn.Module):
    """(n, inputs, h, w) to (n, outputs, h/2, w/2): deeper, and with a last stage that places edges finely."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.to_half = convolution(inputs, 16, 4, 2)
        self.to_quarter = nn.Sequential(convolution(16, 32, 3, 2), convolution(32, 32))
        self.to_eighth = nn.Sequential(convolution(32, 48, 3, 2), Residual(48))
        self.to_sixteenth = nn.Sequential(convolution(48, 64, 3, 2), Residual(64), convolution(64, 48, 1))
        self.back_to_eighth = convolution(48, 32)
        self.back_to_quarter = nn.Sequential(convolution(32, 32), convolution(32, 16, 1))
        self.back_to_half = convolution(16, 16)
        self.head = nn.Conv2d(16, outputs, 1)

    def forward(self, image: Tensor) -> Tensor:
        half = self.to_half(image)
        quarter = self.to_quarter(half)
        eighth = self.to_eighth(quarter)
        eighth = self.back_to_eighth(eighth + functional.interpolate(self.to_sixteenth(eighth), scale_factor=2))
        quarter = self.back_to_quarter(quarter + functional.interpolate(eighth, scale_factor=2))
        return self.head(self.back_to_half(half + functional.interpolate(quarter, scale_factor=2)))
