"""A settings file's text: its tables, and the line on which a key stands."""

import json
import re
import tomllib
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, Self

from appliance.errors import UsageError

Key = tuple[str | int, ...]
MOST_BYTES = 100_000

# What a line that does not parse most often means.
_HINTS = (
    (r'"[^"]*\\', "write a path with /, as it is on this machine; between double quotes a backslash is an escape"),
    ("[\u2018\u2019\u201c\u201d\u201e]", 'use straight quotes, "like these"'),
    ("[\u00a0\u200b\u202f\ufeff]", "the line holds an invisible character; type it again"),
    (r"=\s*\d+,\d+", "write a number with a decimal point, not a comma"),
    (r"(?i)=\s*(true|false|yes|no|on|off)\s*(#|$)", "write true or false, in lower case"),
    (r"""=\s*[^\s"'\[{\d]""", "put text between quotes"),
)


@dataclass(frozen=True)
class TomlText:
    path: Path
    lines: list[str]

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file:
                content = file.read(MOST_BYTES + 1)
            if len(content) > MOST_BYTES:
                raise UsageError(f"{path} is no settings file: it is larger than {MOST_BYTES // 1000} kB")
            return cls(path, re.split(r"\r\n?|\n", content.decode(json.detect_encoding(content))))
        except OSError as error:
            raise UsageError(f"the settings file {path} cannot be read: {error.strerror}") from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise UsageError(f"{path}, line {line}: this is not UTF-8 text; save the file as UTF-8") from None

    def tables(self) -> dict[str, Any]:
        try:
            return tomllib.loads("\n".join(self.lines) + "\n")
        except tomllib.TOMLDecodeError as error:
            raise self._syntax_mistake(str(error)) from None

    def value(self, key: Key) -> Any:
        return _at(self.tables(), key)

    def mistake(self, key: Key, problem: str) -> UsageError:
        """A key that is absent is placed at its table."""
        line = next(filter(None, (self._line_of(key[:length]) for length in range(len(key), 0, -1))), None)
        name = ".".join(each for each in key if isinstance(each, str))
        return UsageError(f"{self.path}{f', line {line}' if line else ''}: {f'{name}: ' if name else ''}{problem}")

    def _line_of(self, key: Key) -> int | None:
        return next((line for line, tables in self._statements() if _at(tables, key) is not None), None)

    def _statements(self) -> list[tuple[int, dict[str, Any] | None]]:
        """Each one's first line, and all that is known once it is read. A last one that never ends has None.

        tomllib keeps no positions, so it is given ever longer beginnings of the file.
        """
        statements: list[tuple[int, dict[str, Any] | None]] = []
        text, first = "", 0
        for number, line in enumerate(self.lines, 1):
            if line.strip() and not line.lstrip().startswith("#"):
                text, first = f"{text}{line}\n", first or number
                try:
                    statements.append((first, tomllib.loads(text)))
                except tomllib.TOMLDecodeError:
                    continue
                first = 0
        return [*statements, (first, None)] if first else statements

    def _syntax_mistake(self, error: str) -> UsageError:
        cause, _, place = error.rpartition(" (at ")
        first, tables = next(iter(self._statements()[-1:]), (1, {}))
        number = first if tables is None else int(re.findall(r"\d+|$", place)[0] or 1)
        line = self.lines[number - 1].strip()
        if "overwrite" in cause or "twice" in cause:
            cure = "it is given twice" + ("; each folder starts with [[folder]]" if "folder" in line else "")
        else:
            cure = next((hint for pattern, hint in _HINTS if re.search(pattern, line)), f"this is not TOML ({cause})")
        # Only the key: the value may be an address with a password.
        return UsageError(f"{self.path}, line {number}: {re.split('[=:]', line)[0].strip()[:60]}: {cure}")


def _at(value: Any, key: Key) -> Any:
    try:
        return reduce(getitem, key, value)
    except (LookupError, TypeError):
        return None
