"""Serves a station: on loopback, or beyond it where there are accounts and TLS."""

import errno
import os
import socket

import uvicorn

from appliance.config.web import Web, is_loopback, plain_address
from appliance.daemon.station import Station
from appliance.errors import ScopesideError, UsageError
from appliance.store.data_folder import DataFolder
from appliance.web.access.accounts_file import AccountsFile
from appliance.web.app import create_app
from appliance.web.tls import Certificate

SHUTDOWN_S = 2
LOOPBACK_FOR_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def check_access(web: Web, folder: DataFolder) -> None:
    """Refuses settings that would let strangers in, or send passwords in the clear."""
    host, needs = _host_of(web), []
    if web.reaches_others and not AccountsFile(folder).read().people:
        needs.append(f"accounts (add one with: scopeside accounts add NAME --data {folder.root})")
    if not (is_loopback(host) or web.certificate or web.behind_proxy):
        needs.append("TLS (set certificate and key, or behind_proxy, under [web])")
    if needs:
        way = "behind a proxy" if web.behind_proxy else f"on {host}"
        raise UsageError(f"{way}, other machines can reach Scopeside, so it needs {' and '.join(needs)}")
    if web.certificate:
        Certificate(web.certificate, web.key)


def listen(web: Web) -> socket.socket:
    """Port 0 takes any free one, and `::` takes IPv4 too."""
    host = _host_of(web)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, web.port), family=family, dualstack_ipv6=host == "::")
    except (OSError, ValueError) as error:
        number = getattr(error, "errno", None) or errno.EAFNOSUPPORT
        if number in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
            raise ScopesideError(f"{host} is no address of this machine; choose another with --host") from None
        cause = "is in use" if number == errno.EADDRINUSE else f"cannot be opened ({os.strerror(number)})"
        raise ScopesideError(f"port {web.port} {cause}; choose another with --port") from None
    # Inherited by each connection. Without it, every answer on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _host_of(web: Web) -> str:
    """What --host gave has not been checked yet."""
    try:
        return plain_address(web.host)
    except ValueError as error:
        raise UsageError(f"Scopeside cannot listen on {web.host!r}; {error}") from None


def address_of(listener: socket.socket, web: Web = Web()) -> str:
    host, port = listener.getsockname()[:2]
    host = web.names[0] if web.certificate and web.names else LOOPBACK_FOR_EVERY_ADDRESS.get(host, host)
    return f"{'https' if web.certificate else 'http'}://{f'[{host}]' if ':' in host else host}:{port}/"


def create_server(station: Station, web: Web = Web()) -> uvicorn.Server:
    check_access(web, station.folder)
    certificate = Certificate(web.certificate, web.key) if web.certificate else None
    proxies = [web.proxy_address] if web.proxy_address else ["127.0.0.1", "::1"]
    config = uvicorn.Config(
        create_app(station, web),
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=web.behind_proxy,
        forwarded_allow_ips=proxies + [f"::ffff:{each}" for each in proxies if ":" not in each],
        ssl_context_factory=(lambda *_: certificate.context) if certificate else None,
        timeout_graceful_shutdown=SHUTDOWN_S,
    )
    return uvicorn.Server(config)
