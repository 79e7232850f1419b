import subprocess
import sys


def test_the_daemon_starts_without_the_large_libraries_that_only_some_work_needs():
    script = "import sys, appliance.web.service, appliance.daemon.launch; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "appliance.daemon.model_desk" in loaded
    assert {"scipy", "skimage", "sklearn", "onnx", "distributed"}.isdisjoint(loaded)
