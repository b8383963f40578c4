"""A workbook among a student's own files, pipes and kills."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import STUDENT, Workbook
from warsztat.workbook.copies import shipped_files, write_workbook

KILLED_UPDATE = """
import os, sys
from pathlib import Path
sys.path[:0] = ["kod", "sprawdz"]
from warsztat.workbook.updating import update_workbook
place = os.path.join(sys.argv[1], sys.argv[2])
sys.addaudithook(lambda event, given: event == "os.rename" and str(given[1]).startswith(place) and os._exit(9))
update_workbook(Path(sys.argv[1]))
"""


def test_students_own_files_stand_in_for_no_library(workbook, server):
    for name in ("ollama", "random", "pydantic", "jinja2", "numpy"):
        (workbook.root / f"kod/{name}.py").write_text("raise SystemExit('to plik studenta')", "utf-8")
    assert workbook.solve().m5("scenariusze", "--student", STUDENT).returncode == 0
    asked = workbook.m5("diagnoza", env={"OLLAMA_HOST": server.options()["host"]})
    assert (asked.returncode, "✓ Ollama" in asked.stdout) == (0, True)
    assert "Twój kod przechodzi" in workbook.execute("R6_integracja.ipynb")["check"]


def test_reader_that_has_gone_is_no_traceback(workbook):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        workbook.command("sprawdz"), cwd=workbook.root, stdout=writing, stderr=subprocess.PIPE, check=False
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def contents(root):
    files = (path for path in shipped_files(root) if "przed_aktualizacja" not in str(path))
    return {path.relative_to(root): path.read_bytes() for path in files}


@pytest.mark.parametrize("place", ["dane/zagadki", "sprawdz", "przed_aktualizacja"])
def test_killed_update_is_finished_by_the_next(source, tmp_path, place):
    whole = contents(old := write_workbook(tmp_path / "stara"))
    shutil.rmtree(old / "dane/zagadki")
    (old / "dane/zagadki").mkdir()
    (old / "sprawdz/m5_exercises.py").write_text("# starsza wersja", "utf-8")
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_UPDATE, old, os.path.normpath(place)], cwd=source.root, check=False
    )
    assert killed.returncode == 9
    assert source.m5("aktualizuj", old).returncode == 0
    assert (contents(old), list(old.glob(".aktualizacja*"))) == (whole, [])


def test_update_names_the_edited_course_files_that_it_replaces(source, tmp_path):
    old = Workbook(write_workbook(tmp_path / "stara", for_instructor=True))
    shutil.unpack_archive(Path(__file__).parent / "samples/94748d1/warsztat.zip", old.root)
    with (old.root / "dane/scenariusze.toml").open("a", encoding="utf-8") as file:
        file.write("# mój przypadek")
    assert "a zostały zastąpione: dane/scenariusze.toml. " in source.m5("aktualizuj", old.root).stdout
    [kept] = old.root.glob("przed_aktualizacja_*/dane/scenariusze.toml")
    assert kept.read_text("utf-8").endswith("# mój przypadek")
