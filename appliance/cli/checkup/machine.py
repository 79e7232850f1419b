"""The clock and the port."""

import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

from appliance.cli.checkup.finding import Finding, Findings
from appliance.config.web import Web
from appliance.errors import ScopesideError
from appliance.store.data_folder import DataFolder
from appliance.web.access.accounts_file import AccountsFile
from appliance.web.server import check_access, listen

EARLIEST = datetime(2026, 1, 1, tzinfo=UTC)  # before the first release
LEEWAY = timedelta(minutes=10)
SYSTEMD_RUNS = Path("/run/systemd/system")
_SET_CLOCK = "Results and signatures carry the time. Run `sudo timedatectl set-ntp true`, or set it by hand."


def check_clock(last_result_at: datetime | None) -> Findings:
    now = datetime.now(UTC)
    says = f"it says {now.astimezone():%Y-%m-%d %H:%M %Z}"
    if now < EARLIEST:
        yield Finding("problem", "clock", f"{says}, which is long past", _SET_CLOCK)
    elif last_result_at and last_result_at > now + LEEWAY:
        message = f"{says}, but the newest result is of {last_result_at.astimezone():%Y-%m-%d %H:%M}"
        yield Finding("warning", "clock", f"{message}, so it is wrong or was then", _SET_CLOCK)
    elif _is_left_to_itself():
        yield Finding("warning", "clock", f"{says}, and no time server corrects it", _SET_CLOCK)
    else:
        yield Finding("ok", "clock", says)


def _is_left_to_itself() -> bool:
    asking = ["timedatectl", "show", "--property", "NTPSynchronized", "--value"]
    return SYSTEMD_RUNS.is_dir() and subprocess.run(asking, capture_output=True, check=False).stdout.strip() == b"no"


def check_port(web: Web, *, is_in_use: bool) -> Findings:
    if is_in_use:
        yield Finding("ok", "port", "not tried, as the daemon is running")
        return
    try:
        listen(web).close()
    except ScopesideError as error:
        yield Finding("problem" if web.model_fields_set & {"host", "port"} else "warning", "port", str(error))
    else:
        yield Finding("ok", "port", f"{web.port} is free on {web.host}")


def check_logins(web: Web, folder: DataFolder) -> Findings:
    check_access(web, folder)
    accounts = AccountsFile(folder)
    if accounts.is_in_use() and not accounts.read().people:
        advice = f"Run: scopeside accounts add NAME --data {folder.root}"
        yield Finding("problem", "access", "accounts are in use, but nobody has one", advice)
