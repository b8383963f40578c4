"""The workbook on Windows CPython under Wine, from `start.py` to grades.

It installs everything again, so it runs only when named, with M5_TEST_WINE set to the folder that `.ci/wine` filled.
"""

import json
import os
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest

from helpers import STUDENT, Workbook, solution_of
from test_notebooks import fill_in
from warsztat.workbook.copies import write_workbook

RUN_NOTEBOOK = """
import sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], 4)
nbclient.execute(notebook, cwd="notebooks", timeout=300, startup_timeout=300)
nbformat.write(notebook, sys.argv[1])
"""


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


@dataclass
class Windows:
    tools: Path
    workbook: Workbook

    def run(self, python, *arguments):
        env = {name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "PYTHON"))}
        env |= {
            "WINEPREFIX": str(self.tools / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "winedbg.exe=d;ucrtbase=n,b;mscoree=;mshtml=",  # numpy needs the native ucrtbase
            "WINEPATH": windows_path(self.tools / "python/Library/bin"),
            "LANG": "C.UTF-8",
            "LC_ALL": "C.UTF-8",
            "PIP_NO_INDEX": "1",
            "PIP_NO_COMPILE": "0",  # pip reads this as compile=0
            "PIP_FIND_LINKS": windows_path(self.tools / "wheels"),
        }
        # Pipes: Windows Python cannot start on Wine 8 with its output sent to a file.
        done = subprocess.run(
            ["wine", python, *arguments],
            cwd=self.workbook.root,
            env=env,
            input=b"",
            capture_output=True,
            timeout=900,
            check=False,
        )
        return done.returncode, done.stdout.decode("utf-8"), done.stderr.decode("utf-8", "replace")

    def start(self, *arguments, expect=0):
        code, out, err = self.run(self.tools / "python/python.exe", "start.py", *arguments)
        assert code == expect, out + err
        return out

    def python(self, *arguments):
        code, out, err = self.run(self.workbook.root / ".venv/Scripts/python.exe", *arguments)
        assert code == 0, out + err
        return out


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    if not (tools := os.environ.get("M5_TEST_WINE")):
        pytest.fail("Ten test wymaga Wine: uruchom .ci/wine KATALOG i wskaż go w M5_TEST_WINE.")
    root = write_workbook(tmp_path_factory.mktemp("wine") / "Żółć moje", for_instructor=True)
    machine = Windows(Path(tools), Workbook(root))
    assert "jeszcze nie napisano" in machine.start("sprawdz", "R6", expect=1)  # installs everything first
    return machine


def test_it_is_windows_with_its_own_default_encoding(windows):
    assert windows.python("-c", "import locale, sys; print(sys.platform, locale.getencoding())").split() == [
        "win32",
        "cp1252",
    ]


def test_checker_passes_the_solution_and_stops_an_endless_loop(windows):
    assert json.loads(windows.start("sprawdz", "--wzorzec", "--json"))["passed"]
    windows.workbook.solve("def get_recent_history(history, max_turns=3):\n    while True:\n        pass")
    assert "zbyt długo" in windows.start("sprawdz", "R2", expect=1)


def test_save_waits_for_a_file_that_another_program_holds(windows):
    program = """
import sys, threading; sys.path.insert(0, "kod")
from pathlib import Path
from docassist.files import write_atomically
path = write_atomically(Path("szkic.txt"), b"stary")
threading.Timer(0.3, path.open("rb").close).start()
print(write_atomically(path, b"nowy").read_text("utf-8"))
"""
    assert windows.python("-c", program).strip() == "nowy"


def test_scenarios_notebook_hand_in_and_grading(windows):
    workbook = windows.workbook.solve(solution_of(6))
    assert json.loads(windows.start("scenariusze", "--student", STUDENT, "--json"))["complete"]

    path = workbook.root / "notebooks/R6_integracja.ipynb"
    notebook = nbformat.read(path, 4)
    fill_in({cell.id: cell for cell in notebook.cells})
    nbformat.write(notebook, path)
    windows.python("-c", RUN_NOTEBOOK, f"notebooks/{path.name}")
    assert "są kompletne" in path.read_text("utf-8")

    [run] = workbook.runs
    assert "Żółć moje" in json.loads(windows.start("oddaj", run.name, "--json"))["zip"]
    [package] = run.glob("*.zip")
    assert path.name in zipfile.ZipFile(package).namelist()
    # Deno cannot start under Wine 8: its engine fails to reserve memory.
    graded = windows.start("ocen", windows_path(package), "--wynik", "oceny", "--bez-izolacji", "--json")
    [grade] = json.loads(graded)["students"]
    assert (grade["student"], grade["failed_checks"], grade["flags"]) == (STUDENT, {"R6": []}, [])
