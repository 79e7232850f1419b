"""MJPEG over HTTP. Read here and not by FFmpeg, so that a frame that nobody needs is never decoded."""

import ssl
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.client import HTTPException, HTTPResponse
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit

from appliance.errors import RefusalError
from appliance.imaging.frame import Array
from appliance.imaging.reading import open_image
from appliance.sources.camera.driver import READ_TIMEOUT_S, BadFrameError, CameraError, Driver, Shot

LARGEST_FRAME = 32_000_000  # bytes
LONGEST_LINE = 4096
_JPEG_START = b"\xff\xd8"
_ENDED = "The camera ended its stream. It may have been switched off."
_NO_LOGIN = "The camera wants a name and a password in its address. Its login must be Basic, or Digest with MD5."
_NO_STREAM = "The address gives no MJPEG stream. It may be the camera's web page or a single picture."


class MjpegDriver(Driver):
    def __init__(self, response: HTTPResponse) -> None:
        self._response = response
        self._boundary = response.headers.get_boundary("").strip("-").encode()

    def read(self) -> Shot:
        jpeg = self._next_part()
        return Shot(jpeg, partial(_decoded, jpeg))

    def skip(self) -> None:
        self._next_part()

    def _next_part(self) -> bytes:
        headers: dict[bytes, bytes] = {}
        while (line := self._line()).strip() or not headers:
            if line.startswith(_JPEG_START):  # a part need not have headers
                return line + self._up_to_boundary()
            name, colon, value = line.partition(b":")
            if colon:
                headers[name.strip().lower()] = value.strip()
        length = headers.get(b"content-length", b"")
        if not length.isdigit():
            return self._up_to_boundary()
        if int(length) > LARGEST_FRAME:
            raise CameraError(_NO_STREAM)
        return self._response.read(int(length))

    def _up_to_boundary(self) -> bytes:
        part = bytearray()
        while not ((line := self._line()).startswith(b"--") and line.strip().strip(b"-") == self._boundary):
            part += line
            if len(part) > LARGEST_FRAME:
                raise CameraError(_NO_STREAM)
        return bytes(part)

    def _line(self) -> bytes:
        if line := self._response.readline(LONGEST_LINE):
            return line
        raise CameraError(_ENDED)


@contextmanager
def open_mjpeg(url: str) -> Iterator[Driver]:
    try:
        with _request(url) as response:
            if response.headers.get_content_maintype() != "multipart":
                raise CameraError(_NO_STREAM)
            yield MjpegDriver(response)
    except (OSError, HTTPException) as error:
        raise CameraError(_cause(error)) from None


def _request(url: str) -> HTTPResponse:
    parts = urlsplit(url)
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
    if parts.username is not None:
        passwords.add_password(None, bare, unquote(parts.username), unquote(parts.password or ""))
    # No proxy and no redirect: the picture and the password go to the address given and nowhere else.
    opener = urllib.request.OpenerDirector()
    for handler in (
        urllib.request.HTTPHandler(),
        urllib.request.HTTPSHandler() if parts.scheme == "https" else urllib.request.BaseHandler(),
        urllib.request.HTTPDigestAuthHandler(passwords),
        urllib.request.HTTPBasicAuthHandler(passwords),
        urllib.request.HTTPErrorProcessor(),
        urllib.request.HTTPDefaultErrorHandler(),
    ):
        opener.add_handler(handler)
    try:
        response: HTTPResponse = opener.open(bare, timeout=READ_TIMEOUT_S)
    except ValueError:  # how urllib reports a challenge that it cannot answer
        raise CameraError(_NO_LOGIN) from None
    return response


def _cause(error: Exception) -> str:
    """In our own words only: the library's messages, and the server's, may repeat the address."""
    if isinstance(error, HTTPError):
        hints = dict.fromkeys((401, 403), "The name or the password in its address is wrong or missing.")
        hints |= dict.fromkeys((409, 423, 429, 503), "It may be in use by another viewer.")
        return f"The camera answers with HTTP error {error.code}. {hints.get(error.code, 'Check its address.')}"
    reason = getattr(error, "reason", error)
    if isinstance(reason, TimeoutError):
        return "The camera has stopped answering. Check its power and the network."
    if isinstance(reason, ConnectionRefusedError):
        return "The camera refuses the connection. It may be switched off, or the port may be wrong."
    if isinstance(error, ssl.SSLError) or isinstance(reason, ssl.SSLError):
        return "No secure connection to the camera could be made. Its certificate may not be trusted."
    return "The connection to the camera failed. Check its address, its power and the network."


def _decoded(jpeg: bytes) -> Array:
    try:
        return open_image(jpeg).frame(0).pixels
    except RefusalError as refusal:
        raise BadFrameError(f"The camera's frames are empty or damaged: {refusal}.") from None
