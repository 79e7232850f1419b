"""In a data folder, a method's name keeps the networks that it was first used with.

Those that an upgrade brings make a method of their own, such as `net@1a2b3c4d`, to rehearse and promote like any other.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import RLock
from typing import Any

from pydantic import BaseModel, ValidationError

from appliance import __version__
from appliance.assays.declaration import Assay, Method
from appliance.assays.findings import Findings
from appliance.errors import RefusalError, UsageError
from appliance.imaging.frame import Frame
from appliance.store.data_folder import DataFolder
from appliance.store.images import write_durably
from appliance.teach.rehearsal.kept import Hashes, hashes_of, keep_copies, models_for, records_of
from appliance.teach.shelf import Shelf, with_taught
from appliance.vision.network import Network

_NAME = re.compile(r"[\w.-]{1,60}(@[0-9a-f]{8})?", re.ASCII)
_GONE = "its networks are missing from the data folder, or damaged"
_writing = RLock()


class Edition(BaseModel):
    """`misfit` says why its networks do not work with the installation that `checked_with` names."""

    networks: dict[str, str]
    version: str = __version__
    checked_with: str | None = None
    misfit: str | None = None


class Editions(Shelf):
    """Unless `pinned`, as outside the daemon, a plain name means the installed networks."""

    def __init__(self, assay: Assay[Any], folder: DataFolder, *, pinned: bool = True) -> None:
        super().__init__(assay, folder)
        self.shipped = self._assay.methods
        self._data, self._pinned = folder, pinned
        self._records = records_of(folder, assay.name)

    def __getitem__(self, name: str) -> Method[Any]:
        """One that was in use and cannot run any more refuses every picture, so that none is lost or misread."""
        if self.edition(name) is None and base_of(name) in self.shipped and name == self._as_installed(base_of(name)):
            return replace(self.shipped[base_of(name)], description=f"With the networks of Scopeside {__version__}.")
        if (edition := self.edition(name)) is None:
            return super().__getitem__(name)
        if hindrance := self.hindrance(name):
            return Method(f"It cannot be used: {hindrance}.", (), partial(_refuse, name, hindrance))
        return self.as_kept(name, edition)

    def __iter__(self) -> Iterator[str]:
        yield from super().__iter__()
        for base in self.shipped:
            pinned = self.edition(base)
            plain = _tagged(base, pinned.networks) if pinned else self._as_installed(base)
            kept = {each for each in self.kept_names() if base_of(each) == base != each}
            yield from sorted((kept | {self._as_installed(base)}) - {plain})

    def as_kept(self, name: str, edition: Edition) -> Method[Any]:
        method = super().__getitem__(base_of(name))
        wanted = [Path(each).name for each in method.models]
        if set(wanted) != set(edition.networks):
            raise UsageError("this Scopeside needs other kinds of network for it")
        if (models := models_for(self._data, {each: edition.networks[each] for each in wanted})) is None:
            raise UsageError(_GONE)
        if models == tuple(wanted):
            return method
        kept = f"{method.description} With the networks kept from Scopeside {edition.version}."
        return replace(method, description=kept, models=models)

    def hindrance(self, name: str) -> str | None:
        """Why a method that has been used here cannot run now."""
        if (edition := self.edition(name)) is None:
            return None
        if (models := models_for(self._data, edition.networks)) is None:
            return _GONE
        try:
            self.as_kept(name, edition)
        except KeyError:
            return "it is neither installed nor in the data folder"
        except UsageError as error:
            return str(error)
        return None if models == tuple(edition.networks) else edition.misfit

    def upgrade_of(self, name: str) -> str | None:
        """The same method with the installed networks, where this one has others."""
        if base_of(name) not in self.shipped or (edition := self.edition(name)) is None:
            return None
        newest = self._as_installed(base_of(name))
        return None if newest == _tagged(base_of(name), edition.networks) else newest

    def keep(self, name: str) -> None:
        """Also mends a damaged copy, while that network is still installed."""
        with _writing:
            keep_copies(self._data, models := self[name].models)
            if self.edition(name) or not models:
                return
            edition = Edition(networks=hashes_of(models))
            if name in self.shipped:  # so that it has a name outside the daemon too
                self.note(_tagged(name, edition.networks), edition)
            self.note(name, edition)

    def edition(self, name: str) -> Edition | None:
        if not _NAME.fullmatch(name) or not (self._pinned or "@" in name):
            return None
        with suppress(FileNotFoundError, NotADirectoryError):
            try:
                return Edition.model_validate_json(self._record(name).read_bytes())
            except ValidationError:
                return Edition(networks={name: "unknown"})
        return None

    def kept_names(self) -> list[str]:
        return sorted(path.stem for path in self._records.glob("*.json"))

    def note(self, name: str, edition: Edition) -> None:
        with _writing:
            write_durably(self._records, self._record(name).name, edition.model_dump_json().encode())

    def _record(self, name: str) -> Path:
        return self._records / f"{name}.json"

    def _as_installed(self, base: str) -> str:
        return _tagged(base, hashes_of(self.shipped[base].models))


def base_of(name: str) -> str:
    return name.partition("@")[0]


def with_editions(assay: Assay[Any], folder: DataFolder, *, pinned: bool = True) -> Assay[Any]:
    return replace(with_taught(assay, folder), methods=Editions(assay, folder, pinned=pinned))


def editions_of(assay: Assay[Any]) -> Editions:
    assert isinstance(assay.methods, Editions)
    return assay.methods


def keep_networks(assay: Assay[Any], method: str) -> None:
    """From now on the method has these networks, whatever is installed."""
    assay.method(method)
    editions_of(assay).keep(method)


def _tagged(base: str, networks: Hashes) -> str:
    return f"{base}@{hashlib.sha256(repr(sorted(networks.items())).encode()).hexdigest()[:8]}" if networks else base


def _refuse(name: str, hindrance: str, frame: Frame, settings: object, networks: Sequence[Network]) -> Findings:
    raise RefusalError(
        f"the method {name} cannot be used: {hindrance}; promote another on the Models page, then analyse this again"
    )
