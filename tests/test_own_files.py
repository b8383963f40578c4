"""What passed at home is what is handed in: no function from a cell, and every imported file."""

import json
import os
import sys
from functools import partial, wraps

import pytest

from classroom import SOLUTION, grade_class, lay_out, unzipped, zipped
from helpers import EXTRAS_SOLUTION, STUDENT, TEMPLATE, extras_source, finish, reference_run
from sandboxes import DENO
from students import summary
from warsztat.checks.runner import check_stage
from warsztat.grading.isolation.inside import LOAD
from warsztat.grading.isolation.supervision import examine
from warsztat.handin import packing
from warsztat.handin.packing import pack, package_state
from warsztat.runs import manifest, store
from warsztat.runs.summary import run_notes
from warsztat.student.loader import load_module, refresh
from warsztat.student.own_files import forget_imports, imported_files

FILES = {
    "pomocnik.py": b"from moj_pakiet import nic\n",
    "moj_pakiet/__init__.py": b"from .glebiej.rdzen import nic\n",
    "moj_pakiet/glebiej/__init__.py": b"",
    "moj_pakiet/glebiej/rdzen.py": b"def nic(wynik):\n    return wynik\n",
}
USES_THEM = f"""{TEMPLATE}\n\n{SOLUTION}
_build = build_tool_call
def build_tool_call(*args, **options):
    import pomocnik
    return pomocnik.nic(_build(*args, **options))
""".encode()


@pytest.fixture
def kod(tmp_path, monkeypatch):
    store.write_files(folder := tmp_path / "kod", FILES | {"moj_m5.py": USES_THEM, "brudnopis.py": b"x = 1"})
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(manifest, "STUDENT_FILE", folder / "moj_m5.py")
    yield folder
    forget_imports(folder, FILES)


def in_a_cell(source, **names):
    exec(compile(source, "/tmp/ipykernel_1/2.py", "exec"), cell := {"__name__": "__main__", **names})
    return cell["f"]


@pytest.mark.parametrize("name", ["build_tool_call", "_forbidden"])
@pytest.mark.parametrize("dress", [lambda f, _: f, lambda f, _: partial(f), lambda f, real: wraps(real)(f)])
def test_function_from_a_cell_is_not_called_passed(m, name, dress):
    real = getattr(m, name)
    setattr(m, name, dress(in_a_cell("def f(*a, **k): return real(*a, **k)", real=real), real))
    report = check_stage(m, 6)
    assert (report.passed, report.failures) == (False, [])
    assert f"z komórki, a nie z pliku kod/moj_m5.py: {name}." in str(report)
    setattr(m, name, real)
    assert check_stage(m, 6).passed


def test_run_made_on_a_function_from_a_cell_says_so(m):
    m.build_tool_call = in_a_cell("def f(*a, **k): return real(*a, **k)", real=m.build_tool_call)
    run = finish(reference_run(m))
    assert run.manifest.check_passed is False
    for said in (" ".join(run_notes(run)), str(pack(run.folder)), package_state(run).line):
        assert "build_tool_call" in said
    assert not package_state(run).is_current


def test_imported_files_are_kept_packed_and_graded(kod, tmp_path, out):
    run = finish(reference_run(load_module(kod / "moj_m5.py")))
    assert (run.manifest.check_passed, store.own_files(run.folder)) == (True, FILES)
    files = unzipped(pack(run.folder).path, "praca/")
    assert package_state(run).is_current
    grade_class(lay_out(tmp_path / "prace", {"a.zip": zipped(files)}), out)
    found = summary(out)[STUDENT]
    assert (found["status"], found["failed_checks"], found["flags"]) == ("graded", {"R6": []}, [])
    assert json.loads((out / "oceny.json").read_bytes())["skipped"] == []
    (run.folder / "moje_pliki/pomocnik.py").write_bytes(b"inny = 1")
    assert "pomocnik.py" in store.open_run(run.folder).problems[0]


