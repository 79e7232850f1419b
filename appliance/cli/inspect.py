"""`scopeside inspect`: what is in a file, and whether it can be read."""

from pathlib import Path
from typing import Any

import typer

from appliance.cli.options import JsonOption, PathsArgument
from appliance.cli.terminal import print_json, print_table
from appliance.errors import RefusalError

_FACTS = ("width", "height", "channels", "bits", "pages", "um_per_px")


def inspect(paths: PathsArgument, as_json: JsonOption = False) -> None:
    """Show each file's size, depth, pages and pixel size."""
    from appliance.imaging.files import list_files
    from appliance.imaging.guard import start_decoder

    start_decoder()
    descriptions = []
    for path in list_files(paths):
        descriptions.append(_describe(path))
        if as_json:
            print_json(descriptions[-1])
    if not as_json:
        rows = (
            [each["image"], *("-" if each[key] is None else f"{each[key]:g}" for key in _FACTS), _status(each)]
            for each in descriptions
        )
        headers = ["Image", "Width", "Height", "Channels", "Bits", "Pages", "\N{MICRO SIGN}m/px", "Status"]
        print_table(headers, rows, numeric=range(1, 7))
    raise typer.Exit(0 if all(each["status"] == "ok" for each in descriptions) else 1)


def _status(description: dict[str, Any]) -> str:
    if names := description.get("channel_names"):
        listed = ", ".join(f"{number} {name or ''}".strip() for number, name in enumerate(names, 1))
        return f"ok, {description['planes']} plane{'s' * (description['planes'] > 1)} with the channels {listed}"
    return description["error"] or ("ok, a whole slide" if description.get("whole_slide") else "ok")


def _describe(path: Path) -> dict[str, Any]:
    """Decodes every page, so that `ok` means that `analyze` can read the file; of a whole slide, only a little."""
    from appliance.imaging.files import printable
    from appliance.imaging.guarded_reading import open_guarded
    from appliance.imaging.whole_slide import is_slide

    description = {"image": printable(path.name), "status": "ok", "error": None, **dict.fromkeys(_FACTS)}
    try:
        if is_slide(path):
            return description | _slide_facts(path)
        with open_guarded(path) as image:
            first, stored = image.frame(0), image.facts
            for index in range(1, stored.planes):
                image.frame(index)
    except RefusalError as refusal:
        return description | {"status": "refused", "error": str(refusal)}
    um_per_px = first.pixel_size.um_per_px if first.pixel_size else None
    facts = first.width, first.height, stored.channels, stored.bits, stored.pages, um_per_px
    planes = {"planes": stored.planes, "channel_names": [each.name for each in first.channels]}
    return description | dict(zip(_FACTS, facts, strict=True)) | (planes if first.channels else {})


def _slide_facts(path: Path) -> dict[str, Any]:
    from appliance.imaging.whole_slide import open_slide

    slide = open_slide(path)
    slide.try_levels()
    facts = slide.width, slide.height, slide.channels, 8, 1, slide.pixel_size and slide.pixel_size.um_per_px
    levels = [[each.width, each.height] for each in slide.levels]
    return dict(zip(_FACTS, facts, strict=True)) | {"whole_slide": True, "levels": levels}
