"""Expiry and slowed guessing, on a clock that the test turns."""

import asyncio

import pytest
from starlette.exceptions import HTTPException

from appliance.store.data_folder import DataFolder
from appliance.web.access import guessing
from appliance.web.access.accounts_file import AccountsFile
from appliance.web.access.logins import SESSION_S, Logins
from tests.web.access.door import PASSWORD, add_person

HERE, THERE = "192.0.2.1", "192.0.2.2"  # only ever keys of a table


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def logins(tmp_path, clock):
    add_person(DataFolder(tmp_path))
    return Logins(AccountsFile(DataFolder(tmp_path)), required=False, clock=clock)


async def answer(logins, password, name="Ada", client=HERE):
    try:
        await logins.log_in(name, password, client)
    except HTTPException as refusal:
        return refusal.status_code
    return 200


def test_a_session_ends_after_twelve_hours(logins, clock):
    _, secret = asyncio.run(logins.log_in("Ada", PASSWORD, HERE))
    clock.now += SESSION_S - 1
    assert logins.holder_of_session(secret) == "Ada"
    clock.now += 1
    assert logins.holder_of_session(secret) is None


@pytest.mark.parametrize("name", ["Ada", "nobody"])
def test_guesses_sent_at_once_are_slowed_and_the_owner_gets_in(logins, clock, name):
    async def story():
        assert await asyncio.gather(*(answer(logins, "wrong", name) for _ in range(50))) == [401] * 5 + [429] * 45
        assert await answer(logins, PASSWORD, name.upper()) == 429
        assert await answer(logins, PASSWORD, client=THERE) == 200
        clock.now += 1
        assert await answer(logins, PASSWORD) == 200

    asyncio.run(story())


def test_changing_the_name_or_the_ipv6_address_gives_no_more_guesses(logins, monkeypatch):
    monkeypatch.setattr("appliance.web.access.logins.is_password", lambda *_: False)
    answers = [asyncio.run(answer(logins, "wrong", f"p{each}", f"2001:db8::{each}")) for each in range(22)]
    assert answers == [401] * 20 + [429] * 2


def test_the_wait_doubles_up_to_a_minute_and_is_forgotten(clock):
    guesses, waits = guessing.Guesses(2, clock), []
    for _ in range(2000):
        guesses.count("a")
        waits.append(guesses.wait_s("a"))
    assert waits[:9] == [0, 1, 2, 4, 8, 16, 32, 60, 60] and max(waits) == 60
    clock.now += guessing.FORGOTTEN_AFTER_S
    guesses.count("a")
    assert guesses.wait_s("a") == 0


def test_what_is_remembered_of_guessers_is_bounded(clock):
    guesses = guessing.Guesses(2, clock)
    for key in range(2 * guessing.MOST_REMEMBERED):
        guesses.count(key)
    assert len(guesses) == guessing.MOST_REMEMBERED
