"""Figures, settings and times as the printed report words them."""

from collections.abc import Callable
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

from appliance.assays.declaration import Assay, Quantity
from appliance.assays.findings import Summary, Value
from appliance.pipeline.result import Json

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def rounded(value: Any, form: str) -> str:
    """Halves go up, as on the pages. Counts make exact halves common, and Python would print 1.925e6 as 1.92e6."""
    with localcontext(rounding=ROUND_HALF_UP):
        return format(Decimal(value), form)


def _scientific(value: Value) -> str:
    digits, exponent = rounded(value, ".2e").split("e")
    power = str(int(exponent)).translate(_SUPERSCRIPTS)
    return f"{digits}\N{NO-BREAK SPACE}\N{MULTIPLICATION SIGN}\N{NO-BREAK SPACE}10{power}" if value else "0"


FORMATS: dict[str, Callable[[Value], str]] = {
    "count": "{:.0f}".format,
    "share": lambda value: f"{rounded(100 * float(value or 0), '.1f')}%",
    "scientific": _scientific,
    "decimal": lambda value: f"{float(rounded(value, '.2e')):g}",
    "text": str,
}


def figure(quantity: Quantity, summary: Summary, suffix: str = "") -> str:
    """Empty where the value is withheld."""
    value = summary.get(quantity.key + suffix)
    return "" if value is None else FORMATS[quantity.kind](value)


def interval(quantity: Quantity, summary: Summary) -> str:
    value, low, high = (figure(quantity, summary, suffix) for suffix in ("", "_low", "_high"))
    return f"95% interval {low} to {high}" if value and low and high else ""


def settings_in_words(assay: Assay[Any], settings: Json) -> dict[str, str]:
    """By their titles. An optional one with no value is left out."""
    words: dict[str, str] = {}
    for key, schema in assay.settings.model_json_schema()["properties"].items():
        if (value := settings.get(key)) is None:
            words |= {schema["title"]: "not given"} if key in assay.required_settings else {}
        elif key == "dilution":  # "1:2" means two different things at the bench; "1+1" means one
            words[schema["title"]] = "undiluted" if value == 1 else f"1+{value - 1:g} (factor {value:g})"
        else:
            words[schema["title"]] = schema.get("titles", {}).get(str(value), str(value))
    return words


def local_time(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M %Z}"
