"""The commands, and how a running daemon follows them."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from typer.testing import CliRunner

from appliance.cli.main import app
from appliance.store.data_folder import DataFolder
from appliance.web.access.accounts_file import AccountsFile
from appliance.web.access.credentials import is_password
from tests.daemon.rig import running
from tests.web.access.door import PASSWORD, add_person, log_in


def accounts(folder, *arguments, typed=f"{PASSWORD}\n"):
    words = ["accounts", *arguments, "--data", str(folder.root)]
    return CliRunner().invoke(app, words, input=typed, catch_exceptions=False)


@pytest.fixture
def folder(tmp_path):
    return DataFolder(tmp_path / "data")


def test_a_running_daemon_follows_each_command(tmp_path, folder):
    with running(tmp_path) as rig, httpx.Client(base_url=rig.url, trust_env=False, timeout=30) as client:

        def who(**headers):
            answer = client.get("/api/me", headers=headers)
            return answer.json()["name"] if answer.is_success else answer.status_code

        assert who() is None
        assert accounts(folder, "add", "Ada").exit_code == 0
        assert who() == 401
        cookie = log_in(client, " ada ").headers["Set-Cookie"]
        assert "HttpOnly" in cookie and "SameSite=lax" in cookie
        assert who() == "Ada"

        client.post("/api/logout")
        assert who(Cookie=cookie.split(";")[0]) == 401

        log_in(client)
        accounts(folder, "password", "Ada", typed="another password\n")
        assert (who(), log_in(client).status_code) == (401, 401)
        log_in(client, password="another password")
        assert who() == "Ada"

        first, second = (f"Bearer {accounts(folder, 'token', 'Ada', each).stdout.strip()}" for each in "ab")
        assert who(Authorization=first) == "Ada"
        accounts(folder, "revoke", "Ada", "a")
        assert (who(Authorization=first), who(Authorization=second)) == (401, "Ada")

        assert "Nobody can log in" in accounts(folder, "remove", "Ada").stdout
        assert (who(), who(Authorization=second)) == (401, 401)
        accounts(folder, "add", "Ada", typed="another password\n")
        assert (who(), who(Authorization=second)) == (401, 401)


def test_only_hashes_are_kept_and_only_the_owner_reads_them(folder):
    accounts(folder, "add", "Ada")
    token = accounts(folder, "token", "Ada", "lims").stdout.strip()
    listed = accounts(folder, "list").stdout
    assert "Ada" in listed and "lims" in listed and "argon2" not in listed
    for path in folder.root.iterdir():
        assert PASSWORD not in path.read_text() and token[-20:] not in path.read_text()
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_under_sudo_the_file_stays_the_services(folder):
    folder.root.mkdir()
    os.chown(folder.root, 4321, 4321)
    add_person(folder)
    assert AccountsFile(folder).path.stat().st_uid == 4321


def test_a_password_from_a_windows_file_is_the_one_typed_on_any_keyboard(folder):
    accounts(folder, "add", "Ada", typed=f"\ufeff{PASSWORD}\r\n".encode())
    assert is_password(AccountsFile(folder).read().person("Ada").password_hash, "gru\u0308ne Zellen za\u0308hlen")


@pytest.mark.parametrize(
    ("arguments", "typed", "told"),
    [
        (["add", "Bo"], "short\n", "10 to 256"),
        (["add", "Bo"], "", "10 to 256"),
        (["add", "Bo"], PASSWORD.encode("cp1252"), "not UTF-8"),
        (["add", "ADA"], PASSWORD, "already has an account"),
        (["add", "a\x1b[2J"], PASSWORD, "printable"),
        (["password", "Bo"], PASSWORD, "no account"),
        (["token", "Ada", "tests"], "", "already has a token"),
        (["revoke", "Ada", "other"], "", "no token"),
        (["off"], "", "remove Ada first"),
    ],
)
def test_wrong_use_is_told_and_changes_nothing(folder, arguments, typed, told):
    add_person(folder)
    before = AccountsFile(folder).path.read_bytes()
    result = accounts(folder, *arguments, typed=typed)
    assert (result.exit_code, told in result.stderr) == (2, True)
    assert AccountsFile(folder).path.read_bytes() == before


def test_commands_at_the_same_moment_lose_nobody(folder):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: add_person(folder, f"p{number}"), range(8)))
    assert len(AccountsFile(folder).read().people) == 8


def test_the_settings_file_names_the_folder(tmp_path, folder):
    (tmp_path / "a.toml").write_text('data = "data"\n')
    add_person(folder)
    assert "Ada" in CliRunner().invoke(app, ["accounts", "list", "--config", str(tmp_path / "a.toml")]).stdout


def test_an_account_in_a_folder_that_no_daemon_uses_is_pointed_out(tmp_path):
    added = CliRunner().invoke(app, ["accounts", "add", "Ada"], input=PASSWORD, env={"XDG_DATA_HOME": str(tmp_path)})
    assert "No daemon has used that folder" in added.stdout


def test_a_damaged_or_lost_file_locks_people_out_also_after_a_restart(tmp_path, folder):
    token, path = add_person(folder), AccountsFile(folder).path
    whole = path.read_bytes()
    path.unlink()
    with running(tmp_path) as rig:

        def answers():
            return [rig.api.get("/status", headers=each).status_code for each in ({}, token)]

        assert answers() == [401, 401]
        for damaged in (b"", b"{}", b'{"people": []}', b"\0" * 99, whole[:-9]):
            path.write_bytes(damaged)
            assert answers() == [401, 401]
        assert "damaged" in rig.api.post("/login", json={"name": "Ada", "password": PASSWORD}).json()["detail"]
        assert "is damaged" in accounts(folder, "add", "Bo").stderr
        path.write_bytes(whole)
        assert answers() == [401, 200]
        accounts(folder, "remove", "Ada")
        accounts(folder, "off")
        assert answers() == [401, 401]
    assert not AccountsFile(folder).is_in_use()
