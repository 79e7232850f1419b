"""Analyses a long backlog in processes of their own. In threads, Python's lock leaves a second core half idle."""

from contextlib import suppress
from dataclasses import dataclass
from threading import local
from typing import Any

from appliance.assays.registry import load_assay
from appliance.config.compute import Compute
from appliance.daemon.bench import Bench
from appliance.daemon.filing import Taking
from appliance.daemon.intake import new_field
from appliance.errors import UsageError
from appliance.imaging.frame import PixelSize
from appliance.imaging.guard import DecodingInterruptedError, Guard
from appliance.imaging.guarded_reading import open_guarded
from appliance.pipeline import Analyser, pages_of_bytes
from appliance.store.fields import NewField
from appliance.vision.network import compute_in_use, run_networks_on

LARGEST_BYTES = 20_000_000  # of a picture, decoded: larger ones would not fit a guarded process's memory
_ONE_THREAD = Compute(threads=1)


@dataclass(frozen=True)
class _Order:
    assay: str
    method: str
    settings: dict[str, Any]
    pixel_size: PixelSize | None


class SpareCores:
    """A process for each thread that asks. It takes only the plain case, and the caller deals with all others."""

    def __init__(self, bench: Bench) -> None:
        self._bench, self._own = bench, local()
        self._loans: list[Guard] = []

    def analysed(self, taking: Taking) -> list[NewField] | None:
        """None unless it is one sound picture, and its method is as installed."""
        if taking.same or (content := taking.kept) is None or len(content) > LARGEST_BYTES:
            return None
        if not _is_as_installed(analyser := self._bench.analyser(taking.recipe)):
            return None
        if not hasattr(self._own, "loan"):
            self._own.loan = Guard()
            self._loans.append(self._own.loan)
        order = _Order(analyser.assay.name, analyser.method, taking.recipe.settings, analyser.pixel_size)
        try:
            new = self._own.loan.call(LARGEST_BYTES, _analyse, order, content, taking.arrival.name)
        except DecodingInterruptedError:
            raise
        except Exception:  # the caller meets the cause again, and names it
            return None
        if new is None or new.result.status != "ok" or new.result.model_sha256 != analyser.model_sha256:
            return None
        taking.advance()
        return [new]

    def close(self) -> None:
        """Gives the processes' memory back. New ones start when needed."""
        for loan in self._loans:
            loan.end()


def _is_as_installed(analyser: Analyser) -> bool:
    """Only then does its name mean the same to another process."""
    with suppress(UsageError):
        installed = load_assay(analyser.assay.name)
        is_same = analyser.assay.method(analyser.method) == installed.method(analyser.method)
        return is_same and compute_in_use().provider == _ONE_THREAD.provider
    return False


def _analyse(order: _Order, content: bytes, name: str) -> NewField | None:
    if compute_in_use() != _ONE_THREAD:
        run_networks_on(_ONE_THREAD)
    with open_guarded(content) as image:
        if image.facts.planes > 1 or image.facts.plane_bytes > LARGEST_BYTES:
            return None
    (page,) = pages_of_bytes(content, name)
    analyser = Analyser(order.assay, order.method, order.settings, order.pixel_size)
    return new_field(analyser.analyse_page(page), page.frame)
