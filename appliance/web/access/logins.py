"""A running daemon's sessions. For the event loop's thread alone."""

import logging
import math
import time
from asyncio import Lock
from collections.abc import Callable
from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from appliance.errors import ScopesideError
from appliance.web.access.accounts import Accounts, Person, name_key
from appliance.web.access.accounts_file import AccountsFile
from appliance.web.access.credentials import hash_secret, is_password, new_secret
from appliance.web.access.guessing import FREE_FOR_A_NAME, FREE_FOR_AN_ADDRESS, Guesses, machine_of

SESSION_S = 12 * 3600
MOST_SESSIONS_A_PERSON = 50
NO_ACCOUNTS = "nobody can log in: there are no accounts, or their file is damaged; run scopeside accounts list"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Session:
    name: str
    password_hash: str  # salted, so it differs after any change of password, and for a new account of the same name
    ends: float


class Logins:
    def __init__(self, file: AccountsFile, *, required: bool, clock: Callable[[], float] = time.monotonic) -> None:
        self._file, self._clock = file, clock
        self._required = required or file.is_in_use()
        self._sessions: dict[str, Session] = {}
        self._by_name, self._by_machine = Guesses(FREE_FOR_A_NAME, clock), Guesses(FREE_FOR_AN_ADDRESS, clock)
        self._hashing = Lock()  # a hash takes 19 MB and a core
        self._problem: str | None = None

    def are_required(self) -> bool:
        """Once they are, they stay so while the daemon runs."""
        self._required = self._required or self._file.is_in_use()
        return self._required

    def holder_of_token(self, token: str) -> str | None:
        person = self._accounts().holder_of(token)
        return person.name if person else None

    def holder_of_session(self, secret: str) -> str | None:
        session = self._sessions.get(hash_secret(secret))
        if session is None or self._clock() >= session.ends:
            return None
        person = self._accounts().find(session.name)
        return person.name if person and person.password_hash == session.password_hash else None

    async def log_in(self, name: str, password: str, client: str) -> tuple[str, str]:
        """The name as the account spells it, and the new session's secret."""
        accounts = self._accounts()
        if not accounts.people:
            raise HTTPException(409, NO_ACCOUNTS)
        person, machine = accounts.find(name), machine_of(client)
        attempt = machine, name_key(name)
        if wait_s := math.ceil(max(self._by_name.wait_s(attempt), self._by_machine.wait_s(machine))):
            raise HTTPException(429, f"too many wrong passwords; try again in {wait_s} s", {"Retry-After": str(wait_s)})
        # Counted before it is checked, or many could be sent at once.
        self._by_name.count(attempt)
        self._by_machine.count(machine)
        async with self._hashing:
            is_right = await run_in_threadpool(is_password, person.password_hash if person else None, password)
        if not (person and is_right):
            # An unknown name may be a password in the wrong box.
            log.warning("a login from %s as %s failed", machine, person.name if person else "an unknown name")
            raise HTTPException(401, "the name or the password is wrong")
        self._by_name.forget(attempt)
        self._by_machine.take_back(machine)
        return person.name, self._begin(person)

    def log_out(self, secret: str) -> None:
        self._sessions.pop(hash_secret(secret), None)

    def _begin(self, person: Person) -> str:
        secret = new_secret()
        self._sessions[hash_secret(secret)] = Session(person.name, person.password_hash, self._clock() + SESSION_S)
        for key in [key for key, each in self._sessions.items() if each.name == person.name][:-MOST_SESSIONS_A_PERSON]:
            del self._sessions[key]
        return secret

    def _accounts(self) -> Accounts:
        """Read for each request, so that a removal holds at once."""
        try:
            accounts, self._problem = self._file.read(), None
        except ScopesideError as error:
            if str(error) != self._problem:
                log.error("nobody can log in: %s", error)
            accounts, self._problem = Accounts(people=[]), str(error)
        return accounts
