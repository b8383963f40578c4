"""R8 to R10: their checks, their place in the hand-in, and adding them to an older copy."""

import json
import shutil
import tomllib
import zipfile
from pathlib import Path

import pytest

from classroom import grade_class, lay_out, moodle, submit, unzipped, zipped
from helpers import EXTRAS_SOLUTION, STUDENT, Workbook, extras_source, extras_with, solution_of
from test_points import verdicts
from warsztat import paths
from warsztat.checks.registry import checks_of, hints_for
from warsztat.checks.runner import check_function, check_stage
from warsztat.course.description import EXTRAS
from warsztat.grading.stages import CHECKED_EXTRAS
from warsztat.student.extras import EXTRAS_REFERENCE

WRONG = [
    (stage, wrong)
    for stage in EXTRAS
    for wrong in tomllib.loads((paths.WORKBOOK / f"prowadzacy/bledne/r{stage}.toml").read_text("utf-8"))[
        "wrong"
    ]
]
RIGHT = sorted(EXTRAS_REFERENCE.parent.glob("*.py"))


@pytest.mark.parametrize(
    ("stage", "wrong"), WRONG, ids=[f"R{stage} {wrong['name']}" for stage, wrong in WRONG]
)
def test_wrong_solution_is_told_its_mistake(stage, wrong):
    assert EXTRAS_SOLUTION.count(wrong["old"]) == 1
    report = check_stage(extras_with(EXTRAS_SOLUTION.replace(wrong["old"], wrong["new"])), stage)
    assert report.state == "failed"
    assert {check.name: check.mistake for check in checks_of(stage)}[wrong["check"]] in str(report)
    assert "kod/moje_dodatki.py" in report.failures[0].place


@pytest.mark.parametrize("stage", EXTRAS)
@pytest.mark.parametrize("path", RIGHT, ids=lambda path: path.stem)
def test_right_solution_passes_also_on_replay(path, stage):
    module = extras_with(path.read_text("utf-8"))
    assert check_stage(module, stage).state == "passed"
    if stage in CHECKED_EXTRAS:
        assert set(verdicts(module, stage).values()) == {(True, True)}


@pytest.mark.parametrize("stage", EXTRAS.values(), ids=lambda stage: stage.name)
def test_shipped_file_and_hints(stage):
    module = extras_with("")
    assert check_stage(module, stage.number).is_skipped
    assert {check.function for check in checks_of(stage.number)} == set(stage.functions)
    for function in stage.functions:
        assert check_function(module, function).state == "unwritten"
        assert len(set(hints_for(function))) == 3


def test_untouched_stage_fails_only_when_asked_for(workbook):
    workbook.solve()
    assert workbook.m5("sprawdz").returncode == 0
    assert workbook.m5("sprawdz", "R8").returncode == 1
    assert workbook.m5("sprawdz", "R8", "R9", "R10", "--wzorzec").returncode == 0
    workbook.solve_extras("def tool_message(call, result):\n    return {}\n")
    done = workbook.m5("sprawdz", "--json")
    assert done.returncode == 1
    states = {each["stage"]: each["state"] for each in json.loads(done.stdout)["stages"]}
    assert (states["R6"], states["R10"], "R8" in states) == ("passed", "failed", False)


@pytest.mark.parametrize("content", [None, "def (:"], ids=["missing", "broken"])
def test_second_file_never_stops_the_main_stage(workbook, content):
    workbook.solve().extras_file.unlink()
    if content:
        workbook.extras_file.write_text(content, "utf-8")
    assert workbook.m5("sprawdz", "R6").returncode == 0
    asked = workbook.m5("sprawdz", "R9")
    assert asked.returncode == 1
    assert "moje_dodatki.py" in asked.stdout
    assert "Traceback" not in asked.stdout + asked.stderr
    shown = workbook.execute("00_start.ipynb")["progress"]
    assert "Twój kod przechodzi" in shown


