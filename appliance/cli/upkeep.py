"""What `backup`, `restore` and `verify` share."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.cli.options import data_folder
from appliance.cli.terminal import progress_bar
from appliance.errors import ScopesideError

if TYPE_CHECKING:
    from appliance.store.data_folder import DataFolder

FolderOption = Annotated[
    Path | None, typer.Option("--data", metavar="DIR", help="The data folder; by default ~/.local/share/scopeside.")
]
ConfigOption = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="Take the data folder from these settings.")
]


def folder_named(data: Path | None, config: Path | None) -> "DataFolder":
    from appliance.config.file import read_config

    return data_folder(data or (read_config(config).data if config else None))


def with_bar(image_files: list[str]) -> Iterator[str]:
    with progress_bar(len(image_files)) as advance:
        for each in image_files:
            yield each
            advance()


def say(text: str, *, is_fault: bool = False) -> None:
    from appliance.imaging.files import printable

    print(printable(text), file=sys.stderr if is_fault else sys.stdout)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def fail_on(faults: list[str], advice: str) -> None:
    for each in faults:
        say(each, is_fault=True)
    if faults:
        raise ScopesideError(f"{counted(len(faults), 'image')} {advice}")
