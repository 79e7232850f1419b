"""Teaching, rehearsing and promoting methods."""

import logging
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from threading import Thread
from typing import Any, Literal

from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.assays.registry import assay_names
from appliance.daemon import promoting
from appliance.daemon.bench import Bench
from appliance.daemon.errands import Errand, Errands
from appliance.daemon.reanalysis import Reanalysis
from appliance.errors import ScopesideError, UsageError
from appliance.store import promotions, protocols, rehearsals
from appliance.store.database import STORAGE_ERRORS, Writer, reading
from appliance.store.fields import PROGRAM
from appliance.teach.card import Classifier
from appliance.teach.importing.removing import held
from appliance.teach.rehearsal.editions import editions_of, keep_networks
from appliance.teach.rehearsal.fit import check_kept
from appliance.teach.rehearsal.kept import assays_with_kept
from appliance.teach.rehearsal.suggesting import Suggester
from appliance.vision.network import compute_in_use

log = logging.getLogger(__name__)

Learn = Literal["finding", "classes", "all"]


@dataclass(frozen=True)
class Lesson:
    """The options of `scopeside teach`."""

    name: str
    classifier: Classifier
    learn: Learn = "all"
    hold_back: bool = False


class ModelDesk:
    def __init__(self, bench: Bench, writer: Writer) -> None:
        self._bench, self._writer = bench, writer
        self.errands = Errands()
        self.reanalysis = Reanalysis(bench, writer, self.errands)
        self.suggester = Suggester()
        self._holds = ExitStack()

    def start(self) -> None:
        """Before any picture is taken: sees what an upgrade has changed, and keeps the networks that are in use."""
        self.hold(None, self._bench.method)
        with reading(self._writer.folder) as db:
            assays = self._assays_in_use(db)
        for assay in assays:
            try:
                with reading(self._writer.folder) as db:
                    check_kept(db, self._writer.folder, assay)
                self._keep(assay)
            except STORAGE_ERRORS as error:  # a full disk must not keep the pages shut
                log.warning("the networks of %s cannot be kept: %s", assay.name, error)

    def stop(self) -> None:
        self.errands.stop()
        self._holds.close()

    def hold(self, assay: str | None, method: str | None) -> None:
        """Keeps a method that the options or a watched folder name from being removed."""
        self._holds.enter_context(held(self._writer.folder, assay or self._bench.assay.name, method))

    def problems(self, db: Database) -> list[str]:
        return [
            f"{f'The protocol {use.protocol}' if use.protocol else assay.title} has the method {use.method}, "
            f"which cannot be used: {use.problem}. Promote another on the Models page."
            for assay in self._assays_in_use(db)
            for use in promoting.uses(db, self._bench, assay)
            if use.problem
        ]

    def teach(self, assay: str, lesson: Lesson, made_by: str) -> Errand:
        """One that holds fields back is then rehearsed against the assay's default."""
        return self._start_teaching(assay, lesson, made_by)[0]

    def teach_and_wait(self, assay: str, lesson: Lesson, made_by: str) -> None:
        errand, thread = self._start_teaching(assay, lesson, made_by)
        thread.join()
        if errand.state != "done":
            raise ScopesideError(f"nothing was taught: {errand.problem or 'teaching was stopped'}")

    def rehearse(self, assay: str, method: str, against: str | None, made_by: str, *, stored: bool = False) -> Errand:
        """Against the assay's default, unless another method is named, or the `stored` answers are asked for."""
        declared = self._bench.assay_named(assay)
        promoting.check_usable(declared, method)
        with reading(self._writer.folder) as db:
            in_use = [each.method for each in promoting.uses(db, self._bench, declared)]
        if against and against not in in_use:
            declared.method(against)
        old = None if stored else promoting.unless_gone(declared, against or in_use[0])
        if old == method:
            raise UsageError(f"{method} cannot be rehearsed against itself; name another method")
        return self.errands.start("rehearsal", assay, method, partial(self._rehearse, old=old, made_by=made_by))[0]

    def promote(self, assay: str, method: str, protocol: str | None, made_by: str, override: str | None) -> None:
        with self._writer.transaction() as db:
            promoting.promote(db, self._bench, self._bench.assay_named(assay), protocol, method, made_by, override)

    def go_back(self, assay: str, leaving: str, protocol: str | None, made_by: str) -> None:
        with self._writer.transaction() as db:
            promoting.go_back(db, self._bench, self._bench.assay_named(assay), protocol, leaving, made_by)

    def _start_teaching(self, assay: str, lesson: Lesson, made_by: str) -> tuple[Errand, Thread]:
        declared, name = self._bench.assay_named(assay), lesson.name
        editions_of(declared).check_free(name)
        options = {"name": name, "classifier": lesson.classifier, "learn": lesson.learn, "by": made_by}
        options |= compute_in_use().model_dump(exclude_none=True)
        arguments = [f"--{key}={value}" for key, value in options.items()]
        arguments += [f"--data={self._writer.folder.root}", *(["--hold-back"] if lesson.hold_back else [])]

        def work(errand: Errand) -> None:
            self.errands.run(errand, "appliance", ["teach", assay, "--progress", *arguments])
            if promoting.why_unusable(declared, name):
                return
            keep_networks(declared, name)
            if lesson.hold_back:
                with reading(self._writer.folder) as db:
                    default = promoting.uses(db, self._bench, declared)[0].method
                errand.kind, errand.step, errand.done, errand.total = "rehearsal", "Rehearsing", 0, 0
                self._rehearse(errand, promoting.unless_gone(declared, default), made_by)

        return self.errands.start("teaching", assay, name, work)

    def _rehearse(self, errand: Errand, old: str | None, made_by: str) -> None:
        arguments = [str(self._writer.folder.root), errand.assay, errand.method, old or ""]
        arguments.append(compute_in_use().model_dump_json())
        done = rehearsals.Rehearsed.model_validate_json(
            self.errands.run(errand, "appliance.teach.rehearsal", arguments)
        )
        with self._writer.transaction() as db:
            rehearsal_id = rehearsals.add_rehearsal(db, errand.assay, old, errand.method, made_by, done)
        errand.rehearsal_id = rehearsal_id

    def _assays_in_use(self, db: Database) -> list[Assay[Any]]:
        names = {each.assay for each in protocols.protocols(db)} | assays_with_kept(self._writer.folder)
        others = names.intersection(assay_names()) - {self._bench.assay.name}
        return [self._bench.assay, *map(self._bench.assay_named, sorted(others))]

    def _keep(self, assay: Assay[Any]) -> None:
        """A folder that had kept nothing can only go on with the installed networks. The log then says so."""
        editions = editions_of(assay)
        with reading(self._writer.folder) as db:
            in_use = {each.method for each in promoting.uses(db, self._bench, assay) if not each.problem}
            last = {each: promotions.last_hashes(db, assay.name, each) for each in in_use if not editions.edition(each)}
        for method in sorted(in_use | {each.name for each in editions.models() if not editions.obstacle(each)}):
            if not promoting.why_unusable(assay, method):
                keep_networks(assay, method)
        for method, hashes in last.items():
            if hashes and (kept := editions.edition(method)) and not kept.networks.items() <= hashes.items():
                with self._writer.transaction() as db:
                    promotions.log_change(db, assay.name, None, "upgraded", method, method, made_by=PROGRAM)
