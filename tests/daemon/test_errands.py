"""Long work that the daemon's stopping overtakes."""

from appliance.daemon.errands import Errands
from appliance.imaging.guard import DecodingInterruptedError


def test_a_picture_that_was_being_read_is_no_fault():
    def work(errand):
        raise DecodingInterruptedError

    errand, thread = Errands().start("reanalysis", "nuclei", "net", work)
    thread.join()
    assert (errand.state, errand.problem) == ("failed", "Scopeside is stopping")
