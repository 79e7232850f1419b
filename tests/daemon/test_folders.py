"""Several folders, shares that come and go, and output folders."""

import json
import os
import shutil
from threading import Event

import pytest

from appliance.config.file import Config
from appliance.config.folder import Folder
from appliance.daemon.launch import folder_sources
from appliance.sources import folder as watching
from appliance.sources.arrival import Stamp
from appliance.sources.mounts import mount_of
from appliance.store import protocols
from tests.daemon.rig import BRISK, USUAL, encoded, eventually, running


@pytest.fixture
def mount(tmp_path, monkeypatch):
    """Writes the kernel's table of mounts."""

    def mount(path=None, kind="cifs"):
        line = f"//nas/lab {str(path).replace(' ', chr(92) + '040')} {kind} rw 0 0\n" if path else ""
        (tmp_path / "mounts.new").write_text(f"/dev/sda1 / ext4 rw 0 0\n{line}")
        (tmp_path / "mounts.new").replace(tmp_path / "mounts")

    mount()
    monkeypatch.setattr("appliance.sources.mounts.MOUNTED", tmp_path / "mounts")
    monkeypatch.setattr("appliance.sources.mounts.MEANT_TO_BE", tmp_path / "fstab")
    return mount


def dilutions(rig):
    return {each["image"]: each["settings"]["dilution"] for each in rig.results()}


def save_protocol(rig, dilution):
    with rig.station.writer.transaction() as db:
        protocols.save_protocol(db, "Trypan", rig.station.bench.recipe(db, settings={"dilution": dilution}))


def test_each_folder_has_its_own_settings_and_samples_and_the_inner_one_wins(tmp_path):
    inner = Folder(path=tmp_path / "inbox/40x", um_per_px=0.5, settings={"dilution": 10})
    with running(tmp_path, folders=[Folder(path=tmp_path / "inbox"), inner], **USUAL) as rig:
        outer = rig.add("flask/a.png", encoded(2))
        (inner.path / "flask").mkdir(parents=True)
        (inner.path / "flask/b.png").write_bytes(encoded(3))
        rig.expect(("flask/a.png", 2), ("flask/b.png", 3))
        own = rig.results()[0]
        assert (outer["um_per_px"], own["um_per_px"]) == (1, 0.5)
        assert own["sample_id"] not in (None, outer["sample_id"])

        collecting = rig.post("/samples", name="bench", settings=USUAL, collect=True)["id"]
        assert rig.add("c.png", encoded(4))["sample_id"] == collecting
        (rig.inbox / "c.png").rename(inner.path / "d.png")  # it was saved into the wrong folder
        eventually(lambda: dilutions(rig) == {"flask/a.png": 2, "flask/b.png": 10, "c.png": 2, "d.png": 10})
        assert rig.results()[0]["sample_id"] is None


