"""`scopeside restore`."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.options import data_folder
from appliance.cli.upkeep import FolderOption, counted, fail_on, say, with_bar


def restore(
    source: Annotated[
        Path, typer.Argument(metavar="BACKUP", help="A folder of backups, for its newest; or one backup in it.")
    ],
    data: FolderOption = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Set aside the database that the data folder has, and keep its images.")
    ] = False,
) -> None:
    """Make a data folder of a backup."""
    from appliance.store.backups import restoring
    from appliance.store.backups.layout import Backup

    backup, folder = Backup.at(source), data_folder(data)
    restored = restoring.restore(backup, folder, replace=replace, progress=with_bar)
    results, images = counted(backup.manifest().results, "result"), restored.images - len(restored.lacking)
    say(f"Restored {results} and {counted(images, 'image')} from {backup.path} to {folder.root}.")
    if restored.set_aside:
        say(f"What they took the place of is in {restored.set_aside}.")
    fail_on(restored.lacking, "could not be restored; all else was")
