"""Shipped networks whose files were rewritten in quicker operators, with their weights as they were or rounded."""

from collections.abc import Mapping

# A network's released file, and the file that replaced it. A retrained one never belongs here.
REWRITTEN = {
    # chromatin-net
    "1bdf9e2bd823f20365252c02e45156942f3395f673d52593d938415d21704632": (
        "2f1a3354b2d069a03ed8416bde9e2e10b3c3f20e8f86d58ee197d1b931f74f54"
    ),
    # hemocytometer-net
    "e93ad26e3321068a6d739f1881b3aee59df9d143a7e0efd4af0a7338ea3d4664": (
        "d0c78b1ad475d96fc116e491a42739ac9e6df94d2bdf4707d75d0699cb14ae5c"
    ),
    # hep2-net
    "ae62a4591496167e3565ff71f2f3a677ea244c2839c7e092b5485ec7f4a04a1c": (
        "c35b520375aa6eb71b7491e9d8bb8a8abadf783f2d180948ae13c28e7f7d1ec1"
    ),
    # nuclei-net
    "7108b9dff354843ef2d1b028610041a8913659eb1c12288229120dfcbaffb37b": (
        "bfe390b55ceb3315830abd7adab7af9e6cdca76ad4bf78b11f2e216bea4b5c60"
    ),
    # sperm-net
    "5b4493c6e683f1049c71f75e469082fa435adcafdac39e00e240360aad1b6091": (
        "8f7873ec3c24248956607543f026a2b5683b6e36bc99c465ae05460908d11253"
    ),
}


def as_rewritten(model_sha256: Mapping[str, str]) -> dict[str, str]:
    """To compare and never to record: files with the same weights get the same hash."""
    return {name: REWRITTEN.get(sha256, sha256) for name, sha256 in model_sha256.items()}
