"""What students and instructors have from release 1.0 works on today's code.

tests/samples/v1/warsztat.zip holds its student's file, solution and notebooks; interfejs.json, its names and flags.
"""

import importlib
import inspect
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from helpers import STUDENT, module_with, reference_run, solution_of
from test_notebooks import fill_in
from warsztat.checks.runner import check_stage
from warsztat.cli.parser import build_parser
from warsztat.student.loader import TEMPLATE_FILE, load_module

SAMPLES = Path(__file__).parent / "samples/v1"
INTERFACE = json.loads((SAMPLES / "interfejs.json").read_bytes())
with zipfile.ZipFile(SAMPLES / "warsztat.zip") as archive:
    FILE = archive.read("kod/moj_m5.py").decode("utf-8")
    SOLUTION = archive.read("prowadzacy/rozwiazania/wzorzec.py").decode("utf-8")
    NOTEBOOKS = [Path(name).name for name in archive.namelist() if name.startswith("notebooks/R")]


def released(addition=""):
    return load_module(TEMPLATE_FILE, f"{FILE}\n\n{addition}".encode())


@pytest.fixture
def upgraded(workbook):
    """Today's code and data around the files that a student already had."""
    shutil.unpack_archive(SAMPLES / "warsztat.zip", workbook.root)
    workbook.student_file.write_text(f"{FILE}\n\n{solution_of(6, source=SOLUTION)}", "utf-8")
    return workbook


@pytest.mark.parametrize("path", INTERFACE["names"])
def test_names_and_their_parameters_stay(path):
    module = module_with("") if path == "moj_m5" else importlib.import_module(path)
    for name, parameters in INTERFACE["names"][path].items():
        value = getattr(module, name)
        if parameters is not None:
            today = inspect.signature(value).parameters
            assert [each for each in today if each in parameters] == parameters, name
            assert all(
                today[new].default is not inspect.Parameter.empty for new in today.keys() - set(parameters)
            ), name


def test_commands_and_flags_stay():
    commands = build_parser()._subparsers._group_actions[0].choices
    for name, flags in INTERFACE["commands"].items():
        assert set(flags) <= {
            flag for each in commands[name]._actions for flag in each.option_strings or [each.dest]
        }


@pytest.mark.parametrize("stage", range(1, 8))
def test_file_and_solution_pass_and_end_as_todays_do(m, stage):
    assert check_stage(released(), stage).state == ("unwritten" if stage == 6 else "ready")
    assert check_stage(released(SOLUTION), stage).state == "passed"
    old, new = (reference_run(module, stage=stage).results for module in (released(SOLUTION), m))
    assert [(r["status"], r["reason"], r["answer"]) for r in old] == [
        (r["status"], r["reason"], r["answer"]) for r in new
    ]


def test_file_gets_the_examples_on_a_live_model(server):
    run = reference_run(released(solution_of(6, source=SOLUTION)), **server.options())
    assert run.results[0]["status"] == "answered"
    assert "assistant" in [message["role"] for message in server.requests[0]["messages"]]


@pytest.mark.parametrize(
    "name", ["00_start.ipynb", *(each for each in NOTEBOOKS if each != "R6_integracja.ipynb")]
)
def test_notebook_runs_to_its_end(upgraded, name):
    outputs = "".join(upgraded.execute(name).values())
    assert outputs
    assert "Traceback" not in outputs


def test_notebook_reaches_a_submission_that_the_released_rubric_grades(upgraded):
    assert "są kompletne" in upgraded.execute("R6_integracja.ipynb", fill_in)["save"]
    [package] = upgraded.runs[0].glob("*.zip")
    done = upgraded.m5("ocen", package, "--wynik", "oceny", "--rubryka", SAMPLES / "rubryka.toml", "--json")
    [grade] = json.loads(done.stdout)["students"]
    assert (grade["student"], grade["points"], grade["flags"]) == (STUDENT, 17.75, [])


def test_grading_notebook_runs(upgraded):
    shutil.copy(upgraded.root / "prowadzacy/ocenianie.ipynb", upgraded.root / "notebooks")
    assert "Traceback" not in "".join(upgraded.execute("ocenianie.ipynb").values())
