"""One picture in memory, and what is known of its scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from numpy.typing import NDArray

from appliance.imaging.channels import Channel, channels_in_eight_bits, mixed
from appliance.imaging.depth import to_eight_bit

Array = NDArray[Any]
LIKE_PIXEL_SIZES = 1.05  # two calibrations of one objective lie closer than this


@dataclass(frozen=True)
class PixelSize:
    um_per_px: float
    source: Literal["user", "objective", "file", "ruling"]


@dataclass(frozen=True)
class Frame:
    """`pixels` is (height, width) grey or (height, width, 3) RGB, in the file's own sample type.

    A file that keeps its channels apart gives them in `channels`, and `pixels` is then their mix.

    In a stream, `earlier` is the context found in the frame before. A method may start its search from that, so such
    a result is for showing only: one that is kept must follow from the pixels alone.
    """

    pixels: Array
    pixel_size: PixelSize | None = None
    earlier: Mapping[str, Any] | None = None
    channels: tuple[Channel, ...] = ()

    @property
    def height(self) -> int:
        return int(self.pixels.shape[0])

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])

    @cached_property
    def eight_bit(self) -> Array:
        """The pixels as uint8, for showing and for the assays that take a photo. Deeper ones are scaled by content."""
        return channels_in_eight_bits(self.channels) if self.channels else to_eight_bit(self.pixels)


def frame_of_channels(channels: Sequence[Channel], pixel_size: PixelSize | None = None) -> Frame:
    if len(channels) == 1:
        return Frame(channels[0].plane, pixel_size)
    return Frame(mixed(channels), pixel_size, channels=tuple(channels))
