"""The sperm assay's declaration."""

from collections.abc import Sequence

from appliance.assays.declaration import Assay, Label, Method, Quantity
from appliance.assays.findings import Findings, FoundObject
from appliance.assays.presentation import Distribution, Gallery, Goal, TwoSlides
from appliance.assays.sperm.adopting import TRUNK, adopt
from appliance.assays.sperm.cells import findings_of
from appliance.assays.sperm.criteria import AMORPHOUS, NORMAL, PYRIFORM, SMALL, TAPERED, UNCLASSIFIED
from appliance.assays.sperm.report import report
from appliance.assays.sperm.settings import SpermSettings
from appliance.assays.sperm.summary import CLASS_SHARES, pool
from appliance.assays.sperm.teaching import CLASSING
from appliance.imaging.frame import Frame
from appliance.vision.network import Network


def _find_with_network(frame: Frame, settings: SpermSettings, networks: Sequence[Network]) -> Findings:
    from appliance.assays.sperm.net import find_cells

    outliner, classifier = networks
    heads, parts = find_cells(frame, outliner, crop=settings.crop)
    return findings_of(frame, heads, parts, classifier, settings, has_all_parts=True)


def _find_as_published(frame: Frame, settings: SpermSettings, networks: Sequence[Network]) -> Findings:
    # Imported here because its libraries are slow to load and the default method needs none of them.
    from appliance.assays.sperm.paper.segment import find_cells

    heads, parts = find_cells(frame, crop=settings.crop)
    return findings_of(frame, heads, parts, networks[0], settings, has_all_parts=False)


def _least_sure(heads: Sequence[FoundObject]) -> list[float]:
    return [-float(each.measures.get("shape_score") or 1) for each in heads]


def _share(key: str, title: str, *, headline: bool = False) -> Quantity:
    return Quantity(key, title, "share", interval=True, headline=headline)


_CAPTION = ("failed", "length_um", "width_um", "ratio")

SPERM = Assay(
    name="sperm",
    title="Sperm morphology",
    settings=SpermSettings,
    labels=(
        Label(NORMAL, "#00c853"),
        Label(TAPERED, "#00b8ff"),
        Label(PYRIFORM, "#ffab00"),
        Label(SMALL, "#b388ff"),
        Label(AMORPHOUS, "#ff3d71"),
        Label(UNCLASSIFIED, "#9e9e9e"),
    ),
    quantities=(
        _share("normal_heads", "Normal heads", headline=True),
        Quantity("count", "Cells counted", "count", headline=True),
        Quantity("label", "Class", "text"),
        _share("normal_forms", "Normal forms (head, midpiece and tail)"),
        Quantity("who_limit", "WHO lower limit for normal forms", "share"),
        Quantity("against_who_limit", "Normal forms against the limit", "text"),
        _share(TAPERED, "Tapered"),
        _share(PYRIFORM, "Pyriform"),
        _share(SMALL, "Small"),
        _share(AMORPHOUS, "Amorphous"),
        _share("abnormal_length", "Head too short or long"),
        _share("abnormal_width", "Head too narrow or wide"),
        _share("abnormal_ratio", "Head too round or slender"),
        _share("abnormal_acrosome", "Acrosome too small or large"),
        _share("vacuolated", "Vacuolated"),
        _share("thick_midpiece", "Thick midpiece"),
        _share("bent_neck", "Bent neck"),
        _share("short_tail", "Short tail"),
        _share("coiled_tail", "Coiled tail"),
        Quantity("tails_judged", "Tails judged", "count"),
        Quantity("left_out", "Heads not counted", "count"),
    ),
    methods={
        "net": Method(
            "One network for head, acrosome, nucleus, vacuoles, midpiece and tail.",
            ("sperm-net", "sperm-heads"),
            _find_with_network,
        ),
        "paper": Method(
            "Chang's framework: k-means in three colour spaces, for head, acrosome and nucleus.",
            ("sperm-heads",),
            _find_as_published,
        ),
    },
    report=report,
    pool=pool,
    required_settings={},
    method_settings=("crop",),
    parts=(
        Label("acrosome", "#ffd600"),
        Label("nucleus", "#2979ff"),
        Label("vacuole", "#ff1744"),
        Label("midpiece", "#00e5ff"),
        Label("tail", "#76ff03"),
    ),
    goal=Goal("count", "goal"),
    two_slides=TwoSlides(
        "normal_heads_count", "normal_heads_judged", ("normal_heads", "normal_forms", "who_limit", "against_who_limit")
    ),
    galleries=tuple(
        Gallery(f"{name.capitalize()} heads", (name,), _least_sure, "direction", _CAPTION)
        for name in CLASS_SHARES.values()
    ),
    distributions=(
        Distribution("length_um", "Head length", "µm"),
        Distribution("width_um", "Head width", "µm"),
        Distribution("ratio", "Length over width"),
        Distribution("acrosome_share", "Acrosome's share of the head"),
        Distribution("tail_length_um", "Tail length", "µm"),
    ),
    adopt=adopt,
    trunk=TRUNK,
    classing=CLASSING,
)
