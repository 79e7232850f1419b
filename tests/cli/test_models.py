import json
from pathlib import Path

from appliance.assays.registry import assay_names, load_assay
from appliance.pipeline import Analyser


def test_every_model_in_use_is_listed_with_its_card_and_the_hash_that_results_record(scopeside, tmp_path):
    lines = scopeside("models", "--json", "--data", tmp_path).stdout.splitlines()
    listed = {each["name"]: each for each in map(json.loads, lines)}
    recorded = {}
    for assay in map(load_assay, assay_names()):
        for method in assay.methods:
            recorded |= Analyser(assay, method).analyse_bytes(b"", "a.png")[0].model_sha256
    assert recorded == {name: each["sha256"] for name, each in listed.items()}
    assert all(Path(each["card"]).is_file() for each in listed.values())
    assert all(sha256 in scopeside("models").stdout for sha256 in recorded.values())
