import itertools
import json
import re

import pytest

from docassist.errors import DocAssistError
from helpers import STUDENT, TEMPLATE, module_with, reference_run, solution_of
from model_server import MODEL, sensible
from warsztat import paths
from warsztat.course.description import STAGES
from warsztat.runs.comparison import compare, with_repeats
from warsztat.runs.current import experiment
from warsztat.runs.drafts import essence
from warsztat.runs.recording import record_checkpoint
from warsztat.runs.scenarios import run_series
from warsztat.runs.summary import run_notes
from warsztat.student.loader import TEMPLATE_FILE, load_module


def test_replay_gives_the_recorded_results_and_says_whose_they_are(m, server, tmp_path):
    live = reference_run(m, **server.options())
    checkpoint = record_checkpoint(m, tmp_path / "nagranie.json")
    server.stop()
    replay = reference_run(m, checkpoint=tmp_path / "nagranie.json")
    assert list(map(essence, replay.results)) == list(map(essence, live.results))
    assert run_notes(replay)[1:] == [
        f"Odtworzono nagranie modelu {MODEL} z dnia {checkpoint.created_at[:10]}."
    ]


def test_recording_with_a_hole_is_not_saved(m, server, tmp_path):
    server.fault, server.good_replies = {"status": 500}, 3
    m.configure(STUDENT, **server.options())
    with pytest.raises(DocAssistError, match=r"tura_2.*HTTP 500"):
        record_checkpoint(m, tmp_path / "nagranie.json")
    assert not (tmp_path / "nagranie.json").exists()


def test_real_model_is_recorded_and_shipped_to_a_class(workbook, live_ollama):
    flags = (
        "--wzorzec",
        "--model",
        live_ollama.model,
        "--limit-tokenow",
        24,
        "--wynik",
        "dane/checkpointy/klasa.json",
    )
    recorded = workbook.m5("nagraj", *flags, env={"OLLAMA_HOST": live_ollama.host})
    assert recorded.returncode == 0, recorded.stderr
    replayed = workbook.m5("scenariusze", "--wzorzec")
    assert f"nagranie modelu {live_ollama.model}" in replayed.stdout
    assert "nie zawiera odpowiedzi" not in replayed.stdout
    assert workbook.m5("nagraj", *flags).returncode == 2  # never overwritten


def test_one_edit_of_a_prompt_is_one_change(server):
    edited = TEMPLATE.replace("Wybierasz jedno", "Wybierasz dokładnie jedno")
    a, b = (
        reference_run(load_module(TEMPLATE_FILE, f"{source}\n{solution_of(6)}".encode()), **server.options())
        for source in (TEMPLATE, edited)
    )
    found = compare(a.folder, b.folder)
    assert list(found.changes) == ["SELECTOR_PROMPT"]
    assert "+Wybierasz dokładnie jedno" in str(found)
    assert "Powtórz próby" in found.warnings[0]
    assert not any(case.differs for case in found.cases)


def test_repeats_show_unstable_cases(m, server):
    counter = itertools.count()
    server.answer = lambda body: sensible(body).replace("serwera", f"nr {next(counter)}")
    m.configure(STUDENT, **server.options())
    repeats = run_series(m, STAGES[6], "seria", 2)
    found = compare(with_repeats(repeats[0].folder), reference_run(m).folder)
    cases = {case.case_id: case for case in found.cases}
    assert (cases["tura_1"].a.unstable, cases["puste"].a.unstable) == (["odpowiedź"], [])
    assert "akcja" in cases["tura_2"].differs
    assert {"tryb", "model"} <= found.changes.keys()
    assert "kilka rzeczy naraz" not in str(found)
    assert "niestabilny" in found._repr_html_()


def test_a_new_mode_and_new_code_are_two_changes(m):
    edited = module_with(solution_of(6))
    found = compare(reference_run(m).folder, reference_run(edited, mode="offline").folder)
    assert "kilka rzeczy naraz" in str(found)


def test_the_notebooks_suggested_change_finds_the_missed_chunk(workbook):
    name = "R6_eksperyment.ipynb"
    assert "Co dalej" in workbook.solve().execute(name)["comparison"]
    prose = "".join(
        "".join(c["source"]) for c in json.loads((paths.WORKBOOK / "notebooks" / name).read_bytes())["cells"]
    )
    body = re.search(r"```python\n(.*?)```", prose, re.DOTALL)[1]
    workbook.solve(f"{solution_of(6)}\ndef resolve_followup_question(message, history):\n{body}")

    def after_the_change(cells):
        cells["after"].source = cells["after"].source.replace("= False", "= True")

    assert "DOC-AWARIE-001" in workbook.execute(name, after_the_change)["comparison"]
    found = json.loads(workbook.m5("porownaj", workbook.runs[0].name, workbook.runs[-1], "--json").stdout)
    assert ([len(names) for names in found["names"]], list(found["changes"])) == ([3, 3], ["kod"])


def test_reopened_experiment_gives_the_same_runs_in_the_same_order(m):
    played = experiment(m, STUDENT, "B", repeats=3, mode="offline")
    assert experiment(m, STUDENT, "B", repeats=3, play=False) == played


def test_diagnosis_gives_each_fault_its_fix(workbook, server):
    env = {"OLLAMA_HOST": server.url, "OPENAI_API_KEY": "tajny-klucz-123"}
    fine = workbook.m5("diagnoza", env=env)
    assert fine.returncode == 0
    assert "ollama pull" in fine.stdout
    assert "tajny" not in fine.stdout
    assert workbook.m5("diagnoza", "--tryb", "ollama", "--model", MODEL, env=env).returncode == 0
    server.stop()
    workbook.student_file.write_text("def (", "utf-8")
    found = json.loads(workbook.m5("diagnoza", "--tryb", "ollama", "--json", env=env).stdout)["findings"]
    faults = {each["name"]: each["fix"] for each in found if not each["ok"] and each["required"]}
    assert faults.keys() == {"Plik kod/moj_m5.py", "Ollama"}
    assert all(faults.values())


def test_diagnosis_takes_the_time_limit_that_its_message_advises(workbook, server):
    server.fault = {"hang": True}
    asked = ("diagnoza", "--tryb", "ollama", "--model", MODEL, "--limit-czasu", "0,5", "--json")
    found = json.loads(workbook.m5(*asked, env={"OLLAMA_HOST": server.url}).stdout)["findings"]
    trial = next(each for each in found if each["name"] == "Próbna tura")
    assert not trial["ok"]
    assert "0.5 s" in trial["detail"]
    assert "--limit-czasu" in trial["detail"]
