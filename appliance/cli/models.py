"""`scopeside models`: the networks that are installed."""

import hashlib

from appliance.cli.options import JsonOption
from appliance.cli.terminal import print_json


def models(as_json: JsonOption = False) -> None:
    """List the shipped models, with the hash that results record and the path of each one's card."""
    from appliance.imaging.files import printable
    from appliance.vision.network import MODELS

    for path in sorted(MODELS.glob("*/model.onnx")):
        content = path.read_bytes()
        name, sha256 = path.parent.name, hashlib.sha256(content).hexdigest()
        card = printable(path.with_name("README.md"))
        if as_json:
            print_json({"name": name, "bytes": len(content), "sha256": sha256, "card": card})
        else:
            print(f"{name}\n  size    {len(content) / 1000:,.0f} kB\n  sha256  {sha256}\n  card    {card}")
