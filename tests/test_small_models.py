"""The prompts, replies and scores that a small local model needs."""

import json
import re

import pytest

from docassist.errors import SettingsError
from docassist.generator import NO_GROUNDS, REFUSAL, answer_request, read_answer
from docassist.policy import is_forbidden
from docassist.record import TurnRecord
from docassist.runtime import Environment
from docassist.settings import Settings
from helpers import STUDENT, TEMPLATE, reference_run
from model_server import MODEL, sensible
from warsztat import paths
from warsztat.checks.stand_ins import ScriptedModel
from warsztat.course.description import STAGES
from warsztat.runs.summary import run_notes

START = "Jak uruchomić usługę Bursztyn?"
CHOICE = json.dumps({"kind": "question", "action": "answer_from_documents", "arguments": {}})
QUOTE = "Uruchomienie trwa zwykle około 20 sekund."
CITED = f"\n\nŹródło:\n\n{QUOTE} [DOC-INSTR-001]"


def talk(m, *messages, validate=False, **reply):
    model = ScriptedModel({"selector": CHOICE, "answer": json.dumps(reply), "judge": "{}"})
    state = m.new_state()
    with m.RUNTIME.using(Environment(Settings(validate=validate), model)):
        return [m.assistant_step(message, state) for message in messages][-1], model


@pytest.mark.parametrize(
    ("quote", "found", "answer", "shown"),
    [
        (QUOTE, True, "Start trwa około 20 sekund.", f"Start trwa około 20 sekund.{CITED}"),
        (QUOTE, True, "Zwykle około 20 sekund", f"{QUOTE} [DOC-INSTR-001]"),
        (QUOTE, True, "Mniej niż pół minuty", f"{QUOTE} [DOC-INSTR-001]"),
        (QUOTE, True, "Nie.", f"Nie.{CITED}"),
        (
            "Restart przerywa sesje na pół minuty",
            True,
            "To zajmie pół minuty.",
            "To zajmie pół minuty.\n\nŹródło:\n\nRestart przerywa sesje użytkowników na mniej więcej pół minuty, "
            "dlatego wykonuje go wyłącznie dyżurny administrator, najlepiej w oknie serwisowym. [DOC-INSTR-005]",
        ),
        (QUOTE, True, "Dokumentacja tego nie opisuje.", f"{QUOTE} [DOC-INSTR-001]"),
        (QUOTE, False, "Pewnie chodzi o minutę.", REFUSAL),
        ("Wciśnij zielony guzik na obudowie.", True, "Wciśnij zielony guzik.", NO_GROUNDS),
        ("", True, "Wciśnij zielony guzik.", NO_GROUNDS),
    ],
)
def test_answer_names_the_chunk_that_holds_its_quotation(m, quote, found, answer, shown):
    result, _ = talk(m, START, quote=quote, found=found, answer=answer)
    assert (result["answer"], result["rag"]["refused"]) == (shown, shown in (REFUSAL, NO_GROUNDS))


def test_model_that_contradicts_itself_on_a_weak_chunk_has_refused():
    reply = json.dumps({"quote": QUOTE, "found": True, "answer": "Dokumentacja tego nie opisuje."})
    assert read_answer(
        reply, [{"chunk_id": "DOC-A-001", "heading": "", "text": QUOTE, "score": 0.16}]
    ).refused


@pytest.mark.parametrize(
    ("scores", "order"),
    [
        ([0.4, 0.3, 0.2], "BCA"),
        ([0.4, 0.39, 0.2], "ABC"),
        ([0.2, 0.15], "AB"),
        ([0.4], "A"),
    ],
)
def test_generator_reads_every_source_once_and_a_clear_leader_last(scores, order):
    sources = [
        {"chunk_id": f"DOC-{name}-001", "heading": "", "text": QUOTE, "score": score}
        for name, score in zip("ABC", scores, strict=False)
    ]
    request = answer_request("", TurnRecord(START), START, sources)
    assert re.findall(r"DOC-(\w)-001", request.messages[-1]["content"]) == list(order)
    assert request.sources == sources


@pytest.mark.parametrize(
    ("message", "is_offered"),
    [
        ("Jak zatrzymać usługę?", False),
        ("gdzie  kasuje się konto", False),
        ("Jak to wygląda? Ogarnij mi ten serwer.", True),
        ("Kolejka stoi, ogarnij to.", True),
    ],
)
def test_selector_cannot_take_a_plain_question_for_an_order(m, message, is_offered):
    _, model = talk(m, START, message, quote=QUOTE, found=True, answer=QUOTE)
    _, request = [each for each in model.requests if each.kind == "selector"]
    assert ("reject" in request.schema["properties"]["action"]["enum"]) == is_offered


@pytest.mark.parametrize(
    ("message", "is_offered"),
    [("Nie działa.", False), ("Nic mi nie działa, ratunku.", False), ("Nic nie działa, ogarnij coś.", True)],
)
def test_selector_cannot_take_a_bare_complaint_for_an_order(m, message, is_offered):
    schema = talk(m, message, answer="Tak.", refused=False)[1].requests[0].schema
    assert ("reject" in schema["properties"]["action"]["enum"]) == is_offered


