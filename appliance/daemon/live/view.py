"""The newest analysed frame, for viewers. Each fetches it when it is ready to, so a slow one holds up nothing."""

import time
from dataclasses import dataclass
from functools import cached_property
from threading import Condition

from appliance.daemon.live.collector import Outcome
from appliance.daemon.pictures import as_jpeg
from appliance.exports.close_up import brightened
from appliance.exports.shown import as_shown
from appliance.exports.tracing import outlines_json
from appliance.imaging.frame import Frame
from appliance.live.capture import Sight
from appliance.pipeline import Result

SIDE_PX = 1024  # more would cost the box and the browser frames
WATCHED_S = 2.0  # after a viewer last asked
STALE_S = 1.0


@dataclass(frozen=True)
class LiveFrame:
    """A picture with its own result, so that marks never lag behind their cells."""

    number: int
    captured_s: float
    frame: Frame
    sight: Sight
    result: Result
    outcome: Outcome

    @cached_property
    def shown(self) -> Frame:
        return as_shown(self.frame, self.result.findings)

    @cached_property
    def jpeg(self) -> bytes:
        return as_jpeg(self.shown, SIDE_PX)

    @cached_property
    def brightened_jpeg(self) -> bytes:
        return as_jpeg(brightened(self.shown), SIDE_PX)

    @cached_property
    def outlines(self) -> dict[int, list[list[float]]]:
        return outlines_json(self.result.findings)


class LiveView:
    def __init__(self) -> None:
        self._shown = Condition()
        self._newest: LiveFrame | None = None
        self._shown_s = self._watched_until_s = 0.0

    @property
    def is_watched(self) -> bool:
        return time.monotonic() < self._watched_until_s

    def show(self, frame: LiveFrame) -> None:
        with self._shown:
            self._newest, self._shown_s = frame, time.monotonic()
            self._shown.notify_all()

    def next_frame(self, after: int, timeout_s: float) -> LiveFrame | None:
        """Any frame but `after`, as a page that outlives a restart knows higher numbers."""

        def fresh() -> LiveFrame | None:
            is_new = self._newest and self._newest.number != after and time.monotonic() < self._shown_s + STALE_S
            return self._newest if is_new else None

        self._watched_until_s = time.monotonic() + timeout_s + WATCHED_S
        with self._shown:
            return self._shown.wait_for(fresh, timeout_s)
