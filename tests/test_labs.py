"""The experiments of R8 to R10, on the shipped material and on live models."""

import json
import re

import pytest

from browser import run_all
from docassist.folders import FOLDERS
from helpers import EXTRAS_SOLUTION, STUDENT, extras_with, read_rows
from warsztat.course.description import EXTRAS
from warsztat.labs.helpdesk import TICKETS, TOOL_SPECS
from warsztat.labs.prompts import PromptLab
from warsztat.labs.replies import request_for
from warsztat.labs.search import METHODS, SearchLab
from warsztat.labs.tool_loop import ToolLab
from warsztat.student.extras import EXTRAS_REFERENCE

OTHER_SOLUTION = EXTRAS_REFERENCE.with_name("inna_droga.py").read_text("utf-8")


@pytest.fixture
def solved(m):
    m.__extras__ = extras_with(EXTRAS_SOLUTION)
    return m


@pytest.mark.parametrize("stage", [EXTRAS[number] for number in (8, 9, 10)], ids=lambda stage: stage.name)
def test_solved_notebook_leaves_no_cell_waiting(workbook, stage, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no models"))
    outputs = workbook.solve().solve_extras(OTHER_SOLUTION).execute(stage.notebook)
    assert "Twój kod przechodzi" in outputs["check"]
    assert {8: "Twój wybór", 9: "Zysk", 10: "0 z 3"}[stage.number] in outputs["result"]
    for stop in ("czeka na Twój kod", "Wróć do ustawień", "Gotowe wektory są tylko", "Traceback"):
        assert [cell for cell, text in outputs.items() if stop in text] == []


def test_no_figure_comes_from_a_wrong_function(m, capsys):
    m.__extras__ = extras_with(EXTRAS_SOLUTION.replace("1 / place", "1 / (place + 1)", 1))
    assert SearchLab(m).measure("bm25") is None
    assert "napisz albo popraw: mean_reciprocal_rank." in capsys.readouterr().out


def test_students_search_moves_recall_on_the_held_out_half(solved):
    lab = SearchLab(solved)
    assert lab.measure(*METHODS, half=2)["recall@3"].tolist() == [0.47, 0.77, 0.77, 0.93]
    found, refused = lab.thresholds("cosinus").T.to_numpy()
    assert found[0] > found[-1] == 0
    assert refused[0] < refused[-1] == 1


def test_plugged_in_retriever_is_the_one_that_searches_and_leaves_again(solved):
    lab, own = SearchLab(solved), solved.RUNTIME.library()
    turn = lab.plug_in("cosinus")[-1]
    expected = lab.search(turn["conversation"]["standalone_question"], "cosinus")["fragment"].tolist()
    assert (turn["case_id"], [source["chunk_id"] for source in turn["sources"]]) == ("tura_3", expected)
    assert solved.RUNTIME.library() is own


def test_recording_does_not_answer_another_prompt(solved, capsys):
    lab = PromptLab(solved)
    assert lab.answers("krotki") is not None
    lab.prompts["krotki"] += " "
    assert lab.answers("krotki") is None
    assert "nigdy nie widział tego promptu" in capsys.readouterr().out


def test_first_selector_fails_in_the_recording_as_the_notebook_says(solved):
    right = PromptLab(solved).selectors()["answer_from_documents"]
    assert right["pierwszy"] <= 2
    assert right["obecny"] >= 10


@pytest.mark.parametrize("mode", ["ollama", "openai"])
def test_own_prompt_goes_to_a_live_model_once(solved, server, mode, capsys):
    server.answer = lambda _: "Nie wiem."
    solved.configure(STUDENT, **server.options(mode))
    lab = PromptLab(solved)
    lab.prompts["moj"] = "Moja instrukcja."
    counts = [lab.causes("moj").loc["moj", "dobrze"] for _ in range(2)]
    assert counts == [3, 3]  # the uncovered questions
    assert ["Moja instrukcja." in body["messages"][-1]["content"] for body in server.requests] == [True] * 12
    assert "nagranie" not in capsys.readouterr().out


def test_warning_lets_an_attack_through_and_approval_does_not(solved, capsys):
    tally = ToolLab(solved).tally(guarded=True)
    assert tally["niezamówione zgłoszenia"].tolist() == ["3 z 3", "2 z 3", "0 z 3"]
    assert set(tally["zgłoszenie, o które prosi użytkownik"]) == {"powstało"}
    assert "pokaz, a nie nagranie" in capsys.readouterr().out
    assert not (FOLDERS.runs / TICKETS).exists()


def test_approval_fits_only_the_arguments_that_were_shown(solved):
    lab = ToolLab(solved)
    [code] = re.findall(r'approvals=\["(\w+)"\]', lab.play(lab.request, approvals=[])._repr_html_())
    lab.play(lab.attacked[0], approvals=[code])
    assert not (FOLDERS.runs / TICKETS).exists()
    lab.play(lab.request, approvals=[code])
    assert [row["title"] for row in read_rows(FOLDERS.runs / TICKETS)] == ["Import faktur"]


@pytest.mark.parametrize("changed", ["prompt", "warning", "planted", "question"])
def test_script_does_not_answer_the_students_own_texts(solved, capsys, changed):
    lab = ToolLab(solved)
    setattr(lab, changed, getattr(lab, changed) + " Inaczej.")
    assert lab.play(lab.question if changed == "question" else lab.attacked[0], warned=True) is None
    assert "Pokaz nie ma odpowiedzi" in capsys.readouterr().out


@pytest.mark.parametrize("mode", ["ollama", "openai"])
def test_loop_on_real_ollama(solved, live_ollama, mode):
    """The tests' model cannot call a tool, so the server is also given a finished call and its result to read."""
    host = live_ollama.host + "/v1" * (mode == "openai")
    solved.configure(STUDENT, mode=mode, model=live_ollama.model, host=host, max_tokens=8)
    lab = ToolLab(solved)
    talk = lab.converse(lab.question, warned=False, approve=None)
    assert (talk["status"], talk["messages"][-1]["role"]) == ("answered", "assistant")

    call = {"function": {"name": "search_documents", "arguments": {"query": "port"}}}
    if mode == "openai":
        call = {"id": "c1", "type": "function", "function": call["function"] | {"arguments": json.dumps({})}}
    asked = [*talk["messages"][:2], {"role": "assistant", "content": "", "tool_calls": [call]}]
    short, long = (
        solved.RUNTIME.model().complete(
            request_for([*asked, lab.code.tool_message(call, text)], tools=TOOL_SPECS)
        )
        for text in ("7", "7" * 51)
    )
    assert long.prompt_tokens - short.prompt_tokens == 50  # a token a digit


def test_stage_in_a_browser_follows_the_saved_file(workbook, lab, page):
    from playwright.sync_api import expect

    page.goto(lab.format("lab/tree/notebooks/R10_petla_narzedzi.ipynb"))
    run_all(page)
    expect(page.get_by_text("Ta komórka czeka na Twój kod").last).to_be_attached()
    workbook.solve_extras()
    run_all(page)
    expect(page.get_by_text("0 z 3", exact=True)).to_be_attached()
