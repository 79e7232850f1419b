"""Slows guessing. Waits are short and belong to the guesser's address, so nobody is locked out from elsewhere."""

from collections.abc import Callable, Hashable
from ipaddress import ip_network

from appliance.config.web import address_in

FREE_FOR_A_NAME, FREE_FOR_AN_ADDRESS = 5, 20
LONGEST_WAIT_S = 60
FORGOTTEN_AFTER_S = 900
MOST_REMEMBERED = 10_000


class Guesses:
    """After `free` of them under one key, each must wait twice as long as the last."""

    def __init__(self, free: int, clock: Callable[[], float]) -> None:
        self._free, self._clock = free, clock
        self._made: dict[Hashable, tuple[int, float]] = {}  # how many, and when the last; the oldest first

    def __len__(self) -> int:
        return len(self._made)

    def wait_s(self, key: Hashable) -> float:
        count, last = self._recent(key)
        if count < self._free:
            return 0
        return max(0, last + min(2.0 ** min(count - self._free, 30), LONGEST_WAIT_S) - self._clock())

    def count(self, key: Hashable) -> None:
        count, _ = self._recent(key)
        self.forget(key)
        self._made[key] = count + 1, self._clock()
        if len(self._made) > MOST_REMEMBERED:
            self.forget(next(iter(self._made)))

    def take_back(self, key: Hashable) -> None:
        count, last = self._recent(key)
        if count:
            self._made[key] = count - 1, last

    def forget(self, key: Hashable) -> None:
        self._made.pop(key, None)

    def _recent(self, key: Hashable) -> tuple[int, float]:
        count, last = self._made.get(key, (0, 0))
        return (count if self._clock() - last < FORGOTTEN_AFTER_S else 0), last


def machine_of(client: str) -> str:
    """One machine may take any address of its IPv6 network."""
    address = address_in(client)
    if address is None:
        return ""
    return str(address if address.version == 4 else ip_network((address.packed, 64), strict=False))
