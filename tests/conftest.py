import shutil
import signal

import pytest
from hypothesis import HealthCheck, settings

from docassist.folders import FOLDERS
from helpers import Workbook, reference_run
from warsztat import paths
from warsztat.student.loader import load_reference

pytest_plugins = ["live_ollama", "browser", "model_server", "sandboxes", "website"]

# A job that a shell starts in the background inherits an ignored SIGINT, and tests of Stop send one.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The same examples in every run, and no verdict that depends on the machine's speed.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

HEAVY_FIXTURES = {"live_ollama", "downloaded", "package_downloads", "built_site"}


def pytest_itemcollected(item):
    if HEAVY_FIXTURES.intersection(item.fixturenames):
        item.add_marker("heavy")


@pytest.fixture(autouse=True)
def _own_results_folder(tmp_path, monkeypatch):
    """No test reads or writes the user's runs or cache."""
    monkeypatch.setattr(FOLDERS, "runs", tmp_path / "wyniki")
    monkeypatch.setenv("M5_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def m():
    return load_reference()


@pytest.fixture
def run(m):
    return reference_run(m)


@pytest.fixture(scope="session")
def pilot_results(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(FOLDERS, "runs", tmp_path_factory.mktemp("pilot"))
        return reference_run(load_reference()).by_case


@pytest.fixture
def workbook(tmp_path):
    """An untouched copy, under a path with a space and Polish letters."""
    root = tmp_path / "mój warsztat"
    for name in ("notebooks", "kod", "sprawdz", "dane", "prowadzacy"):
        shutil.copytree(
            paths.WORKBOOK / name, root / name, ignore=shutil.ignore_patterns(".ipynb_checkpoints")
        )
    shutil.copy(root / "dane/moj_m5.szablon", root / "kod/moj_m5.py")
    shutil.copy(root / "dane/moje_dodatki.szablon", root / "kod/moje_dodatki.py")
    return Workbook(root)


@pytest.fixture
def source(workbook):
    """A copy that further copies and packages can be made from."""
    shutil.copytree(paths.WORKBOOK / "docs", workbook.root / "docs")
    for name in (
        "start.py",
        "pyproject.toml",
        "README.md",
        "CHANGELOG.md",
        "requirements.txt",
        "requirements-dev.txt",
    ):
        shutil.copy(paths.WORKBOOK / name, workbook.root)
    return workbook


@pytest.fixture
def out(tmp_path):
    """Where a class is graded into."""
    return tmp_path / "oceny"
