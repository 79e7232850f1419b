"""A slide as a table with a row for each well."""

from typing import Any, TextIO

from appliance.assays.declaration import Assay
from appliance.exports.columns import plain_columns, summary_columns
from appliance.exports.csv_file import CsvTable
from appliance.store.slide_reading import SlideReading

_WELL = ("slide", "position", "role", "specimen", "dilution", "signal", "grade", "no_grade_because", "pattern")
_VERDICT = ("needs_review", "confirmation", "confirmed_pattern", "confirmed_by", "confirmed_at")
# A spreadsheet reads "1:80" as a time, so a dilution is its bare number.
_TITRE = ("titre", "titre_bound", "no_titre_because")
_SOURCE = ("pooled_fields", "warnings", "sample_id", "sample_name", "signed")


def write_slide(file: TextIO, slide: SlideReading, assay: Assay[Any], *, decimal_comma: bool) -> None:
    shown = {key for well in slide.wells for key in well.headlines}
    headlines = {key: column for key, column in summary_columns([assay]).items() if key in shown}
    columns = plain_columns(*_WELL) | headlines | plain_columns(*_VERDICT, *_TITRE, *_SOURCE)
    table = CsvTable(file, columns, decimal_comma=decimal_comma)
    titres = {sample_id: each for each in slide.titres for sample_id in each.sample_ids}
    for well in slide.wells:
        row = well.headlines | dict(well) | {"slide": slide.name, "confirmation": "none"}
        row |= {"pooled_fields": sum(each.pooled for each in well.fields), "warnings": " | ".join(well.warnings)}
        for last in well.confirmations[-1:]:
            state = "outdated" if last.outdated else "confirmed"
            row |= {"confirmation": state, "confirmed_by": last.made_by, "confirmed_at": last.made_at}
        if titre := titres.get(well.sample_id):
            row |= {"titre": titre.dilution, "titre_bound": titre.bound, "no_titre_because": titre.cause}
        table.write(row)
