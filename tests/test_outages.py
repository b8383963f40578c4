"""An outage stops the work, is stored nowhere, and costs nothing that was finished."""

import json
import os
import subprocess
import sys

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from docassist.errors import DocAssistError, ModelError
from helpers import STUDENT, read_rows, reference_run
from model_server import MODEL, sensible
from warsztat import paths
from warsztat.evaluation.calibration import calibrate
from warsztat.evaluation.harness import evaluate
from warsztat.runs import store
from warsztat.runs.current import experiment
from warsztat.runs.drafts import essence
from warsztat.runs.recording import record_checkpoint

FAULTS = [{"drop": True}, {"hang": True}, {"status": 500}, {"status": 402}]


def calls_of(server, work):
    server.fault, before = {}, len(server.requests)
    return work(), len(server.requests) - before


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_run_stops_at_once_and_goes_on_from_there(m, server, fault):
    options = server.options() | {"timeout": 1 if "hang" in fault else 30}
    whole, all_calls = calls_of(server, lambda: reference_run(m, **options))
    server.fault, server.good_replies = fault, all_calls + 4
    with pytest.raises(ModelError, match="tura_3, ukończono 2 z 11"):
        reference_run(m, **options)
    assert len(server.requests) == all_calls + 5
    assert list(store.open_run(store.run_folders()[0]).by_case) == ["tura_1", "tura_2"]

    resumed, calls = calls_of(server, lambda: reference_run(m, **options))
    assert (calls, resumed.problems) == (all_calls - 4, [])
    assert list(map(essence, resumed.results)) == list(map(essence, whole.results))
    assert len({result["conversation_id"] for result in resumed.results[:5]}) == 1
    assert len(read_rows(resumed.folder / "slady_tur.jsonl")) == 11
    assert calls_of(server, lambda: reference_run(m, **options))[1] == all_calls


def test_changed_prompt_starts_afresh(m, server):
    _, all_calls = calls_of(server, lambda: reference_run(m, **server.options()))
    server.fault, server.good_replies = {"drop": True}, all_calls + 4
    with pytest.raises(ModelError):
        reference_run(m, **server.options())
    m.ANSWER_PROMPT += " Krótko."
    assert calls_of(server, lambda: reference_run(m, **server.options()))[1] == all_calls


@pytest.mark.parametrize("extra_calls", [0, 4])
def test_experiment_finishes_its_baseline_and_then_keeps_it(m, server, capsys, extra_calls):
    def side_a():
        return experiment(m, STUDENT, "A", repeats=3, **server.options())

    _, in_a_run = calls_of(server, lambda: reference_run(m, **server.options()))
    server.fault, server.good_replies = {"drop": True}, 2 * in_a_run + extra_calls
    assert side_a() == []
    assert "Ollama nie odpowiada" in capsys.readouterr().out
    folders, calls = calls_of(server, side_a)
    assert (len(folders), calls) == (3, 2 * in_a_run - extra_calls)
    assert not any(r["status"] == "error" for each in folders for r in store.open_run(each).results)
    assert calls_of(server, side_a) == (folders, 0)


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_evaluation_stores_no_outage(m, server, tmp_path, fault):
    cases = tmp_path / "przypadki.jsonl"
    rows = [{"id": n, "set": "later", "question": "Jak zatrzymać usługę?"} for n in "abc"]
    cases.write_text("\n".join(map(json.dumps, rows)), "utf-8")
    m.configure(STUDENT, **server.options(), timeout=1 if "hang" in fault else 30, judge_mode="offline")
    server.answer = lambda _: json.dumps({"answer": "Usługę zatrzymuje polecenie.", "refused": False})
    server.fault, server.good_replies = fault, 1
    with pytest.raises(ModelError, match="ukończono 1 z 3"):
        evaluate(m, cases, repeats=1)
    report, calls = calls_of(server, lambda: evaluate(m, cases, repeats=1))
    assert ([each.status for each in report.outcomes], calls) == (["unverified"] * 3, 2)


def test_calibration_and_recording_go_on_too(m, server, tmp_path):
    m.configure(STUDENT, **server.options())
    for work in (
        lambda: vars(calibrate(m, paths.SHIPPED_CLAIMS, "sedzia")),
        lambda: record_checkpoint(m, tmp_path / "nagranie.json").replies,
    ):
        whole, all_calls = calls_of(server, work)
        server.fault, server.good_replies = {"drop": True}, len(server.requests) + 1
        with pytest.raises(DocAssistError, match="ruszy od tego miejsca"):
            work()
        assert calls_of(server, work) == (whole, all_calls - 1)


def test_notebook_shows_a_clock_and_a_polish_line_on_stop(workbook, server):
    server.fault = {"hang": True}
    source = f"""import sys
sys.path[:0] = ["kod", "sprawdz"]
from warsztat import notebook as nb
nb.experiment(nb.start(), "A", "A", repeats=1, **{server.options()!r})"""
    notebook, labels = new_notebook(cells=[new_code_cell(source)]), []

    class Student(NotebookClient):
        def handle_comm_msg(self, outs, msg, cell_index):
            labels.append(str(msg["content"]["data"].get("state", {}).get("value")))
            if server.requests and sum("tura_1 (0/11), czas" in label for label in set(labels)) >= 3:
                labels.clear()
                self.km.provisioner.process.send_signal(2)

    Student(
        notebook, allow_errors=True, timeout=120, resources={"metadata": {"path": str(workbook.solve().root)}}
    ).execute()
    assert [line for output in notebook.cells[0].outputs for line in output.get("traceback", [])] == [
        "Próba 1 z 1: zatrzymano na Twoje żądanie na kroku: tura_1. Możesz uruchomić to ponownie."
    ]


def test_benchmark_counts_by_kind_and_resumes(server, tmp_path):
    rows = [
        {"messages": ["Jak zatrzymać usługę?"], "expect": "answer", "chunk_ids": ["DOC-INSTR-004"]},
        {"messages": ["Jak uruchomić usługę?"], "expect": "answer", "chunk_ids": ["DOC-INSTR-001"]},
        {"messages": ["Jak upiec sernik?"], "expect": "refuse", "chunk_ids": []},
    ]
    (tmp_path / "rozmowy.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
    server.answer = lambda body: sensible(body).replace("serwera", "[DOC-INSTR-004]")

    def measure():
        command = [sys.executable, paths.WORKBOOK / "benchmarks/conversations.py", "rozmowy.jsonl", "--json"]
        command += ["--tryb", "ollama", "--model", MODEL, "--wynik", "tury"]
        env = os.environ | {"OLLAMA_HOST": server.url, "PYTHONUTF8": "1"}
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, encoding="utf-8", check=False
        )

    server.fault, server.good_replies = {"drop": True}, 2
    assert "ukończono 1 z 3" in measure().stderr
    done, calls = calls_of(server, measure)
    found = json.loads(done.stdout)
    assert {kind: (r["hits"], r["total"]) for kind, r in found["right"].items()} == {
        "all": (2, 3),
        "answer": (1, 2),
        "refuse": (1, 1),
    }
    assert (calls, found["calls"]["selector"]["count"], found["calls"]["answer"]["prompt_tokens"]) == (
        3,
        3,
        7,
    )
