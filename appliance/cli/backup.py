"""`scopeside backup`."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.upkeep import ConfigOption, FolderOption, counted, fail_on, folder_named, say, with_bar
from appliance.errors import UsageError


def backup(
    destination: Annotated[
        Path | None, typer.Argument(metavar="DESTINATION", help="A folder for backups, best on another disk.")
    ] = None,
    data: FolderOption = None,
    config: ConfigOption = None,
    keep: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Afterwards remove all but the newest N backups there.")
    ] = None,
) -> None:
    """Copy a data folder, while the daemon runs or not."""
    if destination is None:
        raise UsageError(
            "name a folder for the backup, best on another disk, as in `scopeside backup /mnt/usb/scopeside`. "
            "Give the same one each time, and only new images are copied"
        )
    from appliance.store.backups.making import make_backup

    folder = folder_named(data, config)
    made = make_backup(folder, destination, keep, with_bar)
    results, images = counted(made.backup.manifest().results, "result"), made.images - len(made.lacking)
    say(f"Backed up {results} and {counted(images, 'image')} ({made.copied:,} new) to {made.backup.path}.")
    if made.removed:
        say(f"Removed {counted(made.removed, 'older backup')}.")
    if destination.stat().st_dev == folder.root.stat().st_dev:
        say("It is on the same disk as the data folder, so it would be lost with that disk.")
    fail_on(made.lacking, "could not be backed up; all else was")
