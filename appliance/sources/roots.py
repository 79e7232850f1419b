"""A first look at folders, which a dead share cannot hold up."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from threading import Thread
from typing import NamedTuple

PATIENCE_S = 1.0


class Look(NamedTuple):
    """`path` is resolved, if its file system answered."""

    path: Path
    answered: bool = False
    is_file: bool = False


def look_at(paths: Sequence[Path]) -> list[Look]:
    def look(index: int) -> None:
        path = Path(os.path.realpath(paths[index]))
        looks[index] = Look(path, True, os.path.exists(path) and not os.path.isdir(path))  # noqa: PTH110, PTH112 - Path's raise

    looks = [Look(each.absolute()) for each in paths]
    threads = [Thread(target=look, args=[index], daemon=True) for index in range(len(paths))]
    deadline = time.monotonic() + PATIENCE_S
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    return list(looks)
