"""The `m5` command, installed from the real wheel, in front of workbooks with a stand-in CLI."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
STAND_IN_CLI = """
import json, multiprocessing, os, sys
from pathlib import Path

def workbook():
    return str(Path(__file__).parents[2])

def main():
    report = {"workbook": workbook(), "arguments": sys.argv[1:], "path": sys.path[:2], "text": "żółć",
              "cwd": os.getcwd(), "prefix": sys.prefix, "first_on_path": os.get_exec_path()[0],
              "chosen": os.environ.get("M5_WORKBOOK")}
    if "spawn" in sys.argv:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            report["child"] = pool.apply(workbook)
    if "interrupt" in sys.argv:
        raise KeyboardInterrupt
    print(json.dumps(report, ensure_ascii=False))
    sys.exit(7 if "fail" in sys.argv else 0)
"""

Finished = subprocess.CompletedProcess[str]


def write(path: Path, text: str = "") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def make_workbook(folder: Path) -> Path:
    """A student's copy with the real start-up files and nothing to download."""
    for name in ("notebooks/00.ipynb", "kod/moj_m5.py", "dane/a.md", "sprawdz/warsztat/__init__.py"):
        write(folder / name)
    for name in ("requirements.txt", "requirements-dev.txt", "README.md", "CHANGELOG.md"):
        write(folder / name)
    write(folder / "sprawdz/warsztat/cli.py", STAND_IN_CLI)
    for name in ("start.py", "pyproject.toml", "sprawdz/m5_launcher.py"):
        shutil.copy(ROOT / name, folder / name)
    return folder


def run(*command: str | Path, cwd: Path, **variables: str) -> Finished:
    environment = {**os.environ, "PIP_NO_INDEX": "1", **variables}
    return subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", check=False
    )


def used_workbook(finished: Finished) -> Path:
    assert finished.returncode == 0, finished.stderr
    return Path(json.loads(finished.stdout)["workbook"])


def build_wheel(workbook: Path, *options: str) -> Path:
    finished = run(sys.executable, "-m", "build", "--no-isolation", *options, cwd=workbook)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return next((workbook / "dist").glob("*.whl"))


@pytest.fixture
def workbook(tmp_path: Path) -> Path:
    return make_workbook(tmp_path / "mój warsztat")


@pytest.fixture(scope="module")
def installed(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The launcher as it lies in site-packages, built by way of the source archive."""
    source = make_workbook(tmp_path_factory.mktemp("source"))
    for name in ("prowadzacy/a.py", "docs/a.md", "tests/a.py", "wyniki/a.json", ".venv/a.py"):
        write(source / name)
    for name in ("kod/__pycache__/a.pyc", "notebooks/.ipynb_checkpoints/a.ipynb"):
        write(source / name)
    site = tmp_path_factory.mktemp("site")
    with zipfile.ZipFile(build_wheel(source)) as wheel:
        wheel.extractall(site)
    return site / "m5_launcher.py"


def test_wheel_holds_a_whole_workbook_and_no_leftovers(installed: Path) -> None:
    bundled = installed.parent / "m5_workbook"
    assert {path.relative_to(bundled).as_posix() for path in bundled.rglob("*") if path.is_file()} == {
        *("start.py", "pyproject.toml", "requirements.txt", "requirements-dev.txt", "README.md"),
        "CHANGELOG.md",
        *("docs/a.md", "notebooks/00.ipynb", "kod/moj_m5.py", "dane/a.md", "prowadzacy/a.py"),
        *("sprawdz/m5_launcher.py", "sprawdz/warsztat/__init__.py", "sprawdz/warsztat/cli.py"),
    }


def test_wheel_builds_from_a_students_copy(workbook: Path) -> None:
    for name in (
        "kod/__pycache__/a.pyc",
        "sprawdz/__pycache__/a.pyc",
        "notebooks/.ipynb_checkpoints/a.ipynb",
    ):
        write(workbook / name)
    with zipfile.ZipFile(build_wheel(workbook, "--wheel")) as wheel:
        assert {"m5_launcher.py", "m5_workbook/sprawdz/m5_launcher.py"} <= set(wheel.namelist())
        assert not [name for name in wheel.namelist() if "/a.pyc" in name or "checkpoints" in name]
        assert b"m5 = m5_launcher:main" in wheel.read("m5_warsztat-1.0.0.dist-info/entry_points.txt")


def test_workbook_around_the_current_directory_comes_first(installed: Path, workbook: Path) -> None:
    finished = run(sys.executable, installed, "sprawdz", cwd=workbook / "notebooks")
    assert used_workbook(finished) == workbook
    assert json.loads(finished.stdout)["path"] == [str(workbook / "sprawdz"), str(workbook / "kod")]


@pytest.mark.parametrize("words", ["", "--help", "czat --help", "nowy x", "ocen x", "diagnoza --json"])
def test_some_commands_need_no_workbook(installed: Path, tmp_path: Path, words: str) -> None:
    finished = run(sys.executable, installed, *words.split(), cwd=tmp_path)
    assert used_workbook(finished) == installed.parent / "m5_workbook"


@pytest.mark.parametrize("words", ["start", "sprawdz --json", "oddaj nowy"])
def test_other_commands_ask_for_a_workbook(installed: Path, tmp_path: Path, words: str) -> None:
    finished = run(sys.executable, installed, *words.split(), cwd=tmp_path)
    assert (finished.returncode, finished.stdout) == (2, "")
    assert "m5 nowy KATALOG" in finished.stderr


@pytest.mark.parametrize("command", ["nowy", "ocen"])
def test_instructor_commands_never_run_a_students_code(installed: Path, workbook: Path, command: str) -> None:
    bundled = installed.parent / "m5_workbook"
    assert used_workbook(run(sys.executable, installed, command, cwd=workbook)) == bundled
    (workbook / "prowadzacy").mkdir()
    assert used_workbook(run(sys.executable, installed, command, cwd=workbook)) == workbook


def test_script_falls_back_on_the_workbook_it_lies_in(workbook: Path, tmp_path: Path) -> None:
    finished = run(sys.executable, workbook / "sprawdz/m5_launcher.py", "sprawdz", cwd=tmp_path)
    assert used_workbook(finished) == workbook


def test_spawned_process_gets_the_same_workbook(installed: Path, workbook: Path) -> None:
    finished = run(sys.executable, installed, "spawn", cwd=workbook)
    assert json.loads(finished.stdout)["child"] == str(workbook)


def test_output_is_utf8_whatever_the_console(installed: Path, workbook: Path) -> None:
    finished = run(sys.executable, installed, "czat", cwd=workbook, PYTHONIOENCODING="cp1252")
    assert json.loads(finished.stdout)["text"] == "żółć"


def test_ctrl_c_ends_quietly(installed: Path, workbook: Path) -> None:
    finished = run(sys.executable, installed, "interrupt", cwd=workbook)
    assert (finished.returncode, finished.stderr) == (130, "")
