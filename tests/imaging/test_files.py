import os

import pytest

from appliance.errors import RefusalError
from appliance.imaging.files import list_files, printable, read_content
from appliance.imaging.limits import MOST_BYTES


def test_a_folder_gives_its_visible_files_in_natural_order(tmp_path):
    for name in ("f10.png", "F2.png", "f1.png", ".hidden.png", "._f1.png", "Thumbs.db", "f1.overlay.jpg"):
        (tmp_path / name).touch()
    (tmp_path / "subfolder").mkdir()
    assert [path.name for path in list_files([tmp_path])] == ["f1.png", "F2.png", "f10.png"]


def test_a_hidden_file_is_taken_when_it_is_named(tmp_path):
    assert list_files([tmp_path / ".a.png"]) == [tmp_path / ".a.png"]


def test_names_become_valid_text():
    assert printable("Müller.png") == "Müller.png"
    assert printable(os.fsdecode(b"M\xfcller.png")) == "M\\xfcller.png"


def test_files_that_cannot_or_must_not_be_read_are_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "huge").touch()
    os.truncate(tmp_path / "huge", MOST_BYTES + 1)
    for name, cause in {"pipe": "not a regular file", "huge": "limit is 1,000 MB", "absent": "No such file"}.items():
        with pytest.raises(RefusalError, match=cause):
            read_content(tmp_path / name)
