"""One warm ImageJ that runs particles.ijm on picture after picture."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tifffile

from appliance.assays.findings import FoundObject
from appliance.imaging.frame import Array
from benchmarks.bench import UnavailableError

JAR = Path("/usr/share/java/ij.jar")
ANY_AREA = 10**7
_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Recipe:
    """The macro's variables. Lengths and areas are in pixels, and 0 leaves a step out.

    `objects` are bright, dark or edged; `threshold` is one of ImageJ's methods or a grey level.
    """

    channel: str = "grey"
    blur: float = 2
    objects: str = "bright"
    background: int = 50
    threshold: str = "Otsu"
    closing: int = 0
    fill_holes: bool = True
    opening: int = 0
    watershed: bool = True
    least_area: int = 10
    most_area: int = ANY_AREA
    least_circularity: float = 0


@dataclass(frozen=True)
class Particles:
    """`seconds` run from decoded pixels to the table of results."""

    objects: list[FoundObject]
    areas: Array
    circularities: Array
    ids: Array | None
    seconds: float


@dataclass(frozen=True)
class ImageJ:
    process: subprocess.Popen[str]
    scratch: Path

    def find(self, pixels: Array, recipe: Recipe, *, outlines: bool) -> Particles:
        picture, mask = self.scratch / "picture.tif", self.scratch / "mask.tif"
        tifffile.imwrite(picture, pixels, metadata=None)
        variables = asdict(recipe) | {"outlines": outlines}
        assignments = "".join(f"{name} = {json.dumps(value)};" for name, value in variables.items())
        print(picture, mask if outlines else "", assignments, sep="\t", file=self.process.stdin, flush=True)
        if not (answer := self.process.stdout.readline()).startswith("["):
            raise UnavailableError(f"ImageJ stopped: {answer.strip()}")
        seconds, *sides, areas, circularities = json.loads(answer)
        objects = [FoundObject(number, *box, "cell", 1) for number, box in enumerate(zip(*sides, strict=True), 1)]
        ids = tifffile.imread(mask) if outlines else None
        return Particles(objects, np.array(areas), np.array(circularities), ids, seconds)


@contextmanager
def warm_imagej() -> Iterator[ImageJ]:
    """A macro's commands build their dialogs even when they show none, so there must be a display."""
    if not (JAR.exists() and shutil.which("javac") and shutil.which("xvfb-run")):
        raise UnavailableError("it needs Debian's imagej, default-jdk, xvfb and xauth")
    with TemporaryDirectory(prefix="scopeside-bench-") as scratch:
        java = ["java", f"-Duser.home={scratch}", "-cp", JAR, _HERE / "Runner.java", _HERE / "particles.ijm"]
        pipe = subprocess.PIPE
        with subprocess.Popen(["xvfb-run", "--auto-servernum", *java], stdin=pipe, stdout=pipe, text=True) as process:
            yield ImageJ(process, Path(scratch))
