"""Deliveries to a receiver of the test's own, which checks them with the manual's code."""

import json
import re
import socket
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from appliance.daemon.courier import wait_after
from appliance.daemon.webhook import SECRET_VARIABLE, Webhook
from tests.daemon.rig import eventually, running
from tests.daemon.test_commands import daemon

SECRET = b"a secret of enough length"
MANUAL = (Path(__file__).parents[2] / "docs/webhook.md").read_text()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        status = self.server.status
        self.server.got.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        if status:
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receiver(monkeypatch):
    """With a `status` of None it hangs up."""
    monkeypatch.setattr("appliance.daemon.courier.POLL_S", 0.02)
    monkeypatch.setattr("appliance.daemon.courier.FIRST_WAIT", timedelta(minutes=30))
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.status, server.got = 204, []
        server.webhook = Webhook(f"http://127.0.0.1:{server.server_port}/token", SECRET)
        Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def sign_and_fail(rig, receiver, status):
    receiver.status = status
    rig.station.courier.start(receiver.webhook)
    rig.sample("Müller", 3)
    rig.change("/samples/1", "sign")
    eventually(lambda: rig.get("/webhook")["deliveries"][0]["problem"])


def test_it_is_off_unless_asked_for(rig):
    rig.sample("a", 1)
    rig.change("/samples/1", "sign")
    assert rig.get("/webhook") == {"receiver": None, "waiting": 0, "deliveries": []}


def test_a_signed_sample_arrives_and_only_the_secret_verifies_it(rig, receiver):
    rig.station.courier.start(receiver.webhook)
    pool = rig.sample("Müller", 3)["pool"]
    rig.change("/samples/1", "sign")
    eventually(lambda: rig.get("/webhook", sample=1)["deliveries"][0]["delivered_at"])
    ((_, headers, body),) = receiver.got
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], manual := {})
    assert manual["is_genuine"](SECRET, headers, body)
    assert not manual["is_genuine"](SECRET, headers, body + b" ")
    assert not manual["is_genuine"](b"another", headers, body)
    sample = json.loads(body)["sample"]
    assert (sample["name"], sample["signed_by"], sample["pool"]) == ("Müller", "Ada", pool)


@pytest.mark.parametrize("status", [307, None])
def test_a_failure_shows_without_secrets_and_no_redirect_is_followed(rig, receiver, status, caplog):
    sign_and_fail(rig, receiver, status)
    assert [path for path, _, _ in receiver.got] == ["/token"]
    assert not re.search("token|a secret", rig.api.get("/webhook").text + caplog.text + repr(receiver.webhook))


def test_messages_survive_a_restart_and_keep_their_order(tmp_path, receiver):
    with running(tmp_path) as rig:
        sign_and_fail(rig, receiver, 500)
        rig.post("/samples/1/reopen", by="Ben", reason="recount")
        waiting = rig.get("/webhook")
    receiver.status = 200
    with running(tmp_path) as rig:
        rig.station.courier.start(receiver.webhook)
        assert rig.get("/webhook") == waiting
        rig.post("/webhook/retry")
        eventually(lambda: not rig.get("/webhook")["waiting"])
    refused, signed, reopened = (json.loads(body) for _, _, body in receiver.got)
    assert refused == signed
    assert (signed["event"], reopened["event"]) == ("sample.signed", "sample.reopened")


def test_it_tries_again_by_itself_ever_more_rarely(rig, receiver, monkeypatch):
    assert [wait_after(each).total_seconds() for each in (1, 2, 3, 10**6)] == [1800, 3600, 3600, 3600]
    monkeypatch.setattr("appliance.daemon.courier.FIRST_WAIT", timedelta(milliseconds=20))
    sign_and_fail(rig, receiver, 503)
    receiver.status = 200
    eventually(lambda: not rig.get("/webhook")["waiting"])


def test_deleting_a_sample_purges_its_messages(rig, receiver):
    sign_and_fail(rig, receiver, 500)
    rig.post("/samples/1/reopen", by="Ben", reason="wrong patient")
    rig.change("/samples/1", "delete")
    assert rig.get("/webhook")["waiting"] == 0
    assert not any(b"ller" in path.read_bytes() for path in rig.station.folder.root.glob("scopeside.db*"))


@pytest.mark.parametrize(
    ("address", "secret"), [("http://{}", "short"), ("ftp://{}", SECRET), ("http://a:b@{}", SECRET)]
)
def test_a_weak_secret_or_a_wrong_address_stops_the_start(scopeside, receiver, monkeypatch, tmp_path, address, secret):
    monkeypatch.setenv(SECRET_VARIABLE, str(secret))
    run = scopeside("run", "--data", tmp_path, "--port", 0, "--webhook", address.format(receiver.webhook.receiver))
    assert (run.exit_code, "--webhook" in run.stderr) == (2, True)


def test_a_stalled_receiver_does_not_hold_up_the_end_and_loses_nothing(tmp_path, receiver):
    with running(tmp_path) as rig:
        sign_and_fail(rig, receiver, 500)
    with socket.create_server(("127.0.0.1", 0)) as stalled:
        stalled.settimeout(30)
        options = ["--data", tmp_path / "data", "--webhook", f"http://127.0.0.1:{stalled.getsockname()[1]}/"]
        with daemon("run", *options, **{SECRET_VARIABLE: SECRET.decode()}) as (process, api):
            api.post("/webhook/retry")
            with stalled.accept()[0]:
                process.terminate()
                assert process.wait(30) == 0
    with running(tmp_path) as rig:
        (waiting,) = rig.get("/webhook")["deliveries"]
    # Had the end waited for the attempt to time out, that attempt would be on record.
    assert "answered 500" in waiting["problem"]
