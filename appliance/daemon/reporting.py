"""Keeps stored figures in step with edits and settings. Every function runs inside its caller's transaction."""

from dataclasses import replace

from sqlite_utils import Database

from appliance.daemon.bench import Bench, checked, differences, missing_from
from appliance.pipeline import Result, report_again
from appliance.pipeline.pooling import pool_fields
from appliance.pipeline.result import Json
from appliance.pipeline.review import APPLIED, Edit, Review, replay
from appliance.store import fields, samples
from appliance.store.objectives import Objective


def save_field(db: Database, bench: Bench, result_id: int, result: Result, review: Review) -> None:
    awaits = result.status == "ok" and bool(missing_from(bench.assay_named(result.assay), result.settings))
    fields.save_report(db, result_id, result, review, awaits_settings=awaits)


def report_field(db: Database, bench: Bench, result_id: int, machine: Result, log: list[Edit], settings: Json) -> None:
    if machine.findings is None:
        return
    assay = bench.assay_named(machine.assay)
    findings, review = replay(machine.findings, log)
    hashes = {key: each for key, each in machine.model_sha256.items() if not key.startswith(APPLIED)} | review.applied
    reviewed = replace(machine, findings=findings, model_sha256=hashes)
    result = report_again(reviewed, assay, assay.parse_settings(settings))
    save_field(db, bench, result_id, result, review)


def change_field_settings(db: Database, bench: Bench, result_id: int, values: Json, made_by: str) -> None:
    machine = fields.load_result(db, result_id, objects=False)
    settings = checked(bench.assay_named(machine.assay), machine.settings | values)
    if machine.findings and (changes := differences(machine.settings, settings)):
        report_field(db, bench, result_id, machine, fields.edits_of(db, result_id), settings)
        fields.log_event(db, result_id, made_by, "settings changed", changes)


def pool_again(db: Database, bench: Bench, sample_id: int | None) -> None:
    """Follows every change to a field. It raises for a signed sample, and so takes the whole change back."""
    if sample_id is not None:
        sample = samples.unsigned(db, sample_id)
        assay = bench.assay_named(sample.assay)
        pool = pool_fields(samples.members(db, sample_id), assay, assay.parse_settings(sample.settings))
        samples.save_pool(db, sample_id, pool)


def change_sample(db: Database, bench: Bench, sample: samples.Sample, details: Json, made_by: str) -> None:
    """New `settings` among the details reach all its fields: a sample has one set, or its pool would mean nothing."""
    settings = checked(bench.assay_named(sample.assay), sample.settings | details.get("settings", {}))
    others = {key: value for key, value in details.items() if key != "settings"}
    new_settings, new_details = differences(sample.settings, settings), differences(dict(sample), others)
    if new_settings or new_details:
        samples.change_details(db, sample.id, settings=settings, **others)
        samples.log_event(db, sample.id, made_by, "changed", details=new_details, settings=new_settings)
        for result_id in samples.field_ids(db, sample.id) if new_settings else []:
            change_field_settings(db, bench, result_id, settings, made_by)
        pool_again(db, bench, sample.id)


def change_objective(db: Database, bench: Bench, sample: samples.Sample, objective: Objective, made_by: str) -> None:
    """Corrects the pixel size of all its fields. A whole slide's is the scanner's, and stays."""
    if objective == sample.objective:
        return
    change = {"objective": {"from": sample.objective and str(sample.objective), "to": str(objective)}}
    samples.change_details(db, sample.id, objective=objective)
    samples.log_event(db, sample.id, made_by, "changed", details={}, settings=change)
    for result_id in samples.field_ids(db, sample.id):
        if fields.listing(db, result_id).get("whole_slide"):
            continue
        fields.give_pixel_size(db, result_id, objective.pixel_size)
        machine = fields.load_result(db, result_id, objects=False)
        report_field(db, bench, result_id, machine, fields.edits_of(db, result_id), machine.settings)
        fields.log_event(db, result_id, made_by, "settings changed", change)
    pool_again(db, bench, sample.id)


def complete_field(db: Database, bench: Bench, result_id: int, made_by: str) -> None:
    """Gives a field, or its whole sample, the bench's value for each fact that it lacks."""
    for field in fields.listed(db, [result_id]):
        if field["sample_id"] is None:
            change_field_settings(db, bench, result_id, _lacked(db, bench, field["settings"]), made_by)
        elif not field["signed"]:
            complete_sample(db, bench, samples.get(db, field["sample_id"]), made_by)


def complete_sample(db: Database, bench: Bench, sample: samples.Sample, made_by: str) -> None:
    change_sample(db, bench, sample, {"settings": _lacked(db, bench, sample.settings)}, made_by)


def _lacked(db: Database, bench: Bench, settings: Json) -> Json:
    known = bench.settings(db)
    return {key: known[key] for key in missing_from(bench.assay, settings)}
