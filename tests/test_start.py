"""start.py with a real venv and a real pip, on scratch workbooks that need no network."""

import ast
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from test_launcher import ROOT, Finished, make_workbook, run, used_workbook, write

START = runpy.run_path(str(ROOT / "start.py"))
SCRIPTS = START["SCRIPTS"].relative_to(ROOT)
CREATING = "Tworzę środowisko"
INSTALLING = "Instaluję pakiety"


def run_start(workbook: Path, *arguments: str, cwd: Path | None = None, **variables: str) -> Finished:
    return run(sys.executable, workbook / "start.py", *arguments, cwd=cwd or workbook, **variables)


@pytest.fixture(scope="module")
def first_starts(tmp_path_factory: pytest.TempPathFactory) -> list[Finished]:
    """Two starts at once. Making an environment is slow, so most tests share this one."""
    workbook = make_workbook(tmp_path_factory.mktemp("start") / "zażółć gęślą jaźń")
    with ThreadPoolExecutor() as pool:
        return list(pool.map(run_start, [workbook, workbook]))


@pytest.fixture
def ready(first_starts: list[Finished]) -> Path:
    workbook = used_workbook(first_starts[0])
    write(workbook / "requirements.txt")
    assert used_workbook(run_start(workbook)) == workbook
    return workbook


def test_two_starts_at_once_install_once_and_both_open_the_course(first_starts: list[Finished]) -> None:
    assert [json.loads(finished.stdout)["arguments"] for finished in first_starts] == [["start"], ["start"]]
    assert sum(CREATING in finished.stderr for finished in first_starts) == 1


def test_later_start_only_passes_the_command_on(ready: Path, tmp_path: Path) -> None:
    other = make_workbook(tmp_path)
    finished = run_start(ready, "fail", "dwa słowa", cwd=other)
    assert (finished.returncode, finished.stderr) == (7, "")
    expected = {
        "workbook": str(ready),
        "arguments": ["fail", "dwa słowa"],
        "cwd": str(other),
        "prefix": str(ready / ".venv"),
        "first_on_path": str(ready / SCRIPTS),
        "chosen": None,
    }
    assert expected.items() <= json.loads(finished.stdout).items()


def test_m5_command_is_installed(ready: Path, tmp_path: Path) -> None:
    m5 = ready / SCRIPTS / "m5"
    assert used_workbook(run(m5, "nowy", cwd=tmp_path)) == ready
    assert run(m5, "sprawdz", cwd=tmp_path).returncode == 2
    assert used_workbook(run(m5, "sprawdz", cwd=make_workbook(tmp_path))) == tmp_path


def test_changed_requirements_are_installed_into_the_same_environment(ready: Path) -> None:
    write(ready / "requirements.txt", "pip\n")
    finished = run_start(ready)
    assert used_workbook(finished) == ready
    assert INSTALLING in finished.stderr
    assert CREATING not in finished.stderr


def test_failed_update_is_explained_and_keeps_the_environment(ready: Path) -> None:
    write(ready / "requirements.txt", "brak-takiego-pakietu==1\n")
    finished = run_start(ready)
    assert (finished.returncode, finished.stdout) == (2, "")
    assert "brak-takiego-pakietu" in finished.stderr
    assert "nie jest dostępny" in finished.stderr
    write(ready / "requirements.txt")
    assert run_start(ready).stderr == ""


def test_hand_made_environment_is_not_replaced(ready: Path) -> None:
    (ready / START["STATE"].relative_to(ROOT)).unlink()
    write(ready / ".venv/moje.txt")
    assert used_workbook(run_start(ready)) == ready
    assert (ready / ".venv/moje.txt").exists()


def test_test_command_runs_pytest_in_the_workbook(ready: Path, tmp_path: Path) -> None:
    (ready / "tests").mkdir()
    write(ready / "pytest.py", "import sys; print(*sys.argv[1:]); sys.exit(5)")
    finished = run_start(ready, "test", cwd=tmp_path)
    assert (finished.returncode, finished.stdout) == (5, "-n 2 --dist loadfile -m not heavy\n")
    assert INSTALLING in finished.stderr
    assert run_start(ready, "test", "-k", "start").stdout == "-k start\n"


def test_moved_workbook_gets_a_working_environment(ready: Path, tmp_path: Path) -> None:
    moved = ready.rename(tmp_path / "nowa nazwa")
    try:
        assert used_workbook(run_start(moved)) == moved
        assert used_workbook(run(moved / SCRIPTS / "m5", "sprawdz", cwd=moved)) == moved
    finally:
        moved.rename(ready)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows nie wysyła Ctrl+C do jednego procesu.")
