"""Which method each protocol and each assay's default has, and the one gate that a change of it passes."""

from typing import Any

from pydantic import BaseModel, Field
from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.daemon.bench import Bench
from appliance.errors import ConflictError, UsageError
from appliance.pipeline import Analyser
from appliance.store import promotions, protocols, rehearsals
from appliance.store.fields import PROGRAM
from appliance.store.protocols import Protocol, Recipe
from appliance.store.rehearsals import Rehearsal
from appliance.teach.rehearsal.editions import base_of, editions_of, keep_networks

NOT_WORSE = ("better", "same")


class Use(BaseModel):
    protocol: str | None = Field(description="Null for the assay's default.")
    method: str
    fixed: bool = Field(description="Set when the daemon was started, and not to be changed here.")
    before: str | None = Field(description="The method that going back leads to.")
    upgrade: str | None = Field(description="The same method with the networks that an upgrade brought.")
    problem: str | None = Field(description="Why it cannot analyse pictures.")


def uses(db: Database, bench: Bench, assay: Assay[Any]) -> list[Use]:
    is_own = assay.name == bench.assay.name
    default = promotions.default_method(db, assay.name) or (bench.method if is_own else assay.default_method)
    is_fixed = is_own and bench.method_is_fixed
    held = [(None, bench.method if is_fixed else default, is_fixed)]
    saved = [(each.name, each.method, False) for each in protocols.protocols(db) if each.assay == assay.name]
    return [
        Use(
            protocol=protocol,
            method=method,
            fixed=fixed,
            before=None if fixed else promotions.method_before(db, assay.name, protocol),
            upgrade=editions_of(assay).upgrade_of(method),
            problem=why_unusable(assay, method),
        )
        for protocol, method, fixed in (*held, *saved)
    ]


def why_unusable(assay: Assay[Any], method: str) -> str | None:
    try:
        assay.method(method)
    except UsageError as error:
        return str(error)
    editions = editions_of(assay)
    if hindrance := editions.hindrance(method):
        return hindrance
    is_usable = base_of(method) in editions.shipped or editions.model(method).card.is_usable
    return None if is_usable else "it did not pass its check"


def check_usable(assay: Assay[Any], method: str) -> None:
    assay.method(method)
    if why := why_unusable(assay, method):
        raise UsageError(f"{method} cannot be used: {why}")


def is_current(assay: Assay[Any], rehearsal: Rehearsal) -> bool:
    """Whether its methods' names still stand for the models that it ran."""
    ran = {rehearsal.new: rehearsal.outcome.new_sha256, rehearsal.old: rehearsal.outcome.old_sha256}
    try:
        return all(name is None or Analyser(assay, name).model_sha256 == hashes for name, hashes in ran.items())
    except UsageError:
        return False


def promote(
    db: Database, bench: Bench, assay: Assay[Any], protocol: str | None, method: str, by: str, override: str | None
) -> None:
    use = _changeable(db, bench, assay, protocol)
    if use.method == method:
        raise ConflictError(f"{method} is in use there already")
    _pass_gate(db, assay, protocol, use.method, method, by, override)
    _give(db, protocol, method)


def go_back(db: Database, bench: Bench, assay: Assay[Any], protocol: str | None, leaving: str, by: str) -> None:
    """`leaving` is the method that the caller saw, so that a double click goes back once."""
    use = _changeable(db, bench, assay, protocol)
    if use.method != leaving:
        raise ConflictError(f"the method there is now {use.method}; look at it again")
    if use.before is None:
        raise ConflictError("there is no earlier method to go back to")
    check_usable(assay, use.before)
    promotions.log_change(db, assay.name, protocol, "went back", use.method, use.before, made_by=by)
    _give(db, protocol, use.before)


def method_of_protocol(db: Database, assay: str, name: str) -> str | None:
    """Also of one that was deleted, so that saving it anew changes nothing unseen."""
    saved = (each.method for each in protocols.protocols(db) if (each.name, each.assay) == (name, assay))
    return next(saved, None) or promotions.last_method(db, assay, name)


