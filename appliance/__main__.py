"""The `scopeside` command, which `python -m appliance` is too."""

import signal
import sys

from appliance.imaging.heap import reuse_frame_memory


def main() -> None:
    if sys.argv[1:2] in (["run"], ["demo"]):  # an early ending waits for `as_service`, which makes it a clean one
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM, signal.SIGINT})
    reuse_frame_memory()
    from appliance.cli.main import app

    app(prog_name="scopeside")


if __name__ == "__main__":
    main()
