"""The card: a short TOML file that says what a network takes and gives. A mistake names the key and the line."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import Field, ValidationError

from appliance.config.file import in_words, nearest
from appliance.config.toml_text import TomlText
from appliance.teach.importing.description import (
    LONGEST_SIDE,
    Channels,
    Description,
    Kind,
    Levels,
    MisfitError,
    Output,
    Percentile,
    Reading,
    Side,
    Step,
    shape_in_words,
)
from appliance.teach.importing.graphs import Inlet

Layout = Literal["NCHW", "NHWC"]
_AXES = {"NCHW": "1cyx", "NHWC": "1yxc"}
_LEVELS: dict[str, Levels] = {"0-1": "0-1", "0-255": "0-255"}
_SPELLINGS = {"normalize": "normalise", "gray": "grey", "center-map": "centre-map", "nchw": "NCHW", "nhwc": "NHWC"}
_MEANT = {"pixel_size": "um_per_px", "pixel_size_um": "um_per_px", "kind": "output", "input": "channels or layout"}
_CHOICES = ("output", "layout", "output_layout", "channels", "normalise", "activation")
_NAMES = ("assay", "labels")
OF_ANY_NETWORK = {*Reading.model_fields, "assay", "output"}


class Keys(Reading):
    assay: str | None = None
    output: Kind | None = None
    layout: Layout | None = None
    output_layout: Layout | None = None
    channels: Channels | None = None
    normalise: Literal["0-1", "0-255", "percentile", "z-score", "none"] | None = None
    percentiles: tuple[Percentile, Percentile] = (1, 99.8)
    jointly: bool = False
    mean: tuple[float, ...] | None = Field(default=None, min_length=1)
    std: tuple[Annotated[float, Field(gt=0)], ...] | None = Field(default=None, min_length=1)
    activation: Literal["none", "sigmoid", "softmax"] = "none"
    multiple: int = Field(default=32, ge=1, le=256)
    size: int | None = Field(default=None, ge=32, le=LONGEST_SIDE)
    halo: int | None = Field(default=None, ge=0, le=LONGEST_SIDE // 4)
    cropped: int = Field(default=0, ge=0, le=LONGEST_SIDE // 4)


@dataclass(frozen=True)
class CardFile:
    text: TomlText
    keys: Keys

    @classmethod
    def parse(cls, content: bytes, name: str) -> Self:
        """Keys and choices are ASCII, so a comment in a Windows code page does no harm."""
        text = TomlText(Path(name), content.decode(json.detect_encoding(content), "replace").splitlines())
        tables = text.tables()
        typed = {_SPELLINGS.get(key, key): key for key in tables}
        if len(typed) < len(tables):
            raise text.mistake(("normalize",), "it is given twice")
        given = {key: _plain(key, tables[each]) for key, each in typed.items()}
        given |= {key: [given[key]] for key in ("mean", "std", "labels") if not isinstance(given.get(key, []), list)}
        for key in (each for each in given if each not in Keys.model_fields):
            near = _MEANT.get(key) or nearest(key, Keys.model_fields)
            cure = f"did you mean {near}?" if near else f"a card's keys are {', '.join(Keys.model_fields)}"
            raise text.mistake((typed[key],), f"there is no such key; {cure}")
        try:
            return cls(text, Keys.model_validate_json(json.dumps(given, default=lambda _: {}), strict=True))
        except ValidationError as error:
            first = error.errors()[0]
            problem = "this takes two numbers, such as [1, 99.8]" if first["type"] == "missing" else in_words(first)
            raise text.mistake((typed[str(first["loc"][0])],), problem) from None


def described(keys: Keys, assay: str, inlet: Inlet, metadata: dict[str, str]) -> Description:
    """Of a bare network. What its input's shape tells need not be on the card."""
    if keys.output is None:
        raise MisfitError("output", "this key must be given: class-map, centre-map, stardist or yolo")
    is_yolo = keys.output == "yolo"
    _check_keys_apply(keys)
    layout, channels = _layout_and_channels(keys, inlet)
    normalise = keys.normalise or ("0-1" if is_yolo else None)
    if normalise is None:
        raise MisfitError(
            "normalise", "this key must be given, as in training: 0-1, 0-255, percentile, z-score or none"
        )
    lengths = [inlet.shape[_AXES[layout].index(axis)] for axis in "yx"]
    if any(each and each > LONGEST_SIDE for each in lengths):
        raise MisfitError("layout", f"expected sides of up to {LONGEST_SIDE}, found {shape_in_words(inlet.shape)}")
    margins: dict[str, Any] = {"cropped": keys.cropped, "halo": keys.halo}
    sides = [Side(least=each or keys.multiple, step=0 if each else keys.multiple, **margins) for each in lengths]
    after = () if keys.activation == "none" else (Step(id=keys.activation),)
    labels, size = _as_exported(keys, metadata) if is_yolo else (keys.labels, None)
    reading: dict[str, Any] = keys.model_dump(include=set(Reading.model_fields)) | {"labels": labels}
    return Description(
        **reading,
        assay=assay,
        output=keys.output,
        axes=_AXES[layout],
        dtype=inlet.dtype,  # type: ignore[arg-type]
        channels=channels,
        levels=_LEVELS.get(normalise, "raw"),
        steps=_steps(keys),
        sides=(sides[0], sides[1]),
        outputs=(Output(axes=_AXES[keys.output_layout or layout], steps=after),),
        size=keys.size or size or Description.model_fields["size"].default,
    )


