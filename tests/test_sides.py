"""A student's copy holds the student's side alone."""

import json
import re
import shutil
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from helpers import STUDENT, Workbook
from warsztat import paths
from warsztat.cli.parser import build_parser
from warsztat.sides import INSTRUCTOR_COMMANDS, INSTRUCTOR_PACKAGES, INSTRUCTOR_PLACES
from warsztat.workbook.copies import write_workbook


@pytest.fixture
def copy(tmp_path):
    return Workbook(write_workbook(tmp_path / "kopia studenta"))


def test_copy_has_nothing_of_the_instructors(copy):
    assert all((paths.WORKBOOK / place).exists() for place in INSTRUCTOR_PLACES)
    files = [path for path in copy.root.rglob("*") if path.is_file()]
    for mark in ("def grade_class", "Celowe oszustwo", "def serve(", "[przedluzenia]\n#", "def read_key"):
        assert not [path for path in files if mark.encode() in path.read_bytes()], mark
    assert (copy.root / "README.md").read_text("utf-8").startswith("# Warsztat M5")
    for page in [copy.root / "README.md", *(copy.root / "docs").iterdir()]:
        links = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == [], page.name


def test_copy_installs_only_what_it_needs(copy):
    needed, waiting = (
        set(),
        tomllib.loads((copy.root / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"],
    )
    for each in map(Requirement, waiting):
        if (name := canonicalize_name(each.name)) not in needed and (
            not each.marker or each.marker.evaluate({"extra": ""})
        ):
            needed.add(name)
            waiting += metadata.requires(name) or []
    pins = [
        Requirement(line)
        for line in (copy.root / "requirements.txt").read_text("utf-8").splitlines()
        if "==" in line
    ]
    assert not needed & set(INSTRUCTOR_PACKAGES)
    assert not {each.name for each in pins} & set(INSTRUCTOR_PACKAGES)
    assert needed <= {each.name for each in pins}


def test_instructors_commands_say_where_they_belong(copy):
    commands = build_parser()._subparsers._group_actions[0].choices
    assert {name for name, each in commands.items() if "instructor" in each.get_default("handler")} == {
        *INSTRUCTOR_COMMANDS
    }
    for name in INSTRUCTOR_COMMANDS:
        done = copy.m5(name, "prace.zip", "--wynik", "oceny")
        assert (done.returncode, done.stderr) == (2, f"Polecenie {name} działa tylko w kopii prowadzącego.\n")
    assert "prowadzącego" in json.loads(copy.m5("ocen", "--json").stdout)["error"]
    assert "oznacz " not in copy.m5("--help").stdout
    assert "nieznane argumenty: --wynik" in copy.m5("sprawdz", "--wynik").stderr
    assert copy.solve().m5("scenariusze", "--student", STUDENT).returncode == 0


def test_update_takes_the_instructors_side_out_of_a_students_copy_only(copy, source, tmp_path):
    assert "kopia prowadzącego" in copy.m5("aktualizuj", source.root).stderr
    assert (source.root / "sprawdz/warsztat/grading/grader.py").exists()
    shutil.rmtree(source.root / "prowadzacy")  # as an earlier release handed it out
    assert copy.m5("aktualizuj", source.root).returncode == 0
    left = [
        path
        for place in INSTRUCTOR_PLACES
        for path in (source.root / place, *(source.root / place).rglob("*.py"))
    ]
    assert not [path for path in left if path.is_file()]
    assert "tylko w kopii prowadzącego" in source.m5("ocen").stderr
