"""Finding samples and fields among all that are stored."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field
from sqlite_utils import Database

from appliance.store.sql import LAST_ID, column, stamp, value

Conditions = dict[str, object]  # each clause with its one value; a clause whose value is None does not apply
_STATUS_COLUMNS: dict[str | None, str] = {
    "not ok": "iif(status = 'ok', 'ok', 'not ok')",
    "needs review": "iif(needs_review and not left_out, 'needs review', '')",
}


def _is_storable(moment: datetime) -> datetime:
    if not 1970 <= moment.year <= 9000:
        raise ValueError("the year must be from 1970 to 9000")
    return moment


Moment = Annotated[AwareDatetime, AfterValidator(_is_storable)]


class Search(BaseModel):
    model_config = ConfigDict(extra="forbid")

    q: str = Field("", max_length=200, description="Part of a sample's name, culture or notes, or of a file's name.")
    assay: str | None = None
    operator: str | None = None
    since: Moment | None = None
    until: Moment | None = Field(None, description="Exclusive.")
    limit: int = Field(50, ge=0, le=LAST_ID)
    before: int = Field(LAST_ID, ge=0, le=LAST_ID, description="Only those older than this id.")

    def period(self, name: str) -> Conditions:
        return {f"{name} >= ?": self.since and stamp(self.since), f"{name} < ?": self.until and stamp(self.until)}


class SampleSearch(Search):
    status: Literal["open", "signed"] | None = None


class FieldSearch(Search):
    status: Literal["ok", "refused", "failed", "not ok", "needs review"] | None = None
    sample: int | None = Field(None, ge=0, le=LAST_ID)


def find_samples(db: Database, search: SampleSearch) -> tuple[int, list[int]]:
    """How many match, and one page of their ids, newest first."""
    conditions: Conditions = {
        "instr(search, ?)": search.q.strip().casefold() or None,
        "assay = ?": search.assay,
        "operator = ?": search.operator,
        "(signed_at is not null) = ?": search.status and search.status == "signed",
    }
    return _find(db, "samples indexed by samples_searched where true", conditions | search.period("counted_at"), search)


def find_fields(db: Database, search: FieldSearch) -> tuple[int, list[int]]:
    """How many match, and one page of their ids, newest first."""
    # The clause that uses its value twice comes first, where the value is ?1.
    named = """(instr(search, ?1)
        or sample_id in (select id from samples indexed by samples_searched where instr(search, ?1)))"""
    conditions: Conditions = {
        named: search.q.strip().casefold() or None,
        "assay = ?": search.assay,
        f"{_STATUS_COLUMNS.get(search.status, 'status')} = ?": search.status,
        "sample_id = ?": search.sample,
        "+sample_id in (select id from samples where operator = ?)": search.operator,
    }
    return _find(db, "results where not replaced", conditions | search.period("taken_at"), search)


def operators(db: Database) -> list[str]:
    return column(db, "select distinct operator from samples where operator != '' order by operator")


def _find(db: Database, source: str, conditions: Conditions, search: Search) -> tuple[int, list[int]]:
    given = {clause: each for clause, each in conditions.items() if each is not None}
    matching = " and ".join([source, *given])
    total = value(db, f"select count(*) from {matching}", *given.values())
    page = f"select id from {matching} and id < ? order by id desc limit ?"
    return total, column(db, page, *given.values(), search.before, min(search.limit, total))
