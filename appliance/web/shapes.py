"""The API's bodies, as /openapi.json describes them."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from appliance.assays.declaration import Label, Quantity
from appliance.assays.findings import FoundObject, Guide, Summary
from appliance.pipeline import Status
from appliance.sources.arrival import SourceKind, SourceStatus


class Problem(BaseModel):
    detail: str


class ListedResult(BaseModel):
    """A withheld or unknown value is null."""

    id: int
    image: str
    status: Status
    error: str | None
    assay: str
    method: str
    width: int | None
    height: int | None
    um_per_px: float | None
    um_per_px_source: str | None
    seconds: float | None
    warnings: list[str]
    summary: Summary
    page: int
    pages: int
    settings: dict[str, Any]
    image_sha256: str | None
    model_sha256: dict[str, str]
    version: str
    guides: list[Guide]
    taken_at: str = Field(description="ISO 8601, in UTC.")
    source: SourceKind
    simulated: bool
    awaits_settings: bool = Field(description="Some values wait for facts that no image holds.")
    replaced: bool = Field(description="Its file was only half-written; the whole file has its own result.")


class Report(BaseModel):
    made_at: str
    made_by: str
    reason: str
    settings: dict[str, Any]
    summary: Summary


class WholeResult(ListedResult):
    objects: list[FoundObject]
    history: list[Report] = Field(description="Oldest first. The last one holds.")


class ResultList(BaseModel):
    total: int
    results: list[ListedResult]


class DaemonStatus(BaseModel):
    version: str
    assay: str
    method: str
    simulated: bool
    sources: list[SourceStatus]
    revision: int = Field(description="Changes whenever results or settings do.")


class Declaration(BaseModel):
    name: str
    title: str
    labels: list[Label]
    quantities: list[Quantity]
    methods: dict[str, str]
    settings_schema: dict[str, Any]
    required_settings: dict[str, Any] = Field(description="The facts that no image holds, each with its usual value.")


class BenchSettings(BaseModel):
    values: dict[str, Any]
    fixed: list[str] = Field(description="Set when the daemon was started, and not to be changed here.")
    missing: list[str]
    waiting: int = Field(description="How many stored results await settings.")


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    values: dict[str, str | int | float | bool]
    by: str = Field("API", min_length=1, max_length=100, description="Who says so.")
    complete_waiting: bool = Field(True, description="Also give these values to earlier results that lack them.")
