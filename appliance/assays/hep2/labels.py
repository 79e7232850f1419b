"""The patterns, with their codes in the International Consensus on ANA Patterns (ICAP), and the other labels."""

from dataclasses import dataclass

from appliance.assays.declaration import Label


@dataclass(frozen=True)
class Pattern:
    icap: str
    colour: str
    is_nuclear: bool = True


PATTERNS = {
    "homogeneous": Pattern("AC-1", "#00b8ff"),
    "speckled": Pattern("AC-4,5", "#ffd600"),
    "nucleolar": Pattern("AC-8,9,10", "#ff6d00"),
    "centromere": Pattern("AC-3", "#d500f9"),
    "nuclear-membrane": Pattern("AC-11,12", "#536dfe"),
    "nuclear-dots": Pattern("AC-6,7", "#ff80ab"),
    "golgi": Pattern("AC-22", "#1de9b6", is_nuclear=False),
    "fibrillar": Pattern("AC-15,16,17", "#bcaaa4", is_nuclear=False),
    "mitochondrial": Pattern("AC-21", "#b388ff", is_nuclear=False),
}
MITOTIC, DEBRIS, NEGATIVE, UNCLASSIFIED = "mitotic", "debris", "negative", "unclassified"
CLASSES = (*PATTERNS, MITOTIC, DEBRIS)  # the outputs of hep2-patterns, in order
TEXTURES = ("homogeneous", "speckled", "nucleolar", "centromere", "nuclear-membrane", "golgi")  # of hep2-texture
ICAP = {name: pattern.icap for name, pattern in PATTERNS.items()} | {NEGATIVE: "AC-0"}

LABELS = (
    *(Label(name, pattern.colour) for name, pattern in PATTERNS.items()),
    Label(MITOTIC, "#ff1744"),
    Label(NEGATIVE, "#78909c"),
    Label(UNCLASSIFIED, "#eceff1"),
    Label(DEBRIS, "#9e9e9e"),
)
