"""What students and instructors have from each release works on today's code.

Each folder of tests/samples has that release's student files, solutions and notebooks in warsztat.zip, and its flags in
polecenia.json. public_names.json lists the names that those files, or the docs, use.
"""

import importlib
import inspect
import json
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest

from helpers import STUDENT, module_with, reference_run, solution_of
from test_notebooks import fill_in
from warsztat.checks.runner import check_stage
from warsztat.cli.parser import build_parser
from warsztat.student.extras import EXTRAS_TEMPLATE
from warsztat.student.loader import TEMPLATE_FILE, load_module

SAMPLES = Path(__file__).parent / "samples"
RELEASES = ["1f644fa", "94748d1"]
NAMES = json.loads((SAMPLES / "public_names.json").read_bytes())
R6 = "R6_integracja.ipynb"


def file_of(release, name):
    return zipfile.Path(SAMPLES / release / "warsztat.zip", name).read_text(encoding="utf-8")


def solution(release, *stages):
    source = file_of(release, "prowadzacy/rozwiazania/wzorzec.py")
    return solution_of(*stages, source=source) if stages else source


def released(release, addition=""):
    return load_module(TEMPLATE_FILE, f"{file_of(release, 'kod/moj_m5.py')}\n\n{addition}".encode())


def solved_extras(release):
    parts = ("kod/moje_dodatki.py", "prowadzacy/rozwiazania/dodatki/wzorzec.py")
    return "\n\n".join(file_of(release, name) for name in parts)


def notebooks_of(release):
    return sorted(
        each.name for each in zipfile.Path(SAMPLES / release / "warsztat.zip", "notebooks/").iterdir()
    )


def upgraded(workbook, release):
    """Today's code and data around the files that a student already had."""
    with zipfile.ZipFile(SAMPLES / release / "warsztat.zip") as archive:
        archive.extractall(
            workbook.root, [name for name in archive.namelist() if not name.startswith("dane")]
        )
    workbook.student_file.write_text(
        f"{file_of(release, 'kod/moj_m5.py')}\n\n{solution(release, 6)}", "utf-8"
    )
    if release != "1f644fa":
        workbook.extras_file.write_text(solved_extras(release), "utf-8")
    return workbook


@pytest.mark.parametrize("path", NAMES)
def test_names_and_their_parameters_stay(path):
    module = module_with("") if path == "moj_m5" else importlib.import_module(path)
    for name, parameters in NAMES[path].items():
        value = getattr(module, name)
        if parameters is not None:
            today = inspect.signature(value).parameters
            assert [each for each in today if each in parameters] == parameters, name
            assert all(
                today[new].default is not inspect.Parameter.empty for new in today.keys() - set(parameters)
            ), name


@pytest.mark.parametrize("release", RELEASES)
def test_commands_and_flags_stay(release):
    commands = build_parser()._subparsers._group_actions[0].choices
    for name, flags in json.loads((SAMPLES / release / "polecenia.json").read_bytes()).items():
        assert set(flags) <= {
            flag for each in commands[name]._actions for flag in each.option_strings or [each.dest]
        }


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("stage", range(1, 8))
def test_file_and_solution_pass_and_end_as_todays_do(m, release, stage):
    solved = released(release, solution(release))
    assert check_stage(released(release), stage).state == ("unwritten" if stage == 6 else "ready")
    assert check_stage(solved, stage).state == "passed"
    old, new = (reference_run(module, stage=stage).results for module in (solved, m))
    assert [(r["status"], r["reason"], r["answer"]) for r in old] == [
        (r["status"], r["reason"], r["answer"]) for r in new
    ]


@pytest.mark.parametrize("stage", [8, 9, 10])
def test_second_file_and_its_solution_pass(stage):
    untouched, solved = file_of("94748d1", "kod/moje_dodatki.py"), solved_extras("94748d1")
    assert check_stage(load_module(EXTRAS_TEMPLATE, untouched.encode()), stage).state == "unwritten"
    assert check_stage(load_module(EXTRAS_TEMPLATE, solved.encode()), stage).state == "passed"


@pytest.mark.parametrize("release", RELEASES)
def test_file_gets_the_examples_on_a_live_model(server, release):
    run = reference_run(released(release, solution(release, 6)), **server.options())
    assert run.results[0]["status"] == "answered"
    assert "assistant" in [message["role"] for message in server.requests[0]["messages"]]


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("release", "name"), [(each, name) for each in RELEASES for name in notebooks_of(each) if name != R6]
)
def test_notebook_runs_to_its_end(workbook, release, name):
    outputs = "".join(upgraded(workbook, release).execute(name).values())
    assert outputs
    assert "Traceback" not in outputs


@pytest.mark.parametrize("release", RELEASES)
def test_notebooks_reach_a_submission_and_grade_it(workbook, release):
    assert "są kompletne" in upgraded(workbook, release).execute(R6, fill_in)["save"]
    [package] = workbook.runs[0].glob("*.zip")
    (workbook.root / "prace").mkdir()
    shutil.copy(package, workbook.root / "prace")
    assert "Traceback" not in "".join(workbook.execute("../prowadzacy/ocenianie.ipynb").values())
    [grade] = json.loads((workbook.root / "wyniki/oceny/oceny.json").read_bytes())["students"]
    assert (grade["student"], grade["failed_checks"]["R6"]) == (STUDENT, [])


# From the README and the guides of 94748d1, in an order in which each has what it needs. None needs a live model.
DOCUMENTED = """
sprawdz R6
podpowiedz build_tool_call 2
scenariusze --student "Ola Dawna"
scenariusze --student "Ola Dawna" --checkpoint smollm3
porownaj {first} {second}
czat --tryb offline --dokumenty dane/dokumenty
diagnoza
kalibracja --tryb offline --metoda reguly
zagadki
nagraj --wzorzec --tryb offline --wynik dane/checkpointy/klasa.json --zastap
scenariusze --wzorzec
ocen {sample}/pobrane.zip --wynik oceny --moodle {sample}/arkusz.csv --rubryka {sample}/rubryka.toml
ocen --wynik oceny --usos {sample}/protokol.csv --usos-ocena "Mój termin" --usos-kodowanie cp1250
ocen --wynik oceny --lista {sample}/lista.csv --kolumna-czas Wysłano
nowy ../moja-kopia --prowadzacy
nowy ../warsztat-m5
aktualizuj ../warsztat-m5
"""


@pytest.mark.heavy
def test_documented_commands_work(source, tmp_path):
    shutil.unpack_archive(SAMPLES / "94748d1/grupa.zip", tmp_path / "grupa")
    workbook = upgraded(source, "94748d1")
    assert workbook.m5("kurs").returncode == 0
    shutil.unpack_archive(SAMPLES / "94748d1/zagadki.zip", workbook.root)
    for line in DOCUMENTED.strip().splitlines():
        places = dict(zip(("first", "second"), workbook.runs, strict=False), sample=tmp_path / "grupa")
        done = workbook.m5(*(word.format(**places) for word in shlex.split(line)), typed="/koniec\n")
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
