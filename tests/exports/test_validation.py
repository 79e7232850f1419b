"""The validation of what a daemon has stored."""

import json

import cv2
import pytest

from tests.daemon.rig import USUAL, discs, running

PATH = "/assays/hemocytometer/validation"
SERIES = ["1=1", "2=1/2", "3=0.25"]


def picture(count: int, look: int) -> bytes:
    pixels = discs(count)
    pixels[0, :2] = divmod(look, 100)
    return cv2.imencode(".png", pixels)[1].tobytes()


def stock(rig):
    """Samples 1 to 6 have a field each, of 12, 7, 3, 10, 8 and 12 discs. Review takes 1, 1 and 2 off, and adds 1."""
    for number, count in enumerate([12, 7, 3, 10, 8, 12], start=1):
        rig.upload("a.png", picture(count, number), sample=rig.sample(f"<b>{number}", operator="Bo")["id"])
    for field, object_id in [(2, 1), (4, 1), (6, 1), (6, 2)]:
        rig.edit(field, "remove", object_id=object_id)
    rig.edit(5, "add", x=300, y=60, label="live")
    rig.edit(1, "check")


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    """Sample 7 has sample 3's picture, and 8 has no concentration."""
    with running(tmp_path_factory.mktemp("validation")) as rig:
        stock(rig)
        rig.upload("copy.png", picture(3, 3), sample=rig.sample("copy")["id"])
        rig.sample("waiting", 9, settings=USUAL | {"dilution": None})
        yield rig


def test_agreement_sets_the_machines_count_against_the_reviewed_one(rig):
    (found,) = rig.get(PATH)["agreement"]
    assert [tuple(each.values()) for each in found["pairs"]] == [
        (1, 12, 12),
        (2, 7, 6),
        (4, 10, 9),
        (5, 8, 9),
        (6, 12, 10),
    ]
    assert (found["in_objects"]["bias"]["value"], found["checked"], found["reviewers"]) == (0.6, 1, {"Ada": 5})
    assert "Review 25 more" in found["advice"][0]
    assert rig.get(PATH, until="2020-01-01T00:00Z")["agreement"] == []


def test_a_proportional_series_is_recovered_whole(rig):
    found = rig.get(PATH, level=SERIES)["linearity"]
    top = rig.get("/samples/1")["pool"]["summary"]["cells_per_ml"]
    assert (found["line"]["slope"]["value"], found["line"]["r_squared"]) == pytest.approx((top, 1))
    assert [each["recovery"] for each in found["levels"]] == pytest.approx([1, 1, 1])


def test_replicates_give_a_cv_beside_the_floor(rig):
    (found,) = rig.get(PATH, replicates="1,4,6")["repeatability"]
    assert [each["count"] for each in found["readings"]] == [12, 9, 10]
    assert (found["scatter"]["cv"]["value"], found["scatter"]["floor"]) == pytest.approx((0.1478, 0.3111), abs=1e-4)


@pytest.mark.parametrize(("ids", "cause"), [("1,2", "1 more"), ("1,3,7", "same picture"), ("1,2,8", "dilution")])
def test_figures_are_withheld_with_what_to_do(rig, ids, cause):
    found = rig.get(PATH, replicates=ids, level=[f"{each}={each}" for each in ids.split(",")])
    (replicates,), series = found["repeatability"], found["linearity"]
    assert replicates["scatter"] is series["line"] is None
    assert cause in replicates["advice"][0] and cause in series["advice"][0]
    assert cause in rig.api.get(f"{PATH}/report", params={"replicates": ids}).text


@pytest.mark.parametrize(("query", "status"), [("replicates=1,1,2", 400), ("level=99=1", 404), ("level=1", 400)])
def test_a_wrong_request_is_refused(rig, query, status):
    assert rig.api.get(f"{PATH}?{query}").status_code == status
    assert rig.api.get("/assays/nuclei/validation?level=1=1").status_code == 400


def test_the_command_gives_the_apis_figures_and_a_report(rig, scopeside, tmp_path):
    picks = [word for each in SERIES for word in ("--level", each)] + ["--replicates", "1,4,6", "--by", "Cy"]
    command = ("validate", "hemocytometer", "--data", rig.station.folder.root, *picks)
    printed = json.loads(scopeside(*command, "--json", "--out", tmp_path / "v.html").stdout)
    assert printed == rig.get(PATH, level=SERIES, replicates="1,4,6", by="Cy") | {"made_at": printed["made_at"]}
    report = (tmp_path / "v.html").read_text()
    assert all(each in report for each in ("by Cy", "Ada (5)", "method discs", "&lt;b&gt;1", "14.8%", "31.1%"))
    assert "<b>" not in report and "SIMULATED" not in report
    assert scopeside(*command).exit_code == scopeside(*command, "--out", rig.station.folder.database).exit_code == 2


def test_models_and_simulated_results_are_kept_apart_and_a_moved_area_is_no_error(tmp_path):
    def change(sql):
        with rig.station.writer.transaction() as db:
            db.execute(sql)

    with running(tmp_path) as rig:
        stock(rig)
        rig.edit(6, "move_area", region={"x": 0, "y": 0, "width": 145, "height": 300})
        assert rig.get(PATH)["agreement"][0]["pairs"][-1] == {"field_id": 6, "machine": 3, "reviewed": 1}
        change("update reports set listing = json_set(listing, '$.model_sha256.net', 'abc') where result_id = 1")
        found = rig.get(PATH, level=SERIES)
        assert [(len(each["pairs"]), each["in_objects"]) for each in found["agreement"]] == [(4, None), (1, None)]
        assert "Different models" in found["linearity"]["advice"][0]
        change("update captures set source = 'simulator' where id = 1")
        assert "simulated and real" in rig.api.get(PATH).text
        change("update captures set source = 'simulator'")
        assert "<strong>SIMULATED." in rig.api.get(f"{PATH}/report").text
