"""What all tests share."""

import importlib.util
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

import appliance  # noqa: F401 - turns onnxruntime's telemetry off before any test can import it
from appliance.cli.main import app
from tests.patience import PATIENT

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
    database=None,
    max_examples=50,
)
settings.load_profile("seeded")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--require-browser", action="store_true", help="stop, rather than skip the browser's tests")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("require_browser") and not (
        shutil.which("chromium-headless-shell") and importlib.util.find_spec("playwright")
    ):
        raise pytest.UsageError("the browser's tests need chromium-headless-shell on the PATH, and playwright")


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """The assays' files are many and short, so with them last no process is left to finish alone."""
    items.sort(key=lambda item: item.nodeid.startswith("tests/assays/"))


@pytest.fixture(scope="session", autouse=True)
def patient() -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        for name, seconds in PATIENT.items():
            patch.setattr(name, seconds)
        yield


@pytest.fixture
def midday() -> Iterator[None]:
    """A time zone in which no day ends during the test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", f"NOON{time.gmtime().tm_hour - 12:+}")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture(scope="session")
def shared_data() -> Path:
    """The public image sets, which are no part of the repository."""
    if not SHARED_DATA.is_dir():
        pytest.skip("no ../shared/data beside the checkout")
    return SHARED_DATA


@pytest.fixture
def spots_installed(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> None:
    """Installs the assays in tests/spots.py and tests/tiles.py as another package would: through the entry point."""
    package = tmp_path_factory.mktemp("site") / "spots-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: spots\nVersion: 1\n")
    (package / "entry_points.txt").write_text(
        "[scopeside.assays]\nspots = tests.spots:SPOTS\ntiles = tests.tiles:TILES\n"
    )
    monkeypatch.syspath_prepend(package.parent)


@pytest.fixture
def scopeside(spots_installed: None) -> Callable:
    """Runs the command in this process."""
    return lambda *arguments: CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)
