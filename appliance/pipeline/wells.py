"""What a well holds, and how people write that in a form or a folder's name."""

import re
from dataclasses import dataclass
from typing import Literal

Role = Literal["patient", "negative control", "positive control"]
CONTROL_ROLES: tuple[Role, Role] = ("negative control", "positive control")
MOST_DILUTE = 1_000_000

_TYPED = re.compile(r"(?:1\s*[:/]\s*)?([0-9]{1,7})")
# A file's name can hold no colon or slash. Ratios below 1:5 are more often a well's or a field's number.
_IN_A_NAME = re.compile(r"(?<![^\W_])1\s*(?:[:/_-]|in|to)\s*([5-9]|[1-9][0-9]{1,5})(?![^\W_])", re.IGNORECASE)
_SEPARATORS = " _-.,/"
_CONTROL_WORDS: dict[Role, str] = {"negative control": "neg|negative|nc", "positive control": "pos|positive|pc"}
_CONTROL = "(?:controls?|ctrl|ctl)"


@dataclass(frozen=True)
class Contents:
    """A `dilution` of 80 is 1:80."""

    role: Role
    specimen: str
    dilution: int | None

    def __str__(self) -> str:
        control = "" if self.role == "patient" else self.role.capitalize()
        return " ".join(filter(None, [control, self.specimen, f"1:{self.dilution}" if self.dilution else ""]))


def parse_dilution(typed: str | int) -> int:
    match = _TYPED.fullmatch(str(typed).strip())
    if match is None or not 1 <= int(match[1]) <= MOST_DILUTE:
        raise ValueError(f"write a dilution as 80, 1:80 or 1/80, up to 1:{MOST_DILUTE}")
    return int(match[1])


def suggest_contents(name: str) -> Contents:
    """For a person to accept. "P17 pos" is a patient: a control's name says "control", or nothing else."""
    rest, dilution = name, None
    if found := list(_IN_A_NAME.finditer(name)):
        last = found[-1]
        parts = name[: last.start()].strip(_SEPARATORS), name[last.end() :].strip(_SEPARATORS)
        rest, dilution = " ".join(filter(None, parts)), int(last[1])
    words = re.sub(r"[\W_]+", " ", rest.rpartition("/")[2]).strip().casefold()
    for role, sign in _CONTROL_WORDS.items():
        if re.search(rf"^(?:\d+ )?(?:{sign}) ?\d*$|\b(?:(?:{sign}) ?{_CONTROL}|{_CONTROL} ?(?:{sign}))\b", words):
            return Contents(role, "", dilution)
    return Contents("patient", rest.strip() or name, dilution)
