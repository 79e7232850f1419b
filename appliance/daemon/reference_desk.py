"""What people do to references. Each method is one transaction."""

from collections.abc import Sequence

from appliance.daemon.bench import Bench
from appliance.errors import UsageError
from appliance.store import references, samples
from appliance.store.database import Writer
from appliance.store.pooled import pooled_fields


class ReferenceDesk:
    def __init__(self, bench: Bench, writer: Writer) -> None:
        self._bench = bench
        self._writer = writer

    def create(self, name: str, sample_ids: Sequence[int], made_by: str) -> int:
        with self._writer.transaction() as db:
            chosen = [samples.get(db, each) for each in sorted(set(sample_ids))]
            if len({each.assay for each in chosen}) != 1:
                raise UsageError("a reference is built from samples of one assay")
            assay = self._bench.assay_named(chosen[0].assay)
            if assay.reference is None:
                raise UsageError(f"{assay.name} has no references")
            if empty := [each.name for each in chosen if not each.pool.pooled]:
                raise UsageError(f"the sample {empty[0]!r} has no pooled field")
            # A picture that is in two of the samples counts once.
            pictures = {field.id: field.picture for each in chosen for field in samples.members(db, each.id)}
            fields = {pictures[key]: field for each in chosen for key, field in pooled_fields(db, each).items()}
            data = assay.reference.build(list(fields.values()))
            return references.add(db, name, assay.name, [each.id for each in chosen], data, made_by)

    def retire(self, reference_id: int, made_by: str) -> None:
        with self._writer.transaction() as db:
            references.retire(db, reference_id, made_by)
