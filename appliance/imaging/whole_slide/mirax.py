"""An MRXS slide is a small preview, NAME.mrxs, and the folder NAME beside it, which holds the pixels."""

import configparser
from contextlib import suppress
from pathlib import Path

from appliance.errors import RefusalError

SUFFIX = ".mrxs"
_CONTENTS = "Slidedat.ini"


def is_mirax(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def folder_of(path: Path) -> Path:
    return path.with_suffix("")


def is_slide_folder(folder: Path) -> bool:
    with suppress(OSError):
        return (folder / _CONTENTS).is_file() or Path(f"{folder}{SUFFIX}").is_file()
    return False


def files_of(path: Path) -> list[Path]:
    """Those that have arrived."""
    with suppress(OSError):
        return sorted(each for each in folder_of(path).iterdir() if each.suffix in (".dat", ".ini") and each.is_file())
    return []


def missing_file(path: Path) -> str | None:
    """One that the slide's table of contents names, and that its folder lacks."""
    contents = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        contents.read_string((folder_of(path) / _CONTENTS).read_text("utf-8-sig", "replace"))
        data = contents["DATAFILE"]
        names = [contents["HIERARCHICAL"]["INDEXFILE"], *(data[f"FILE_{n}"] for n in range(int(data["FILE_COUNT"])))]
    except (OSError, configparser.Error, KeyError, ValueError):
        return _CONTENTS
    there = {each.name for each in files_of(path)}
    return next((name for name in names if name not in there), None)


def check_complete(path: Path) -> None:
    if missing := missing_file(path):
        raise RefusalError(
            f"the slide is incomplete: an MRXS file needs the folder of its name beside it, and {missing} is not in it"
        )
