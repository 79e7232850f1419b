"""Where the accounts are kept. Not in the database, as commands change them while the daemon runs."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from pydantic import ValidationError

from appliance.errors import ScopesideError
from appliance.store.data_folder import DataFolder
from appliance.store.images import sync
from appliance.web.access.accounts import Accounts

MARK_TEXT = "While this file is here, Scopeside asks for a login, even if accounts.json is lost.\n"


class AccountsFile:
    def __init__(self, folder: DataFolder) -> None:
        self._folder, self._root = folder, folder.root
        self.path = folder.root / "accounts.json"
        self._mark = folder.root / "logins-required"

    def is_in_use(self) -> bool:
        """False only where it is certain that there are no accounts."""
        return not (_is_absent(self._mark) and _is_absent(self.path))

    def read(self) -> Accounts:
        try:
            return Accounts.model_validate_json(self.path.read_bytes())
        except FileNotFoundError:
            return Accounts(people=[])
        except OSError as error:
            raise ScopesideError(f"{self.path} cannot be read ({error.strerror})") from None
        except ValidationError:
            cure = "put back a backup's copy, or delete it and add the people again"
            raise ScopesideError(f"{self.path} is damaged; {cure}") from None

    @contextmanager
    def changing(self) -> Iterator[Accounts]:
        """One command at a time. The daemon sees the old accounts or the new, never half of them."""
        self._folder.create()
        folder = os.open(self._root, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            accounts = self.read()
            yield accounts
            self._write(self.path, accounts.model_dump_json(indent=2))
            self._write(self._mark, MARK_TEXT)
        finally:
            os.close(folder)

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
        self._mark.unlink(missing_ok=True)

    def _write(self, path: Path, text: str) -> None:
        with NamedTemporaryFile(
            dir=self._root, prefix="accounts.unfinished-", delete=False
        ) as file:  # for its owner alone
            try:
                if os.geteuid() == 0:  # under sudo, the service's user must still be able to read it
                    os.fchown(file.fileno(), self._root.stat().st_uid, self._root.stat().st_gid)
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
                Path(file.name).replace(path)
            finally:
                Path(file.name).unlink(missing_ok=True)
        sync(self._root)


def _is_absent(path: Path) -> bool:
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False
