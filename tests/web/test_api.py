import re
from pathlib import Path

import pytest

from tests.daemon.rig import USUAL, disc_analyser, encoded, running


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with running(tmp_path_factory.mktemp("api")) as rig:
        rig.add("bad.png", b"")
        rig.add("a.png", encoded(1))
        rig.add("b.png", encoded(2))
        yield rig


def test_the_list_is_newest_first_and_can_be_paged(rig):
    listed = rig.api.get("/results?limit=2").json()
    assert listed["total"] == 3
    assert [each["image"] for each in listed["results"]] == ["b.png", "a.png"]
    assert "objects" not in listed["results"][0]
    older = rig.api.get("/results", params={"before": listed["results"][-1]["id"]}).json()["results"]
    assert [each["image"] for each in older] == ["bad.png"]


def test_a_whole_result_holds_all_that_the_pipeline_gave(rig):
    (direct,) = disc_analyser().analyse_bytes(encoded(2), "b.png")
    whole = rig.api.get("/results/3").json()
    assert {key: whole[key] for key in direct.to_json()} == direct.to_json() | {"seconds": whole["seconds"]}


@pytest.mark.parametrize(
    "path", ["results/9", "results/9/picture", "results/1/picture", "results/1/thumbnail", "assays/x", "samples/9"]
)
def test_what_is_not_there_is_404(rig, path):
    assert rig.api.get(path).status_code == 404


@pytest.mark.parametrize("path", ["results?limit=-1", "results/x", f"results/{2**64}"])
def test_a_wrong_number_is_422(rig, path):
    assert rig.api.get(path).status_code == 422


@pytest.mark.parametrize("part", [r'"objective": "\ud800"', r'"settings": {"\ud800": 1, "chamber": "\ud800"}'])
def test_half_a_character_is_422(rig, part):
    answer = rig.api.post("/samples", content=f'{{"name": "a", {part}}}', headers={"Content-Type": "application/json"})
    assert answer.status_code == 422


@pytest.mark.parametrize(
    "headers",
    [{"Host": "other.test"}, {"Origin": "http://other.test"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}],
)
def test_other_sites_can_neither_read_nor_change(rig, headers):
    assert rig.api.get("/results", headers=headers).status_code in (400, 403)
    assert rig.api.post("/settings", json={"values": USUAL}, headers=headers).status_code in (400, 403)
    assert rig.api.get("/settings").json()["missing"]


def test_the_page_may_load_nothing_from_outside(rig):
    assert "default-src 'self'" in rig.api.get(rig.url).headers["Content-Security-Policy"]
    assert [rig.api.get(rig.url + page).status_code for page in ("docs", "redoc")] == [404, 404]


def test_every_route_is_typed_and_in_the_manual(rig):
    manual = "\n".join(page.read_text() for page in Path(__file__).parents[2].glob("docs/*.md"))
    for path, methods in rig.api.get(f"{rig.url}openapi.json").json()["paths"].items():
        for method, route in methods.items():
            written = re.sub(r"{[a-z]+_id}", "ID", path).replace("{name}", "NAME").replace("{number}", "N")
            assert f"{method.upper()} {written}`" in manual, f"{method} {written}"
            (content,) = (each["content"] for code, each in route["responses"].items() if code.startswith("2"))
            assert {"image/jpeg", "image/png", "text/html", "*/*"} & content.keys() or "$ref" in str(
                content["application/json"]["schema"]
            )
