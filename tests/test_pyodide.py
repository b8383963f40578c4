"""A student's copy under real Pyodide, and how Pyodide is set up."""

import base64
import inspect
import io
import json
import os
import re
import subprocess
import sys
import threading
import zipfile
from contextlib import closing
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from helpers import REFERENCE, REPORT, STUDENT, Workbook, good_reviews
from m5_exercises import check_submission
from warsztat import paths
from warsztat.checks.runner import check_stage
from warsztat.grading.isolation import bubblewrap
from warsztat.grading.isolation.inside import ending
from warsztat.grading.isolation.pool import SandboxPool
from warsztat.grading.isolation.supervision import examine
from warsztat.grading.isolation.wasm import download
from warsztat.grading.isolation.wasm.examiner import NoSandboxError
from warsztat.grading.isolation.wasm.image import image_of
from warsztat.student.loader import load_module

EXERCISE = """
import base64, contextlib, json, sys
from docassist.runs import new_run
from m5_exercises import check_submission, pack_submission, save_integration_report, save_review
from sprawdz_moj_m5 import scenariusz_warsztatu, sprawdz_etap
from warsztat.display.progress import progress_bar
from warsztat.host import interruptibly
import moj_m5 as m

with contextlib.redirect_stdout(sys.stderr):
    reports = [sprawdz_etap(m, stage) for stage in range(1, 8)]
    m.configure(STUDENT, save_raw=True)
    out = new_run(STUDENT, "6_ksiazka")
    with progress_bar("Scenariusze"):
        results = interruptibly(lambda: scenariusz_warsztatu(m, 6, out))
    save_review(out, results, good_reviews(results))
    save_integration_report(out, REPORT)
    package = pack_submission(out)
print(json.dumps({
    "platform": sys.platform,
    "stages": [[report.passed, report.own] for report in reports],
    "results": results,
    "zip": base64.b64encode(package.read_bytes()).decode(),
}))
"""
ENDLESS = {
    "loop": "while True: pass",
    "sleep": "import time; time.sleep(1000)",
    "pattern": "re.match('(a+)+b', 'a' * 60)",
    "recursion": "(f := lambda n: n and f(n - 1) + f(n - 1))(99)",
    "swallowing": "while True:\n        try:\n            while True: pass\n        except: pass",
}
STOPPING = """
import json
from warsztat.student.guard import guarded
from warsztat.student.loader import STUDENT_FILE
from sprawdz_moj_m5 import sprawdz_etap
import moj_m5 as m

crashes = {name: str(guarded(getattr(m, name), STUDENT_FILE, 0.2).crash) for name in NAMES}
print(json.dumps(crashes | {"report": str(sprawdz_etap(m, 2))}))
"""


@pytest.fixture
def copy(source, tmp_path):
    assert source.m5("nowy", tmp_path / "kopia").returncode == 0
    return Workbook(tmp_path / "kopia")


@pytest.fixture
def in_pyodide(copy, pyodide_cache, monkeypatch):
    monkeypatch.setenv("M5_CACHE_DIR", str(pyodide_cache))

    def run(program):
        image = image_of(copy.root, ["kod", "sprawdz", "dane", "notebooks"])
        done = subprocess.run(
            image.command(program),
            cwd=image.cwd,
            env=image.environment,
            capture_output=True,
            timeout=600,
            check=False,
        )
        assert done.returncode == 0, done.stderr.decode()
        return json.loads(done.stdout)

    return run


@pytest.mark.heavy
def test_students_copy_goes_from_the_checks_to_the_zip(copy, in_pyodide, pilot_results, tmp_path):
    copy.solve(REFERENCE)
    done = in_pyodide(f"STUDENT, REPORT = {(STUDENT, REPORT)!r}\n{inspect.getsource(good_reviews)}{EXERCISE}")
    assert (done["platform"], done["stages"]) == ("emscripten", [[True, True]] * 7)
    assert len(done["results"]) == 11
    assert list(map(ending, done["results"])) == list(map(ending, pilot_results.values()))

    with zipfile.ZipFile(io.BytesIO(base64.b64decode(done["zip"]))) as archive:
        assert archive.read("moj_m5.py") == copy.student_file.read_bytes()
        archive.extractall(tmp_path / "oddane")
    assert check_submission(tmp_path / "oddane")["complete"]


