"""What every table takes from the assays' declarations, and a field as a row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from appliance.assays.declaration import Assay
from appliance.assays.findings import NEEDS_REVIEW, Summary
from appliance.pipeline.result import Json

_INTERVAL_ENDS = {"_low": ", 95% from", "_high": ", 95% to"}


@dataclass(frozen=True)
class Column:
    """CSV is headed by the key, and a workbook by the title. `kind` is a quantity's."""

    title: str
    kind: str = "text"


Columns = dict[str, Column]


def plain_columns(*keys: str) -> Columns:
    return {key: Column(key) for key in keys}


def summary_columns(assays: Sequence[Assay[Any]]) -> Columns:
    found = []
    for quantity in (each for assay in assays for each in assay.quantities):
        unit = "%" if quantity.kind == "share" else quantity.unit
        title = f"{quantity.title} ({unit})" if unit else quantity.title
        ends = {"": ""} | (_INTERVAL_ENDS if quantity.interval else {})
        found += [(quantity.key + suffix, Column(title + words, quantity.kind)) for suffix, words in ends.items()]
    return _merged(found)


def setting_columns(assays: Sequence[Assay[Any]]) -> Columns:
    declared = (each for assay in assays for each in assay.settings.model_fields.items())
    return _merged((_setting_key(key), Column(setting.title or key)) for key, setting in declared)


def field_columns(assays: Sequence[Assay[Any]], own: Columns) -> Columns:
    """`own` are the caller's, and follow the summary."""
    outcome = plain_columns("um_per_px", "um_per_px_source", "warnings", "error", "assay", "method")
    provenance = plain_columns("image_sha256", "model_sha256", "version", NEEDS_REVIEW)
    named = plain_columns("image", "page", "status")
    return named | summary_columns(assays) | own | outcome | setting_columns(assays) | provenance


def figures_row(summary: Summary, warnings: Sequence[str], settings: Json) -> Json:
    return summary | {"warnings": " | ".join(warnings)} | {_setting_key(key): each for key, each in settings.items()}


def field_row(public: Json) -> Json:
    """`public` is a result as `analyze --json` or the API gives it."""
    figures = figures_row(public["summary"], public["warnings"], public["settings"])
    return public | figures | {"model_sha256": " ".join(public["model_sha256"].values())}


def _setting_key(key: str) -> str:
    return f"setting_{key}"


def _merged(found: Iterable[tuple[str, Column]]) -> Columns:
    """Where two assays give one key different titles, neither title would be true of the column."""
    columns: Columns = {}
    for key, column in found:
        if columns.setdefault(key, column) != column:
            columns[key] = Column(key)
    return columns
