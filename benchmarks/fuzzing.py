"""Requests that schemathesis makes from /openapi.json, sent to a station of our own with stored samples.

The station has no webhook, and no camera but the simulator. A route that takes an address is never called.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from random import Random
from threading import Thread
from unittest import SkipTest

import cv2
import hypothesis
import requests
import schemathesis
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from appliance.assays.hemocytometer.assay import HEMOCYTOMETER
from appliance.config.web import Web
from appliance.daemon.station import open_station
from appliance.pipeline import Analyser
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.view import View
from appliance.sources.camera import parse_spec
from appliance.store.data_folder import DataFolder
from appliance.web.server import address_of, create_server, listen

CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
AN_ADDRESS = re.compile(r"(.+_)?(url|uri|host|address|camera|spec|webhook|path|folder|scheduler)")
STORED_SHARE = 0.8  # of the ids and names; the rest stay as they were generated
PATIENCE_S = 120


@dataclass
class Outcome:
    statuses: Counter[int] = field(default_factory=Counter)
    faults: dict[str, str] = field(default_factory=dict)  # the first request, by route and kind of fault
    routes: set[str] = field(default_factory=set)
    succeeded: set[str] = field(default_factory=set)
    not_called: list[str] = field(default_factory=list)


class Target(requests.Session):
    def __init__(self, url: str) -> None:
        super().__init__()
        self.url, self.trust_env, self.max_redirects = url.removesuffix("/"), False, 0
        self.stored: dict[str, list[object]] = {}

    def api(self, method: str, path: str, **options: object) -> dict:
        answer = self.request(method, f"{self.url}/api/{path}", timeout=PATIENCE_S, **options)
        assert answer.ok, answer.text
        return answer.json()

    def store_samples(self, assays: Sequence[str]) -> None:
        """A sample of each assay, with a field; a refused file; and a slide."""
        pixels = SimulatedChamber().render(View((500, 500), 1.0, 0, 400, 300))[..., ::-1]
        picture = cv2.imencode(".png", pixels)[1].tobytes()
        self.api("POST", "objectives", json={"name": "10x", "um_per_px": 1})
        for assay in assays:
            sample = self.api("POST", "samples", json={"name": assay, "assay": assay, "objective": "10x"})
            self.api("POST", "uploads", params={"name": "a.png", "sample": sample["id"]}, data=picture)
        self.api("POST", "uploads", params={"name": "loose.png"}, data=picture)
        self.api("POST", "uploads", params={"name": "bad.png"}, data=b"no picture")
        self.api("POST", "slides", json={"name": "Slide", "assay": "hep2"})
        self.stored = {
            "sample_id": list(range(1, len(assays) + 1)),
            "result_id": list(range(1, len(assays) + 3)),
            "assay": list(assays),
            "method": ["net", "paper"],
            "objective": ["10x"],
            "protocol": [None],
            "settings": [{}],
        }

    def aim(self, case: schemathesis.Case, random: Random) -> None:
        """At what is stored, and at its present revision. By chance alone nearly all would be 404 or 409."""
        for key in case.path_parameters:
            if random.random() < STORED_SHARE:
                named = "assay" if case.path.startswith("/api/assays/") and key == "name" else key
                case.path_parameters[key] = random.choice(self.stored.get(named, [1] if "_id" in key else [0, 1]))
        if not isinstance(case.body, dict):
            return
        for key in sorted(case.body.keys() & self.stored.keys()):
            if random.random() < STORED_SHARE:
                case.body[key] = random.choice(self.stored[key])
        subject = re.match(r"/api/(results|samples)/\d+", case.formatted_path)
        if subject and "revision" in case.body and random.random() < STORED_SHARE:
            case.body["revision"] = self.get(self.url + subject[0], timeout=PATIENCE_S).json().get("revision", 0)


@contextmanager
def own_station(folder: DataFolder, *, simulated: bool = False) -> Iterator[Target]:
    analyser = Analyser(HEMOCYTOMETER)
    with listen(Web(port=0)) as listener, open_station(folder, analyser, simulated=simulated) as station:
        if simulated:
            station.start_camera(parse_spec("simulator"), always_analyse=False)
        server = create_server(station)
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            with Target(address_of(listener)) as target:
                yield target
        finally:
            server.should_exit = True
            thread.join()


def fuzz(target: Target, outcome: Outcome, examples: int, seed: int, modes: Sequence[str], paths: str = "") -> None:
    """`examples` a route in each mode: `positive` ones fit the schema, and `negative` ones break it."""
    described = target.get(f"{target.url}/openapi.json", timeout=PATIENCE_S).json(object_hook=_tuple_as_list)
    operations = [each.ok() for each in schemathesis.openapi.from_dict(described).get_all_operations()]
    for operation in sorted((each for each in operations if re.search(paths, each.path)), key=_how_final):
        if any(AN_ADDRESS.fullmatch(name) for name in _names_taken(operation.definition.raw, described)):
            outcome.not_called.append(operation.label)
            continue
        outcome.routes.add(operation.label)
        random = Random(f"{seed} {operation.label}")
        for mode in modes:
            for case in _cases(operation, mode, examples, random.getrandbits(32)):
                target.aim(case, random)
                _send(target, case, outcome)


def _tuple_as_list(schema: dict) -> dict:
    """Schemathesis 4.32 cannot check an answer against `prefixItems`. Their number and types are still checked."""
    if kinds := schema.pop("prefixItems", None):
        schema["items"] = {"anyOf": kinds}
    return schema


def _how_final(operation: schemathesis.APIOperation) -> int:
    """What locks or deletes comes last, or the other routes would find nothing to work on."""
    endings = ("/sign", "/reopen", "/remove", "/delete")
    return max(operation.method != "get", *(2 + n for n, end in enumerate(endings) if operation.path.endswith(end)), 0)


def _names_taken(route: dict, described: dict) -> set[str]:
    names, seen, waiting = {each["name"] for each in route.get("parameters", [])}, set(), [route.get("requestBody")]
    while waiting:
        part = waiting.pop()
        if isinstance(part, list):
            waiting += part
        elif isinstance(part, dict):
            names |= set(part.get("properties", ()))
            waiting += part.values()
            if (reference := part.get("$ref")) and reference not in seen:
                seen.add(reference)
                waiting.append(described["components"]["schemas"][reference.rpartition("/")[2]])
    return names


def _cases(operation: schemathesis.APIOperation, mode: str, examples: int, seed: int) -> list[schemathesis.Case]:
    cases = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy(generation_mode=schemathesis.GenerationMode(mode)))
    def keep(case: schemathesis.Case) -> None:
        cases.append(case)

    if mode == "positive" or operation.query or operation.body or operation.path_parameters:
        with suppress(hypothesis.errors.Unsatisfiable, SkipTest):  # nothing breaks a schema that takes any text
            keep()
    return cases


def _send(target: Target, case: schemathesis.Case, outcome: Outcome) -> None:
    answer = case.call(target.url, session=target, timeout=PATIENCE_S, allow_redirects=False)
    outcome.statuses[answer.status_code] += 1
    if answer.status_code == 200:
        outcome.succeeded.add(case.operation.label)
    try:
        case.validate_response(answer, checks=CHECKS)
    except FailureGroup as group:
        target.close()  # the daemon ends a connection after a fault of its own
        sent = f"{case.formatted_path} {case.query!a} {case.body!a:.500} -> {answer.status_code} {answer.content[:200]}"
        for failure in group.exceptions:
            outcome.faults.setdefault(f"{case.operation.label}: {failure.title}", f"{sent} {failure.message:.300}")