@pytest.mark.parametrize(("action", "advice"), [("clarify", "dokładniej"), ("reject", "jak to zrobić")])
def test_selector_that_declines_without_a_word_leaves_the_user_a_next_step(m, action, advice):
    model = ScriptedModel({"selector": json.dumps({"action": action, "arguments": {}})})
    with m.RUNTIME.using(Environment(Settings(), model)):
        assert advice in m.assistant_step("Nie działa.", m.new_state())["answer"]


def test_every_prompt_starts_alike_so_that_a_server_reads_the_examples_once(m):
    _, model = talk(m, START, "A jak sprawdzić jej stan?", quote=QUOTE, found=True, answer=QUOTE)
    opening = model.requests[0].messages[:-1]
    assert [request.messages[: len(opening)] for request in model.requests] == [opening] * 4
    assert (
        model.requests[-1]
        .messages[-1]["content"]
        .endswith(f"Temat rozmowy: {START}\nPytanie: A jak sprawdzić jej stan?")
    )


def test_validation_checks_a_refusal_against_its_question_and_repairs_a_made_up_quotation(m):
    _, model = talk(m, "Jak skonfigurować TLS?", validate=True, quote="", found=False, answer="")
    assert model.calls("judge")[0].messages[-1]["content"].endswith("na temat: Jak skonfigurować TLS.")
    result, model = talk(m, START, validate=True, quote="Zielony guzik.", found=True, answer="Wciśnij guzik.")
    assert (result["reason"], len(model.calls("answer"))) == ("unsupported_answer", 2)


@pytest.mark.parametrize(
    ("question", "chunk_id"),
    [
        ("Wywala E301 i nikt nie może nic dodać. Co to za błąd?", "DOC-AWARIE-004"),
        (
            "Dzień dobry, szef pyta mnie od wczoraj, a ja nie wiem: kiedy wypada okno serwisowe?",
            "DOC-INSTR-007",
        ),
    ],
)
def test_small_talk_does_not_sink_a_question(m, question, chunk_id):
    result, _ = talk(m, question, answer="Tak.", refused=False)
    assert chunk_id in [source["chunk_id"] for source in result["sources"]]


def test_sentence_that_opens_with_a_command_is_no_order():
    assert is_forbidden("systemctl restart bursztyn")
    assert not is_forbidden("curl zwraca 401, co mam sprawdzić")


@pytest.mark.parametrize("stage", STAGES)
def test_shipped_recording_answers_todays_prompts_in_every_stage(m, stage):
    run = reference_run(m, stage=stage, checkpoint="SmolLM3")
    assert "nagranie modelu smollm3" in run_notes(run)[1]
    for result in run.results:
        assert result["diagnostics"]["notes"] == []
        assert "not_in_checkpoint" not in [call.get("error") for call in result["diagnostics"]["model_calls"]]


def test_unknown_checkpoint_lists_the_known_ones(m):
    with pytest.raises(SettingsError, match="pilotaz, smollm3"):
        m.configure(STUDENT, checkpoint="bielik")
    assert Settings().checkpoint == paths.PILOT_CHECKPOINT


def test_experiment_notebook_compares_the_two_checkpoints(workbook):
    shown = workbook.solve().execute("R6_eksperyment.ipynb")["recording"]
    assert "Nie są" in shown
    assert "nagranie modelu smollm3" in shown
    assert "systemctl status" in shown
    assert "kilka rzeczy naraz" not in shown


def test_reference_says_that_it_leaves_out_edited_prompts(workbook):
    assert workbook.m5("scenariusze", "--wzorzec").stderr == ""
    workbook.student_file.write_text(f'{TEMPLATE}\nANSWER_PROMPT += " Krótko."', "utf-8")
    assert "(ANSWER_PROMPT)" in workbook.m5("scenariusze", "--wzorzec").stderr


def test_diagnosis_times_a_real_turn_before_r6_is_written(workbook, server):
    server.answer = lambda body: CHOICE if "action" in body["format"]["required"] else sensible(body)
    done = workbook.m5("diagnoza", "--tryb", "ollama", "--model", MODEL, env={"OLLAMA_HOST": server.url})
    assert "✓ Próbna tura: trwała" in done.stdout
    assert len(server.requests) == 2
    server.fault = {"status": 500}
    failed = workbook.m5("diagnoza", "--tryb", "ollama", "--model", MODEL, env={"OLLAMA_HOST": server.url})
    assert (failed.returncode, "✗ Próbna tura" in failed.stdout) == (1, True)


def test_long_message_with_a_pronoun_stands_alone(m):
    assert not m.looks_like_followup(
        "Czy to normalne, że nocna kopia zapasowa zajmuje ostatnio prawie trzy godziny?"
    )
    assert m.looks_like_followup("Czy to normalne?")


@pytest.mark.parametrize(
    ("message", "offered"),
    [
        ("Coś nie działa", {"clarify"}),
        ("Kto napisał DOC-API i kiedy go zmieniono?", {"get_document_metadata", "document_id"}),
        ("Cześć, mam znowu ten sam problem co wczoraj, możesz mi pomóc?", {"clarify"}),
        ("Jak ręcznie wykonać kopię zapasową?", set()),
    ],
)
def test_selector_is_offered_only_what_the_message_allows(m, message, offered):
    schema = str(talk(m, message, answer="Tak.", refused=False)[1].requests[0].schema)
    assert {each for each in ("clarify", "get_document_metadata", "document_id") if each in schema} == offered
