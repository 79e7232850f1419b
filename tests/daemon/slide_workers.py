"""How a test's daemon works on whole slides."""

from appliance.daemon.whole_slides import workers
from appliance.pipeline import Analyser
from appliance.pipeline.slide_run import SlideRun
from tests import blots
from tests.daemon import rig


def for_blots(monkeypatch, *, in_processes):
    """Processes are slow to start, so a test that holds up or ends no worker gets threads."""
    monkeypatch.setattr(rig, "disc_analyser", lambda: Analyser(blots.BLOTS))
    monkeypatch.setattr(workers, "NICENESS", 1)  # or a busy machine would starve them
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)  # one is held up, and the other goes on
    if not in_processes:
        monkeypatch.setattr(workers.JobRun, "workers", SlideRun.workers)
        monkeypatch.setattr(workers.JobRun, "dismiss", SlideRun.dismiss)