def test_second_file_is_packed_only_when_edited(workbook):
    run = submit(STUDENT).parent

    def packed():
        assert workbook.m5("oddaj", run, "--student", STUDENT).returncode == 0
        return unzipped(next(run.glob("*.zip"))).get("moje_dodatki.py")

    assert packed() is None
    workbook.solve_extras()
    assert packed() == workbook.extras_file.read_bytes()


def test_extra_stages_earn_what_the_rubric_gives_and_cost_nothing(tmp_path):
    files = {
        "Cały Kurs": extras_source(EXTRAS_SOLUTION),
        "Jeden Błąd": extras_source(EXTRAS_SOLUTION.replace("1 / place", "1 / (place + 1)", 1)),
        "Zepsuty Plik": "def (:",
        "Bez Dodatków": None,
    }
    entries = {
        moodle(name, number): zipped(unzipped(submit(name)) | ({"moje_dodatki.py": code} if code else {}))
        for number, (name, code) in enumerate(files.items(), 1)
    }
    folder, rubric = lay_out(tmp_path / "prace", entries), tmp_path / "rubryka.toml"

    def graded(**options):
        result = grade_class(folder, tmp_path / "oceny", **options).folder / "oceny.json"
        return {each["student"]: each for each in json.loads(result.read_bytes())["students"]}

    plain = graded()
    assert {each["points"] for each in plain.values()} == {20}
    assert [name for name, each in plain.items() if "extras_do_not_load" in each["flags"]] == ["Zepsuty Plik"]
    rubric.write_text("[punkty]\nr6 = 4\nr8 = 2\nr10 = 1\n", "utf-8")
    points = {name: each["points"] for name, each in graded(rubric=rubric).items()}
    assert points["Cały Kurs"] - points["Bez Dodatków"] == 3
    assert points["Zepsuty Plik"] == points["Bez Dodatków"] < points["Jeden Błąd"] < points["Cały Kurs"]


def test_older_copy_gains_the_stages_and_keeps_the_students_work(tmp_path):
    old = Workbook(tmp_path / "stary warsztat")
    with zipfile.ZipFile(Path(__file__).parent / "samples/1f644fa/warsztat.zip") as archive:
        archive.extractall(old.root, [name for name in archive.namelist() if "prowadzacy" not in name])
    shutil.copytree(paths.DOCUMENTS, old.root / "dane/dokumenty")
    with old.student_file.open("a", encoding="utf-8") as file:
        file.write(f"\n\n{solution_of(6)}")
    lay_out(
        old.root, {"wyniki/próba/szkic.json": b"{}", "notatki.txt": b"moje", "sprawdz/stary.py": b"x = 1"}
    )
    own = {
        path: path.read_bytes() for path in old.root.rglob("*") if path.is_file() and path.name != "stary.py"
    }

    assert Workbook(paths.WORKBOOK).m5("aktualizuj", old.root).returncode == 0
    assert {path: path.read_bytes() for path in own} == own
    assert [path.read_bytes() for path in old.root.glob("przed_aktualizacja_*/sprawdz/stary.py")] == [
        b"x = 1"
    ]
    assert not (old.root / "prowadzacy").exists()
    assert all((old.root / "notebooks" / stage.notebook).is_file() for stage in EXTRAS.values())
    assert (old.m5("sprawdz").returncode, old.m5("sprawdz", "R8").returncode) == (0, 1)

    old.solve_extras()
    assert Workbook(paths.WORKBOOK).m5("aktualizuj", old.root).returncode == 0
    assert old.m5("sprawdz", "R8").returncode == 0
    assert len(list(old.root.glob("przed_aktualizacja_*"))) == 1


def test_update_refuses_what_is_no_older_copy(workbook, tmp_path):
    for target, cause in ((workbook.root, "ten sam warsztat"), (tmp_path, "nie ma warsztatu")):
        done = workbook.m5("aktualizuj", target)
        assert (done.returncode, cause in done.stderr) == (2, True)


def test_flood_of_output_names_the_second_file():
    module = extras_with("def tool_message(call, result):\n    while True: print('x' * 9999)\n")
    report = str(check_function(module, "tool_message"))
    assert "Usuń print() z pętli. (kod/moje_dodatki.py, wiersz" in report
    assert "moj_m5.py" not in report
