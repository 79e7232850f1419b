"""From the settings to the daemon's parts. What is wrong in them is told with its key and line."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import cv2
from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.assays.registry import load_assay
from appliance.config.file import DEFAULT_ASSAY, Config, nearest
from appliance.config.folder import Analysis
from appliance.config.toml_text import Key
from appliance.daemon.bench import Bench
from appliance.daemon.station import Station
from appliance.daemon.webhook import SECRET_VARIABLE, Webhook
from appliance.errors import UsageError
from appliance.pipeline import Analyser
from appliance.sources.camera import CameraSpec, parse_spec
from appliance.sources.folder import FolderSource, Patience
from appliance.sources.naming import SamplePattern
from appliance.sources.roots import look_at
from appliance.store import protocols
from appliance.store.data_folder import DataFolder
from appliance.teach.rehearsal.editions import with_editions
from appliance.vision.network import run_networks_on


class Plan(NamedTuple):
    camera: CameraSpec | None
    simulated: bool
    data: DataFolder


def plan_of(config: Config) -> Plan:
    with config.checking("camera"):
        camera = None if config.camera is None else parse_spec(config.camera)
        simulated = camera is not None and camera.kind == "simulator"
        if simulated and config.folder:
            raise UsageError(
                "simulated results are kept apart, so the simulator does not go with --watch or a [[folder]]"
            )
    with config.checking("always_analyse"):
        if config.always_analyse and camera is None:
            raise UsageError("--always-analyse needs a --camera")
    usual = DataFolder.default_simulated() if simulated else DataFolder.default()
    return Plan(camera, simulated, DataFolder(config.data) if config.data else usual)


def webhook_of(config: Config) -> Webhook | None:
    with config.checking("webhook"):
        return Webhook(config.webhook, os.fsencode(os.environ.get(SECRET_VARIABLE, ""))) if config.webhook else None


def bench_analyser(config: Config, data: DataFolder) -> Analyser:
    """It also applies `[compute]`, which must come first."""
    with config.checking("compute", "provider"):
        run_networks_on(config.compute)
    cv2.setNumThreads(1)  # its idle threads spin, on cores that other pictures need
    with config.checking("assay"):
        assay = with_editions(load_assay(config.assay or DEFAULT_ASSAY), data)
    _check_analysis(config, (), config, assay)
    with config.checking("settings"):
        settings = assay.parse_settings(config.settings)
    return Analyser(assay, config.method, settings, config.um_per_px)


def check_folders(config: Config, bench: Bench, db: Database) -> list[Path]:
    """Gives their resolved paths."""
    looks = look_at([each.path for each in config.folder])
    for index, (folder, look) in enumerate(zip(config.folder, looks, strict=True)):
        key = ("folder", index)
        with config.checking(*key, "path"):
            if look.is_file:
                raise UsageError(f"only a folder can be watched, and {folder.path} is a file")
            if look.path in (each.path for each in looks[:index]):
                raise UsageError(f"the folder {look.path} is watched twice")
            if look.path.is_relative_to(bench.folder.images.resolve()):
                raise UsageError(f"{folder.path} holds Scopeside's own copies, and cannot be watched")
        with config.checking(*key, "sample_pattern"):
            SamplePattern(folder.sample_pattern)
        with config.checking(*key, "protocol"):
            assay = _protocol(db, folder.protocol).assay if folder.protocol else None
        with config.checking(*key, "assay"):
            if assay and folder.assay not in (None, assay):
                raise UsageError(f"the protocol {folder.protocol!r} is of the assay {assay}")
            declared = bench.assay_named(assay or folder.assay or bench.assay.name)
        _check_analysis(config, key, folder, declared)
        with config.checking(*key, "settings"):
            if folder.settings:
                bench.recipe_of(db, folder)
    return [each.path for each in looks]


def folder_sources(config: Config, station: Station, patience: Patience | None = None) -> list[FolderSource]:
    with station.reading() as db:
        roots = check_folders(config, station.bench, db)
    taken, images = station.taken_files(), station.folder.images
    return [
        FolderSource(folder, taken, images, patience, neighbours=[each for each in roots if each != root])
        for folder, root in zip(config.folder, roots, strict=True)
    ]


def _protocol(db: Database, name: str) -> protocols.Protocol:
    saved = {each.name: each for each in protocols.protocols(db)}
    if name not in saved:
        near = nearest(name, saved)
        cure = f"did you mean {near!r}?" if near else "start without this key, and save it on the page first"
        raise UsageError(f"there is no protocol {name!r}; {cure}")
    return saved[name]


def _check_analysis(config: Config, key: Key, given: Analysis, assay: Assay[Any]) -> None:
    with config.checking(*key, "method"):
        assay.method(given.method or assay.default_method)
    for name, value in given.settings.items():
        with config.checking(*key, "settings", name):
            _check_setting(assay, name, value)


def _check_setting(assay: Assay[Any], name: str, value: object) -> None:
    known = assay.settings.model_fields
    if name not in known and name in Config.model_fields:
        raise UsageError("this is no setting of the assay; it belongs above the table of settings")
    if name not in known and (near := nearest(name, known)):
        raise UsageError(f"{assay.name} has no setting {name!r}; did you mean {near}?")
    parsed = assay.parse_settings({name: value})
    if isinstance(value, bool) and not isinstance(getattr(parsed, name), bool):
        raise UsageError(f"{name} does not take true or false")