@pytest.mark.heavy
def test_endless_code_is_stopped_and_named_as_on_the_desktop(copy, in_pyodide):
    functions = "".join(f"def {name}():\n    {body}\n" for name, body in ENDLESS.items())
    copy.solve(f"{functions}def get_recent_history(history, max_turns=3):\n    while True: pass\n")
    said = in_pyodide(f"NAMES = {list(ENDLESS)!r}{STOPPING}")
    report, _, _terminals_hint = str(check_stage(load_module(copy.student_file), 2)).partition(
        "\n  Podpowiedź:"
    )
    assert said.pop("report") == report
    for name, message in said.items():
        assert re.fullmatch(r"Kod działa zbyt długo\. .* \(kod/moj_m5\.py, wiersz \d+\)", message), name


@pytest.fixture
def without_bubblewrap(monkeypatch):
    monkeypatch.setattr(bubblewrap, "works", lambda: False)
    with closing(SandboxPool()) as pool:
        yield pool


def test_failed_set_up_stops_grading_and_names_the_way_round(without_bubblewrap, tmp_path, monkeypatch):
    pool = without_bubblewrap
    pool.grow_to(2)
    assert (pool.isolation, (tmp_path / "cache").exists()) == ("deno", False)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as empty_registry:
        threading.Thread(target=empty_registry.serve_forever, daemon=True).start()
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", f"http://127.0.0.1:{empty_registry.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        with pytest.raises(NoSandboxError, match=r"(?s)pobrać Pyodide.*--bez-izolacji"):
            pool.run(lambda sandbox: examine(sandbox, b""))
        empty_registry.shutdown()
    with pytest.raises(NoSandboxError, match="pobrać Pyodide"):
        pool.prepare()


@pytest.mark.heavy
def test_files_with_another_hash_are_refused(without_bubblewrap, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "_SHA256", "0" * 64)
    with pytest.raises(NoSandboxError, match="sumę kontrolną"):
        without_bubblewrap.prepare()
    assert not list(tmp_path.glob("cache/pyodide/*[0-9]-*/"))


@pytest.mark.heavy
def test_damaged_cache_is_named(without_bubblewrap, tmp_path):
    SandboxPool("deno").prepare()
    next(tmp_path.glob("cache/pyodide/*/images/*/memory.bin")).unlink()
    with pytest.raises(NoSandboxError, match=f"usuń folder {re.escape(str(tmp_path))}"):
        without_bubblewrap.prepare()


def test_set_up_survives_a_kill_and_happens_once_for_two_graders(tmp_path):
    program = """
import os, pathlib, sys, time
from warsztat.grading.isolation.wasm.download import built_once

def build(folder):
    (folder / "first").touch()
    print("building", flush=True)
    if sys.argv[2] == "killed":
        os._exit(1)
    time.sleep(0.5)
    (folder / "second").touch()

assert len(os.listdir(built_once(pathlib.Path(sys.argv[1]), build))) == 2
"""

    def start(fate):
        places = os.pathsep.join(str(paths.WORKBOOK / name) for name in ("kod", "sprawdz"))
        command = [sys.executable, "-c", program, tmp_path / "a/gotowe", fate]
        return subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | {"PYTHONPATH": places}
        )

    assert start("killed").communicate()[0] == "building\n"
    graders = [start("whole"), start("whole")]
    assert sorted((each.communicate()[0], each.returncode) for each in graders) == [
        ("", 0),
        ("building\n", 0),
    ]
    assert [each.name for each in (tmp_path / "a").glob("*/")] == ["gotowe"]
