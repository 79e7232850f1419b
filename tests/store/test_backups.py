"""`backup`, `restore` and `verify`."""

import os
import shutil

import numpy as np
import pytest

from appliance.errors import ScopesideError
from appliance.imaging.whole_slide.hashing import slide_sha256
from appliance.sources.arrival import Arrival
from appliance.store import captures, slide_copies
from appliance.store.backups.layout import Backup, backups_in
from appliance.store.backups.making import make_backup
from appliance.store.backups.restoring import restore, verify_backup
from appliance.store.data_folder import DataFolder
from appliance.store.database import open_writer
from appliance.store.verifying import Verdict, verify_folder
from appliance.web.access.accounts import Person
from appliance.web.access.accounts_file import AccountsFile
from tests import scans
from tests.daemon.rig import encoded, running

OTHER_FILES = {"taught/kept/a/model.onnx": b"net", os.fsdecode(b"notes \xfc.txt"): b"mine"}


class PowerCut(BaseException):
    pass


def cut_after_one(image_files):
    yield image_files[0]
    raise PowerCut


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    with running(tmp_path_factory.mktemp("used")) as rig:
        rig.sample("HeLa", 3, 4)
    return rig.station.folder


@pytest.fixture
def folder(used, tmp_path):
    return DataFolder(shutil.copytree(used.root, tmp_path / "data"))


@pytest.fixture
def backups(tmp_path):
    return tmp_path / "backups"


def images_in(root):
    return {each.relative_to(root): each.read_bytes() for each in (root / "images").rglob("*") if each.is_file()}


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def test_a_daemon_on_the_restored_folder_answers_as_the_one_that_was_backed_up(tmp_path, backups, scopeside):
    paths = ("/results", "/results/2", "/samples/1")
    with running(tmp_path) as rig:
        rig.add("watched.png", encoded(2))
        rig.sample("HeLa", 3, 4)
        rig.edit(2, "remove", object_id=1)
        rig.change("/samples/1", "sign")
        scans.write_files(tmp_path / "data", OTHER_FILES)
        answers, picture = [rig.get(each) for each in paths], rig.api.get("/results/2/picture").content
        assert "3 results and 3 images (3 new)" in scopeside("backup", backups, "--data", tmp_path / "data").output
        rig.upload("later.png", encoded(5))
        assert "another Scopeside" in scopeside("restore", backups, "--data", tmp_path / "data", "--replace").output
    shutil.rmtree(tmp_path / "data")
    assert scopeside("verify", backups).exit_code == 0
    assert scopeside("restore", backups, "--data", tmp_path / "restored").exit_code == 0
    assert {each: (tmp_path / "restored" / each).read_bytes() for each in OTHER_FILES} == OTHER_FILES
    assert [each.stat().st_mode & 0o077 for each in (backups, tmp_path / "restored")] == [0, 0]
    with running(tmp_path, "restored") as rig:
        assert [rig.get(each) for each in paths] == answers
        assert rig.api.get("/results/2/picture").content == picture
        rig.add("new.png", encoded(6))
        rig.expect(("watched.png", 2), ("3.png", 2), ("4.png", 4), ("new.png", 6))


def test_a_restored_folder_still_asks_for_its_logins(folder, backups, tmp_path):
    with AccountsFile(folder).changing() as accounts:
        accounts.people.append(Person(name="Ada", password_hash="$argon2id$hash"))
    restore(make_backup(folder, backups).backup, restored := DataFolder(tmp_path / "restored"))
    assert AccountsFile(restored).read() == accounts
    assert AccountsFile(restored).path.stat().st_mode & 0o077 == 0
    AccountsFile(restored).path.unlink()
    assert AccountsFile(restored).is_in_use()


def test_it_is_whole_though_results_come_and_go_while_it_is_made(rig, backups):
    rig.sample("HeLa", 3, 4)

    def meanwhile(image_files):
        if len(rig.get("/deletions")["deletions"]) == 0:
            rig.change("/results/1", "delete")
            rig.upload("5.png", encoded(5))
        return image_files

    made = make_backup(rig.station.folder, backups, progress=meanwhile)
    assert (made.lacking, verify_backup(made.backup)) == ([], Verdict(images=2))


def test_only_new_images_are_copied_and_only_keep_removes_any(rig, backups):
    rig.sample("HeLa", 3, 4)
    first = make_backup(rig.station.folder, backups)
    rig.change("/results/1", "delete")
    rig.upload("5.png", encoded(5))
    assert (first.copied, make_backup(rig.station.folder, backups).copied) == (2, 1)
    assert verify_backup(Backup.at(first.backup.path)) == Verdict(images=2)
    assert make_backup(rig.station.folder, backups, keep=2).removed == 1
    assert [each.number for each in backups_in(backups)] == [2, 3]
    assert images_in(backups) == images_in(rig.station.folder.root)


