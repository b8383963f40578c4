import inspect
import itertools
import json
import re
import zipfile

import pytest

from docassist.errors import DocAssistError, ModelError
from docassist.folders import FOLDERS
from docassist.models import Request, keep_alive
from docassist.models.ollama_model import server_url
from docassist.runs import new_run
from docassist.selector import PROPOSAL_SCHEMA
from docassist.settings import DEFAULT_MODELS
from helpers import STUDENT, TEMPLATE, finish, module_with, reference_run, solution_of
from model_server import MODEL, sensible
from warsztat import paths
from warsztat.course.description import STAGES
from warsztat.handin.packing import pack
from warsztat.runs import store
from warsztat.runs.scenarios import run_scenarios

QUESTION = "Jak zatrzymać usługę?"
KEY = "tajny-klucz-1234567890"
both_modes = pytest.mark.parametrize("mode", ["ollama", "openai"])


def turn(m, **options):
    m.configure(STUDENT, **options)
    return m.assistant_step(QUESTION, m.new_state())


@both_modes
def test_each_call_is_recorded(m, server, mode):
    result = turn(m, **server.options(mode))
    assert result["answer"] == "Odpowiedź serwera."
    for call in result["diagnostics"]["model_calls"]:
        seen = [
            call[key] for key in ("origin", "model", "prompt_tokens", "completion_tokens", "finish_reason")
        ]
        assert seen == [mode, MODEL, 7, 3, "stop"]
        assert call["settings"]["temperature"] == 0
        assert call["seconds"] >= 0


@both_modes
@pytest.mark.parametrize("good_replies", [0, 1], ids=["selector", "generator"])
@pytest.mark.parametrize(
    ("fault", "kind", "next_step"),
    [
        ({"hang": True}, "timeout", "--limit-czasu"),
        ({"drop": True}, "unreachable", "nie odpowiada"),
        ({"status": 429}, "rate_limit", "Odczekaj"),
        ({"status": 500}, "server_error", "Spróbuj ponownie"),
        ({"status": 400}, "bad_request", "Sprawdź"),
        ({"status": 402}, "no_credit", "Doładuj"),
        (
            {"status": 400, "body": {"error": "exceeds the context length"}},
            "prompt_too_long",
            "Zmniejsz top_k",
        ),
        (
            {"status": 400, "body": {"error": "The input token count exceeds the maximum"}},
            "prompt_too_long",
            "top_k",
        ),
        (
            {"status": 500, "body": {"error": "Out of memory. Reduce the context length"}},
            "server_error",
            "memory",
        ),
        ({"status": 500, "body": {"error": "token repeat limit reached"}}, "looped", "zmień model"),
        ({"status": 413, "body": {"error": "rate_limit_exceeded"}}, "rate_limit", "Odczekaj"),
        ({"status": 400, "body": {"error": "content_filter"}}, "content_filter", "Sformułuj"),
        ({"status": 400, "body": {"error": "json_validate_failed"}}, "bad_json", "zmień model"),
        ({"text": "<think>Hmm.</think>"}, "empty", "Zapytaj ponownie"),
        ({"finish": "length"}, "length", "Zwiększ max_tokens"),
        ({"finish": "content_filter"}, "content_filter", "Sformułuj"),
        ({"text": " "}, "empty", "Zapytaj ponownie"),
        ({"text": None}, "empty", "Zapytaj ponownie"),
        ({"text": ["lista"]}, "malformed", "Sprawdź adres"),
        ({"body": b"<html>"}, "malformed", "Sprawdź adres"),
        ({"body": {}}, "malformed", "Sprawdź adres"),
        ({"body": []}, "malformed", "Sprawdź adres"),
    ],
)
def test_fault_ends_the_turn_with_its_cause_and_no_retry(
    m, server, mode, good_replies, fault, kind, next_step, caplog
):
    server.fault, server.good_replies = fault, good_replies
    result = turn(m, **server.options(mode), timeout=1 if fault.get("hang") else 30)
    assert (result["status"], result["reason"], result["turn_number"]) == ("error", "generation_error", 1)
    assert result["diagnostics"]["failure"]["kind"] == kind
    assert next_step in result["answer"]
    assert len(server.requests) == good_replies + 1
    assert not [entry for entry in caplog.records if entry.name == "docassist"]


HALF = {"role": "assistant", "content": '{"act'}


