"""Watched and output folders, and whether this user gets into them."""

import os
from pathlib import Path
from shlex import quote

from appliance.cli.checkup.finding import Finding, Findings, user_name
from appliance.config.folder import Folder
from appliance.sources.mounts import lost_mount, mount_of
from appliance.sources.roots import look_at

SERVICE_USER = "scopeside"
# As systemd/scopeside.service has it.
HIDDEN_FROM_SERVICE, READ_ONLY_TO_SERVICE = ("/tmp", "/var/tmp"), ("/usr", "/boot", "/efi", "/etc", "/opt/scopeside")


def check_watched(folder: Folder) -> Findings:
    yield check_access("folder", folder.path, writes=False)
    if folder.output:
        yield check_access("output", folder.output, writes=True)


def check_access(check: str, given: Path, *, writes: bool) -> Finding:
    """A folder that is written to is made when it is needed."""

    def problem(message: str, advice: str) -> Finding:
        return Finding("problem", check, message, advice)

    (look,) = look_at([given])
    path = look.path
    if not look.answered:
        return problem(f"{path} does not answer", "Check the share's server and the network.")
    if lost := lost_mount(path, None):
        return problem(f"{path} lies on {lost.point}, which is not mounted", f"Run: sudo mount {quote(lost.point)}")
    if look.is_file:
        return problem(f"{path} is a file", "Name a folder.")
    closed_to_service = HIDDEN_FROM_SERVICE + READ_ONLY_TO_SERVICE * writes
    if user_name() == SERVICE_USER and any(map(path.is_relative_to, closed_to_service)):
        return problem(f"the service's sandbox keeps it out of {path}", "Choose a folder in /srv, /mnt or a home.")
    deepest = next(each for each in (path, *path.parents) if os.access(each, os.F_OK))
    if not os.access(deepest, os.X_OK) and deepest != path:
        return problem(f"{user_name()} may not pass through {deepest}", _letting_in(deepest, "x"))
    if deepest != path and not writes:
        return problem(f"{path} is missing", "Make the folder, mount its share, or correct the path.")
    if writes and os.statvfs(deepest).f_flag & os.ST_RDONLY:
        return problem(f"{path} is on a read-only disk", "Mount it for writing. A failing disk may have turned so.")
    if not os.access(deepest, os.X_OK | (os.W_OK if writes else os.R_OK)):
        if deepest != path:
            making = f"Run: sudo install -d -o {user_name()} {quote(str(path))}"
            return problem(f"{path} is missing, and {user_name()} may not make it", making)
        return problem(
            f"{user_name()} may not {'write to' if writes else 'read'} {path}",
            _letting_in(path, "rwX" if writes else "rX"),
        )
    if deepest != path:
        return Finding("ok", check, f"{path} will be made when it is needed")
    if not writes and (closed := _first_unreadable(path)):
        return problem(f"{user_name()} may not read {closed}", _letting_in(path, "rX"))
    return Finding("ok", check, f"{path} can be {'written' if writes else 'read'}")


def _first_unreadable(folder: Path) -> Path | None:
    listed = (each for each in folder.iterdir() if not each.name.startswith(".") and each.name != "lost+found")
    return next((each for each in listed if os.access(each, os.F_OK) and not os.access(each, os.R_OK)), None)


def _letting_in(path: Path, rights: str) -> str:
    if mount_of(path).is_share:
        return f"Give {user_name()} these rights on the server, or mount an SMB share with uid={user_name()}."
    entry = f"u:{user_name()}:{rights}"
    options = f"-m {entry}" if rights == "x" else f"-R -m {entry},d:{entry}"
    return f"Run: sudo setfacl {options} {quote(str(path))}"
