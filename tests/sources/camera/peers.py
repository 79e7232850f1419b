"""Stand-ins for network cameras, on loopback, and waiting for a camera's state."""

import struct
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from itertools import count
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread

import cv2
import numpy as np

ORANGE = (200, 120, 40)
WIDTH, HEIGHT = 320, 240
PASSWORD = "s3cr/et"
LOGIN = "lab:s3cr%2Fet@"


def picture(number: int) -> np.ndarray:
    """Orange RGB with noise of its own."""
    noise = np.random.default_rng(number).integers(-20, 21, (HEIGHT, WIDTH, 1))
    return (noise + ORANGE).astype(np.uint8)


def jpeg(pixels: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", pixels[..., ::-1])[1].tobytes()


def until(condition, what: str = "", seconds: float = 60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(0.01)
    return value


def reaches(camera, state: str, cause: str = ""):
    def is_there():
        status = camera.status
        return status if status.state == state and cause in (status.cause or "") else None

    try:
        return until(is_there)
    except AssertionError:
        raise AssertionError(f"wanted {state} ({cause}), but it is {camera.status}") from None


def went_offline(caplog, cause: str):
    """For a trouble that passes by itself, and so may be over before a test looks at the status."""
    until(lambda: any("is offline" in each and cause in each for each in caplog.messages), cause)


class Peer(ThreadingTCPServer):
    """`mode` is good, repeat, black, garbage, stall, busy or page. It always wants the password."""

    daemon_threads = True
    mode = "good"
    has_lengths = True

    def frames(self):
        for number in count():
            time.sleep(0.03)
            if self.mode in ("busy", "closed"):
                return
            if self.mode == "garbage":
                yield b"\xff\xd8\xff" + str(number).encode()
            elif self.mode != "stall":
                yield jpeg(picture(0 if self.mode == "repeat" else number) * (self.mode != "black"))


class _Handler(StreamRequestHandler):
    def handle(self):
        with suppress(OSError):
            self.converse()

    def request_lines(self) -> list[str]:
        return list(iter(lambda: self.rfile.readline().decode().strip(), ""))

    def is_let_in(self, lines) -> bool:
        return any(line.endswith("Basic " + b64encode(f"lab:{PASSWORD}".encode()).decode()) for line in lines)

    def answer(self, *lines: str, body: str = ""):
        self.wfile.write(("\r\n".join(lines) + "\r\n\r\n" + body).encode())


class Mjpeg(_Handler):
    scheme = "http"

    def converse(self):
        if not self.is_let_in(self.request_lines()):
            return self.answer("HTTP/1.0 401 No", 'WWW-Authenticate: Basic realm="camera"')
        if self.server.mode == "busy":
            return self.answer("HTTP/1.0 503 Busy")
        if self.server.mode == "page":
            return self.answer("HTTP/1.0 200 OK", "Content-Type: text/html", body="<p>Camera")
        self.answer("HTTP/1.0 200 OK", "Content-Type: multipart/x-mixed-replace; boundary=frame")
        for frame in self.server.frames():
            length = f"Content-Length: {len(frame)}\r\n" if self.server.has_lengths else ""
            self.wfile.write(f"--frame\r\nContent-Type: image/jpeg\r\n{length}\r\n".encode() + frame + b"\r\n")
        return None


class Rtsp(_Handler):
    """JPEG over RTP (RFC 2435), interleaved in the one TCP connection."""

    scheme = "rtsp"
    DESCRIPTION = "v=0\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 26\r\na=control:track\r\na=framerate:30\r\n"

    def converse(self):
        while lines := self.request_lines():
            method, sequence = lines[0].split()[0], next(line for line in lines if line.startswith("CSeq"))
            if not self.is_let_in(lines):
                self.answer("RTSP/1.0 401 Unauthorized", sequence, 'WWW-Authenticate: Basic realm="camera"')
                continue
            body = self.DESCRIPTION if method == "DESCRIBE" else ""
            transport = "Transport: RTP/AVP/TCP;unicast;interleaved=0-1"
            self.answer("RTSP/1.0 200 OK", sequence, "Session: 1", transport, f"Content-Length: {len(body)}", body=body)
            if method == "PLAY":
                return self.play()
        return None

    def play(self):
        numbers = count()
        for index, frame in enumerate(self.server.frames()):
            head, _, scan = frame.partition(b"\xff\xda")
            tables, scan = b"".join(each[3:67] for each in head.split(b"\xff\xdb")[1:]), scan[12:]
            for start in range(0, len(scan), 4000):
                marker = 128 * (start + 4000 >= len(scan))
                packet = struct.pack(">BBHII", 128, 26 + marker, next(numbers) % 65536, 3000 * index, 1)
                packet += struct.pack(">IBBBB", start, 1, 255, WIDTH // 8, HEIGHT // 8)
                packet += (b"" if start else struct.pack(">HH", 0, len(tables)) + tables) + scan[start : start + 4000]
                self.wfile.write(struct.pack(">cBH", b"$", 0, len(packet)) + packet)


@contextmanager
def serving(handler):
    with Peer(("127.0.0.1", 0), handler) as peer:
        peer.url = f"{handler.scheme}://{LOGIN}127.0.0.1:{peer.server_address[1]}/stream"
        Thread(target=peer.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield peer
        finally:
            peer.mode = "closed"
            peer.shutdown()
