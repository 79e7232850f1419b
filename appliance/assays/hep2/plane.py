"""The channel that shows the antibody."""

from appliance.assays.hep2.settings import Hep2Settings
from appliance.imaging.frame import Array, Frame
from appliance.vision.channel_choice import AUTO, wanted_channel
from appliance.vision.raw_levels import raw_channels, refuse_bright_field


def antibody_plane(frame: Frame, settings: Hep2Settings) -> Array:
    channels = raw_channels(frame)
    channel = wanted_channel(channels, frame.channels, "green" if settings.channel == AUTO else settings.channel)
    if not settings.crop:  # the middle of a cut-out cell is all nucleus
        refuse_bright_field(channels, channel)
    return channels[channel]