def test_interrupted_install_ends_quietly_and_is_redone(tmp_path: Path) -> None:
    workbook = make_workbook(tmp_path)
    # A server that never answers holds pip in the middle of its work.
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(300)
        write(workbook / "requirements.txt", f"-r http://127.0.0.1:{server.getsockname()[1]}/r.txt\n")
        process = subprocess.Popen(
            [sys.executable, workbook / "start.py"],
            stderr=subprocess.PIPE,
            encoding="utf-8",
            env={**os.environ, "no_proxy": "127.0.0.1"},
            # A shell starts background jobs with Ctrl+C ignored, and children inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
        )
        with server.accept()[0]:
            process.send_signal(signal.SIGINT)
            messages = process.communicate()[1]
    assert process.returncode == 130
    assert "Przerwano" in messages
    assert "Traceback" not in messages

    write(workbook / ".venv/half-written.py")
    write(workbook / "requirements.txt")
    assert used_workbook(run_start(workbook)) == workbook
    assert not (workbook / ".venv/half-written.py").exists()


def test_students_copy_says_that_it_has_no_tests(tmp_path: Path) -> None:
    finished = run_start(make_workbook(tmp_path), "test")
    assert finished.returncode == 2
    assert "python start.py sprawdz" in finished.stderr
    assert not (tmp_path / ".venv").exists()


def test_incomplete_copy_names_the_missing_file(tmp_path: Path) -> None:
    (make_workbook(tmp_path) / "requirements.txt").unlink()
    finished = run_start(tmp_path)
    assert finished.returncode == 2
    assert f"Brakuje pliku {tmp_path / 'requirements.txt'}" in finished.stderr


def test_old_python_gets_a_message(tmp_path: Path) -> None:
    source = (make_workbook(tmp_path) / "start.py").read_text(encoding="utf-8")
    ast.parse(source, feature_version=(3, 6))
    finished = run(sys.executable, "-c", "import sys; sys.version_info = (3, 10); import start", cwd=tmp_path)
    assert finished.returncode == 2
    assert "Pythona 3.11 lub nowszego" in finished.stderr


@pytest.mark.parametrize(
    ("output", "hint"),
    [
        ("NewConnectionError(...)\nERROR: No matching distribution found for numpy", "z internetem"),
        ("connection broken by SSLError(CERTIFICATE_VERIFY_FAILED)", "PIP_CERT"),
        ("not created successfully because ensurepip is not\navailable", "python3-venv"),
        ("OSError: [Errno 28] No space left on device", "zabrakło miejsca"),
        ("this system does not have Windows Long Path support enabled", "za długa"),
        ("[WinError 32] Proces nie może uzyskać dostępu do pliku", "Zamknij JupyterLab"),
        ("something new", "usuń folder .venv"),
    ],
)
def test_failure_is_given_its_cause(output: str, hint: str) -> None:
    assert hint in START["advice"](output)


def pins(name: str) -> list[Requirement]:
    lines = (ROOT / name).read_text(encoding="utf-8").splitlines()
    return [Requirement(line) for line in lines if line and not line.startswith("#")]


def test_pins_agree_with_the_declared_ranges() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    runtime, development = pins("requirements.txt"), pins("requirements-dev.txt")
    assert {(pin.name, pin.specifier) for pin in runtime} <= {
        (pin.name, pin.specifier) for pin in development
    }
    for ranges, pinned in (
        (project["dependencies"], runtime),
        (project["optional-dependencies"]["dev"], development),
    ):
        for declared in map(Requirement, ranges):
            name = canonicalize_name(declared.name)
            versions = [str(pin.specifier).removeprefix("==") for pin in pinned if pin.name == name]
            assert versions, name
            assert all(version in declared.specifier for version in versions), name


@pytest.mark.parametrize("setting", ["target", "prefix", "root"])
def test_users_pip_settings_apply_but_send_nothing_elsewhere(ready, tmp_path, monkeypatch, setting):
    """The package is found only through the user's configuration."""
    name = f"pakiet_{setting}"
    monkeypatch.delenv("PIP_FIND_LINKS", raising=False)
    (wheels := tmp_path / "moje").mkdir()
    with zipfile.ZipFile(wheels / f"{name}-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", "")
        wheel.writestr(f"{name}-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        wheel.writestr(f"{name}-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{name}-1.dist-info/RECORD", "")
    write(
        tmp_path / "pip.conf",
        f"[global]\n{setting} = {tmp_path / 'obok'}\n[install]\nfind-links = {wheels}\n",
    )
    write(ready / "requirements.txt", name)
    assert used_workbook(run_start(ready, PIP_CONFIG_FILE=str(tmp_path / "pip.conf"))) == ready
    assert (len(list((ready / ".venv").rglob(f"{name}.py"))), (tmp_path / "obok").exists()) == (1, False)


def test_leftover_pythonpath_does_not_reach_the_workbook(ready: Path, tmp_path: Path) -> None:
    write(tmp_path / "multiprocessing.py", "raise SystemExit('obcy moduł')")
    assert used_workbook(run_start(ready, PYTHONPATH=str(tmp_path))) == ready