def test_quick_edit_of_an_imported_file_is_noticed(kod):
    m, edited = load_module(kod / "moj_m5.py"), kod / "moj_pakiet/glebiej/rdzen.py"
    run, before = finish(reference_run(m)), edited.stat()
    pack(run.folder)
    (kod / "brudnopis.py").write_bytes(b"x = 2")
    assert (refresh(m), package_state(run).is_current) == (False, True)
    edited.write_bytes(edited.read_bytes().replace(b"return wynik", b"return  None"))
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not check_stage(m, 6).passed
    assert "kod zmienił się" in package_state(run).line


def test_packages_without_init_files_are_read_anew(kod):
    for name in ("moj_pakiet/__init__.py", "moj_pakiet/glebiej/__init__.py"):
        (kod / name).unlink()
    (kod / "pomocnik.py").write_bytes(b"from moj_pakiet.glebiej.rdzen import nic")
    assert check_stage(m := load_module(kod / "moj_m5.py"), 6).passed
    (kod / "moj_pakiet/glebiej/rdzen.py").write_bytes(b"def nic(wynik): return None")
    assert not check_stage(m, 6).passed


def test_file_that_only_the_extras_import_is_packed_as_it_is_now(kod, run, monkeypatch):
    monkeypatch.setattr(packing, "EXTRAS_FILE", kod / "moje_dodatki.py")
    monkeypatch.setattr(packing, "edited_extras", lambda: b"import brudnopis, moj_m5")
    packed = unzipped(pack(finish(run).folder).path)
    assert [name for name in packed if "/" in name] == ["moje_pliki/brudnopis.py"]
    (kod / "brudnopis.py").write_bytes(b"x = 2")
    assert "kod dodatków" in package_state(run).line


@pytest.mark.parametrize("name", ["colorsys", "pandas"])
def test_file_named_like_another_module_is_pointed_out(kod, name):
    (kod / f"{name}.py").write_bytes(b"x = 1")
    (kod / "moj_m5.py").write_bytes(USES_THEM + f"def later():\n    import {name}\n".encode())
    report = check_stage(load_module(kod / "moj_m5.py"), 6)
    assert (report.passed, f"kod/{name}.py" in str(report)) == (False, True)


def test_import_by_name_counts(kod):
    found = imported_files(kod / "moj_m5.py", b"importlib.import_module('brudnopis'); import docassist, json")
    assert list(found) == ["brudnopis.py"]


@pytest.mark.parametrize("isolation", ["sandboxed", "forked", "once", DENO])
def test_sandbox_imports_them_but_lets_none_replace_a_module_or_leave(open_sandbox, isolation, tmp_path):
    refused = [
        "colorsys.py",
        "warsztat/paths.py",
        "docassist.py",
        "numpy.py",
        "../obok.py",
        f"{tmp_path}/x.py",
    ]
    looks = b"""
import colorsys
_here = Path(__file__).parent
assert {path.name for path in _here.iterdir()} - {"__pycache__"} == {"moj_m5.py", "pomocnik.py", "moj_pakiet"}
assert not (_here.parent / "obok.py").exists()
"""
    sandbox = open_sandbox(isolation)
    found = examine(sandbox, USES_THEM + looks, files=FILES | dict.fromkeys(refused, b"raise SystemExit"))
    assert found.crash(LOAD) is None
    assert {check.passed for check in found.stages[6]} == {True}
    assert not (tmp_path / "x.py").exists()
    assert not all(check.passed for check in examine(sandbox, USES_THEM).stages[6])  # nothing is left behind

    extras = extras_source(f"{EXTRAS_SOLUTION}\nimport pomocnik\nfrom moj_m5 import _build\n").encode()
    assert (
        examine(sandbox, extras, is_extras=True, files=FILES | {"moj_m5.py": USES_THEM}).crash(LOAD) is None
    )