@pytest.mark.parametrize(
    ("mode", "fault", "said"),
    [
        ("openai", {"finish": "abort"}, "abort"),
        (
            "openai",
            {"body": {"choices": [{"message": HALF, "error": {"code": 502, "message": "Gone"}}]}},
            "Gone",
        ),
        ("openai", {"body": {"error": {"code": 429, "message": "Daily limit"}}}, "Odczekaj"),
        ("openai", {"status": 403, "body": {"error": "No access to this model"}}, "No access"),
        ("openai", {"status": 404, "body": {"error": "See your data policy"}}, "data policy"),
        (
            "ollama",
            {"body": {"message": {"role": "", "content": ""}, "done": False}},
            "nie została dokończona",
        ),
        ("ollama", {"status": 404, "body": b"404 page not found"}, "OLLAMA_HOST"),
    ],
)
def test_servers_failure_stops_a_run_in_its_own_words_whatever_the_status(m, server, mode, fault, said):
    server.fault, server.good_replies = fault, 2
    with pytest.raises(DocAssistError, match=said):
        reference_run(m, **server.options(mode))
    assert len(server.requests) == 3


def test_reply_that_ollama_drops_for_repeating_itself_is_the_models_result(m, server):
    server.fault = {"body": {"message": HALF, "done": False}}
    assert turn(m, **server.options())["reason"] == "parse_error"
    assert streamed(m, server, "ollama", json.dumps(server.fault["body"]).encode()).text == HALF["content"]


@pytest.mark.parametrize("on_text", [None, len], ids=["whole", "streamed"])
def test_real_ollama_dropping_a_loop_is_no_outage(m, live_ollama, on_text):
    m.configure(STUDENT, mode="ollama", host=live_ollama.host, model=live_ollama.model, max_tokens=90)
    schema = {"type": "object", "properties": {"a": {"const": "7" * 70}}, "required": ["a"]}
    request = Request("answer", "", [{"role": "user", "content": "?"}], schema, on_text=on_text)
    try:
        assert "7" * 20 in m.RUNTIME.model().complete(request).text
    except ModelError as error:  # later servers report it as an error
        if error.kind != "looped":
            raise


def events(*parts):
    return "".join(f"data: {json.dumps(part)}\n\n" for part in parts).encode()


def streamed(m, server, mode, body):
    server.fault = {"body": body}
    m.configure(STUDENT, **server.options(mode))
    return m.RUNTIME.model().complete(Request("answer", "", [], {}, on_text=lambda _: None))


@pytest.mark.parametrize(("on_text", "filler"), [(None, b"\n  \n"), (len, b": PROCESSING\n\n")])
def test_filler_that_keeps_a_connection_open_does_not_put_off_the_time_out(m, server, on_text, filler):
    server.fault = {"filler": filler}
    m.configure(STUDENT, **server.options("openai"), timeout=1)
    with pytest.raises(ModelError, match="nie odpowiedział w ciągu 1 s"):
        m.RUNTIME.model().complete(Request("answer", "", [], {}, on_text=on_text))


def test_reply_that_keeps_coming_may_outlast_the_time_out(monkeypatch):
    chunks = [b"data: {}\n\n", b": PROCESSING\n\n"] * 5
    monkeypatch.setattr(keep_alive, "monotonic", itertools.count().__next__)
    assert list(keep_alive.while_replying(chunks, 3)) == chunks


def test_stream_with_remarks_between_its_pieces(m, server):
    ending = {"choices": [{"delta": {"content": "Tak."}, "finish_reason": "stop"}]}
    body = events({"choices": [{"index": 0}]}, ending, {"choices": None})
    assert streamed(m, server, "openai", body).text == "Tak."


@pytest.mark.parametrize(
    ("mode", "body"),
    [("openai", events({"error": {"message": "Overloaded"}})), ("ollama", b'{"error": "Overloaded"}\n')],
)
def test_failure_in_the_middle_of_a_stream_keeps_its_cause(m, server, mode, body):
    with pytest.raises(ModelError, match=r"awarię \((?!HTTP).*Overloaded"):
        streamed(m, server, mode, body)


@pytest.mark.parametrize(
    ("fault", "works"),
    [
        ({"status": 400, "body": {"error": "max_tokens must be at least 32"}}, True),
        ({"status": 400, "body": {"error": "not a valid model ID"}}, False),
        ({"body": b"<html>"}, False),
    ],
)
def test_diagnosis_believes_only_a_real_reply(workbook, server, fault, works):
    server.listed, server.profile = [], lambda body: fault if body["max_tokens"] == 16 else None
    done = workbook.m5(
        "diagnoza", "--tryb", "openai", "--model", MODEL, env={"OPENAI_BASE_URL": f"{server.url}/v1"}
    )
    assert ("zna ten model" in done.stdout, done.returncode == 0) == (works, works)


