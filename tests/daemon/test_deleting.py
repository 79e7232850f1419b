"""Deleting leaves a record, and nothing else."""

import pytest

from tests.daemon.rig import encoded, running


def all_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("is_too_large_to_rebuild", [False, True])
def test_no_name_image_or_thumbnail_is_left_and_the_file_is_not_taken_again(
    tmp_path, monkeypatch, is_too_large_to_rebuild
):
    if is_too_large_to_rebuild:
        monkeypatch.setattr("appliance.store.erasing.LARGEST_REBUILT_BYTES", 0)
    with running(tmp_path) as rig:
        rig.add("patient-zed/secret-a.png", encoded(3))
        rig.add("patient-zed/secret-b.png", b"no picture")
        rig.sample("HeLa", 4)
        rig.change("/samples/1", "", name="patient-renamed", notes="confidential")
        traces = [
            b"patient-",
            b"secret-",
            b"confidential",
            encoded(3),
            rig.api.get("/results/1/thumbnail").content[-200:],
        ]
        assert all(trace in all_bytes(tmp_path / "data") for trace in traces[:4])
        deletion = rig.change("/samples/1", "delete")
        assert [trace for trace in traces if trace in all_bytes(tmp_path / "data")] == []
        assert rig.get("/deletions")["deletions"] == [deletion]
        assert (deletion["made_by"], deletion["fields"], deletion["images_kept"]) == ("Ada", 2, 0)
    (tmp_path / "inbox/patient-zed/secret-a.png").touch()
    (tmp_path / "inbox/patient-zed/secret-b.png").rename(tmp_path / "inbox/archived.png")
    with running(tmp_path) as rig:
        rig.add("new.png", encoded(1))
        assert rig.counts() == [("4.png", 4), ("new.png", 1)]


def test_an_image_that_another_sample_has_too_stays_until_that_goes(rig):
    rig.sample("HeLa", 3)
    rig.sample("CHO", 3, 4)
    assert rig.change("/samples/1", "delete")["images_kept"] == 1
    assert rig.api.get("/results/2/picture").status_code == 200
    assert rig.change("/results/2", "delete")["images_kept"] == 0
    assert [path.read_bytes() for path in rig.station.folder.images.rglob("*.png")] == [encoded(4)]
    assert rig.get("/samples/2")["pool"]["summary"]["count"] == 4


def test_a_files_half_written_state_goes_with_it(rig):
    rig.add("secret.png", encoded(5)[:500])
    (rig.inbox / "secret.png").write_bytes(encoded(5))
    rig.expect(("secret.png", 5))
    rig.change("/results/2", "delete")
    assert list(rig.station.folder.images.rglob("*.png")) == []
    assert b"secret" not in all_bytes(rig.station.folder.root)
