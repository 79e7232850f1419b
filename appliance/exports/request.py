"""What can be asked of an export, on the command line and in the API alike."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from appliance.exports.choices import Format, TableName
from appliance.store.search import Moment
from appliance.store.sql import LAST_ID


class ExportRequest(BaseModel):
    """With no `sample`, `field` or filter, all that is stored."""

    model_config = ConfigDict(extra="forbid")

    format: Format = "csv"
    table: TableName | None = Field(None, description="By default fields for CSV, and all three for xlsx.")
    decimal_comma: bool = Field(False, description="CSV with decimal commas and semicolons.")
    sample: int | None = Field(None, ge=0, le=LAST_ID)
    field: int | None = Field(None, ge=0, le=LAST_ID, description="A result's id.")
    of: Literal["samples", "fields"] | None = Field(None, description="The list that the filters search.")
    q: str = Field("", max_length=200)
    assay: str | None = None
    operator: str | None = None
    since: Moment | None = None
    until: Moment | None = Field(None, description="Exclusive.")
    status: Literal["open", "signed", "ok", "refused", "failed", "not ok", "needs review"] | None = None