def test_refusal_and_prose_are_no_answers(m, server):
    server.fault = {"refusal": "No.", "text": None}
    assert turn(m, **server.options("openai"))["diagnostics"]["failure"]["kind"] == "refusal"
    server.fault = {"text": "Zwykły tekst."}
    assert turn(m, **server.options())["reason"] == "parse_error"
    server.good_replies = len(server.requests) + 1
    assert turn(m, **server.options())["diagnostics"]["failure"]["kind"] == "malformed"


@both_modes
def test_run_checks_the_server_and_the_model_first(m, server, mode):
    folder = new_run(STUDENT, "6")
    m.configure(STUDENT, **server.options(mode) | {"model": "inny"})
    with pytest.raises(ModelError, match="modelu inny"):
        run_scenarios(m, STAGES[6], folder)
    server.stop()
    with pytest.raises(ModelError, match="nie odpowiada"):
        run_scenarios(m, STAGES[6], folder)
    assert list(folder.iterdir()) == []


def test_interrupted_run_keeps_what_it_finished(m, server):
    def interrupt(done, _total, _next):
        if done == 3:
            raise KeyboardInterrupt

    folder = new_run(STUDENT, "6")
    m.configure(STUDENT, **server.options())
    with pytest.raises(KeyboardInterrupt):
        run_scenarios(m, STAGES[6], folder, interrupt)
    run = store.open_run(folder)
    assert list(run.by_case) == ["tura_1", "tura_2", "tura_3"]
    assert "przerwana" in run.problems[0]


def test_ollama_request_leaves_nothing_to_defaults(m, server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.url + "0")  # no port at all, so using it would fail
    assert turn(m, **server.options())["status"] == "answered"
    sent = server.requests[0]
    assert sent["options"] == {
        "temperature": 0,
        "seed": 5,
        "num_predict": 700,
        "num_ctx": 8192,
        "repeat_penalty": 1,
    }
    assert (sent["think"], sent["truncate"], sent["format"]["required"]) == (
        False,
        False,
        PROPOSAL_SCHEMA["required"],
    )
    assert json.dumps(PROPOSAL_SCHEMA) in sent["messages"][0]["content"]


def test_prompt_past_the_context_is_refused_not_cut(m, server):
    assert (
        turn(m, **server.options(), context_tokens=900)["diagnostics"]["failure"]["kind"] == "prompt_too_long"
    )
    assert server.requests == []


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("0.0.0.0:9", "http://127.0.0.1:9"),
        (":9", "http://127.0.0.1:9"),
        ("localhost", "http://localhost:11434"),
        ("https://example.com", "https://example.com"),
    ],
)
def test_ollama_host(host, url):
    assert server_url(host) == url


def test_reasoning_models_get_their_own_settings(m, server):
    turn(m, **server.options("openai"))
    turn(m, **server.options("openai"), reasoning=True)
    limits = {"temperature", "max_tokens", "max_completion_tokens"}
    assert limits & server.requests[0].keys() == {"temperature", "max_tokens"}
    assert limits & server.requests[2].keys() == {"max_completion_tokens"}


@pytest.mark.parametrize(
    ("name", "reasons"),
    [
        *(
            (name, True)
            for name in (
                None,
                "gpt-5-mini",
                "openai/gpt-5.4-mini",
                "openai.GPT-5",
                "azure/o3",
                "azure-gpt-5-mini",
                "openai/gpt-oss-20b",
                "ft:o4-mini:a",
            )
        ),
        *(
            (name, False)
            for name in ("gpt-4o", "openai/gpt-4.1", "gpt-35-turbo", "allenai/olmo2", "llama3.1:8b")
        ),
    ],
)
def test_reasoning_model_is_known_behind_any_prefix(m, server, name, reasons):
    m.configure(STUDENT, **server.options("openai") | {"model": name})
    assert ("max_completion_tokens" in m.RUNTIME.model().describe()["settings"]) == reasons


def test_default_openai_model_is_current_in_the_sdk():
    from openai.types.shared import chat_model

    listed, deprecated = inspect.getsource(chat_model).split("Deprecated values")
    assert f'"{DEFAULT_MODELS["openai"]}"' in listed
    assert f'"{DEFAULT_MODELS["openai"]}"' not in deprecated


