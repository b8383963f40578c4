"""R11: a call to a model. The client is the real one, on a scripted server; what it sent is in `bench.seen`."""

import json
from contextlib import suppress
from typing import Any

import httpx2
import openai

from docassist.models import Reply
from docassist.rewriting import client_of, completion, schema_of
from docassist.shapes import Json
from warsztat.checks.bench import Bench, dig, expect, same
from warsztat.checks.registry import checks

_EARLIER, _MESSAGE = ["Ile wynosi kaucja?", "Gdzie się ją wpłaca?"], "A kiedy ją odzyskam?"
_QUESTION = "Kiedy odzyskam kaucję?"
_GOOD = json.dumps({"question": _QUESTION}, ensure_ascii=False)


def _rewrite(bench: Bench, outcome: Reply | int | type[httpx2.TransportError]) -> Any:
    """`outcome` is the model's reply, an HTTP status, or what happens to the connection."""

    def answer(sent: httpx2.Request) -> httpx2.Response:
        bench.seen.append(json.loads(sent.content) | {"timeout": sent.extensions["timeout"]["read"]})
        if isinstance(outcome, Reply):
            return completion(outcome, "maly-model")
        if isinstance(outcome, int):
            return httpx2.Response(outcome, json={"error": {"message": "Odmowa."}})
        raise outcome("Brak odpowiedzi.", request=sent)

    arguments = client_of(answer), "maly-model", list(_EARLIER), _MESSAGE
    return bench.value("rewrite_followup", *arguments, context=_describe(outcome))


def _describe(outcome: Reply | int | type[httpx2.TransportError]) -> str:
    if isinstance(outcome, int):
        return f"serwer odpowiada kodem HTTP {outcome}"
    if not isinstance(outcome, Reply):
        return "serwer nie zdąża z odpowiedzią" if outcome is httpx2.ReadTimeout else "serwer jest wyłączony"
    if outcome.finish_reason == "refusal":
        return "model odmawia, więc content to None"
    return f"model pisze {outcome.text!r}, finish_reason to {outcome.finish_reason!r}"


def _sent(bench: Bench) -> Json:
    _rewrite(bench, Reply(_GOOD))
    same("liczba żądań do modelu", len(bench.seen), 1)
    return dict(bench.seen[0])


@checks("rewrite_followup")
def model_is_asked(bench: Bench) -> None:
    sent = _sent(bench)
    same("model", dig(sent, "model"), "maly-model")
    same("messages", dig(sent, "messages"), bench.module.rewrite_messages(list(_EARLIER), _MESSAGE))


@checks("rewrite_followup")
def schema_is_sent(bench: Bench) -> None:
    sent = _sent(bench)
    wanted = bench.module.REWRITE_SCHEMA
    expect(
        schema_of(sent) == wanted, "response_format ze schematem REWRITE_SCHEMA", dig(sent, "response_format")
    )
    same("response_format.json_schema.strict", dig(sent, "response_format.json_schema.strict"), True)
    name = dig(sent, "response_format.json_schema.name")
    expect(isinstance(name, str) and name, "response_format.json_schema.name: dowolna nazwa", name)


@checks("rewrite_followup")
def time_is_limited(bench: Bench) -> None:
    same("limit czasu żądania", _sent(bench)["timeout"], bench.module.REWRITE_TIMEOUT)


@checks("rewrite_followup")
def question_returned(bench: Bench) -> None:
    for text in (_GOOD, json.dumps({"question": f" {_QUESTION}\n"})):
        same("wynik", _rewrite(bench, Reply(text)), _QUESTION)


def _gives_up(bench: Bench, outcome: Reply | type[httpx2.TransportError]) -> None:
    same("wynik", _rewrite(bench, outcome), None)
    same("liczba żądań do modelu", len(bench.seen), 1)


@checks("rewrite_followup")
def timeout_handled(bench: Bench) -> None:
    _gives_up(bench, httpx2.ReadTimeout)


@checks("rewrite_followup")
def unfinished_reply_refused(bench: Bench) -> None:
    for finish in ("length", "content_filter"):
        _gives_up(bench, Reply(_GOOD, finish))


@checks("rewrite_followup")
def refusal_handled(bench: Bench) -> None:
    _gives_up(bench, Reply("Nie mogę pomóc.", "refusal"))


@checks("rewrite_followup")
def prose_refused(bench: Bench) -> None:
    for text in ("Oczywiście! Kiedy odzyskam kaucję?", ""):
        _gives_up(bench, Reply(text))


@checks("rewrite_followup")
def wrong_shape_refused(bench: Bench) -> None:
    for written in ({"pytanie": _QUESTION}, [_QUESTION], {"question": 7}, {"question": " "}):
        _gives_up(bench, Reply(json.dumps(written, ensure_ascii=False)))


@checks("rewrite_followup")
def outage_not_hidden(bench: Bench) -> None:
    outages: list[int | type[httpx2.TransportError]] = [httpx2.ConnectError, 401]
    for outage in outages:
        with suppress(openai.OpenAIError):
            expect(False, "wyjątek klienta openai", _rewrite(bench, outage))
