"""`[web]`: where the pages are served, and how they are reached."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from appliance.config.section import Section

DEFAULT_PORT = 8420


def address_in(text: str) -> IPv4Address | IPv6Address | None:
    """None for a name. An IPv4 address that came through an IPv6 socket is given as IPv4."""
    try:
        address = ip_address(text.removeprefix("[").removesuffix("]"))
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(text: str) -> bool:
    address = address_in(text)
    return address.is_loopback if address else text.lower() == "localhost"


def plain_address(text: str) -> str:
    if address := address_in("127.0.0.1" if text.strip().lower() == "localhost" else text.strip()):
        return str(address)
    raise ValueError("give an IP address, such as 127.0.0.1, ::1 or 0.0.0.0, without a port")


def _name(text: str) -> str:
    name = text.strip().lower().removesuffix(".")
    if not (address_in(name) or re.fullmatch(r"[\w-]+(\.[\w-]+)*", name)):
        raise ValueError("give the name alone, such as scope.example.org, without https://, a port or *")
    return name.encode("idna").decode()


class Web(Section):
    host: Annotated[str, AfterValidator(plain_address)] = "127.0.0.1"
    port: int = Field(default=DEFAULT_PORT, ge=0, le=65535)
    names: tuple[Annotated[str, AfterValidator(_name)], ...] = ()
    certificate: Path | None = None
    key: Path | None = None
    behind_proxy: bool = False
    proxy_address: Annotated[str, AfterValidator(plain_address)] | None = None

    @model_validator(mode="after")
    def _has_what_goes_together(self) -> Self:
        if self.key and not self.certificate:
            raise ValueError("key needs a certificate")
        if self.proxy_address and not self.behind_proxy:
            raise ValueError("proxy_address needs behind_proxy = true")
        return self

    @property
    def reaches_others(self) -> bool:
        return self.behind_proxy or not is_loopback(self.host)
