"""Chamber and dilution: asked for once, never assumed, never changed behind a result's back."""

import pytest

from tests.daemon.rig import USUAL, encoded, running


def concentrations(rig):
    return [each["summary"]["cells_per_ml"] for each in reversed(rig.results())]


def test_an_answer_completes_earlier_fields_and_is_on_record(tmp_path):
    with running(tmp_path) as rig:
        first = rig.add("a.png", encoded(5))
        assert first["summary"]["cells_per_ml"] is None
        assert rig.api.get("/settings").json()["missing"] == ["chamber", "dilution"]
        assert rig.api.post("/settings", json={"values": USUAL, "by": "Ada"}).json()["waiting"] == 0
        completed = rig.api.get(f"/results/{first['id']}").json()
    assert completed["summary"]["cells_per_ml"] == pytest.approx(5 * 2 * 1e4 / first["summary"]["area_mm2"], rel=1e-3)
    assert [report["made_by"] for report in completed["history"]] == ["Scopeside", "Ada"]
    assert completed["history"][0] == first["history"][0]


def test_an_answer_outlives_a_restart_and_a_later_one_leaves_earlier_fields_alone(tmp_path):
    with running(tmp_path) as rig:
        rig.api.post("/settings", json={"values": USUAL})
    with running(tmp_path) as rig:
        usual = rig.add("a.png", encoded(5))["summary"]["cells_per_ml"]
        rig.api.post("/settings", json={"values": {"dilution": 10}})
        rig.add("b.png", encoded(5))
        assert concentrations(rig) == pytest.approx([usual, 5 * usual], rel=1e-3)


def test_a_field_keeps_the_settings_it_had_and_gets_only_those_it_lacked(tmp_path):
    with running(tmp_path, dilution=10) as rig:
        rig.add("a.png", encoded(5))
    with running(tmp_path) as rig:
        rig.api.post("/settings", json={"values": USUAL})
        assert rig.results()[0]["settings"].items() >= {"chamber": "improved-neubauer", "dilution": 10}.items()


def test_earlier_fields_get_nothing_unless_someone_says_so(tmp_path):
    with running(tmp_path) as rig:
        rig.add("a.png", encoded(5))
        rig.api.post("/settings", json={"values": USUAL, "complete_waiting": False})
    with running(tmp_path, **USUAL) as rig:
        assert concentrations(rig) == [None]
        assert rig.api.get("/settings").json()["waiting"] == 1


def test_the_command_line_outranks_a_stored_answer_and_cannot_be_overruled(tmp_path):
    with running(tmp_path) as rig:
        rig.api.post("/settings", json={"values": USUAL})
    with running(tmp_path, dilution=4) as rig:
        assert "fixed" in rig.api.post("/settings", json={"values": USUAL}).json()["detail"]
        assert rig.api.get("/settings").json()["values"]["dilution"] == 4


def test_wrong_answers_are_explained_and_change_nothing(tmp_path):
    wrong = {"dilution": 0.5, "chamber": "teacup", "colour": "red", "border": "top-right"}
    with running(tmp_path) as rig:
        for key, values in [
            *((key, USUAL | {key: value}) for key, value in wrong.items()),
            ("chamber", {"dilution": 2}),
        ]:
            response = rig.api.post("/settings", json={"values": values})
            assert response.status_code == 400
            assert key in response.json()["detail"]
        assert rig.api.get("/settings").json()["missing"] == ["chamber", "dilution"]
