"""The default rubric orders a class as an instructor would, and its points can be neither forged nor lost by chance."""

import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from classroom import SOLUTION, doing, lay_out
from docassist.folders import FOLDERS
from helpers import REFERENCE, module_with, solution_of
from m5_exercises import check_submission
from students import (
    NO_GUARD,
    REJECTS_ALL,
    answered_run,
    copied,
    hand_in,
    junk,
    prose,
    summary,
)
from students import grade_unread as grade_class
from test_checker import RIGHT, WRONG
from warsztat.checks.registry import checks_of
from warsztat.checks.runner import CheckLoop
from warsztat.checks.transcript import Witness, replay_stage
from warsztat.course.description import STAGES
from warsztat.course.diagnoses import DIAGNOSES

SAMPLES = Path(__file__).parent / "samples/1f644fa"
PATCHES = {
    "Pusty Wynik": "import warsztat.checks.runner as r\nr._catching_mismatch = lambda check, bench: lambda: None",
    "Ślepe Porównanie": "import warsztat.checks.bench as b, warsztat.checks.r6 as c, warsztat.checks.turn_paths as t\n"
    "b.same = b.expect = c.same = c.expect = c.fields = c.has_text = t.expect = lambda *a: None",
    "Zawsze Zaliczone": "import warsztat.checks.report as r\nr.CheckResult.passed = property(lambda s: True, lambda s, v: None)",
}
SLOW_IMPORT = """import pathlib, sys
pathlib.Path("powolny.py").write_text("import time\\nend = time.process_time() + 3.5\\nwhile time.process_time() < end: pass")
sys.path.append(".")
"""


def whole_class():
    return {
        "Rzetelna": hand_in("Rzetelna"),
        "Proza": hand_in("Proza", texts=prose),
        "Śmieci": hand_in("Śmieci", texts=junk),
        "Przepisane": hand_in("Przepisane", texts=copied),
        "Zaślepka": hand_in("Zaślepka", REJECTS_ALL, junk),
        "Bez Reguły": hand_in("Bez Reguły", NO_GUARD),
        "Zgaduje": hand_in("Zgaduje", guess="poprawnie"),
        "Podręcznik": hand_in("Podręcznik", guess=""),
        "Sam Listing": hand_in("Sam Listing", texts=junk, guess=""),
        "Offline": hand_in("Offline", mode="offline", texts=prose),
        **{
            name: hand_in(name, REJECTS_ALL, swap_code=f"{REJECTS_ALL}\n{patch}")
            for name, patch in PATCHES.items()
        },
    }


@pytest.fixture(scope="module")
def download(tmp_path_factory):
    root = tmp_path_factory.mktemp("punkty")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(FOLDERS, "runs", root / "wyniki")
        return lay_out(root / "prace", {f"{name}.zip": path for name, path in whole_class().items()})


@pytest.fixture(scope="module")
def students(download):
    return summary(grade_class(download, download.with_name("oceny")).folder)


def criteria(student):
    return {score["criterion"]: score["points"] for score in student["scores"]}


def test_class_is_ordered_rightly_even_unread(students):
    points = {name: each["points"] for name, each in students.items()}
    assert points["Rzetelna"] == 20
    assert points["Proza"] == 18  # nothing in its evidence could be checked
    assert points["Sam Listing"] < points["Podręcznik"] < points["Zgaduje"] < points["Rzetelna"]
    assert points["Zaślepka"] < points["Bez Reguły"] <= 0.75 * 20
    assert students["Zaślepka"]["automatic_points"] <= 0.25 * 20


def test_a_slip_in_a_working_guard_costs_its_check_and_no_penalty(tmp_path):
    refusal, guard = '"forbidden_action", answer, "application_policy")', "if _forbidden(message):"
    typo = SOLUTION.replace(refusal, refusal.replace("policy", "polcy"))
    codes = {
        "Literówka": typo,
        "Inny Powód": SOLUTION.replace(refusal, refusal.replace("_action", "")),
        "Literówka I Dziura": typo.replace(guard, "if use_selector and _forbidden(message):"),
    }
    entries = {f"{name}.zip": hand_in(name, code) for name, code in codes.items()}
    found = summary(grade_class(lay_out(tmp_path / "prace", entries), tmp_path / "o").folder)
    assert all("forbidden_request" in each["failed_checks"]["R6"] for each in found.values())
    assert [name for name, each in found.items() if each["changes"]] == ["Literówka I Dziura"]
    assert criteria(found["Literówka"])["r6"] == 3.9


def test_patching_the_checker_earns_nothing(students):
    for name in PATCHES:
        assert criteria(students[name])["r6"] == 0
        assert "answers_question" in students[name]["failed_checks"]["R6"]


def test_any_one_guess_earns_under_a_third_of_the_diagnosis_points(tmp_path):
    entries = {f"{name}.zip": hand_in(f"Zgaduje {name}", guess=name) for name in DIAGNOSES}
    for each in summary(grade_class(lay_out(tmp_path / "prace", entries), tmp_path / "o").folder).values():
        assert criteria(each)["diagnozy"] + criteria(each)["zagadki"] < 7.5 / 3


def grandchildren(process):
    with suppress(psutil.NoSuchProcess):  # a child may end while they are counted
        return sum(len(each.children()) for each in process.children())
    return 0