@both_modes
@pytest.mark.parametrize(
    "before",
    [
        "<think>Hmm.</think>",
        '<think>\n{"a": 1}?\n</think>\n\n',
        "Hmm.\n</think>\n",
        "[THINK]Hmm.[/THINK]",
        "<seed:think>Hmm.</seed:think>",
        "<|channel>thought\nHmm.<channel|>",
    ],
)
def test_reasoning_before_the_reply_is_left_out(m, server, mode, before):
    server.answer = lambda body: before + sensible(body).replace("serwera", "</think>")
    assert turn(m, **server.options(mode))["answer"] == "Odpowiedź </think>."


def test_content_in_parts(m, server):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}
    server.answer = lambda body: [thought, {"type": "text", "text": sensible(body)}]
    assert turn(m, **server.options("openai"))["answer"] == "Odpowiedź serwera."


@pytest.mark.parametrize("listed", [["Testowy"], ["models/testowy"], []])
def test_list_of_models_is_a_hint_and_no_gate(m, server, listed):
    server.listed = listed
    assert not reference_run(m, **server.options("openai")).problems
    with pytest.raises(ModelError, match=re.escape((listed or ["/v1"])[0])):
        reference_run(m, **server.options("openai") | {"model": "tetsowy"})


def test_models_own_context_limits_the_prompt(m, server):
    server.model_info = {"llama.context_length": 2048}
    assert "przyjmuje 2048 tokenów" in turn(m, **server.options())["answer"]
    assert server.requests == []


@pytest.mark.parametrize("mode", ["ollama", "openai"])
def test_address_in_quotation_marks(workbook, server, mode):
    env = {"OLLAMA_HOST": f'"127.0.0.1:{server.server_port}" ', "OPENAI_BASE_URL": f'"{server.url}/v1"'}
    done = workbook.m5("diagnoza", "--tryb", mode, "--model", MODEL, env=env)
    assert done.returncode == 0, done.stdout + done.stderr


def test_real_ollama_refuses_a_prompt_that_our_estimate_lets_through(m, live_ollama):
    m.configure(
        STUDENT,
        mode="ollama",
        model=live_ollama.model,
        host=live_ollama.host,
        context_tokens=512,
        max_tokens=2,
    )
    digits = {"role": "user", "content": "7" * 300}  # a token each
    messages = [digits, {"role": "assistant", "content": "7" * 300}, digits]
    with pytest.raises(ModelError, match="kontekście"):
        m.RUNTIME.model().complete(Request("answer", "", messages, {"type": "object"}))


def test_missing_and_wrong_key(m, server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    assert turn(m, mode="openai")["diagnostics"]["failure"]["kind"] == "missing_key"
    server.fault = {"status": 401}
    assert "OPENAI_API_KEY" in turn(m, **server.options("openai"))["answer"]


def test_key_reaches_no_file_even_if_echoed_or_pasted(server, monkeypatch, workbook):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(paths, "WORKBOOK", workbook.root)
    (workbook.root / "notebooks/R6_integracja.ipynb").write_text(json.dumps({"source": KEY}), "utf-8")
    module = module_with(f"{solution_of(6)}\nKLUCZ = {KEY!r}")
    server.fault, server.good_replies = {"status": 500}, 2
    with pytest.raises(ModelError, match=r"Bearer \[ukryty klucz\]"):
        reference_run(module, **server.options("openai"))
    server.fault = {"text": f"Klucz to {KEY}"}
    run = finish(reference_run(module, **server.options("openai")))
    assert run.results[1]["diagnostics"]["selection"] == {"raw": "Klucz to [ukryty klucz]"}
    with zipfile.ZipFile(pack(run.folder).path) as archive:
        contents = [
            *map(archive.read, archive.namelist()),
            *(path.read_bytes() for path in FOLDERS.runs.rglob("*") if path.is_file()),
        ]
    assert not any(KEY.encode() in content for content in contents)
    assert TEMPLATE in (run.folder / "moj_m5.py").read_text("utf-8")


@both_modes
def test_real_ollama(m, live_ollama, mode):
    options = {
        "mode": mode,
        "model": live_ollama.model,
        "host": live_ollama.host + "/v1" * (mode == "openai"),
    }
    result = turn(m, **options, max_tokens=3)
    call = result["diagnostics"]["model_calls"][0]
    assert (result["reason"], call["finish_reason"], call["completion_tokens"]) == (
        "generation_error",
        "length",
        3,
    )
    assert call["text"].lstrip().startswith("{")  # the schema was applied
    m.RUNTIME.model().check()
    m.configure(STUDENT, **options | {"model": "nie-ma-takiego"})
    with pytest.raises(ModelError, match="nie-ma-takiego"):
        m.RUNTIME.model().check()
