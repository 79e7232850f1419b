"""From what a person hands in to a network with its description, or to a model of Scopeside's. It runs caged."""

import base64
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from posixpath import dirname, join
from typing import Any

import numpy as np
from pydantic import ValidationError

from appliance.assays.declaration import Assay
from appliance.assays.own_classes import shipped_labels
from appliance.assays.registry import load_assay
from appliance.config.toml_text import MOST_BYTES
from appliance.errors import RefusalError, UsageError
from appliance.imaging.frame import Frame
from appliance.teach.card import Card
from appliance.teach.finder.model import Finder
from appliance.teach.importing.bioimage import DESCRIPTIONS, Exam, read_package
from appliance.teach.importing.cage import uncaged
from appliance.teach.importing.card_file import CardFile, Keys, described
from appliance.teach.importing.description import BACKGROUND, BORDER, OBJECT, Description, MisfitError
from appliance.teach.importing.family import check_like_shipped, is_of_the_family, pictures_learnt
from appliance.teach.importing.graphs import EXPORT_IT, check_is_steady, inlet_of, lower_opset, metadata_of, parsed
from appliance.teach.importing.package import MOST_FILE_BYTES, MOST_NETWORK_BYTES, Package
from appliance.teach.model import CARD, FINDER

_MOST_MODEL_BYTES = MOST_NETWORK_BYTES * 14 // 10  # it holds its network in base 64
_PACKAGE_CARD = "scopeside.toml"


@dataclass(frozen=True)
class Offer:
    """`name` is the file's as the person knows it. `card` is a name and a content."""

    path: Path
    name: str
    assay: str | None = None
    card: tuple[str, bytes] | None = None


@dataclass(frozen=True)
class Opened:
    """`model` is a finished model's file. With a `description`, the `network` has yet to be tried.

    With neither, it is a retrained copy of the assay's own.
    """

    assay: str
    model: bytes | None = None
    description: Description | None = None
    network: bytes = b""
    card: CardFile | None = None
    exam: Exam | None = None
    origin: str = ""
    exam_note: str = ""
    learnt_from: Sequence[str] = ()


@contextmanager
def blaming(card: CardFile | None) -> Iterator[None]:
    """Tells what does not fit as a mistake on the card."""
    try:
        yield
    except MisfitError as error:
        if card:
            raise card.text.mistake((error.key,), error.problem) from None
        cure = f"; say what it gives on a card, under {error.key}" * (error.key in ("labels", "output"))
        raise UsageError(error.problem + cure) from None
    except RefusalError as error:
        raise UsageError(str(error)) from None


def open_offer(offer: Offer) -> Opened:
    package = _package(offer)
    card = CardFile.parse(offer.card[1], offer.card[0]) if offer.card else None
    if name := next(iter(sorted(package.ending(*DESCRIPTIONS), key=lambda each: (each.count("/"), each))), None):
        card = card or _card_in(package, [each for each in package.names if each == _PACKAGE_CARD])
        with blaming(card):
            assay = _assay(offer, card)
            description, network, exam, title = read_package(package, name, card.keys if card else Keys(), assay.name)
            check_reading(description, assay)
        note = "It reproduces the package's test tensors." if exam else "It has no test tensor that can be checked."
        return Opened(assay.name, None, description, network, card, exam, f"the bioimage.io package {title}", note)
    name = _only_network(package, offer)
    content = package.read(name, _MOST_MODEL_BYTES)
    model = parsed(content, name, lambda location: package.read(join(dirname(name), location)))
    if CARD in metadata_of(model):
        with blaming(None):
            return _finished(content, name, offer)
    if len(content) > MOST_NETWORK_BYTES:
        raise UsageError(f"{name} is larger than {MOST_NETWORK_BYTES / 1e6:g} MB")
    lower_opset(model)
    if (card := card or _card_in(package, package.ending(".toml"))) is None and is_of_the_family(model):
        with blaming(None):
            check_like_shipped(model, assay := _assay(offer, None))
        return Opened(assay.name, network=model.SerializeToString(), origin=name, learnt_from=pictures_learnt(model))
    if card is None:
        raise UsageError(
            f"{name} needs a card that says what it takes and gives: write {Path(name).stem}.toml beside it, "
            'with at least output = "class-map", "centre-map", "stardist" or "yolo", and normalise'
        )
    with blaming(card):
        assay = _assay(offer, card)
        description = described(card.keys, assay.name, inlet_of(model), metadata_of(model))
        check_reading(description, assay)
    return Opened(assay.name, None, description, model.SerializeToString(), card, None, name)


