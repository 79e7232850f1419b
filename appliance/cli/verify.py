"""`scopeside verify`."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.cli.options import data_folder
from appliance.cli.upkeep import FolderOption, counted, fail_on, say, with_bar
from appliance.errors import UsageError


def verify(
    source: Annotated[
        Path | None, typer.Argument(metavar="BACKUP", help="Check this backup instead of a data folder.")
    ] = None,
    data: FolderOption = None,
) -> None:
    """Check the stored images against their hashes, and the database."""
    from appliance.store.backups.layout import Backup
    from appliance.store.backups.restoring import verify_backup
    from appliance.store.verifying import verify_folder

    if source and data:
        raise UsageError("give a BACKUP or --data, not both")
    if source:
        verdict, cure = verify_backup(Backup.at(source), with_bar), "remove those files, and back up again"
    else:
        verdict, cure = verify_folder(data_folder(data), with_bar), "copy them from the images folder of a backup"
    sound = verdict.images - len(verdict.faults)
    say(f"The database is sound. Images that match their hashes: {sound:,} of {verdict.images:,}.")
    if verdict.unclaimed:
        say(f"No result names {counted(verdict.unclaimed, 'other image')}. Scopeside never removes those.")
    fail_on(verdict.faults, f"failed the check; {cure}")
