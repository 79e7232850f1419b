"""Runs one assay, method and set of settings on image after image."""

import json
import logging
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from appliance.assays.declaration import Assay, AssaySettings
from appliance.assays.findings import Findings
from appliance.assays.own_classes import report_of, with_classes
from appliance.assays.registry import load_assay
from appliance.errors import RefusalError, UsageError
from appliance.imaging.files import printable
from appliance.imaging.frame import Frame, PixelSize
from appliance.imaging.whole_slide import WholeSlide
from appliance.pipeline.pages import NO_WHOLE_SLIDES, Page, pages_of_bytes, pages_of_file
from appliance.pipeline.result import Result
from appliance.pipeline.slide_run import SlideRun
from appliance.pipeline.slide_steps import SlideWork
from appliance.vision.network import shipped_network

NO_PIXEL_SIZE = (
    "this whole slide does not state its pixel size, and cannot be analysed without; give it in micrometres, "
    "on the page or with --um-per-px (a 20x scan has about 0.5, a 40x scan about 0.25)"
)

logger = logging.getLogger(__name__)


class Analyser:
    """Wrong names and settings raise `UsageError` here. After that nothing raises: a result says what went wrong.

    Networks are loaded once a process, so a new analyser for new settings is cheap. Safe to share between threads.
    """

    def __init__(
        self,
        assay: Assay[Any] | str,
        method: str | None = None,
        settings: AssaySettings | Mapping[str, object] | None = None,
        um_per_px: float | PixelSize | None = None,
    ) -> None:
        if isinstance(um_per_px, int | float) and not 0.001 <= um_per_px <= 1000:
            raise UsageError(f"the pixel size must be from 0.001 to 1000 micrometres, not {um_per_px}")
        self.assay = load_assay(assay) if isinstance(assay, str) else assay
        self.method = self.assay.default_method if method is None else method
        self.settings: AssaySettings = (
            settings if isinstance(settings, AssaySettings) else self.assay.parse_settings(settings or {})
        )
        self.pixel_size = PixelSize(um_per_px, "user") if isinstance(um_per_px, int | float) else um_per_px
        declared = self.assay.method(self.method)
        self._find = declared.find
        self._networks = {name: shipped_network(name) for name in declared.models}
        self._taught = declared.taught
        self.assay = with_classes(self.assay, self._taught.classes if self._taught else ())
        self.model_sha256 = {Path(name).name: network.sha256 for name, network in self._networks.items()}
        self.model_sha256 |= {self._taught.key: self._taught.sha256} if self._taught else {}

    @property
    def takes_slides(self) -> bool:
        return self.assay.whole_slides is not None

    def finish(self, findings: Findings) -> Findings:
        """A taught method's last step, which follows `find` or whatever stands in for it."""
        return self._taught.apply(findings) if self._taught else findings

    def analyse(self, frame: Frame, name: str) -> Result:
        """A frame that came from no file, and so has no hash."""
        return self.analyse_page(Page(printable(name), frame))

    def analyse_file(self, path: Path) -> list[Result]:
        """One result a page; a file that cannot be opened gives one refusal."""
        return [self.analyse_page(page) for page in pages_of_file(path, slides=self.takes_slides)]

    def analyse_bytes(self, content: bytes, name: str) -> list[Result]:
        return [self.analyse_page(page) for page in pages_of_bytes(content, name)]

    def analyse_page(self, page: Page, run: SlideRun | None = None) -> Result:
        """`run` is for a whole slide."""
        result = Result(
            image=page.name,
            status="ok",
            assay=self.assay.name,
            method=self.method,
            settings=self.settings.model_dump(mode="json"),
            model_sha256=dict(self.model_sha256),
            image_sha256=page.sha256,
            page=page.number,
            pages=page.of,
            whole_slide=page.whole_slide,
        )
        if isinstance(page.frame, Exception):
            return _unanalysed(result, page.frame)
        started = time.perf_counter()
        frame = replace(page.frame, pixel_size=self.pixel_size) if self.pixel_size else page.frame
        try:
            if isinstance(frame, WholeSlide):
                findings = (run or SlideRun()).find(self._work_on(frame, page.sha256))
            else:
                findings = self._find(frame, self.settings, list(self._networks.values()))
            findings = self.finish(findings)
            report = report_of(self.assay, findings, self.settings, frame.pixel_size)
        except Exception as error:
            return _unanalysed(result, error)
        seconds = round(time.perf_counter() - started, 6)
        return replace(result, given_pixel_size=frame.pixel_size, findings=findings, report=report, seconds=seconds)

    def _work_on(self, slide: WholeSlide, sha256: str | None) -> SlideWork:
        if self.assay.whole_slides is None:
            raise RefusalError(NO_WHOLE_SLIDES)
        if self._taught and self._taught.finds:
            raise RefusalError(f"{self.method} finds objects in single pictures only; export a region of the slide")
        if slide.pixel_size is None:
            raise RefusalError(NO_PIXEL_SIZE)
        steps, models = self.assay.whole_slides, tuple(self._networks)
        return SlideWork(slide.path, sha256, slide.pixel_size, steps, self.settings, models)


def report_again(result: Result, assay: Assay[Any], settings: AssaySettings) -> Result:
    """The same findings under other settings, without the pixels. A result with no findings stays as it is.

    Only the assay's `report` runs again, so a change to one of its `method_settings` raises `UsageError`.
    """
    if result.findings is None:
        return result
    for key, wanted in settings.model_dump(mode="json", include=set(assay.method_settings)).items():
        if (used := result.settings.get(key, wanted)) != wanted:
            raise UsageError(
                f"{result.image} was analysed with {key}={json.dumps(used)}, and its findings hold for no other value; "
                f"add the picture to a sample that has {key}={json.dumps(wanted)}"
            )
    report = report_of(assay, result.findings, settings, result.given_pixel_size)
    return replace(result, settings=settings.model_dump(mode="json"), report=report)


def _unanalysed(result: Result, error: Exception) -> Result:
    if isinstance(error, RefusalError):
        return replace(result, status="refused", error=str(error))
    logger.error("analysing %s failed", result.image, exc_info=error)
    return replace(result, status="failed", error=f"a fault in Scopeside: {type(error).__name__}: {error}")
