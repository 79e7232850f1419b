"""The one path from an image to a result, for the command line, the daemon and Python alike."""

from appliance.pipeline.analyser import Analyser, report_again
from appliance.pipeline.pages import Page, pages_of_bytes, pages_of_file, read_ahead, single_page
from appliance.pipeline.result import Result, Status

__all__ = [
    "Analyser",
    "Page",
    "Result",
    "Status",
    "pages_of_bytes",
    "pages_of_file",
    "read_ahead",
    "report_again",
    "single_page",
]