def check_reading(description: Description, assay: Assay[Any]) -> None:
    known, meanings, kind = shipped_labels(assay), description.meanings, description.output
    special = [OBJECT, BACKGROUND, *([BORDER] if kind == "class-map" else [])]
    if unknown := [each for each in meanings if each not in (*known, *special)]:
        choices = ", ".join([*known, *special])
        raise MisfitError(
            "labels", f"{unknown[0][:60]!r} is no label of {assay.name}; give for each class one of {choices}"
        )
    named = set(meanings) - {BACKGROUND, BORDER}
    if not named or (OBJECT in named and len(named) > 1):
        raise MisfitError("labels", f"name the objects either all as {OBJECT}, or all by the labels of {assay.name}")
    if description.um_per_px and description.zoom:
        raise MisfitError("zoom", "give either this or um_per_px")
    if kind == "centre-map" and not description.diameter_px:
        raise MisfitError("diameter_px", "this key must be given, as a centre map tells no sizes")


def _package(offer: Offer) -> Package:
    path = offer.path
    if path.is_dir():
        return Package.of_folder(path)
    if not path.is_file():
        raise UsageError(f"there is no file or folder {offer.name}")
    if path.stat().st_size > MOST_FILE_BYTES:
        raise UsageError(f"{offer.name} is larger than {MOST_FILE_BYTES / 1e6:g} MB")
    if path.name.lower().endswith(DESCRIPTIONS):
        return Package.of_folder(path.parent)
    if offer.name.lower().endswith(".toml"):
        raise UsageError(f"{offer.name} is a card; name the ONNX file that it describes")
    if offer.name.lower().endswith(".zip") or (zipfile.is_zipfile(path) and not offer.name.lower().endswith(".onnx")):
        return Package.of_zip(path)
    # Of the files beside it, a network may use only those that exporters name after it.
    beside = [path.with_suffix(".toml"), *(path.with_name(path.name + each) for each in (".data", "_data", ".toml"))]
    own = {each.name: each for each in beside if not each.is_symlink() or each.suffix == ".toml"}
    return Package.of_files(own | {offer.name: path})


def _only_network(package: Package, offer: Offer) -> str:
    networks = package.ending(".onnx") or [each for each in package.names if each == offer.name]
    if len(networks) != 1:
        found = ", ".join(networks[:5]) or f"none; {EXPORT_IT}"
        raise UsageError(f"expected {' or '.join(DESCRIPTIONS)} or one ONNX file in {offer.name}, found {found}")
    return networks[0]


def _card_in(package: Package, names: list[str]) -> CardFile | None:
    if len(names) > 1:
        raise UsageError(f"expected one card, found {', '.join(names[:5])}")
    return CardFile.parse(package.read(names[0], MOST_BYTES), names[0]) if names else None


def _assay(offer: Offer, card: CardFile | None) -> Assay[Any]:
    stated = card and card.keys.assay
    if stated and offer.assay and stated != offer.assay:
        raise MisfitError("assay", f"the card is for {stated}, and the model is being added to {offer.assay}")
    if not (name := offer.assay or stated):
        raise UsageError('say which assay it is for, with --assay or on its card, as in assay = "nuclei"')
    try:
        assay = load_assay(name)
    except UsageError as error:
        raise MisfitError("assay", str(error)) if stated else error from None
    if assay.adopt is None:
        raise UsageError(f"{assay.name} cannot measure what another network finds")
    return assay


def _finished(content: bytes, name: str, offer: Offer) -> Opened:
    """A file that says it is ours is trusted no more than any other."""
    check_is_steady(model := parsed(content, name), name)
    metadata = metadata_of(model)
    try:
        card, finder = Card.model_validate_json(metadata[CARD]), base64.b64decode(metadata.get(FINDER, ""))
        description, network = Description.unpacked(finder) if card.finder == "imported" else (None, finder)
    except (ValidationError, ValueError):
        raise UsageError(f"{name} is damaged, or comes from a newer Scopeside than this") from None
    if offer.card:
        raise UsageError(f"{name} is a model of Scopeside's, and carries its own card")
    if offer.assay not in (None, card.assay) or (description and description.assay != card.assay):
        raise UsageError(f"{name} is a model for the assay {card.assay}")
    if not card.is_usable:
        raise UsageError(f"{name} did not pass its check, so it can analyse nothing")
    assay, inner = load_assay(card.assay), parsed(network, f"the finder in {name}") if card.finder else None
    if description:
        check_reading(description, assay)
    elif inner and card.finder == "retrained":
        check_like_shipped(inner, assay)
    elif inner:
        check_is_steady(inner, name)
        uncaged(network)
        speckled = np.random.default_rng(0).integers(0, 60, (512, 512, 3), np.uint8)
        with suppress(RefusalError):  # of the picture
            Finder(network).detect(Frame(speckled), assay.parse_settings({}))
    if card.classifies:
        uncaged(content)(np.zeros((100, len(card.features)), np.float32))
    return Opened(card.assay, content, description, network if description else b"")
