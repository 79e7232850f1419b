"""`scopeside restore`."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.upkeep import ConfigOption, FolderOption, counted, fail_on, folder_named, say, with_bar


def restore(
    source: Annotated[
        Path, typer.Argument(metavar="BACKUP", help="A folder of backups, for its newest; or one backup in it.")
    ],
    data: FolderOption = None,
    config: ConfigOption = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Set aside the database that the data folder has, and keep its images.")
    ] = False,
) -> None:
    """Make a data folder of a backup."""
    from appliance.store.backups import restoring
    from appliance.store.backups.layout import Backup

    backup, folder = Backup.at(source), folder_named(data, config)
    restored = restoring.restore(backup, folder, replace=replace, progress=with_bar)
    results, images = counted(backup.manifest().results, "result"), restored.images - len(restored.lacking)
    say(f"Restored {results} and {counted(images, 'image')} from {backup.path} to {folder.root}.")
    if restored.set_aside:
        say(f"What they took the place of is in {restored.set_aside}.")
    fail_on(restored.lacking, "could not be restored; all else was")
