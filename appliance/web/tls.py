"""The daemon's own certificate. One that is renewed on disk is taken up without a restart."""

import logging
import ssl
from pathlib import Path

from appliance.errors import UsageError

log = logging.getLogger(__name__)


class Certificate:
    def __init__(self, certificate: Path, key: Path | None) -> None:
        self._files = certificate, key or certificate
        self._loaded, self._problem = self._content(), ""
        self.context = self._newest = self._load()
        self.context.sni_callback = self._use_newest  # called for every handshake, whether it has a name or not

    def _content(self) -> list[bytes]:
        try:
            return [each.read_bytes() for each in self._files]
        except OSError as error:
            raise UsageError(f"{error.filename}, named under [web], cannot be read ({error.strerror})") from None

    def _load(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            context.load_cert_chain(*self._files, password="")  # or OpenSSL would ask for one
        except OSError:
            certificate, key = self._files
            raise UsageError(
                f"{certificate} must hold a certificate, and {key} its own key without a passphrase, both as PEM"
            ) from None
        return context

    def _use_newest(self, connection: ssl.SSLSocket | ssl.SSLObject, name: str | None, first: object) -> None:
        try:
            if (content := self._content()) != self._loaded:
                self._loaded = content
                self._newest, self._problem = self._load(), ""
        except UsageError as error:
            if str(error) != self._problem:
                log.warning("the old certificate stays in use: %s", error)
            self._problem = str(error)
        connection.context = self._newest
