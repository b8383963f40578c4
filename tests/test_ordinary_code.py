"""The checker on code as students really write it, the same in the notebook, the terminal and the grader."""

import re

import pytest

from classroom import doing, grade_class, submit
from helpers import REFERENCE, TEMPLATE, module_with, solution_of
from warsztat.checks.runner import check_stage
from warsztat.student import loader
from warsztat.student.loader import StudentCodeError, load_module
from warsztat.views.course import progress

ORDINARY = """
import dataclasses, io, sys
sys.stdout.reconfigure(encoding="utf-8")
sys.stdin.reconfigure(encoding="utf-8")
sys.stderr = io.TextIOWrapper(sys.stderr.buffer, encoding="utf-8")

@dataclasses.dataclass
class Notatka:
    tekst: "str"

"""
LOCAL_CLASS = "dataclasses.make_dataclass('A', [('a', 'int')]); sys.modules[__name__].Notatka('a')"


def test_ordinary_python_runs_everywhere(workbook, tmp_path):
    assert check_stage(module_with(ORDINARY + solution_of(6)), 6).passed
    code = ORDINARY + doing(LOCAL_CLASS)
    assert workbook.solve(code).m5("sprawdz", "R6").returncode == 0
    assert "Twój kod przechodzi" in workbook.execute("R6_integracja.ipynb")["check"]
    assert grade_class(submit("Ola Zwykła", swap_code=code), tmp_path / "oceny").grades[0].points == 20


def test_prompt_may_be_escaped_json():
    call = "describe_message(message, history, state_summary, standalone_question)"
    escaped = REFERENCE.replace(call, "json.dumps([message, history, state_summary, standalone_question])")
    assert escaped != REFERENCE
    assert check_stage(module_with(escaped), 5).passed


def test_lower_case_document_id_may_be_accepted():
    lenient = REFERENCE.replace('+\\b", message)', '+\\b", message.upper())')
    assert lenient != REFERENCE
    assert check_stage(module_with(lenient), 6).passed


def test_own_function_pasted_twice_is_reported_and_still_checked():
    assert check_stage(module_with(solution_of(6)), 6).warnings == []
    report = check_stage(module_with(solution_of(6) * 2), 6)
    assert report.passed
    assert "assistant_step jest w pliku więcej niż raz" in str(report)


def test_unreachable_call_of_the_ready_version_does_not_count():
    ready = "    return ready_history.get_recent_history(history, max_turns)"
    source = TEMPLATE.replace(
        ready, f"    return deepcopy(history[-max_turns:]) if max_turns else []\n{ready}"
    )
    report = check_stage(load_module(loader.TEMPLATE_FILE, source.encode()), 2)
    assert report.authorship["get_recent_history"] == "own"


@pytest.mark.parametrize("slip", ["stat['history']", "state['histroy']"])
def test_exception_is_its_own_headline_and_one_card(slip):
    report = check_stage(module_with(doing(slip)), 6)
    assert len(report.failures) > 30
    assert {(check.mistake.split(":")[0][:19], check.advice) for check in report.failures} == {
        ("Kod zgłosił wyjątek", "")
    }
    assert report._repr_html_().count("card bad") == 2  # the verdict and the first thing to mend
    assert str(report).count("✗") == 1


def test_prints_come_from_the_check_that_is_shown():
    report = check_stage(module_with(doing("print(user_message)").replace("message.lower()", "message")), 6)
    assert report.output.splitlines()[-1] in report.failures[0].sent


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("if True\n    pass", "dwukropka"),
        ("x = (1,", "nie został zamknięty"),
        ("x = „a”", "spoza Pythona"),
        ("x y", "nie rozumie"),
    ],
)
def test_syntax_error_is_explained_in_polish(code, cause):
    with pytest.raises(StudentCodeError, match=f"{cause}.*wiersz {TEMPLATE.count(chr(10)) + 3}"):
        module_with(code)


def test_file_that_hangs_is_run_once_and_named_once(workbook, monkeypatch):
    monkeypatch.setattr(loader, "_LOAD_TIME_LIMIT", 1)
    module, count = load_module(workbook.student_file), workbook.root / "licznik"
    workbook.solve(f"with open({str(count)!r}, 'ab') as file: file.write(b'.')\nwhile True: pass")
    assert [progress(module).count("zbyt długo") for _ in range(2)] == [1, 1]
    assert count.read_bytes() == b"."


@pytest.mark.parametrize("name", ["00_start.ipynb", "R2_historia.ipynb"])
def test_notebook_runs_on_after_a_failed_load(workbook, name):
    outputs = list(workbook.solve("def (").execute(name).values())
    assert "Błąd składni" in outputs[0]
    assert max(output.count("Błąd składni") for output in outputs) == 1


@pytest.mark.parametrize(
    ("name", "code", "said"),
    [
        ("R4_narzedzia.ipynb", "def execute_tool_call(call, state):\n    while True: pass", "zbyt długo"),
        (
            "R5_selektor.ipynb",
            "def normalize_action_proposal(selection):\n    return 1 / 0",
            "ZeroDivisionError",
        ),
    ],
)
def test_demonstration_cells_survive_the_students_code(workbook, name, code, said):
    def stop_after_it(cells):
        after = False
        for cell in cells.values():
            cell.source = "" if after or "sprawdz_etap(" in cell.source else cell.source
            after = after or "try_out" in cell.source

    assert said in "".join(workbook.solve(code).execute(name, stop_after_it).values())


@pytest.mark.parametrize(
    ("code", "step"),
    [
        ("", "napisz etap.*R6"),
        (solution_of(1), "napisz etap.*R2"),
        (solution_of(1, 2, 3, 4, 5), "napisz etap.*R6"),
        ("def begin_turn(state):\n    return {}", "popraw etap.*R1"),
        (solution_of(6), "oddaj pracę.*R6"),
    ],
    ids=["nothing", "R1", "R1 to R5", "broken", "R6"],
)
def test_progress_says_what_comes_next(code, step):
    assert re.search(step, progress(module_with(code)).split("Co dalej")[1])
