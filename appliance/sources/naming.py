"""Reads a sample's name and chamber side from a file's path in the watched folder."""

import re
from datetime import datetime
from pathlib import PurePosixPath

from appliance.errors import UsageError
from appliance.sources.arrival import NamedSample, Side

# The name takes all that it can: too long a name splits a sample, but too short a one would pool two.
_PARTS = {"{sample}": "(?P<sample>.+)", "{side}": "(?P<side>[12ab])", "*": "[^/]*"}
_SIDES: dict[str, Side] = {"1": 1, "a": 1, "2": 2, "b": 2}
_MADE_BY_CAMERA = re.compile(
    r"""(?x) (20\d\d/)? (20\d\d [-_.] \d\d/)? 20\d\d [-_./ ] [01]?\d [-_./ ] [0-3]?\d  # 2027-03-14, 2027/3/14
    | 20\d\d (0[1-9]|1[0-2]) [0-3]\d  # 20270314
    | [0-3]?\d [-_. ] [0-3]?\d [-_. ] 20\d\d  # 14.03.2027, 3-14-2027
    | [0-3]\d [-_.] [0-3]\d [-_.] [0-3]\d  # 27-03-14, 14.03.27
    | (.*/)? DCIM (/[^/]*)?"""
)


class SamplePattern:
    """With a slash it is matched to the whole path, else to the name; never to the suffix. Empty, it names nothing.

    Without a pattern a subfolder names the sample, unless a camera's software made it for whatever was pictured.
    """

    def __init__(self, pattern: str | None = None) -> None:
        self._is_guess, pattern = pattern is None, "{sample}/*" if pattern is None else pattern
        pieces = re.split(r"(\{[^}]*\}|\*)", pattern)
        fields = sorted(piece for piece in pieces if piece.startswith("{"))
        if pattern and fields not in (["{sample}"], ["{sample}", "{side}"]):
            raise UsageError(f"a sample pattern holds {{sample}} once, and may hold {{side}} and *; not {pattern!r}")
        self._spans_folders = "/" in pattern
        self._expression = re.compile("".join(_PARTS.get(each) or re.escape(each) for each in pieces), re.I | re.S)

    def sample_of(self, relative_path: str, pictured_at: datetime) -> NamedSample | None:
        path = PurePosixPath(relative_path)
        match = self._expression.fullmatch(str(path.with_suffix("")) if self._spans_folders else path.stem)
        if match is None:
            return None
        name, side = match["sample"], match.groupdict().get("side", "")
        if self._is_guess and (_MADE_BY_CAMERA.fullmatch(name) or name == f"{pictured_at.astimezone():%y%m%d}"):
            return None
        key = name if self._spans_folders else f"{path.parent}/{name}"
        return NamedSample(name, key, _SIDES.get(side.lower()), pictured_at)