def test_a_slide_comes_back_with_its_folder_and_overview(folder, backups, tmp_path):
    slide = scans.write_mrxs(tmp_path / "slide.mrxs", np.zeros((256, 256, 3), np.uint8))
    with open_writer(folder) as writer, writer.transaction() as db:
        sha256 = slide_sha256(slide)
        image_file = slide_copies.adopt(folder.images, slide, sha256)
        captures.note_capture(db, Arrival("upload", slide.name, bytes), sha256, image_file)
        slide_copies.keep_overview(folder.images, image_file, np.zeros((8, 8, 3), np.uint8))
    restore(make_backup(folder, backups).backup, DataFolder(tmp_path / "restored"))
    assert images_in(tmp_path / "restored") == images_in(folder.root)
    flip_a_bit(next(folder.images.rglob("Data0000.dat")))
    assert verify_folder(folder).faults == [f"{folder.images / image_file} is damaged (a waiting slide)"]


def test_half_a_backup_or_half_a_restore_is_never_taken_for_a_whole_one(folder, backups, tmp_path):
    with pytest.raises(PowerCut):
        make_backup(folder, backups, progress=cut_after_one)
    shutil.copytree(folder.root, backups / "unfinished")  # as a real one would leave it
    for path in (backups, backups / "unfinished"):
        with pytest.raises(ScopesideError, match="no finished backup"):
            Backup.at(path)
    made, restored = make_backup(folder, backups), DataFolder(tmp_path / "restored")
    assert made.copied == 1
    with pytest.raises(PowerCut):
        restore(made.backup, restored, progress=cut_after_one)
    with pytest.raises(ScopesideError, match="broken off"), open_writer(restored):
        pass
    restore(made.backup, restored)
    assert verify_folder(restored) == Verdict(images=2)


def test_a_damaged_folder_is_mended_in_place_and_nothing_of_it_is_deleted(folder, backups, scopeside):
    make_backup(folder, backups)
    folder.database.write_bytes(b"damaged")
    flip_a_bit(next(folder.images.rglob("*.png")))
    scans.write_files(folder.root, {f"images/ab/{'ab' * 32}.png": b"taken since", "scopeside.db-wal": b"old log"})
    assert scopeside("backup", backups, "--data", folder.root, "--keep", 1).exit_code == 1
    assert scopeside("restore", backups, "--data", folder.root).exit_code == 2
    assert scopeside("restore", backups, "--data", folder.root, "--replace").exit_code == 0
    assert (folder.set_aside / "1/scopeside.db").read_bytes() == b"damaged"
    assert verify_folder(folder) == Verdict(images=2, unclaimed=1)


def test_damaged_and_missing_images_are_named_and_never_spoil_a_backup(folder, backups, tmp_path, scopeside):
    make_backup(folder, backups)
    (tmp_path / "settings.toml").write_text('data = "data"')
    for naming in ([folder.root], ["--config", tmp_path / "settings.toml"]):
        assert "match their hashes: 2 of 2" in scopeside("verify", *naming).output
    damaged, missing = folder.images.rglob("*.png")
    flip_a_bit(damaged)
    missing.unlink()
    for command in (["verify"], ["backup", tmp_path / "other"]):
        outcome = scopeside(*command, "--data", folder.root)
        assert outcome.exit_code == 1
        assert f"{damaged} is damaged (result " in outcome.output
        assert f"{missing} is missing (result " in outcome.output
    assert verify_backup(make_backup(folder, backups, keep=1).backup) == Verdict(images=2)


def test_a_damaged_backup_is_found_out(folder, backups, tmp_path, scopeside):
    backup = make_backup(folder, backups).backup
    flip_a_bit(next(backup.images.rglob("*.png")))
    for command in (["verify", backups], ["restore", backups, "--data", tmp_path / "partly"]):
        outcome = scopeside(*command)
        assert (outcome.exit_code, ".png is damaged" in outcome.output) == (1, True)
    flip_a_bit(backup.database)
    outcome = scopeside("restore", backups, "--data", tmp_path / "not at all")
    assert (outcome.exit_code, "scopeside.db is missing or damaged" in outcome.output) == (1, True)
    assert not (tmp_path / "not at all").exists()


def test_a_wrong_place_is_refused_with_the_cause(folder, backups, tmp_path, scopeside):
    backup = make_backup(folder, backups).backup
    for command, words in [
        (["backup"], "name a folder for the backup"),
        (["backup", folder.root / "copy"], "is in the data folder"),
        (["backup", tmp_path], "holds other things"),
        (["backup", backup.path], "holds other things"),
        (["backup", tmp_path / "usb/scopeside"], "is its disk mounted"),
        (["restore", tmp_path], "no finished backup"),
    ]:
        outcome = scopeside(*command, "--data", folder.root)
        assert (outcome.exit_code > 0, words in outcome.output) == (True, True), outcome.output
    for path in (backups, backup.path):
        with pytest.raises(ScopesideError, match="is a backup"), open_writer(DataFolder(path)):
            pass
        with pytest.raises(ScopesideError, match="part of a backup"):
            restore(backup, DataFolder(path), replace=True)
