import json

import pytest


def test_newcomer_sees_the_whole_thing_working(workbook):
    done = workbook.m5("scenariusze", "--wzorzec")
    assert done.returncode == 0
    assert "missing_previous_sources" in done.stdout
    assert "Nie są nagraniem" in done.stdout
    refused = workbook.m5("oddaj", workbook.runs[0], "--json")
    assert (refused.returncode, json.loads(refused.stdout)["complete"]) == (1, False)


def test_check_exit_codes_and_json(workbook):
    unwritten = workbook.m5("sprawdz", "R6")
    assert unwritten.returncode == 1
    assert "nie jest jeszcze napisana" in unwritten.stdout
    workbook.solve()
    workbook.student_file.write_text(workbook.student_file.read_text("utf-8") + "print('szum')\n", "utf-8")
    solved = workbook.m5("sprawdz", "r6", "--json")
    assert (solved.returncode, json.loads(solved.stdout)["stages"][0]["own"]) == (0, True)


def test_stub_leaves_no_run_behind(workbook):
    assert workbook.m5("scenariusze", "--student", "A B").returncode == 1
    assert workbook.runs == []


def test_chat_handles_commands(workbook):
    typed = (
        "Jak uruchomić usługę Bursztyn?\n/sources\n/debug\nZrestartuj ją\n/koniec\nJak skonfigurować TLS?\n"
    )
    done = workbook.m5("czat", "--wzorzec", "--tryb", "checkpoint", typed=typed)
    assert done.returncode == 0
    assert all(
        text in done.stdout for text in ("systemctl start", "DOC-INSTR-001 (podob", '"turn_number": 2')
    )
    assert done.stdout.endswith("Koniec rozmowy.\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["sprawdz", "R99"], "Nie ma etapu"),
        (["scenariusze"], "--student"),
        (["scenariusze", "--wzorzec", "--tryb", "x"], "Nieznany tryb"),
        (["oddaj", "nie-ma"], "Nie ma folderu"),
        (["oddaj"], "brakuje argumentów"),
        (["bzdura"], "nieznana wartość"),
    ],
)
def test_bad_use_is_explained_in_polish(workbook, arguments, cause):
    done = workbook.m5(*arguments)
    assert done.returncode == 2
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
