"""A validation's figures, all from one moment, and the single HTML file that prints them."""

from dataclasses import dataclass
from datetime import datetime

from appliance import __version__
from appliance.assays.declaration import Quantity
from appliance.errors import UsageError
from appliance.exports.printing import TEMPLATES
from appliance.exports.validation import charts
from appliance.exports.validation.agreement import COUNT, FEWEST_FOR_SHARE, Agreement, agreements
from appliance.exports.validation.design import Design
from appliance.exports.validation.linearity import Linearity, linearity
from appliance.exports.validation.readings import measured
from appliance.exports.validation.repeatability import Repeatability, repeatability
from appliance.store import captures
from appliance.store.data_folder import DataFolder
from appliance.store.database import reading
from appliance.store.own_classes import with_kept_classes
from appliance.store.sql import now


@dataclass(frozen=True)
class Validation:
    """`quantity` is what linearity and repeatability are of. `unused` counts reviewed fields, by cause."""

    assay: str
    title: str
    simulated: bool
    made_by: str
    made_at: str
    version: str
    since: datetime | None
    until: datetime | None
    quantity: Quantity
    agreement: list[Agreement]
    unused: dict[str, int]
    linearity: Linearity | None
    repeatability: list[Repeatability]


def validation_of(folder: DataFolder, assay_name: str, design: Design, made_by: str) -> Validation:
    assay = with_kept_classes(assay_name, folder)
    with reading(folder) as db:
        sources = captures.sources(db)
        if "simulator" in sources and len(sources) > 1:
            raise UsageError(f"{folder.root} holds both simulated and real results, which no report mixes")
        if all(each.key != COUNT for each in assay.quantities):
            raise UsageError(f"{assay.name} gives no count to validate")
        agreement, unused = agreements(db, assay, design)
        return Validation(
            assay=assay.name,
            title=assay.title,
            simulated="simulator" in sources,
            made_by=made_by,
            made_at=now(),
            version=__version__,
            since=design.since,
            until=design.until,
            quantity=measured(assay),
            agreement=agreement,
            unused=unused,
            linearity=linearity(db, assay, design.series) if design.series else None,
            repeatability=[repeatability(db, assay, each) for each in design.replicates],
        )


def validation_html(validation: Validation) -> str:
    template = TEMPLATES.get_template("validation.html")
    return template.render(vars(validation), charts=charts, fewest_for_share=FEWEST_FOR_SHARE)