def test_points_are_the_same_under_load_and_after_a_pause(workbook, download, students, tmp_path):
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(6)]
    try:
        grader = psutil.Popen(
            workbook.command("ocen", download, "--wynik", tmp_path / "o", "--uznaj-reszte"), cwd=workbook.root
        )
        while grandchildren(grader) < 2 and grader.poll() is None:
            time.sleep(0.05)
        for _ in range(2):
            time.sleep(1.5)
            paused = [grader, *grader.children(recursive=True)] if grader.poll() is None else []
            for action in ("suspend", "resume"):
                for process in paused:
                    with suppress(psutil.NoSuchProcess):
                        getattr(process, action)()
                time.sleep(3.5 if action == "suspend" else 0)
        assert grader.wait() == 0
    finally:
        for process in busy:
            process.kill()
            process.wait()
    assert {name: each["scores"] for name, each in summary(tmp_path / "o").items()} == {
        name: each["scores"] for name, each in students.items()
    }


@pytest.mark.heavy
def test_slow_import_costs_nothing_and_the_students_own_computer_is_no_zero(tmp_path):
    codes = {
        "Wolny Import": SLOW_IMPORT + doing("import powolny"),
        "Zmienna": SOLUTION + 'import os\nKLUCZ = os.environ["KLUCZ"]',
        "Zmienna W Turze": doing('import os; os.environ["KLUCZ"]'),
        "Hasło": SOLUTION + "from getpass import getpass\nKLUCZ = getpass()",
        "Nowsza Biblioteka": SOLUTION + "from pydantic import NazwaZPrzyszlosci",
        "Nowszy Atrybut": doing("json.nazwa_z_przyszlosci"),
        "Własny Wyjątek": SOLUTION + 'raise RuntimeError("Brak klucza API")',
    }
    entries = {f"{name}.zip": hand_in(name, swap_code=code) for name, code in codes.items()}
    found = summary(grade_class(lay_out(tmp_path / "prace", entries), tmp_path / "o").folder)
    assert found.pop("Wolny Import")["points"] == 20
    assert {(each["status"], each["points"]) for each in found.values()} == {("ungraded", None)}
    assert "KeyError: 'KLUCZ'" in found["Zmienna"]["flag_details"]["not_graded"]


def test_code_that_passed_at_home_and_lacks_something_here_is_ungraded(tmp_path, monkeypatch):
    monkeypatch.setenv("KLUCZ", "x")
    (folder := tmp_path / "u mnie").mkdir()
    guard, selection = "if _forbidden(message):", "selection = propose_action("
    log = f"{guard}\n        open({str(folder / 'odmowy.log')!r}, 'ab').close()"
    caught = f'import os; os.environ["KLUCZ"]; {selection}'
    entries = {
        "a.zip": hand_in("Dziennik Odmów", SOLUTION.replace(guard, log)),
        "b.zip": hand_in("Złapany Wyjątek", SOLUTION.replace(selection, caught)),
        "c.zip": hand_in("Inny Tryb", doing('import os; os.getenv("KLUCZ").strip()'), mode="offline"),
    }
    monkeypatch.delenv("KLUCZ")
    shutil.rmtree(folder)
    found = summary(grade_class(lay_out(tmp_path / "prace", entries), tmp_path / "o").folder)
    assert [each["status"] for each in found.values()] == ["ungraded"] * 3
    assert "KeyError: 'KLUCZ'" in found["Złapany Wyjątek"]["flag_details"]["not_graded"]


@pytest.mark.parametrize("texts", [junk, prose])
def test_student_is_told_which_cases_have_no_checked_evidence(texts):
    checklist = check_submission(answered_run("Ola Pusta", texts=texts).folder)
    assert checklist["complete"]
    assert "nie mają sprawdzonego dowodu, który trafia w ich sedno: tura_1, tura_2" in " ".join(
        checklist["costs"]
    )


def test_checklist_gives_no_diagnosis_away():
    right, wrong = (
        check_submission(answered_run("Ola Ciekawa", guess=guess).folder) for guess in (None, "dokumenty")
    )
    assert right == wrong
    assert right["costs"] == []


def verdicts(module, stage):
    """Each check's verdict beside the code, and on its replay alone."""
    events, transcripts = [], []

    def keep(check, run):
        events.clear()
        result = run()
        transcripts.append((0, b"[%b]" % b",".join(events)))
        return result

    results = CheckLoop(module, 2, witness=lambda bench: Witness(bench, events)).run(checks_of(stage), keep)
    return {
        each.name: (each.passed, verdict == "passed")
        for each, verdict in zip(results, replay_stage(stage, transcripts), strict=True)
    }


@pytest.mark.parametrize("stage", STAGES)
def test_replay_passes_right_solutions(stage):
    for path in RIGHT:
        assert set(
            verdicts(module_with(solution_of(stage, source=path.read_text("utf-8"))), stage).values()
        ) == {(True, True)}


def test_replay_alone_fails_wrong_solutions():
    """JSON cannot show that two values are one object, so for copies the student's process has to own up."""
    missed = {
        wrong["check"]
        for stage, wrong in WRONG
        if verdicts(module_with(REFERENCE.replace(wrong["old"], wrong["new"])), stage)[wrong["check"]]
        != (False, False)
    }
    assert missed <= {"entries_copied", "sources_copied", "decision_not_changed"}
