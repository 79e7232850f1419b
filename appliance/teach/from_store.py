"""Examples from a data folder: the objects whose stage a person has confirmed."""

from typing import Any

from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.assays.teaching import PERSON, STAGE
from appliance.store import fields, staged
from appliance.teach.examples import Examples, feature_networks, made_by, staging_of


def confirmed_examples(db: Database, assay: Assay[Any]) -> Examples:
    """A sample is one specimen. Fields in no sample may all be of one, and so count as one."""
    staging, networks = staging_of(assay), feature_networks(assay)
    examples = Examples(staging)
    for result_id, sample_id in staged.edited_fields(db, assay.name).items():
        result = fields.load_result(db, result_id)
        for found in result.objects:
            if result.findings and staging.staged_by(found) == PERSON and (stage := found.measures.get(STAGE)):
                if made_by(networks, result.model_sha256):
                    examples.add(result.findings, found, str(stage), sample_id)
                else:
                    examples.left_out["measured by other networks than those installed now"] += 1
    if any(each.specimen is None for each in examples.usable()):
        examples.remarks.append(f"Fields in no sample count as one {staging.specimen}.")
    return examples
