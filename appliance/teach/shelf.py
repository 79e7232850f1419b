"""A data folder's taught models, one file each, and the methods that they add to an assay."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from appliance.assays.declaration import Assay, Method
from appliance.errors import UsageError
from appliance.store.data_folder import DataFolder
from appliance.store.images import write_durably
from appliance.store.own_classes import changing, keep_classes, kept_classes, with_kept_classes
from appliance.teach.features import EDITION
from appliance.teach.method import method_of
from appliance.teach.model import TaughtModel
from appliance.teach.rehearsal.kept import keep_copies, models_for

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,59}")


class Shelf(Mapping[str, Method[Any]]):
    """An assay's methods: its own, and then the usable taught ones that the folder holds at the moment of asking."""

    def __init__(self, assay: Assay[Any], folder: DataFolder) -> None:
        self._assay: Assay[Any] = assay.methods._assay if isinstance(assay.methods, Shelf) else assay
        self._folder = folder
        self._root = folder.taught / assay.name

    def __getitem__(self, name: str) -> Method[Any]:
        """Raises `UsageError` for a taught one that is there but cannot be used."""
        if name in self._assay.methods:
            return self._assay.methods[name]
        if not self._holds(name):
            raise KeyError(name)
        return self._method(self.model(name))

    def _method(self, model: TaughtModel) -> Method[Any]:
        if obstacle := self.obstacle(model):
            raise UsageError(obstacle)
        known = {each.name for each in kept_classes(self._assay, self._folder)}
        if any(each.name not in known for each in model.card.own_classes):  # its file was copied here by hand
            keep_classes(self._assay, self._folder, model.card.own_classes)
        return replace(method_of(model, self._assay), models=self._models_of(model) or ())

    def __iter__(self) -> Iterator[str]:
        yield from self._assay.methods
        for model in self.models():
            with suppress(UsageError):
                self._method(model)
                yield model.name

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def model(self, name: str) -> TaughtModel:
        if not self._holds(name):
            raise UsageError(f"{self._assay.name} has no taught method {name!r}")
        stat = self._path(name).stat()
        return _loaded(self._path(name), stat.st_ino, stat.st_mtime_ns)

    def models(self) -> list[TaughtModel]:
        """Newest first. A damaged file is passed over here, and explained to whoever asks for it by name."""
        models = []
        for path in self._root.glob("*.onnx"):
            with suppress(UsageError):
                models.append(self.model(path.stem))
        return sorted(models, key=lambda each: (each.card.taught_at, each.name), reverse=True)

    def obstacle(self, model: TaughtModel) -> str | None:
        """Why it cannot analyse new images here, if so."""
        if model.card.assay != self._assay.name:
            return f"{model.name} was taught for the assay {model.card.assay}"
        if model.card.finder and self._assay.adopt is None:
            return f"{self._assay.name} cannot measure what another network finds"
        if model.card.classifies and not self._assay.staging and not model.card.features[0].startswith(f"{EDITION}/"):
            return f"{model.name} was taught on other features than this Scopeside's; teach a new method"
        if self._models_of(model) is None:
            return f"{model.name} was taught with other networks than those installed now; teach a new method"
        return None

    def check_free(self, name: str) -> None:
        """Protocols and results go by the name, so a usable one's is never given to another model."""
        if not _NAME.fullmatch(name):
            raise UsageError(
                f"a name has up to 60 of A-Z, a-z, 0-9, '.', '_' and '-', and starts with no sign: {name!r}"
            )
        if (self._root / "retired" / self._path(name).name).exists():
            raise UsageError(f"{self._assay.name} once had a method {name!r}; choose another name")
        if name in self._assay.methods or (self._holds(name) and self.model(name).card.is_usable):
            raise UsageError(f"{self._assay.name} has a method {name!r} already; choose another name")

    def save(self, name: str, content: bytes) -> TaughtModel:
        """Raises `UsageError`, and keeps nothing, unless the content is a model that can be used here."""
        self.check_free(name)
        if obstacle := self.obstacle(model := TaughtModel(self._path(name), content)):
            raise UsageError(obstacle)
        method_of(model, self._assay)
        keep_classes(self._assay, self._folder, model.card.own_classes)
        if model.card.networks:  # so that it outlives an upgrade
            keep_copies(self._folder, self._models_of(model) or ())
        with changing(self._assay, self._folder):
            self.check_free(name)
            if self._holds(name):  # results may carry its hash
                write_durably(self._root, f"replaced/{self.model(name).sha256}.onnx", self._path(name).read_bytes())
            write_durably(self._root, self._path(name).name, content)
        return self.model(name)

    def _models_of(self, model: TaughtModel) -> tuple[str, ...] | None:
        """The networks that made its features, installed or kept. None where they are gone."""
        names, hashes = self._assay.method(self._assay.default_method).models, model.card.networks
        return models_for(self._folder, {name: hashes.get(name, "unknown") for name in names}) if hashes else names

    def _holds(self, name: str) -> bool:
        return bool(_NAME.fullmatch(name)) and name not in self._assay.methods and self._path(name).is_file()

    def _path(self, name: str) -> Path:
        return self._root / f"{name}.onnx"


def with_taught(assay: Assay[Any], folder: DataFolder) -> Assay[Any]:
    """With the folder's methods, and the lab's classes as they are now."""
    return replace(with_kept_classes(assay, folder), methods=Shelf(assay, folder))


@lru_cache(maxsize=64)
def _loaded(path: Path, inode: int, modified_ns: int) -> TaughtModel:
    return TaughtModel(path)
