"""Whatever is in the student's file, the process lives and the message gives the line."""

import gc
import importlib.util
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import TEMPLATE, solution_of
from warsztat.checks import runner
from warsztat.checks.runner import check_stage
from warsztat.student.guard import guarded
from warsztat.student.loader import load_module

SOLVED = f"{TEMPLATE}\n\n{solution_of(6)}"
FIRST_STEP = "    turn = begin_turn(state)\n"


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "moj_m5.py"
    path.write_text(TEMPLATE, "utf-8")
    return path


def report_after_saving(file, content):
    """The module is imported plainly and before the edit, as in the handbook."""
    spec = importlib.util.spec_from_file_location("moj_m5", file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return check_stage(module, 6)


@pytest.mark.parametrize("in_thread", [False, True], ids=["signal", "watchdog"])
@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("while True: pass", "zbyt długo"),
        ("while True:\n        try: [0 for _ in range(999)]\n        except Exception: pass", "zbyt długo"),
        ("import sys; sys.exit()", "sys.exit()"),
        ("input('?')", "input()"),
        ("while True: print('x' * 9999)", "Usuń print()"),
        ("if x = 1: pass", "Błąd składni"),
        ("return assistant_step(user_message, state)", "RecursionError"),
        ("nieznana_nazwa", "NameError"),
    ],
)
def test_accident_gets_a_short_message_with_its_line(file, statement, cause, in_thread, monkeypatch):
    # Only what never ends may meet the limit, however slow the machine.
    monkeypatch.setattr(runner, "TIME_LIMIT", 1 if statement.startswith("while True") else 60)
    monkeypatch.setattr("warsztat.student.guard.LIMIT_AFTER_HANG", 0.01)
    source = SOLVED.replace(FIRST_STEP, f"    {statement}\n{FIRST_STEP}")
    line = SOLVED[: SOLVED.index(FIRST_STEP)].count("\n") + 1
    if in_thread:
        with ThreadPoolExecutor() as pool:
            report = pool.submit(report_after_saving, file, source).result()
    else:
        report = report_after_saving(file, source)
    text = str(report)
    assert not report.passed
    assert cause in text
    assert any(f"wiersz {line + extra}" in text for extra in range(statement.count("\n") + 1))
    assert len(text) < 7000


def test_clearing_the_notebooks_garbage_is_not_the_students_time():
    class SlowToClear:
        def __del__(self):
            time.sleep(0.7)

    def allocate():
        return len([[] for _ in range(10_000)])

    gc.collect()
    garbage = SlowToClear()
    garbage.cycle = garbage
    del garbage
    assert guarded(allocate, "moj_m5.py", 0.5).value == 10_000
    assert gc.isenabled()
    gc.collect()


def test_call_at_the_top_level_is_guarded_too(file):
    assert "input()" in str(report_after_saving(file, SOLVED + "run_assistant()\n"))


def test_function_pasted_above_its_stub_is_pointed_out(file):
    source = TEMPLATE.replace("def build_tool_call(", solution_of(6) + "\n\ndef build_tool_call(")
    assert "przesłonięta" in report_after_saving(file, source).problems[0]


def test_bom_crlf_and_debugging_prints_are_fine(file):
    source = SOLVED.replace(FIRST_STEP, f"    print('tu jestem')\n{FIRST_STEP}").replace("\n", "\r\n")
    report = report_after_saving(file, source.encode("utf-8-sig"))
    assert report.passed
    assert "tu jestem" in str(report)


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16"])
def test_other_encoding_is_named(file, encoding):
    assert "UTF-8" in str(report_after_saving(file, SOLVED.encode(encoding, "replace")))


def test_failed_reload_leaves_the_module_and_its_configuration(file):
    module = load_module(file)
    module.configure("A", mode="offline")
    file.write_text("def (", "utf-8")
    assert not check_stage(module, 6).passed
    file.write_text(SOLVED, "utf-8")
    assert check_stage(module, 6).passed
    assert module.RUNTIME.settings.mode == "offline"


def test_watching_checks_again_after_a_save(workbook):

    command = workbook.command("sprawdz", "R6", "--obserwuj")
    with subprocess.Popen(command, cwd=workbook.root, stdout=subprocess.PIPE, encoding="utf-8") as process:
        seen = threading.Event()

        def keep_saving():
            for _ in range(60):
                if seen.wait(1):
                    return
                workbook.solve()
            process.kill()

        try:
            assert "jeszcze nie napisano" in process.stdout.readline()
            threading.Thread(target=keep_saving, daemon=True).start()
            assert any("Twój kod przechodzi" in line for line in process.stdout)
        finally:
            seen.set()
            process.kill()
