"""Runs a command, and prints the seconds to its first line, its peak memory and its exit status as JSON.

It is a process of its own because Linux starts a child's peak memory at its parent's.
"""

import json
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    started = time.perf_counter()
    with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE) as command:
        assert command.stdout is not None
        command.stdout.readline()
        seconds = time.perf_counter() - started
        command.stdout.read()
    peak_bytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps({"first_result_seconds": seconds, "peak_mb": peak_bytes / 1e6, "status": command.returncode}))
