"""Figures, settings and times as the printed report words them."""

import math
import re
from collections.abc import Callable
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

from appliance.assays.declaration import Assay, Quantity
from appliance.assays.findings import Summary, Value
from appliance.pipeline.result import Json

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_UNITS = {"um": " µm", "um2": " µm²", "px": " px", "px2": " px²", "deg": "°"}
_NAMES_A_P_VALUE = re.compile(r"\bp\b", re.IGNORECASE)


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


def withheld_titles(assay: Assay[Any], summary: Summary) -> list[str]:
    """Of the lesser shares, since a missing one could be read as none. Other figures often just do not apply."""
    shares = (each for each in assay.quantities if each.kind == "share" and each.interval and not each.headline)
    return [each.title for each in shares if summary.get(each.key, 0) is None]


def measure(key: str, value: Value) -> str:
    """No assay declares its measures, so the title and the unit come from the key: `area_um2`."""
    first, *rest = key.split("_")
    unit = next((word for word in reversed(rest) if word in _UNITS), "")
    title = " ".join([first.capitalize(), *(word for word in rest if word != unit)])
    is_share = key.endswith("share") and isinstance(value, int | float)
    return f"{title}: {FORMATS['share'](value) if is_share else plain(value)}{_UNITS.get(unit, '')}"


def p_value(value: float) -> str:
    """Never 0, and with the digits that tell it from 0.05."""
    if value < 0.001:
        return "< 0.001"
    if 0.04995 <= value < 0.05:
        return "< 0.05"
    return rounded(value, ".4f" if abs(value - 0.05) < 0.0005 else ".3f" if value < 0.1 else ".2f")


def plain(value: Value) -> str:
    """A value of no declared kind."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "\N{EN DASH}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str | int):
        return str(value)
    return FORMATS["count" if abs(value) >= 1000 else "scientific" if abs(value) < 1e-4 else "decimal"](value)


def cell(column: str, value: Value) -> str:
    """A column whose title has the word p holds p-values. A number that the assay has rounded keeps its digits."""
    if _NAMES_A_P_VALUE.search(column) and isinstance(value, int | float) and 0 <= value <= 1:
        return p_value(value)
    is_rounded = isinstance(value, float) and 1e-4 <= abs(value) < 1e5 and float(f"{value:.5g}") == value
    return f"{value:.5g}" if is_rounded else plain(value)


def settings_in_words(assay: Assay[Any], settings: Json) -> dict[str, str]:
    """By their titles. An optional one with no value, given or implied, is left out."""
    settings = settings | assay.parse_settings(settings).implied()
    words: dict[str, str] = {}
    for key, schema in assay.settings.model_json_schema()["properties"].items():
        if (value := settings.get(key)) is None:
            words |= {schema["title"]: "not given"} if key in assay.required_settings else {}
        elif key == "dilution":  # "1:2" means two different things at the bench; "1+1" means one
            words[schema["title"]] = "undiluted" if value == 1 else f"1+{value - 1:g} (factor {value:g})"
        elif isinstance(value, bool):
            words[schema["title"]] = plain(value)
        else:
            words[schema["title"]] = schema.get("titles", {}).get(str(value), str(value))
    return words


def local_time(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M %Z}"
