"""The services that students use, as profiles of the loopback server; and Stop, which must free a server."""

import _thread
import json
import threading
from functools import partial

import pytest

import server_profiles as profiles
from docassist.errors import ModelError
from docassist.generator import ANSWER_SCHEMA
from docassist.models import Request, dialect, ollama_model
from docassist.models.schemas import in_fixed_order
from docassist.replies import array_of, strict_object
from docassist.settings import DEFAULT_MODELS, SMALL_OLLAMA_MODEL
from docassist.validation.judge import VERDICT_SCHEMA
from docassist.validation.quotes import quote_schema
from helpers import STUDENT
from model_server import MODEL, sensible
from warsztat.host import interruptibly
from warsztat.labs.helpdesk import TOOL_SPECS
from warsztat.labs.replies import request_for
from warsztat.runs.conversation import Conversation

QUESTION = "Jak zatrzymać usługę?"
HELLO = [{"role": "user", "content": "Hi"}]
both_modes = pytest.mark.parametrize("mode", ["ollama", "openai"])


def model_on(m, server, profile, mode="openai", model=MODEL, **options):
    server.profile, server.model = profile, model
    m.configure(STUDENT, **server.options(mode) | {"model": model}, **options)
    return m.RUNTIME.model()


def live_model(m, live_ollama, mode, **options):
    host = live_ollama.host + "/v1" * (mode == "openai")
    m.configure(STUDENT, mode=mode, model=live_ollama.model, host=host, **options)
    return m.RUNTIME.model()


def turn(m):
    return m.assistant_step(QUESTION, m.new_state())


def test_gemini_takes_a_turn_and_a_judges_choice_of_quotations(m, server):
    model = model_on(m, server, profiles.gemini, model="gemini-3-flash")
    assert turn(m)["status"] == "answered"
    schema = strict_object(
        verdicts=array_of(strict_object(quote=quote_schema("Usługa działa na porcie 80.")))
    )
    assert "" in profiles.choices_in(schema)
    model.complete(request_for(HELLO, schema))
    assert list(profiles.choices_in(server.requests[-1])) == ["Usługa działa na porcie 80."]


def test_seed_is_sent_when_it_is_asked_for(m, server):
    model_on(m, server, profiles.gemini, seed=0)
    assert "seed" in turn(m)["answer"]
    assert [body["seed"] for body in server.requests] == [0]


@pytest.mark.parametrize("profile", [profiles.deepseek, profiles.groq])
def test_refused_schema_names_the_setting_that_mends_it(m, server, monkeypatch, profile):
    if profile is profiles.deepseek:
        monkeypatch.setattr(dialect, "DEEPSEEK", "127.0.0.1")
    model_on(m, server, profile)
    said = turn(m)["answer"]
    assert "OPENAI_RESPONSE_FORMAT=json_object" in said
    assert 'response_format="json_object"' in said
    assert len(server.requests) == 1

    model = model_on(m, server, profile, response_format="json_object")
    assert turn(m)["status"] == "answered"
    model.complete(request_for(HELLO, VERDICT_SCHEMA))
    assert json.dumps(VERDICT_SCHEMA) in server.requests[-1]["messages"][-1]["content"]
    assert HELLO == [{"role": "user", "content": "Hi"}]


def test_unknown_format_is_refused_before_any_request(m, server):
    with pytest.raises(ModelError, match=r"„xml”.*json_schema lub json_object"):
        model_on(m, server, None, response_format="xml")


@pytest.mark.parametrize("name", [MODEL, "openai/gpt-5-mini"])
def test_only_openrouter_is_told_to_require_the_schema(m, server, monkeypatch, name):
    model_on(m, server, profiles.openrouter, model=name)
    assert (turn(m)["reason"], "provider" in server.requests[0]) == ("parse_error", False)
    monkeypatch.setattr(dialect, "OPENROUTER", "127.0.0.1")
    model_on(m, server, profiles.openrouter, model=name)
    assert turn(m)["status"] == "answered"


def test_openrouter_without_a_provider_for_the_schema_is_no_missing_model(m, server, monkeypatch):
    monkeypatch.setattr(dialect, "OPENROUTER", "127.0.0.1")
    model_on(m, server, profiles.openrouter, model="bez-schematu")
    assert "json_object" in turn(m)["answer"]
    model_on(m, server, profiles.openrouter, model="bez-schematu", response_format="json_object")
    assert turn(m)["status"] == "answered"


@pytest.mark.parametrize(
    ("name", "effort"), [(DEFAULT_MODELS["openai"], "none"), ("gpt-5-mini", None), ("gpt-4.1", None)]
)
def test_tools_turn_reasoning_off_only_where_they_need_to(m, server, name, effort):
    model = model_on(m, server, profiles.openai, model=name)
    model.complete(request_for(HELLO, tools=TOOL_SPECS))
    model.complete(request_for(HELLO))
    assert [body.get("reasoning_effort") for body in server.requests] == [effort, None]


def test_effort_that_is_set_wins_and_its_refusal_names_the_setting(m, server, monkeypatch):
    monkeypatch.setenv("OPENAI_REASONING_EFFORT", "high")
    with pytest.raises(ModelError, match="OPENAI_REASONING_EFFORT"):
        model_on(m, server, profiles.openai, model="gpt-6-luna").complete(
            request_for(HELLO, tools=TOOL_SPECS)
        )
    model_on(m, server, profiles.openai, model="gpt-6-luna", reasoning_effort="none").complete(
        request_for(HELLO)
    )
    assert [body["reasoning_effort"] for body in server.requests] == ["high", "none"]


