"""Scopeside: microscope assays on a small computer beside the microscope."""

import os

# onnxruntime calls home unless this is set before its first import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"
