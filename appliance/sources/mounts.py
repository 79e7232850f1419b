"""Which file system a path lies on, by the kernel's table. Reading that never waits for a share."""

import os
import re
from pathlib import Path
from typing import NamedTuple

MOUNTED, MEANT_TO_BE = Path("/proc/self/mounts"), Path("/etc/fstab")
# Other machines write to these, and the kernel here hears nothing of it.
_SHARES = re.compile(r"cifs|smb.*|nfs.*|9p|afs|ceph|davfs|drvfs|gpfs|lustre|beegfs|vboxsf|virtiofs|fuse(\..*)?")


class Mount(NamedTuple):
    point: str
    kind: str

    @property
    def is_share(self) -> bool:
        return bool(_SHARES.fullmatch(self.kind))

    def is_beneath(self, earlier: "Mount") -> bool:
        """Whether this is what shows once `earlier` is unmounted."""
        if self.point == earlier.point:
            return earlier.is_share and not self.is_share
        return Path(earlier.point).is_relative_to(self.point)


def mount_of(path: Path) -> Mount:
    """`path` is resolved."""
    return _deepest(MOUNTED, path)


def lost_mount(path: Path, earlier: Mount | None) -> Mount | None:
    """The file system that should hold `path` and is not mounted: the one that did, or one that fstab names."""
    present = mount_of(path)
    return next((each for each in (earlier, _deepest(MEANT_TO_BE, path)) if each and present.is_beneath(each)), None)


def _deepest(table: Path, path: Path) -> Mount:
    found = Mount("/", "")
    for line in table.read_bytes().splitlines() if table.exists() else ():
        if len(words := line.split()) > 2 and not words[0].startswith(b"#") and words[1].startswith(b"/"):
            point = os.fsdecode(re.sub(rb"\\([0-3][0-7]{2})", lambda octal: bytes([int(octal[1], 8)]), words[1]))
            point = point.rstrip("/")
            if f"{path}/".startswith(f"{point}/") and len(point or "/") >= len(found.point):
                found = Mount(point or "/", os.fsdecode(words[2]))
    return found
