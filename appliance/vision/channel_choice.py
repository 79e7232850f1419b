"""The channel that a setting means: by its name in the file, its number, its colour or its dye."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import BeforeValidator, StringConstraints

from appliance.errors import RefusalError
from appliance.imaging.channels import COLOUR_NAMES, Channel, Colour, dye_colour
from appliance.imaging.frame import Array
from appliance.vision.raw_levels import COLOURS, GREY

AUTO = "auto"
_LAST_OF_A_PHOTO = 3


def _as_text(value: object) -> object:
    return str(value) if type(value) is int else AUTO if value == "" else value


ChannelSetting = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100), BeforeValidator(_as_text)]


def wanted_channel(planes: Mapping[str, Array], channels: Sequence[Channel], wanted: str) -> str:
    """A key of `planes`, which are a frame's `raw_channels`. `channels` are that frame's."""
    keys, word = list(planes), wanted.casefold()
    colour = COLOUR_NAMES.get(word) or dye_colour(word)
    if GREY in planes:
        if colour or not word.isdecimal() or 1 <= int(word) <= _LAST_OF_A_PHOTO:
            return GREY
        raise RefusalError(f"the picture has one channel, and no channel {wanted}")
    named = [key for key, each in zip(keys, channels, strict=False) if (each.name or "").casefold() == word]
    if not named and word.removeprefix("ch").isdecimal() and 1 <= (number := int(word.removeprefix("ch"))) <= len(keys):
        return keys[number - 1]
    matches = named or (_in_colour(keys, channels, colour, by_table=word in COLOUR_NAMES) if colour else [])
    if len(matches) == 1:
        return matches[0]
    listed = in_words([each.name for each in channels] or COLOURS)
    problem = "several channels that may be" if matches else "no channel that is marked as"
    raise RefusalError(f"the file has {problem} {wanted}; set channel to a number or name of these: {listed}")


def in_words(names: Sequence[str | None]) -> str:
    return ", ".join(f"{number} {name or ''}".strip() for number, name in enumerate(names, 1))


def _in_colour(keys: list[str], channels: Sequence[Channel], colour: Colour, *, by_table: bool) -> list[str]:
    """A dye's name counts for more than the colour table, which is often a program's default."""
    if keys == list(COLOURS):
        return [key for key in keys if COLOUR_NAMES[key] == colour]
    described = dict(zip(keys, channels, strict=True))
    if (dyed := [key for key, each in described.items() if dye_colour(each.name) == colour]) or not by_table:
        return dyed
    if len(keys) == len(COLOURS) and not any(each.name or each.colour for each in channels):
        return [key for key, name in zip(keys, COLOURS, strict=True) if COLOUR_NAMES[name] == colour]
    return [
        key
        for key, each in described.items()
        if each.colour and not dye_colour(each.name) and tuple(map(round, each.colour)) == colour
    ]