def test_fields_keep_their_order_on_an_ollama_that_sorts_keys(m, server):
    reply = model_on(m, server, profiles.ollama_0_30, "ollama").complete(request_for(HELLO, ANSWER_SCHEMA))
    assert list(json.loads(reply.text)) == ["quote", "found", "answer"]
    verdict = profiles.with_sorted_keys(in_fixed_order(VERDICT_SCHEMA))["properties"]["verdicts"]["items"]
    assert profiles.fields_of(verdict) == ["id", "quote", "difference", "supported"]
    optional = ANSWER_SCHEMA | {"required": ["quote"]}
    assert in_fixed_order(optional) == optional


def test_mlx_model_gets_the_plain_schema(m, server):
    server.weights = "safetensors"
    model_on(m, server, profiles.ollama_mlx, "ollama")
    assert turn(m)["status"] == "answered"


def test_real_ollama_keeps_the_order_of_a_list_but_not_of_sorted_keys(m, live_ollama, monkeypatch):
    word = {"type": "string", "enum": ["a"]}
    schema = strict_object(quote=word, found=array_of(strict_object(z=word, b=word), 1), answer=word)

    def written(rewrite):
        monkeypatch.setattr(ollama_model, "in_fixed_order", lambda it: profiles.with_sorted_keys(rewrite(it)))
        reply = json.loads(live_model(m, live_ollama, "ollama").complete(request_for(HELLO, schema)).text)
        return [*reply, *reply["found"][0]]

    assert written(dict) == ["answer", "found", "quote", "b", "z"]
    assert written(in_fixed_order) == ["quote", "found", "answer", "z", "b"]


def test_real_ollama_can_still_choose_the_empty_string(m, live_ollama):
    model = live_model(m, live_ollama, "openai")
    for choices in ([""], ["", "Tak."]):
        schema = strict_object(quote={"type": "string", "enum": choices})
        assert json.loads(model.complete(request_for(HELLO, schema)).text)["quote"] in choices


@both_modes
@pytest.mark.parametrize(
    "fault",
    [
        profiles.short_of_memory({}),
        {"status": 500, "body": {"error": "error loading model: unable to allocate backend buffer"}},
        {"status": 500, "body": {"error": f"{'loading ' * 40}cudaMalloc failed: out of memory"}},
    ],
)
def test_model_that_does_not_fit_in_memory_is_named_a_smaller_one(m, server, mode, fault):
    model_on(m, server, lambda _: fault, mode)
    said = turn(m)["answer"]
    assert "nie mieści się w pamięci" in said
    assert SMALL_OLLAMA_MODEL in said


@pytest.mark.parametrize("profile", [profiles.groq, profiles.openrouter], ids=["refused", "ignored"])
def test_diagnosis_plays_a_turn_and_its_advice_works(workbook, server, profile):
    server.profile, server.answer = profile, lambda body: sensible(body).replace('"?"', f'"{QUESTION}"')
    env = {"OPENAI_BASE_URL": f"{server.url}/v1"}
    diagnose = partial(workbook.m5, "diagnoza", "--tryb", "openai", "--model", MODEL)
    failed = diagnose(env=env)
    assert (failed.returncode, "✗ Próbna tura" in failed.stdout, len(server.requests)) == (1, True, 1)
    assert "OPENAI_RESPONSE_FORMAT=json_object" in failed.stdout
    mended = diagnose(env=env | {"OPENAI_RESPONSE_FORMAT": "json_object"})
    assert (mended.returncode, "✓ Próbna tura" in mended.stdout, len(server.requests)) == (0, True, 3)


@both_modes
@pytest.mark.parametrize("has_begun", [False, True], ids=["before the first token", "in the middle"])
def test_stop_closes_the_request(m, server, mode, has_begun):
    conversation = Conversation(m)
    conversation.configure(**server.options(mode))
    assert (
        conversation.send(QUESTION, lambda *_: None)["status"] == "answered"
    )  # a connection could be reused
    server.fault = {"hold": has_begun}
    threading.Thread(target=lambda: server.holding.wait(60) and _thread.interrupt_main(), daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        conversation.send(QUESTION, lambda *_: None)
    assert server.hung_up.wait(30)
    server.fault = {}
    assert conversation.send(QUESTION, lambda *_: None)["turn_number"] == 2


@both_modes
@pytest.mark.parametrize("has_begun", [False, True], ids=["before the first byte", "in the middle"])
def test_stop_frees_a_real_ollama(m, live_ollama, mode, has_begun):
    """The server takes one request at a time, and the stopped one would outlast the next one's time-out."""
    model = live_model(m, live_ollama, mode, max_tokens=7000, timeout=60)
    brief = request_for(HELLO, strict_object(a={"type": "boolean"}))
    model.complete(brief)  # loads the model
    endless = strict_object(a=array_of({"type": "string", "enum": ["one two three four five six"]}, 900))
    stop, begun = threading.Timer(0 if has_begun else 1, _thread.interrupt_main), threading.Lock()

    def on_text(_text):
        if begun.acquire(blocking=False):
            stop.start()

    def ask():
        if not has_begun:  # of a reply that is not streamed, nothing comes before its end
            stop.start()
        model.complete(Request("answer", "", HELLO, endless, on_text=on_text if has_begun else None))

    with pytest.raises(KeyboardInterrupt):
        interruptibly(ask)
    assert model.complete(brief).finish_reason == "stop"
