"""The outcome of one check."""

import os
import pwd
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from appliance.errors import ScopesideError
from appliance.store.database import STORAGE_ERRORS


@dataclass(frozen=True)
class Finding:
    """A `problem` keeps Scopeside from working. `advice` is None where `message` says what to do."""

    status: Literal["ok", "warning", "problem"]
    check: str
    message: str
    advice: str | None = None


Findings = Iterator[Finding]


def explained(check: str, findings: Findings) -> Findings:
    """An error is a finding too, and the other checks go on."""
    try:
        yield from findings
    except (ScopesideError, *STORAGE_ERRORS) as error:
        yield Finding("problem", check, str(error))


def user_name(uid: int | None = None) -> str:
    uid = os.geteuid() if uid is None else uid
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)
