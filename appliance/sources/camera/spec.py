"""Which camera is meant: the SPEC of `--camera`."""

import re
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from appliance.errors import UsageError

Kind = Literal["simulator", "basler", "v4l2", "mjpeg", "rtsp"]

_STREAMS: dict[str, Kind] = {"http": "mjpeg", "https": "mjpeg", "rtsp": "rtsp", "rtsps": "rtsp"}
_FORMS = "simulator, basler, basler:SERIAL, v4l2:NUMBER, or an address that starts with http:// or rtsp://"


@dataclass(frozen=True)
class CameraSpec:
    """`name` is safe to show and store. `address` (a serial, a number or a URL) may hold a password."""

    kind: Kind
    name: str
    address: str = field(default="", repr=False)


def parse_spec(text: str) -> CameraSpec:
    """No error repeats the text: a mistyped address still holds its password."""
    text = text.strip()
    word, _, rest = text.partition(":")
    word = word.lower()
    if text.lower() == "simulator":
        return CameraSpec("simulator", word)
    if word == "basler" and re.fullmatch(r"basler(:[\w-]+)?", text, re.IGNORECASE):
        return CameraSpec("basler", f"basler:{rest}" if rest else word, rest)
    if word == "v4l2" and re.fullmatch(r"[0-9]{1,3}", rest):
        return CameraSpec("v4l2", f"v4l2:{int(rest)}", str(int(rest)))
    if word in _STREAMS:
        return CameraSpec(_STREAMS[word], f"{word}://{_host_and_port(text)}", f"{word}:{rest}")
    raise UsageError(f"a camera is {_FORMS}")


def _host_and_port(url: str) -> str:
    """The path and the query are never shown, as some cameras take the password there."""
    try:
        parts = urlsplit(url)
        # An @ after the host means that a slash in the password ended the host too early.
        is_sound = bool(parts.hostname) and parts.port != 0 and "@" not in parts.path + parts.query + parts.fragment
    except ValueError:
        is_sound = False
    if not is_sound or re.search(r"[^!-~]", url):
        raise UsageError(
            "the stream's address is not of the form rtsp://NAME:PASSWORD@HOST:PORT/PATH; in a password, "
            "write / as %2F, ? as %3F, # as %23 and a space as %20, and in a path write @ as %40"
        )
    return parts.netloc.rpartition("@")[2]
