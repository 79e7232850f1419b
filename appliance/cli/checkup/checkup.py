"""All the checks, in the order in which they are shown."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from sqlite_utils import Database

from appliance.cli.checkup import cameras, data, machine, models
from appliance.cli.checkup.finding import Finding, Findings, explained
from appliance.cli.checkup.folders import check_watched
from appliance.config.file import Config, read_config
from appliance.config.folder import Folder
from appliance.config.toml_text import Key
from appliance.daemon.bench import Bench
from appliance.daemon.launch import bench_analyser, check_folders
from appliance.daemon.webhook import SECRET_VARIABLE, Webhook
from appliance.errors import ScopesideError
from appliance.sources.camera import parse_spec
from appliance.store import totals
from appliance.store.cameras import LiveSettings, load_camera
from appliance.store.data_folder import DataFolder
from appliance.store.database import STORAGE_ERRORS


def check_all(config_file: Path | None, watched: Sequence[Path], options: Mapping[Key, object]) -> Findings:
    try:
        config = (read_config(config_file) if config_file else Config()).overruled(dict(options))
        config = config.overruled({("folder",): tuple(Folder(path=each) for each in watched) or None})
        with config.checking("camera"):
            spec = None if config.camera is None else parse_spec(config.camera)
    except ScopesideError as error:
        yield Finding("problem", "settings", str(error), "Mend this first: the other checks depend on it.")
        return
    usual = DataFolder.default_simulated() if spec and spec.kind == "simulator" else DataFolder.default()
    folder = DataFolder(config.data) if config.data else usual
    is_in_use = data.is_in_use(folder)
    yield from explained("data", data.check_data_folder(folder))
    yield from explained("disk", data.check_disk(folder, config.storage))
    for each in config.folder:
        yield from explained("folder", check_watched(each))
    yield from models.check_shipped()
    yield from explained("models", models.check_taught(folder))
    with ExitStack() as stack:
        try:
            db = stack.enter_context(data.as_the_daemon_sees(folder))
        except (ScopesideError, *STORAGE_ERRORS) as error:
            yield Finding("problem", "database", str(error))
            db = stack.enter_context(data.empty_database())
        else:
            yield from data.check_daemon(folder, db)
            yield from explained("settings", _check_settings(config, folder, db))
        yield from machine.check_clock(totals.last_result_at(db))
        live = load_camera(db, spec.name)[0] if spec else LiveSettings()
    yield from machine.check_port(config.web, is_in_use=is_in_use)
    yield from explained("access", machine.check_logins(config.web, folder))
    yield from explained("webhook", _check_webhook(config))
    yield from explained("camera", cameras.check_plugged_in(spec))
    yield from cameras.check_camera(spec, live.basler, is_in_use=is_in_use)


def _check_settings(config: Config, folder: DataFolder, db: Database) -> Findings:
    bench = Bench(bench_analyser(config, folder), folder, method_is_fixed=config.method is not None)
    check_folders(config, bench, db)
    yield Finding("ok", "settings", f"they are sound, for the assay {bench.assay.name}")


def _check_webhook(config: Config) -> Findings:
    """Nothing is sent."""
    if not config.webhook:
        return
    if SECRET_VARIABLE not in os.environ:
        advice = "The daemon needs it. The service takes it from /etc/scopeside/secrets.env."
        yield Finding("warning", "webhook", f"{SECRET_VARIABLE} is not set here", advice)
        return
    with config.checking("webhook"):
        webhook = Webhook(config.webhook, os.fsencode(os.environ[SECRET_VARIABLE]))
    yield Finding("ok", "webhook", f"messages go to {webhook.receiver}")
