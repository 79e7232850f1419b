"""A data folder as years of work would leave it, made in seconds by copying the rows of one simulated sample."""

from dataclasses import replace

import cv2
from sqlite_utils import Database

from appliance.assays.declaration import Method
from appliance.assays.findings import Findings, FoundObject
from appliance.assays.hemocytometer.assay import HEMOCYTOMETER
from appliance.daemon.station import open_station
from appliance.pipeline import Analyser
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.view import View
from appliance.sources.arrival import Arrival
from appliance.store.data_folder import DataFolder
from appliance.store.database import open_writer

RESULTS = 100_000
FIELDS_A_SAMPLE = 4
CROWD = 5_000
CROWD_COLUMNS, CROWD_PITCH_PX = 84, 20
SETTINGS = {"chamber": "improved-neubauer", "dilution": 2}


def fill(folder: DataFolder, count: int = RESULTS) -> int:
    """Gives the id of a field with CROWD objects. The copies have no objects or thumbnails, which no list reads."""
    pictures = [SimulatedChamber(seed=seed).render(View())[..., ::-1] for seed in range(FIELDS_A_SAMPLE)]
    with open_station(folder, Analyser(HEMOCYTOMETER, settings=SETTINGS)) as station:
        with station.reading() as db:
            recipe = station.bench.recipe(db)
        sample_id = station.samples.create({"name": "First"}, recipe, "bench", collect=True)
        for pixels in pictures:
            station.intake.take(_arrival(pixels))
        station.samples.collect(sample_id, collecting=False, side=None)
        with station.writer.transaction() as db:
            _copy(db, count)
    return _add_crowded_field(folder, pictures[0])


def fill_with_objects(folder: DataFolder, objects: int) -> None:
    """Copies of one field with CROWD objects."""
    _add_crowded_field(folder, SimulatedChamber().render(View())[..., ::-1])
    with open_writer(folder) as writer, writer.transaction() as db:
        for table, key in (("results", "id"), ("findings", "result_id"), ("reports", "result_id")):
            _repeat_first_row(db, table, objects // CROWD, {key: "n"})


def _add_crowded_field(folder: DataFolder, pixels) -> int:
    crowded = replace(HEMOCYTOMETER, methods={"lattice": Method("A cell at each point of a lattice.", (), _lattice)})
    with open_station(folder, Analyser(crowded, settings=SETTINGS, um_per_px=1)) as station:
        return station.intake.take(_arrival(cv2.resize(pixels, (CROWD_COLUMNS * CROWD_PITCH_PX, 1200))))[0]


def _arrival(pixels) -> Arrival:
    return Arrival("upload", "field.jpg", lambda: cv2.imencode(".jpg", pixels)[1].tobytes())


def _lattice(frame, settings, networks) -> Findings:
    objects = []
    for number in range(CROWD):
        y, x = (CROWD_PITCH_PX * (place + 0.5) for place in divmod(number, CROWD_COLUMNS))
        size, label = 8 + number % 7, "live" if number % 9 else "dead"
        objects.append(FoundObject(number + 1, x - size / 2, y - size / 2, size, size, label, 0.9))
    return Findings(frame.width, frame.height, objects)


def _copy(db: Database, count: int) -> None:
    name = "'Culture ' || (n % 500) || ', day ' || (n / 500)"
    samples = {
        "id": "n",
        "name": name,
        "search": f"lower({name})",
        "culture": "'Culture ' || (n % 500)",
        "operator": "'operator ' || (n % 20)",
    }
    results = {"id": "n", "sample_id": f"(n - 1) / {FIELDS_A_SAMPLE} + 1", "search": "'field-' || n || '.jpg'"}
    _repeat_first_row(db, "samples", count // FIELDS_A_SAMPLE, samples)
    _repeat_first_row(db, "pools", count // FIELDS_A_SAMPLE, {"sample_id": "n"})
    _repeat_first_row(db, "results", count, results)
    _repeat_first_row(db, "reports", count, {"result_id": "n", "objects": "'[]'"})


def _repeat_first_row(db: Database, table: str, rows: int, changed: dict[str, str]) -> None:
    """Until the table has that many. `changed` gives columns as expressions of the new row's number, n."""
    columns = ", ".join(changed.get(column.name, column.name) for column in db.table(table).columns)
    db.execute(
        f"""with recursive numbers(n) as (select ? union all select n + 1 from numbers where n < ?)
        insert into {table} select {columns} from numbers, (select * from {table} limit 1)""",
        [db.table(table).count + 1, rows],
    )