def save_protocol(db: Database, bench: Bench, name: str, recipe: Recipe, by: str, override: str | None) -> Protocol:
    assay, new = bench.assay_named(recipe.assay), recipe.method
    editions, in_use = editions_of(assay), uses(db, bench, assay)
    held = method_of_protocol(db, assay.name, name)
    if held is None and any(each.method == new for each in in_use):
        keep_networks(assay, new)
        promotions.log_change(db, assay.name, name, "saved", None, new, made_by=by)
    elif held != new:
        old = held or in_use[0].method
        # A stage classifier has been checked on specimens held out, and changes nothing that is found.
        is_taught = base_of(new) not in editions.shipped and not why_unusable(assay, new)
        card = editions.model(new).card if is_taught else None
        only_stages = bool(held is None and assay.staging and card and not (card.finder or card.own_classes))
        is_published = new in editions.shipped and (held is None or old in editions.shipped)
        _pass_gate(db, assay, name, old, new, by, override, needs_rehearsal=not (only_stages or is_published))
    return protocols.save_protocol(db, name, recipe)


def delete_protocol(db: Database, protocol: Protocol) -> None:
    if promotions.last_method(db, protocol.assay, protocol.name) is None:  # saved before there was a log
        promotions.log_change(db, protocol.assay, protocol.name, "saved", None, protocol.method, made_by=PROGRAM)
    protocols.delete_protocol(db, protocol.id)


def _pass_gate(
    db: Database,
    assay: Assay[Any],
    protocol: str | None,
    old: str,
    new: str,
    by: str,
    override: str | None,
    *,
    needs_rehearsal: bool = True,
) -> None:
    """Logs the change, or raises."""
    check_usable(assay, new)
    pair = (unless_gone(assay, old), new)
    found = (each for each in rehearsals.latest(db, assay.name) if (each.old, each.new) == pair)
    rehearsal = next((each for each in found if is_current(assay, each)), None)
    verdict = rehearsal and rehearsal.outcome.verdict
    action: promotions.Action = "promoted" if verdict in NOT_WORSE else "saved"
    if verdict == "worse" or (needs_rehearsal and verdict not in NOT_WORSE):
        if not override:
            raise ConflictError(f"{_objection(old, new, rehearsal)}, or override that with a reason")
        action = "overridden"
    for method in filter(None, pair):  # the old one too, to go back to
        keep_networks(assay, method)
    details = {"rehearsal_id": rehearsal and rehearsal.id, "reason": override if action == "overridden" else None}
    promotions.log_change(db, assay.name, protocol, action, old, new, made_by=by, **details)


def _objection(old: str, new: str, rehearsal: Rehearsal | None) -> str:
    if rehearsal is None:
        return f"{new} has not been rehearsed against {old}; rehearse it on the Models page"
    if rehearsal.outcome.verdict == "worse":
        return f"{new} did worse than {old} in its rehearsal; keep {old}"
    return f"{new} was rehearsed on too few reviewed objects; review more and rehearse it again"


def unless_gone(assay: Assay[Any], method: str) -> str | None:
    """Stored answers stand for a method whose file is gone."""
    try:
        assay.method(method)
    except UsageError:
        return None
    return method


def _changeable(db: Database, bench: Bench, assay: Assay[Any], protocol: str | None) -> Use:
    if protocol is not None and (saved := protocols.protocol_named(db, protocol)).assay != assay.name:
        raise UsageError(f"the protocol {protocol} is of the assay {saved.assay}")
    use = next(each for each in uses(db, bench, assay) if each.protocol == protocol)
    if use.fixed:
        raise ConflictError(f"the method was fixed at {use.method} when Scopeside was started")
    return use


def _give(db: Database, protocol: str | None, method: str) -> None:
    """A default is the last line of the log, and so needs nothing more."""
    if protocol is not None:
        protocols.change_method(db, protocols.protocol_named(db, protocol).id, method)
