"""All the checks, in the order in which they are shown."""

import os
from collections.abc import Callable
from contextlib import ExitStack

from sqlite_utils import Database

from appliance.cli.checkup import cameras, data, machine, models
from appliance.cli.checkup.finding import Finding, Findings, explained
from appliance.cli.checkup.folders import check_watched
from appliance.config.file import Config
from appliance.daemon.bench import Bench
from appliance.daemon.launch import Plan, bench_analyser, check_folders, plan_of, webhook_of
from appliance.daemon.station import check_kept_apart
from appliance.daemon.webhook import SECRET_VARIABLE
from appliance.errors import ScopesideError
from appliance.store import totals
from appliance.store.cameras import LiveSettings, load_camera
from appliance.store.database import STORAGE_ERRORS


def check_all(read_settings: Callable[[], Config]) -> Findings:
    try:
        config = read_settings()
        plan = plan_of(config)
    except ScopesideError as error:
        yield Finding("problem", "settings", str(error), "Mend this first: the other checks depend on it.")
        return
    spec, folder = plan.camera, plan.data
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
            yield from explained("settings", _check_settings(config, plan, db))
        yield from machine.check_clock(totals.last_result_at(db))
        live = load_camera(db, spec.name)[0] if spec else LiveSettings()
    yield from machine.check_port(config.web, is_in_use=is_in_use)
    yield from explained("access", machine.check_logins(config.web, folder))
    yield from explained("webhook", _check_webhook(config))
    yield from explained("camera", cameras.check_plugged_in(spec))
    yield from cameras.check_camera(spec, live.basler, is_in_use=is_in_use)


def _check_settings(config: Config, plan: Plan, db: Database) -> Findings:
    check_kept_apart(plan.data, db, simulated=plan.simulated)
    bench = Bench(bench_analyser(config, plan.data), plan.data, method_is_fixed=config.method is not None)
    check_folders(config, bench, db)
    yield Finding("ok", "settings", f"they are sound, for the assay {bench.assay.name}")


def _check_webhook(config: Config) -> Findings:
    """Nothing is sent."""
    if config.webhook and SECRET_VARIABLE not in os.environ:
        advice = "The daemon needs it. The service takes it from /etc/scopeside/secrets.env."
        yield Finding("warning", "webhook", f"{SECRET_VARIABLE} is not set here", advice)
    elif webhook := webhook_of(config):
        yield Finding("ok", "webhook", f"messages go to {webhook.receiver}")