def test_a_folder_follows_its_protocol_as_it_is_now_and_waits_while_it_is_gone(tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.daemon.conveyor.RETRY_S", 0.1)
    with running(tmp_path, folders=[]) as rig:
        save_protocol(rig, 2)
        config = Config(folder=(Folder(path=rig.inbox, protocol="Trypan"),))
        rig.station.start(*folder_sources(config, rig.station, BRISK))
        assert rig.get(f"/samples/{rig.add('one/a.png', encoded(2))['sample_id']}")["protocol"] == "Trypan"
        with rig.station.writer.transaction() as db:
            db.execute("delete from protocols")
        (rig.inbox / "b.png").write_bytes(encoded(3))
        eventually(lambda: "no protocol 'Trypan'" in str(rig.source()["problem"]))
        save_protocol(rig, 5)
        eventually(lambda: dilutions(rig) == {"one/a.png": 2, "b.png": 5})


def test_a_share_is_known_by_its_type(tmp_path, mount):
    for kind, is_share in {"cifs": True, "nfs4": True, "fuse.sshfs": True, "fuseblk": False, "ext4": False}.items():
        mount(tmp_path / "my lab", kind)
        assert mount_of(tmp_path / "my lab/scope").is_share is is_share
        assert mount_of(tmp_path / "my lab 2").point == "/"


def test_an_unmounted_share_is_missing_after_a_restart_too_and_doubles_nothing(tmp_path, mount):
    inbox, away = tmp_path / "inbox", tmp_path / "away"
    mount(inbox)
    with running(tmp_path) as rig:
        rig.add("day 1/a.png", encoded(2))
        mount()
        inbox.rename(away)
        inbox.mkdir()
        eventually(lambda: "is not mounted" in str(rig.source()["problem"]))
    with running(tmp_path) as rig:
        eventually(lambda: rig.source()["state"] == "missing")
        shutil.copytree(away, tmp_path / "again")
        (tmp_path / "again").replace(inbox)
        mount(inbox)
        rig.add("day 1/b.png", encoded(3))
        rig.expect(("day 1/a.png", 2), ("day 1/b.png", 3))
        assert rig.source()["state"] == "running"


def test_a_share_that_was_never_mounted_is_known_from_fstab(tmp_path, mount):
    (tmp_path / "fstab").write_text(f"# the lab\nnas:/lab {tmp_path}/inbox/ nfs nofail 0 0\n")
    with running(tmp_path) as rig:
        eventually(lambda: rig.source()["state"] == "missing")


def test_files_that_only_got_new_inodes_are_not_read_again_and_can_still_be_renamed(tmp_path, monkeypatch):
    with running(tmp_path) as rig:
        rig.add("a.png", encoded(2))
    of = Stamp.of
    monkeypatch.setattr(Stamp, "of", lambda stat: of(stat)._replace(inode=f"9{stat.st_ino}"))
    with running(tmp_path) as rig:
        with monkeypatch.context() as patch:
            patch.setattr(watching, "read_content", None)
            inode = f"9{(rig.inbox / 'a.png').stat().st_ino}"
            eventually(lambda: [each.inode for each in rig.station.taken_files().values()] == [inode])
        (rig.inbox / "a.png").rename(rig.inbox / "b.png")
        rig.add("c.png", encoded(3))
        rig.expect(("a.png", 2), ("c.png", 3))


def test_a_hung_share_holds_up_neither_another_folder_nor_the_end(tmp_path, monkeypatch):
    share, answers, scandir = tmp_path / "share", Event(), os.scandir
    share.mkdir()

    def hanging(path):
        if path == share:
            answers.wait()
        return scandir(path)

    monkeypatch.setattr(os, "scandir", hanging)
    monkeypatch.setattr("appliance.sources.pulse.UNANSWERED_S", 0.2)
    monkeypatch.setattr("appliance.daemon.station.STOP_S", 0.3)
    try:
        with running(tmp_path, folders=[Folder(path=share), Folder(path=tmp_path / "inbox")]) as rig:
            eventually(lambda: "does not answer" in str(rig.source()["problem"]))
            assert rig.add("a.png", encoded(2))["status"] == "ok"
            assert rig.station.stalled() == []
            assert not rig.station.stop()
    finally:
        answers.set()


def test_an_analysis_that_stands_still_is_reported(rig, monkeypatch):
    monkeypatch.setattr("appliance.sources.pulse.STALLED_S", 0.1)
    has_begun, goes_on, analyse = Event(), Event(), rig.station.intake.analyse

    def held_up(taking):
        has_begun.set()
        goes_on.wait()
        return analyse(taking)

    monkeypatch.setattr(rig.station.intake, "analyse", held_up)
    rig.save("a.png", encoded(2))
    try:
        eventually(has_begun.is_set)
        eventually(lambda: rig.station.stalled() == [str(rig.inbox)])
        assert [each.stat().st_size for each in (rig.station.folder.root / "attempts").iterdir()] == [1]
    finally:
        goes_on.set()
    rig.expect(("a.png", 2))
    eventually(lambda: rig.station.stalled() == [])
    eventually(lambda: not any((rig.station.folder.root / "attempts").iterdir()))


def test_results_reach_their_output_folder_once_it_is_there_and_replaced_ones_leave_it(tmp_path, monkeypatch):
    monkeypatch.setattr("appliance.daemon.outputs.RETRY_S", 0.1)
    output = tmp_path / "inbox/results"
    folders = [Folder(path=tmp_path / "inbox", output=output)]
    with running(tmp_path, folders=folders) as rig:
        output.touch()
        result = rig.add("day 1/a?.png", encoded(2))
        eventually(lambda: "output folder" in str(rig.source()["problem"]))
    output.unlink()
    with running(tmp_path, folders=folders) as rig:
        rig.add("b.png", encoded(3)[:1000])
        eventually((output / "b.png.2.json").exists)
        (rig.inbox / "b.png").write_bytes(encoded(3))
        eventually(lambda: sorted(each.name for each in output.iterdir()) == ["a_.png.1.json", "b.png.3.json"])
        rig.expect(("day 1/a?.png", 2), ("b.png", 3))
    written = json.loads((output / "a_.png.1.json").read_text())
    assert {"id", "image", "status", "summary", "objects"} <= written.keys()
    assert written == {key: result[key] for key in written}
