"""A daemon's life on a small disk that fills. `test_room.py` runs it where such a disk is mounted."""

import errno
import sys
from pathlib import Path

from typer.testing import CliRunner

from appliance.cli.main import app
from tests.daemon.rig import encoded, eventually, running


def fill(filler: Path) -> None:
    try:
        with filler.open("ab", buffering=0) as file:
            while True:
                file.write(bytes(4096))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise


def live_through_it(scratch: Path) -> None:
    filler, data = scratch / "disk/filler", scratch / "disk/data"
    with running(scratch, "disk/data") as rig:
        rig.add("a.png", encoded(3))
        assert rig.station.housekeeper.problem() is None
        fill(filler)
        (rig.inbox / "b.png").write_bytes(encoded(4))
        eventually(lambda: rig.source()["state"] == "paused")
        assert "disk is full" in rig.source()["problem"]
        assert rig.api.post("/uploads", params={"name": "c.png"}, content=encoded(5)).status_code == 507
        assert rig.counts() == [("a.png", 3)]
    fill(filler)  # whatever room stopping has freed is taken too
    export = CliRunner().invoke(app, ["export", "--data", str(data), "--out", str(scratch / "a.csv")])
    assert export.exit_code == 0, export.output
    fill(filler)
    with running(scratch, "disk/data") as rig:
        assert "disk is full" in rig.station.housekeeper.problem()
        assert rig.counts() == [("a.png", 3)]
        assert rig.api.get("/results/1/picture").is_success
        assert rig.api.post("/samples", json={"name": "HeLa"}).status_code == 507
        eventually(lambda: rig.source()["state"] == "paused")
        filler.unlink()
        rig.expect(("a.png", 3), ("b.png", 4))
        assert rig.station.housekeeper.problem() is None
    assert CliRunner().invoke(app, ["verify", "--data", str(data)]).exit_code == 0

    fill(filler)
    refused = CliRunner().invoke(app, ["backup", str(scratch / "disk/backups"), "--data", str(data)])
    assert (refused.exit_code, "was not finished" in refused.output) == (1, True), refused.output


if __name__ == "__main__":
    live_through_it(Path(sys.argv[1]))
