"""The fields that teaching may learn from."""

from sqlite_utils import Database

from appliance.store import samples


def edited_fields(db: Database, assay: str) -> dict[int, int | None]:
    """Each one's sample, by its id, oldest first. Those that are left out or not pooled are not among them."""
    sql = "select id, sample_id from results where assay = ? and edited and not left_out and not replaced order by id"
    found: dict[int, int | None] = dict(db.execute(sql, [assay]).fetchall())
    held = samples.listed(db, [each for each in set(found.values()) if each is not None])
    apart = {result_id for sample in held for result_id in sample.pool.not_pooled}
    return {result_id: sample_id for result_id, sample_id in found.items() if result_id not in apart}