def _plain(key: str, value: object) -> object:
    if isinstance(value, list):
        return [_plain(key, each) for each in value]
    if not isinstance(value, str) or key not in (*_CHOICES, *_NAMES):
        return value
    if key in _NAMES:
        return value.strip().lower()
    word = "-".join(value.lower().replace("_", " ").split())
    return _SPELLINGS.get(word, word)


def _check_keys_apply(keys: Keys) -> None:
    is_yolo, given = keys.output == "yolo", keys.model_fields_set
    needs = {
        "percentiles": (keys.normalise == "percentile", 'normalise = "percentile"'),
        "jointly": (keys.normalise in ("percentile", "z-score"), 'normalise = "percentile" or "z-score"'),
        "mean": ("std" in given and keys.normalise != "z-score", "std, and not with z-score, which measures both"),
        "std": ("mean" in given, "mean"),
        "activation": (keys.output in ("class-map", "centre-map"), "a class map or a centre map"),
        "size": (is_yolo, 'output = "yolo"'),
        "cropped": (not is_yolo, "an output that is a map"),
        "output_layout": (not is_yolo, "an output that is a map"),
    }
    for key, (applies, company) in needs.items():
        if key in given and not applies:
            raise MisfitError(key, f"this key goes with {company}")
    if keys.percentiles[0] >= keys.percentiles[1] or keys.percentiles[1] <= 1:
        raise MisfitError("percentiles", "give the lower one first, and both out of 100, such as [1, 99.8]")


def _layout_and_channels(keys: Keys, inlet: Inlet) -> tuple[Layout, Channels]:
    shape, counts = inlet.shape, {None: (1, 3), "grey": (1,)}.get(keys.channels, (3,))
    found = {"NCHW": shape[1], "NHWC": shape[3]} if len(shape) == 4 and shape[0] in (1, None) else {}
    likely: Layout = "NHWC" if found.get("NHWC") in (1, 3) and found["NCHW"] not in (1, 3) else "NCHW"
    layout = keys.layout or likely
    if (
        not found
        or found[layout] not in (*counts, None)
        or (layout != likely and found[likely] in (1, 3) and not found[layout])
    ):
        count = " or ".join(map(str, counts))
        expected = (1, count, "height", "width") if layout == "NCHW" else (1, "height", "width", count)
        key = "channels" if found and layout == likely else "layout"
        raise MisfitError(key, f"expected an input of {shape_in_words(expected)}, found {shape_in_words(shape)}")
    if not (keys.channels or found[layout]):
        raise MisfitError("channels", f"this key must be given, as the input is {shape_in_words(shape)}")
    return layout, keys.channels or ("grey" if found[layout] == 1 else "rgb")


def _steps(keys: Keys) -> tuple[Step, ...]:
    low, high = keys.percentiles
    measured = {
        "percentile": (Step(id="scale_range", min_percentile=low, max_percentile=high, jointly=keys.jointly),),
        "z-score": (Step(id="zero_mean_unit_variance", jointly=keys.jointly),),
    }
    stated = (Step(id="zero_mean_unit_variance", mean=keys.mean, std=keys.std),) if keys.mean else ()
    return (*measured.get(keys.normalise or "", ()), *stated)


def _as_exported(keys: Keys, metadata: dict[str, str]) -> tuple[tuple[str, ...] | None, int | None]:
    """The classes and the size of picture that Ultralytics notes in its exports."""
    if (task := metadata.get("task", "detect")) not in ("detect", "segment"):
        raise MisfitError("output", f"expected a YOLO network for the task detect or segment, found {task[:40]}")
    names, sizes = _noted(metadata, "names"), _noted(metadata, "imgsz")
    classes = tuple(str(_plain("labels", each)) for each in names.values()) if isinstance(names, dict) else ()
    if keys.labels and classes and keys.labels != classes and sorted(keys.labels) == sorted(classes):
        raise MisfitError("labels", f"the network has its classes in another order: {', '.join(classes)}")
    is_usable = isinstance(sizes, list) and all(type(each) is int and 32 <= each <= LONGEST_SIDE for each in sizes)
    return keys.labels or (classes if len(classes) > 1 else None), max(sizes, default=None) if is_usable else None


def _noted(metadata: dict[str, str], key: str) -> Any:
    try:
        return yaml.safe_load(metadata.get(key, ""))
    except yaml.YAMLError:
        return None
