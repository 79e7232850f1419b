"""Speed and accuracy runs: `python -m benchmarks`."""

import appliance  # noqa: F401  # switches onnxruntime's telemetry off before any topic can import it
