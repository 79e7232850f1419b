"""The settings in force, and the facts about the bench that only a person can give."""

from collections.abc import Mapping
from threading import Lock

from appliance.errors import UsageError
from appliance.pipeline import Analyser, Result, report_again
from appliance.pipeline.result import Json
from appliance.store.reader import Reader
from appliance.store.writer import Writer

RESULTS_PER_TRANSACTION = 100


class Bench:
    """`launched` holds the command line's settings. Those are fixed, so a restart never undoes an answer unseen.

    Hold `lock` from analysing until the result is stored, or an answer could pass it by.
    """

    def __init__(self, launched: Analyser, reader: Reader, writer: Writer) -> None:
        self.lock = Lock()
        self.assay = launched.assay
        given = launched.settings.model_dump(mode="json", exclude_unset=True)
        self.fixed: Json = {key: value for key, value in given.items() if value is not None}
        self._launched = launched
        self._reader = reader
        self._writer = writer
        self.analyser = self._analyser_with(reader.last_answer(self.assay.name))

    @property
    def settings(self) -> Json:
        return self.analyser.settings.model_dump(mode="json")

    def missing_from(self, settings: Json) -> list[str]:
        return [key for key in self.assay.required_settings if settings.get(key) is None]

    def answer(self, given: Mapping[str, object], made_by: str, *, complete_waiting: bool) -> None:
        """Holds for fields to come, and for earlier ones only where they had no value."""
        with self.lock:
            self._check_answerable(given)
            answer = self._reader.last_answer(self.assay.name) | dict(given)
            analyser = self._analyser_with(answer)
            if missing := self.missing_from(analyser.settings.model_dump()):
                raise UsageError(f"{' and '.join(missing)} must be given too")
            self._writer.add_answer(self.assay.name, answer, made_by)
            self.analyser = analyser
            if complete_waiting:
                self._complete_waiting(made_by)

    def _check_answerable(self, given: Mapping[str, object]) -> None:
        parsed = self.assay.parse_settings(self.fixed | dict(given)).model_dump(mode="json")
        for key in given:
            if key not in self.assay.required_settings:
                raise UsageError(f"{key} can only be set when Scopeside starts, with --set")
            if key in self.fixed and parsed[key] != self.fixed[key]:
                raise UsageError(f"{key} was fixed at {self.fixed[key]} when Scopeside was started")

    def _analyser_with(self, answer: Json) -> Analyser:
        pixel_size = self._launched.pixel_size
        return Analyser(
            self.assay, self._launched.method, answer | self.fixed, pixel_size.um_per_px if pixel_size else None
        )

    def _complete_waiting(self, made_by: str) -> None:
        waiting = self._reader.ids_awaiting_settings(self.assay.name)
        for start in range(0, len(waiting), RESULTS_PER_TRANSACTION):
            batch = waiting[start : start + RESULTS_PER_TRANSACTION]
            completed = {result_id: self._completed(self._reader.result(result_id)) for result_id in batch}
            self._writer.complete_results(completed, made_by, reason="missing settings given")

    def _completed(self, result: Result) -> Result:
        lacked = {key: self.settings[key] for key in self.missing_from(result.settings)}
        return report_again(result, self.assay, self.assay.parse_settings(result.settings | lacked))
