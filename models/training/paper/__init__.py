"""The recipe of the `paper` method's classifier: `python -m models.training.paper --help`."""

import appliance  # noqa: F401  # switches onnxruntime's telemetry off before skl2onnx can import it
