"""Prints the figures of every topic, or of those named: `python -m benchmarks speed clumps`."""

import argparse
import importlib
import os
import pkgutil
import platform
import re
import sys
from collections import Counter
from pathlib import Path

from appliance import __version__
from appliance.errors import ScopesideError
from appliance.imaging.heap import reuse_frame_memory
from appliance.vision.network import usable_cores
from benchmarks import topics
from benchmarks.bench import Bench, UnavailableError

TOPICS = [module.name for module in pkgutil.iter_modules(topics.__path__)]


def main(arguments: list[str] | None = None) -> int:
    """1 when something could not be measured. A missed target is a finding, not a fault."""
    reuse_frame_memory()  # as every command does
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Accuracy and speed beside the targets.")
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"any of {', '.join(TOPICS)}; all by default")
    beside_checkout = Path(__file__).resolve().parents[2] / "shared"
    parser.add_argument("--shared", type=Path, default=beside_checkout, help="the folder that holds data/ and tools/")
    parser.add_argument("--live-minutes", type=float, default=Bench.live_minutes, help="how long `live` watches memory")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.topics if name not in TOPICS]:
        parser.error(f"no topic {unknown[0]}; there are {', '.join(TOPICS)}")

    print(f"Scopeside {__version__}, default settings. {_machine()}\n", flush=True)
    bench = Bench(options.shared, options.live_minutes)
    verdicts: Counter[str] = Counter()
    for name in options.topics or TOPICS:
        try:
            tables = importlib.import_module(f"{topics.__name__}.{name}").measure(bench)
        except (UnavailableError, ScopesideError) as problem:
            print(f"## {name}\n\nNot measured: {problem}.\n", flush=True)
            verdicts["not measured"] += 1
            continue
        for table in tables:
            print(table.markdown(), flush=True)
            verdicts.update(figure.verdict for figure in table.figures)
    print(f"Targets: {verdicts['met']} met, {verdicts['MISSED']} missed, {verdicts['not measured']} not measured.")
    return 1 if verdicts["not measured"] else 0


def _machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = named[1] if named else platform.machine()
    load = os.getloadavg()[0]
    # The peer's threads spin while they wait, so other work slows it more than it slows Scopeside.
    warning = " THE MACHINE IS BUSY: do not quote these timings." if load > usable_cores() / 2 else ""
    return f"{processor}, {usable_cores()} cores, load average {load:.1f}, Python {platform.python_version()}.{warning}"


if __name__ == "__main__":
    sys.exit(main())
