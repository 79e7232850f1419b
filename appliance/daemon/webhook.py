"""The owner's webhook: where signed samples go, and how the receiver knows that they are ours."""

import hmac
import time
from dataclasses import dataclass, field

import urllib3
from urllib3.exceptions import HTTPError, LocationParseError

from appliance.errors import UsageError

SECRET_VARIABLE = "SCOPESIDE_WEBHOOK_SECRET"
SHORTEST_SECRET = 16
TIMEOUT_S = 10


@dataclass(frozen=True)
class Webhook:
    url: str = field(repr=False)  # its path may hold a token
    secret: bytes = field(repr=False)

    def __post_init__(self) -> None:
        try:
            address = urllib3.util.parse_url(self.url)
        except LocationParseError:
            address = urllib3.util.Url()
        if address.scheme not in ("http", "https") or not address.host or address.auth:
            raise UsageError("--webhook takes an http or https URL without a user or password")
        if len(self.secret) < SHORTEST_SECRET:
            raise UsageError(f"--webhook needs a secret of at least {SHORTEST_SECRET} characters in {SECRET_VARIABLE}")

    @property
    def receiver(self) -> str:
        return str(urllib3.util.parse_url(self.url).netloc)

    def post(self, body: bytes) -> str | None:
        """Gives what went wrong, or None once the receiver has it."""
        timestamp = str(int(time.time()))
        signature = hmac.new(self.secret, f"{timestamp}.".encode() + body, "sha256").hexdigest()
        headers = {
            "Content-Type": "application/json",
            "Scopeside-Timestamp": timestamp,
            "Scopeside-Signature": f"sha256={signature}",
        }
        try:
            with urllib3.PoolManager(retries=False, timeout=TIMEOUT_S) as connections:
                # The answer's body is never read: it could be endless.
                answer = connections.request(
                    "POST", self.url, body=body, headers=headers, redirect=False, preload_content=False
                )
                answer.close()
        except HTTPError as error:
            return f"{self.receiver} did not answer ({error.__cause__ or type(error).__name__})"
        return None if 200 <= answer.status < 300 else f"{self.receiver} answered {answer.status}"
