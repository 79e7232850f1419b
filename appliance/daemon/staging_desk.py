"""Teaching a method from what people have confirmed, and staging stored fields with it."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from threading import Lock

from sqlite_utils import Database

from appliance.daemon.bench import Bench
from appliance.daemon.reporting import pool_again, report_field
from appliance.errors import ConflictError, ScopesideError, UsageError
from appliance.pipeline.review import StageRemaining, replay
from appliance.store import fields, samples
from appliance.store.database import Writer
from appliance.store.pooled import pooled_ids
from appliance.teach.card import Classifier
from appliance.teach.examples import made_by, staging_of
from appliance.teach.shelf import Shelf

NICENESS = 8  # a seventh of a core that counting wants; at 19 it would starve
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


class StagingDesk:
    """`teaching` is the name of the method that is being taught."""

    def __init__(self, bench: Bench, writer: Writer) -> None:
        self._bench = bench
        self._writer = writer
        self._turn = Lock()
        self._process: subprocess.Popen[str] | None = None
        self.teaching: str | None = None

    def shelf(self, assay: str) -> Shelf:
        return Shelf(self._bench.assay_named(assay), self._writer.folder)

    def teach(self, assay: str, name: str, classifier: Classifier, made_by: str) -> None:
        """Waits for `scopeside teach`. In a process of its own it yields to counting, and gives its memory back."""
        self.shelf(assay).check_free(name)
        options = {"name": name, "classifier": classifier, "by": made_by, "data": self._writer.folder.root}
        command = [sys.executable, "-P", "-m", "appliance", "teach", assay]
        command += [f"--{key}={value}".replace("\0", "") for key, value in options.items()]
        if not self._turn.acquire(blocking=False):
            raise ConflictError(f"{self.teaching} is being taught; wait for that")
        try:
            self.teaching = name
            self._process = process = subprocess.Popen(
                command, env=os.environ | _ONE_THREAD, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
            )
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, process.pid, NICENESS)
            told = process.communicate()[1].strip().rpartition("\n")[2].removeprefix("scopeside: ")
        finally:
            self.teaching = None
            self._turn.release()
        if process.returncode:
            raise ScopesideError(f"nothing was taught: {told or 'teaching was stopped'}")

    def stop(self) -> None:
        if self._process:
            self._process.terminate()

    def stage_sample(self, sample_id: int, method: str, made_by: str) -> int:
        """Gives the number of objects that got a stage. It overwrites none, so it needs no revision."""
        with self._writer.transaction() as db:
            ids = pooled_ids(db, samples.unsigned(db, sample_id))
            return self._stage(db, ids, sample_id, method, made_by)

    def stage_field(self, result_id: int, method: str, made_by: str) -> int:
        with self._writer.transaction() as db:
            place = fields.place_of(db, result_id)
            if place.replaced:
                raise ConflictError("this file has a newer result")
            return self._stage(db, [result_id], place.sample_id, method, made_by)

    def _stage(self, db: Database, ids: Sequence[int], sample_id: int | None, method: str, by: str) -> int:
        count = sum(self._stage_one(db, each, method, by) for each in ids)
        pool_again(db, self._bench, sample_id)
        return count

    def _stage_one(self, db: Database, result_id: int, method: str, by: str) -> int:
        machine, log = fields.load_result(db, result_id, objects=False), fields.edits_of(db, result_id)
        model = self.shelf(machine.assay).model(method)
        if machine.findings is None:
            raise UsageError("this file was not analysed, so there is nothing to stage")
        if not model.card.stages_by_itself:
            raise UsageError(f"{method} did not pass its check, so it stages nothing")
        if model.card.assay != machine.assay or not made_by(model.card.networks, machine.model_sha256):
            raise UsageError(f"{machine.image} was measured by other networks than {method} was taught with")
        findings = replay(machine.findings, log)[0]
        verdicts = model.verdicts(findings, staging_of(self._bench.assay_named(machine.assay)))
        if not any(each.stage for each in verdicts.values()):
            return 0
        edit = StageRemaining(kind="stage_remaining", method=model.name, sha256=model.sha256, verdicts=verdicts)
        report_field(db, self._bench, result_id, machine, [*log, edit], machine.settings)
        fields.log_event(db, result_id, by, "edited", edit.model_dump(mode="json"))
        return sum(each.stage is not None for each in verdicts.values())
