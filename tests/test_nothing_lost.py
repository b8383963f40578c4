"""Real processes that are killed, starved of disk or run side by side."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from docassist.files import write_atomically
from docassist.folders import FOLDERS
from helpers import STUDENT, finish
from warsztat import paths
from warsztat.evaluation.database import open_database
from warsztat.grading.grader import grade_class
from warsztat.handin.packing import pack
from warsztat.handin.submission import check_submission
from warsztat.runs import drafts, store

posix_only = pytest.mark.skipif(os.name != "posix", reason="Ten test wymaga sygnałów i limitów POSIX.")
PRELUDE = f"""
import os, signal, sys
from pathlib import Path
sys.path[:0] = {[str(paths.WORKBOOK / name) for name in ("kod", "sprawdz", "tests")]!a}
from helpers import *
from m5_exercises import *
from docassist.folders import FOLDERS
from warsztat import paths
from warsztat.evaluation.harness import evaluate
from warsztat.grading.grader import grade_class
from warsztat.student.loader import load_reference
from warsztat.runs import drafts, store
OUT = Path(sys.argv[1])
FOLDERS.runs = OUT.parent
wyniki = store.open_run(OUT).results
oceny = {{key: review | {{"wniosek": "Nowy " * 99}} for key, review in good_reviews(wyniki).items()}}
"""
# Dies just before the chosen file would be put in place, or opened for the nth time.
KILL = """
def kill(event, arguments, seen=[]):
    if event in ("os.rename", "open") and str(arguments[event == "os.rename"]).endswith({name!r}):
        if event == "os.rename" or "a" in str(arguments[1]):
            seen.append(event)
            if len(seen) == {nth}:
                os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill)
"""
DIE = "os.kill(os.getpid(), signal.SIGKILL)"
FILL_UP = (
    "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, [os.path.getsize(arguments[0]) + 99] * 2)"
)
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))\n"
WRITES = {
    "szkic.json": "save_review(OUT, wyniki, oceny)",
    "oceny.json": "save_review(OUT, wyniki, oceny)",
    "raport.json": "save_integration_report(OUT, REPORT | {'granice': 'Nowe ' * 999})",
    ".zip": "pack_submission(OUT)",
}


def start(run, code):
    command = [sys.executable, "-B", "-X", "utf8", "-c", PRELUDE + code, str(run.folder)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")


def play(run, code):
    with start(run, code) as process:
        return process.communicate()[0], process.returncode


def saved_files(run, suffix=""):
    return {
        path.name: path.read_bytes()
        for path in run.folder.glob(f"*{suffix}")
        if not path.name.startswith(".")
    }


@pytest.fixture
def saved(run):
    pack(finish(run).folder)
    return run


@posix_only
@pytest.mark.parametrize("name", WRITES)
def test_killed_while_saving(saved, name):
    before = saved_files(saved, name)
    assert play(saved, KILL.format(name=name, nth=1) + WRITES[name])[1] == -signal.SIGKILL
    assert saved_files(saved, name) == before
    assert check_submission(saved.folder)["complete"]
    assert play(saved, WRITES[name])[1] == 0  # no lock was left behind


@posix_only
@pytest.mark.parametrize("name", WRITES)
def test_disk_full_while_saving(saved, name):
    before = saved_files(saved)
    said, code = play(saved, FULL_DISK.format(size=2000) + WRITES[name])
    assert (code, "brakuje miejsca" in said) == (0, True)
    assert saved_files(saved) == before
    assert not list(saved.folder.glob("*.tmp"))


@posix_only
@pytest.mark.parametrize(
    ("accident", "fewest"),
    [
        (KILL.format(name="functional_tests.jsonl", nth=4), 3),
        (KILL.format(name="slady_tur.jsonl", nth=6), 5),
        (KILL.format(name="manifest.json", nth=2), 11),
        (KILL.format(name="functional_tests.jsonl", nth=6).replace(DIE, FILL_UP), 5),
    ],
    ids=["results", "trace", "seal", "full disk"],
)
def test_run_that_is_cut_short_keeps_its_results(run, accident, fewest):
    said, code = play(run, accident + "reference_run(load_reference())")
    assert code == -signal.SIGKILL or "brakuje miejsca" in said
    cut = store.open_run(store.run_folders()[0])
    assert len(cut.results) == len((cut.folder / store.RESULTS).read_bytes().splitlines()) >= fewest
    assert "przerwana" in cut.problems[0]


@posix_only
@pytest.mark.parametrize(
    "accident",
    [
        "import warsztat.evaluation.database as d\nreal = d._text\n"
        "d._text = lambda v: os.kill(os.getpid(), 9) if 'piętnastu' in str(v) and 'claims' in v else real(v)\n",
        FULL_DISK.format(size=41_000),
    ],
    ids=["killed inside a transaction", "full disk"],
)
def test_evaluation_resumes_after_an_accident(run, accident):
    said, code = play(run, accident + "evaluate(load_reference(), repeats=1)")
    assert code == -signal.SIGKILL or "miejsc" in said
    with open_database(FOLDERS.runs / "ewaluacja.sqlite") as database:
        kept = database.outcomes(1)
    assert kept
    assert all(outcome.attempts for outcome in kept)
    said, _ = play(run, "r = evaluate(load_reference(), repeats=1); print(r.resumed, len(r.outcomes))")
    assert said.split() == [str(len(kept)), "8"]


@posix_only
def test_killed_while_grading_again(saved):
    grade = "grade_class(OUT, OUT.parent / 'oceny', accept_rest=True)\n"
    assert play(saved, grade + KILL.format(name="oceny.html", nth=1) + grade)[1] == -signal.SIGKILL
    before = json.loads((FOLDERS.runs / "oceny/oceny.json").read_bytes())["students"]
    assert before[0]["status"] == "graded"
    assert grade_class(None, FOLDERS.runs / "oceny").as_json()["students"] == before


def test_two_notebooks_lose_none_of_each_others_text_or_runs(run):
    code = "for n in range(40): drafts.keep(OUT, {{f'{0}{{n}}': {{'wniosek': 'x'}}}})\nreference_run(load_reference())"
    for process in [start(run, code.format(name)) for name in "ab"]:
        assert process.communicate()[0] == ""
    assert len(drafts.read_draft(run.folder).texts) == 80
    assert [store.open_run(folder).problems for folder in store.run_folders()] == [[]] * 3


def test_moved_workbook_goes_on_and_the_old_path_is_explained(workbook, tmp_path, capsys):
    from m5_exercises import save_integration_report

    workbook.solve().m5("scenariusze", "--student", STUDENT)
    old = finish(store.open_run(workbook.runs[0])).folder
    workbook.root = shutil.move(workbook.root, tmp_path / "nowe miejsce")
    assert save_integration_report(old, {"granice": "x"}) is None
    assert "z nowego miejsca" in capsys.readouterr().out
    assert not old.exists()
    assert workbook.m5("oddaj", old.name).returncode == 0


def test_rename_waits_for_a_file_that_another_program_holds(tmp_path, monkeypatch):
    replace, refusals = Path.replace, [PermissionError(), PermissionError()]

    def held(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", held)
    assert write_atomically(tmp_path / "szkic.json", b"nowy").read_bytes() == b"nowy"
