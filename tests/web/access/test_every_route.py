"""What holds for every route, those of tomorrow too."""

import json
import re
import socket
from http.client import HTTPConnection, HTTPResponse
from typing import get_args
from urllib.parse import quote

import pytest
from fastapi.routing import iter_route_contexts
from pydantic import BaseModel

from appliance.daemon.station import open_station
from appliance.store.data_folder import DataFolder
from appliance.web import body_limit
from appliance.web.access.gate import OPEN_PATHS
from appliance.web.api.common import Act, Actor
from appliance.web.app import STATIC
from tests.daemon.rig import USUAL, disc_analyser, encoded
from tests.web.access.door import add_person, served

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return DataFolder(tmp_path_factory.mktemp("routes") / "data")


@pytest.fixture(scope="module")
def token(folder):
    return add_person(folder)


@pytest.fixture(scope="module")
def door(folder, token):
    with open_station(folder, disc_analyser()) as station, served(station) as door:

        @door.app.post("/api/added-later")
        def added_later(by: Actor):
            return by

        yield door


@pytest.fixture(scope="module")
def ada(door, token):
    with door.client(headers=token) as client:
        yield client


def routes(door):
    return [each for each in iter_route_contexts(door.app.routes) if each.methods]


def requests(door, wanted=lambda route: True):
    found = [(method, route.path) for route in routes(door) if wanted(route) for method in route.methods]
    return [(method, re.sub(r"{[^}]+}", "1", path)) for method, path in found]


def test_without_a_login_nothing_but_the_login_page_answers(door):
    files = [("GET", f"/static/{each.relative_to(STATIC)}") for each in STATIC.rglob("*.*")]
    asked = [*requests(door), *files, ("GET", "/static/login/../shared/api.js"), ("OPTIONS", "/"), ("GET", "/nowhere")]
    assert {"/metrics", "/openapi.json", "/api/results/1/picture", "/api/added-later"} <= {path for _, path in asked}
    with door.client() as stranger:
        answered = {path for method, path in asked if stranger.request(method, path).status_code != 401}
        assert answered == OPEN_PATHS
        page = stranger.get("/history?q=a", headers={"Accept": "text/html"})
        assert (page.status_code, page.headers["Location"]) == (303, "/login?next=%2Fhistory%3Fq%3Da")
    assert all(path.startswith("/static/") for path in OPEN_PATHS - {"/login", "/api/login"})


def test_no_route_takes_a_name_for_the_record_past_the_login(door):
    def models_in(annotation):
        if isinstance(annotation, type) and issubclass(annotation, BaseModel):
            yield annotation
            annotations = [field.annotation for field in annotation.model_fields.values()]
        else:
            annotations = get_args(annotation)
        for each in annotations:
            yield from models_in(each)

    acts = 0
    for route in routes(door):
        dependant = getattr(route, "dependant", None)
        for taken in [*dependant.body_params, *dependant.query_params] if dependant else []:
            assert taken.name != "by", f"{route.path} must take an Actor"
            for model in models_in(taken.field_info.annotation):
                if "by" in model.model_fields:
                    assert issubclass(model, Act) and taken.field_info.is_required(), f"{route.path} must need an Act"
                    acts += 1
    assert acts > 20


def test_edits_and_signatures_carry_the_login_whatever_is_sent(ada):
    def post(path, **body):
        return ada.post(f"/api/{path}", json=body).raise_for_status().json()

    sample = post("samples", name="A", settings=USUAL, by="Eve")["id"]
    uploaded = ada.post("/api/uploads", params={"name": "a.png", "sample": sample, "by": "Eve"}, content=encoded(3))
    field = uploaded.json()["results"][0]
    edit = {"kind": "remove", "object_id": 1}
    edited = post(f"results/{field['id']}/edits", revision=field["revision"], edit=edit, by="Eve")
    post(f"samples/{sample}/sign", revision=ada.get(f"/api/samples/{sample}").json()["revision"], by="Eve")
    reopened = post(f"samples/{sample}/reopen", reason="a typo")
    assert edited["history"][-1]["made_by"] == "Ada"
    assert {each["made_by"] for each in reopened["history"]} == {"Ada"}
    assert "Eve" not in json.dumps([edited, reopened])
    assert ada.post("/api/added-later?by=Eve").json() == "Ada"


