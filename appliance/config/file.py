"""The settings file as a whole. A mistake in it is a `UsageError` that names the key and the line."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import PrivateAttr, ValidationError
from pydantic_core import ErrorDetails

from appliance.config.compute import Compute
from appliance.config.folder import Analysis, Folder
from appliance.config.section import Section
from appliance.config.storage import Storage
from appliance.config.toml_text import Key, TomlText
from appliance.config.web import Web
from appliance.errors import NotFoundError, UsageError

DEFAULT_ASSAY = "hemocytometer"
SectionT = TypeVar("SectionT", bound=Section)
_TABLES: dict[str, type[Section]] = {"folder": Folder, "web": Web, "storage": Storage, "compute": Compute}
_EXPECTED = {
    "int_type": "a whole number, without quotes",
    "float_type": "a number, without quotes",
    "bool_type": "true or false, without quotes",
    "string_type": "text between quotes",
    "path_type": "a path between quotes",
    "tuple_type": 'a list, such as ["a", "b"]',
    "dict_type": "a table",
    "model_type": "a table",
}


class Config(Analysis):
    """`Config()` holds the defaults. Paths that come from a file are absolute."""

    data: Path | None = None
    camera: str | None = None
    always_analyse: bool = False
    webhook: str | None = None
    folder: tuple[Folder, ...] = ()
    web: Web = Web()
    storage: Storage = Storage()
    compute: Compute = Compute()
    _text: TomlText | None = PrivateAttr(None)
    _overruled: tuple[Key, ...] = PrivateAttr(())

    @contextmanager
    def checking(self, *key: str | int) -> Iterator[None]:
        """What is found wrong inside is told as a mistake at this key, unless an option gave the value."""
        try:
            yield
        except (UsageError, NotFoundError) as error:
            if self._text is None or any(key[: len(each)] == each for each in self._overruled):
                raise
            raise self._text.mistake(key, str(error)) from None

    def overruled(self, options: dict[Key, Any]) -> "Config":
        """With the command line's values in place of the file's. None stands for an option that was not given."""
        config = self.model_copy()
        for key, value in options.items():
            if value is not None:
                config = _with(config, key, value)
                config._overruled += (key,)
        return config


def read_config(path: Path) -> Config:
    text = TomlText.read(path)
    try:
        # As JSON, where strictness still takes text for a path. Without it, `keep_days = true` would mean one day.
        config = Config.model_validate_json(json.dumps(text.tables(), default=_no_date), strict=True)
    except ValidationError as error:
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")  # a misspelt key is missed too
        raise text.mistake(first["loc"], in_words(first)) from None
    config._text = text
    return _with_paths_beside(config, (), text)


def nearest(word: str, known: Iterable[str]) -> str | None:
    return next(iter(get_close_matches(word.lower(), list(known), 1)), None)


def _no_date(value: object) -> list[str]:
    """No key takes a date, and as text it would pass for a name."""
    return [str(value)]


def in_words(error: ErrorDetails) -> str:
    key, kind = error["loc"], error["type"]
    if kind == "extra_forbidden":
        return _unknown(str(key[-1]), str(key[0]) if len(key) > 1 else "")
    if kind == "missing":
        return "this key must be given"
    if key == ("folder",):
        return "each folder starts with [[folder]], in double brackets, and has a path"
    if kind in _EXPECTED:
        return f"this takes {_EXPECTED[kind]}"
    return error["msg"].removeprefix("Value error, ").replace("Input", "it").replace("String", "it")


def _unknown(name: str, table: str) -> str:
    known = _TABLES.get(table, Config).model_fields
    homes = {each: f"under [[{each}]]" if each == "folder" else f"under [{each}]" for each in _TABLES}
    places = [homes[each] for each, section in _TABLES.items() if name in section.model_fields]
    if name in Config.model_fields or places:
        return f"this key belongs {'at the top, before any table' if name in Config.model_fields else places[0]}"
    near = "folder" if (table, name) == ("", "watch") else nearest(name, known)
    return f"there is no such key; {f'did you mean {near}?' if near else 'here there are ' + ', '.join(known)}"


def _with_paths_beside(section: SectionT, key: Key, text: TomlText) -> SectionT:
    changed: dict[str, object] = {}
    for name, value in section:
        if isinstance(value, Path):
            changed[name] = _path_beside(value, (*key, name), text)
        elif isinstance(value, Section):
            changed[name] = _with_paths_beside(value, (*key, name), text)
        elif name == "folder":
            changed[name] = tuple(_with_paths_beside(each, (name, index), text) for index, each in enumerate(value))
    return section.model_copy(update=changed)


def _path_beside(path: Path, key: Key, text: TomlText) -> Path:
    if re.match(r"(?i)[a-z]:(/|\\|$)|\\|//|(smb|nfs|cifs|file):", str(path)):
        raise text.mistake(
            key, "this is another machine's path; mount the share, and give its path here, as /mnt/scope"
        )
    if re.search(r"[\\\x00-\x1f]", str(path)):  # between double quotes, the \n of "a\new" is a line break
        raise text.mistake(key, "write the path with / and not with backslashes")
    if text.value(key) == "":
        raise text.mistake(key, "the path is empty")
    try:
        return text.path.absolute().parent / path.expanduser()
    except RuntimeError:
        raise text.mistake(key, f"{path.parts[0]} is nobody's home folder") from None


def _with(holder: Any, key: Key, value: object) -> Any:
    if not key:
        return value
    if isinstance(holder, dict):
        return holder | {key[0]: value}
    if isinstance(holder, tuple):
        return tuple(_with(each, key[1:], value) if index == key[0] else each for index, each in enumerate(holder))
    return holder.model_copy(update={key[0]: _with(getattr(holder, str(key[0])), key[1:], value)})
