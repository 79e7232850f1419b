"""Shipped networks whose files were rewritten in quicker operators, with the weights that they had."""

from collections.abc import Mapping

# A network's released file, and the file that replaced it. A retrained one never belongs here.
REWRITTEN = {
    # chromatin-net
    "1bdf9e2bd823f20365252c02e45156942f3395f673d52593d938415d21704632": (
        "7c6abed3b8f6446b11f48e0deb663b01a0c4e1bc94fe60f13060cae78c674934"
    ),
    # hemocytometer-net
    "e93ad26e3321068a6d739f1881b3aee59df9d143a7e0efd4af0a7338ea3d4664": (
        "5b9532b4803f341f16f2894a0d27071543dc89a170ab2fea1dfda4b244e2e630"
    ),
    # hep2-net
    "ae62a4591496167e3565ff71f2f3a677ea244c2839c7e092b5485ec7f4a04a1c": (
        "163fa21513c10427f8d903c9a1435da6ae2e6f86d6a2c1d41214d954cbd89b5e"
    ),
    # nuclei-net
    "7108b9dff354843ef2d1b028610041a8913659eb1c12288229120dfcbaffb37b": (
        "ac1e0e191a7e62d62eef8217f38d666374e3c3828a72cfbaf1ced1cd5c1591a3"
    ),
    # sperm-net
    "5b4493c6e683f1049c71f75e469082fa435adcafdac39e00e240360aad1b6091": (
        "f007f9a639f7d04492d33cabd7f84fae21d95bf6c79d0e5c206c37cce0589fb4"
    ),
}


def as_rewritten(model_sha256: Mapping[str, str]) -> dict[str, str]:
    """To compare and never to record: files with the same weights get the same hash."""
    return {name: REWRITTEN.get(sha256, sha256) for name, sha256 in model_sha256.items()}