def unfinished(door, method, path, headers, body=b""):
    """The answer to a request whose body has no end."""
    lines = [f"{method} {path} HTTP/1.1", "Host: 127.0.0.1", *(f"{key}: {value}" for key, value in headers.items())]
    with socket.create_connection(("127.0.0.1", door.port), timeout=30) as connection:
        connection.sendall("\r\n".join([*lines, "", ""]).encode() + body)
        answer = HTTPResponse(connection)
        answer.begin()
        return answer.status, json.loads(answer.read())["detail"]


def test_every_body_is_refused_as_soon_as_it_is_too_long(door, token, monkeypatch):
    monkeypatch.setattr(body_limit, "MOST_BODY_BYTES", 10_000)
    with_body = requests(door, lambda route: getattr(route, "body_field", None))
    assert len(with_body) > 30
    endless = b"2711\r\n" + b" " * 0x2711 + b"\r\n"
    for method, path in with_body:
        assert unfinished(door, method, path, token | JSON | {"Content-Length": 10**7})[0] == 413, path
        assert unfinished(door, method, path, token | JSON | {"Transfer-Encoding": "chunked"}, endless)[0] == 413, path


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_a_huge_upload_is_refused_before_its_first_byte(door, token, name):
    status, detail = unfinished(door, "POST", f"/api/uploads?name={name}", token | {"Content-Length": 10**12})
    assert (status, "the file is larger than" in detail) == (413, True)


def test_a_stranger_can_neither_send_much_nor_keep_an_upload_waiting(door):
    assert unfinished(door, "POST", "/api/login", JSON | {"Content-Length": 10_000})[0] == 413
    assert unfinished(door, "POST", "/api/uploads?name=a.png", {"Content-Length": 100})[0] == 401


def test_stalled_uploads_give_up_their_turns(door, token, monkeypatch):
    monkeypatch.setattr(body_limit, "LONGEST_SILENCE_S", 0.05)
    for _ in range(3):
        assert unfinished(door, "POST", "/api/uploads?name=a.png", token | {"Content-Length": 100}, b"x")[0] == 408


def test_no_request_reads_or_writes_beside_the_data_folder(door, token, ada, folder):
    secret = folder.root.parent / "secret.txt"
    secret.write_text("not for the web")
    climbing = "../" * 20 + str(secret).lstrip("/")
    ways = [climbing, quote(climbing, safe=""), quote(str(secret), safe=""), "..%2F..%2Fsecret.txt", "%2E%2E", "a%00"]
    with_text = [
        route.path for route in routes(door) if "GET" in route.methods and re.search(r"{(?!\w+_id)", route.path)
    ]
    paths = [re.sub(r"{[^}]+}", way, path) for path in [*with_text, "/static/{file}"] for way in ways]
    connection = HTTPConnection("127.0.0.1", door.port, timeout=30)  # httpx would tidy the dots away
    for path in [*paths, f"/static/{secret}", "/static/../app.py", "/static/..%2Fapp.py"]:
        connection.request("GET", path, headers=token)
        answer = connection.getresponse()
        assert (answer.status // 100, b"not for the web" in answer.read()) == (4, False), path
    connection.close()
    for name in ("../../out.png", "../../../out.tif", str(folder.root.parent / "out.tif"), "a./../../../out"):
        assert ada.post("/api/uploads", params={"name": name}, content=encoded(1)).status_code < 500
    assert sorted(each.name for each in folder.root.parent.iterdir()) == ["data", "secret.txt"]
