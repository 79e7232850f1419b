"""Passwords and tokens, and the hashes that are kept in their place."""

import secrets
import unicodedata
from functools import cache
from hashlib import sha256

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from appliance.errors import UsageError

SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 256

_hasher = PasswordHasher(time_cost=3, memory_cost=19 * 1024, parallelism=1)  # one core, so that counting goes on


def hash_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise UsageError(f"a password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters")
    if any(unicodedata.category(each) in ("Cc", "Cs") for each in password):
        raise UsageError("the password holds a control character or is not UTF-8, so no browser could send it")
    return _hasher.hash(_as_bytes(password))


def is_password(hashed: str | None, password: str) -> bool:
    """Takes as long without a hash, so that the time does not tell which names exist."""
    try:
        return _hasher.verify(hashed or _decoy(), _as_bytes(password))
    except (VerificationError, InvalidHashError):
        return False


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def hash_secret(secret: str) -> str:
    """256 random bits need no slow hash."""
    return sha256(secret.encode()).hexdigest()


@cache
def _decoy() -> str:
    return _hasher.hash(new_secret())


def _as_bytes(password: str) -> bytes:
    """Keyboards differ in whether é is one character or two."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace")
