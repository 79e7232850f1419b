"""`scopeside verify`."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.upkeep import ConfigOption, FolderOption, counted, fail_on, folder_named, say, with_bar
from appliance.errors import UsageError


def verify(
    source: Annotated[
        Path | None, typer.Argument(metavar="FOLDER", help="A backup or a data folder, in place of --data.")
    ] = None,
    data: FolderOption = None,
    config: ConfigOption = None,
) -> None:
    """Check the stored images against their hashes, and the database."""
    from appliance.store.backups.layout import Backup
    from appliance.store.backups.restoring import verify_backup
    from appliance.store.data_folder import BACKUP_MARK, DataFolder
    from appliance.store.verifying import verify_folder

    if source and (data or config):
        raise UsageError("name one folder to check, not two")
    if source and DataFolder(source).database.exists() and not (source / BACKUP_MARK).exists():
        source, data = None, source
    if source:
        verdict, cure = verify_backup(Backup.at(source), with_bar), "remove those files, and back up again"
    else:
        verdict, cure = (
            verify_folder(folder_named(data, config), with_bar),
            "copy them from the images folder of a backup",
        )
    sound = verdict.images - len(verdict.faults)
    say(f"The database is sound. Images that match their hashes: {sound:,} of {verdict.images:,}.")
    if verdict.unclaimed:
        say(f"No result names {counted(verdict.unclaimed, 'other image')}. Scopeside never removes those.")
    fail_on(verdict.faults, f"failed the check; {cure}")
