"""The people who may log in, and their API tokens."""

import unicodedata
from datetime import UTC, date, datetime

from pydantic import BaseModel, Field

from appliance.errors import UsageError
from appliance.web.access.credentials import hash_secret, new_secret

LONGEST_NAME = 64
TOKEN_PREFIX = "scopeside_"


class Token(BaseModel):
    label: str
    sha256: str
    made_on: date


class Person(BaseModel):
    name: str = Field(min_length=1)
    password_hash: str = Field(pattern=r"^\$argon2id\$[ -~]+$")
    tokens: list[Token] = []

    def make_token(self, label: str) -> str:
        label = checked_name(label)
        if any(name_key(each.label) == name_key(label) for each in self.tokens):
            raise UsageError(f"{self.name} already has a token {label}; revoke it, or choose another label")
        token = TOKEN_PREFIX + new_secret()
        self.tokens.append(Token(label=label, sha256=hash_secret(token), made_on=datetime.now(UTC).date()))
        return token

    def revoke_token(self, label: str) -> None:
        kept = [each for each in self.tokens if name_key(each.label) != name_key(label)]
        if kept == self.tokens:
            raise UsageError(f"{self.name} has no token {label!r}; scopeside accounts list shows them")
        self.tokens = kept


class Accounts(BaseModel):
    people: list[Person]

    def find(self, name: str) -> Person | None:
        return next((each for each in self.people if name_key(each.name) == name_key(name)), None)

    def person(self, name: str) -> Person:
        if person := self.find(name):
            return person
        raise UsageError(f"there is no account {name!r}; scopeside accounts list shows them")

    def free_name(self, name: str) -> str:
        if person := self.find(name):
            raise UsageError(f"{person.name} already has an account; scopeside accounts password changes its password")
        return checked_name(name)

    def holder_of(self, token: str) -> Person | None:
        hashed = hash_secret(token)
        return next((person for person in self.people for each in person.tokens if each.sha256 == hashed), None)


def name_key(name: str) -> str:
    """The same however a name is typed: a phone gives it a capital, and a space at its end."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def checked_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise UsageError(f"a name has 1 to {LONGEST_NAME} printable characters")
    return name
