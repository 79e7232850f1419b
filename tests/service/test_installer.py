"""install.sh under a scratch folder, with stand-ins for all that would touch the system or take minutes."""

import os
import subprocess
from pathlib import Path

import pytest

SYSTEMD = Path(__file__).parents[2] / "systemd"
# One script plays them all. It fails where its call matches the pattern in FAIL, and only once if FAIL_ONCE is set.
STAND_IN = r"""#!/bin/bash
call="${0##*/} $*"
if [[ $call == runuser* ]]; then shift 3; exec "$@"; fi
echo "${call%%$'\n'*}" >>"$DESTDIR/calls"
if [[ -n $FAIL && $call == $FAIL && ! -e $DESTDIR/failed ]]; then
    [[ -z $FAIL_ONCE ]] || touch "$DESTDIR/failed"
    exit 1
fi
case $call in
getent*) exit 2 ;;
"python3 -m venv"*) mkdir "$3/bin" && cp "$0" "$3/bin/python" && cp "$0" "$3/bin/scopeside" ;;
"python -c"*) echo "$4" ;;
esac
"""


class Box:
    def __init__(self, root):
        self.root, self.tools = root, root / "tools"
        (root / "run/systemd/system").mkdir(parents=True)
        self.tools.mkdir()
        for name in ("systemctl", "udevadm", "useradd", "groupadd", "getent", "chown", "runuser", "python3", "sync"):
            (self.tools / name).write_text(STAND_IN)
            (self.tools / name).chmod(0o755)
        self.settings, self.database = root / "etc/scopeside/scopeside.toml", root / "var/lib/scopeside/scopeside.db"

    def run(self, *arguments, **environment):
        (self.root / "calls").write_text("")
        environment |= {"PATH": f"{self.tools}:{os.defpath}", "DESTDIR": str(self.root)}
        return subprocess.run([SYSTEMD / "install.sh", *arguments], env=environment, capture_output=True, text=True)

    def calls(self, *starts):
        return [each for each in (self.root / "calls").read_text().splitlines() if each.startswith(starts)]

    def version(self):
        (only,) = (self.root / "opt/scopeside/versions").iterdir()
        assert (self.root / "usr/local/bin/scopeside").resolve() == only / "bin/scopeside"
        return only


@pytest.fixture
def box(tmp_path):
    """Installed, and used."""
    box = Box(tmp_path / "a box")
    done = box.run("--extras", "basler")
    assert done.returncode == 0, done.stderr
    assert box.settings.read_text() == (SYSTEMD / "scopeside.toml").read_text()
    box.settings.write_text("mine")
    box.database.write_text("results")
    return box


def test_it_installs_the_unit_the_rule_and_private_settings_and_starts(box):
    assert (box.root / "etc/systemd/system/scopeside.service").is_file()
    assert (box.root / "etc/udev/rules.d/69-scopeside-basler.rules").is_file()
    assert {each.split("/")[-1] for each in box.calls("chown scopeside:")} == {"scopeside", "inbox", "results"}
    private = box.settings, box.settings.with_name("secrets.env"), box.database.parent
    assert [each.stat().st_mode & 0o777 for each in private] == [0o640, 0o600, 0o700]
    assert box.calls("systemctl")[-2:] == ["systemctl enable --quiet scopeside", "systemctl start scopeside"]


def test_an_upgrade_backs_up_before_the_new_version_starts_and_keeps_settings_and_extras(box):
    old = box.version()
    assert box.run().returncode == 0
    steps = box.calls("systemctl st", "scopeside backup")
    assert [each.split()[1] for each in steps] == ["stop", "backup", "start"]
    assert box.version() != old
    assert box.calls("python -m pip")[0].endswith("[basler]")
    assert box.settings.read_text() == "mine"


@pytest.mark.parametrize("step", ["python -m pip*", "python -c*", "scopeside backup*", "systemctl start*"])
def test_the_old_version_stays_and_runs_when_a_step_of_the_upgrade_fails(box, step):
    old = box.version()
    done = box.run(FAIL=step, FAIL_ONCE="1")
    assert (done.returncode, box.version()) == (1, old)
    assert "The old version stays" in done.stderr
    assert box.calls("systemctl st")[-1:] in ([], ["systemctl start scopeside"])


def test_the_way_back_is_told_when_the_old_version_no_longer_starts(box):
    assert "scopeside restore" in box.run(FAIL="systemctl start*").stderr


def test_removing_keeps_data_and_settings_and_a_new_install_takes_them_up(box):
    assert box.run("remove").returncode == 0
    assert box.calls("systemctl disable --now")
    left = {each.name for each in box.root.rglob("*") if not each.is_dir() and each.parent != box.tools}
    assert left == {"calls", "scopeside.toml", "secrets.env", "scopeside.db"}
    assert box.run("remove").returncode == box.run().returncode == 0
    assert (box.settings.read_text(), box.database.read_text()) == ("mine", "results")
