"""The interface of a model, and the one place where models are called."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from docassist.errors import ModelError
from docassist.record import TurnRecord
from docassist.replies import without_thinking
from docassist.shapes import Json, Message, Source


@dataclass(frozen=True)
class Request:
    kind: str  # selector, answer, judge or analyst
    typed: str  # the user's message as typed
    messages: list[Message]
    schema: Json  # empty for a reply in free text
    question: str = ""  # the standalone question
    sources: list[Source] = field(default_factory=list)
    attempt: int = 1
    on_text: Callable[[str], None] | None = None  # given the reply so far, by a model that can stream
    tools: list[Json] = field(default_factory=list)  # for native tool calling; such a reply is not streamed


@dataclass(frozen=True)
class Reply:
    text: str
    finish_reason: str = "stop"
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    stale: str | None = None  # why a stored reply does not fit this request
    tool_calls: list[Json] = field(default_factory=list)  # as the server's own package gives them

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise TypeError("a reply is text")


class Model(Protocol):
    def describe(self) -> Json:
        """Where replies come from: `origin`, `model` and `settings`."""

    def check(self) -> None:
        """Raise ModelError now if no call could succeed."""

    def complete(self, request: Request) -> Reply:
        """Make exactly one attempt."""


@dataclass
class Wrapper:
    """The base of a model that passes its calls on to another."""

    model: Model

    def describe(self) -> Json:
        return self.model.describe()

    def check(self) -> None:
        self.model.check()


_UNUSABLE = {
    "length": "Odpowiedź modelu została ucięta po osiągnięciu limitu tokenów. Zwiększ max_tokens albo zmień model.",
    "refusal": "Model odmówił obsłużenia tej wiadomości. Sformułuj ją inaczej.",
    "content_filter": "Filtr treści dostawcy zatrzymał odpowiedź. Sformułuj wiadomość inaczej.",
    "empty": "Model zwrócił pustą odpowiedź. Zapytaj ponownie albo zmień model.",
}


def ask(model: Model, request: Request, record: TurnRecord) -> str:
    """Call the model once and log the call, whatever comes of it. Returns a whole reply or raises."""
    call: Json = {"kind": request.kind, "attempt": request.attempt, **model.describe()}
    call |= dict.fromkeys(("finish_reason", "prompt_tokens", "completion_tokens", "seconds", "text"))
    record.diagnostics["model_calls"].append(call)
    started = time.perf_counter()
    try:
        reply = model.complete(request)
    except ModelError as error:
        call["error"] = error.kind
        raise
    finally:
        call["seconds"] = round(time.perf_counter() - started, 3)

    # The reason goes into traces, so a server does not get to choose its words.
    reason = reply.finish_reason if reply.finish_reason in ("stop", *_UNUSABLE) else "other"
    call.update(
        text=reply.text,
        finish_reason=reason,
        prompt_tokens=reply.prompt_tokens,
        completion_tokens=reply.completion_tokens,
    )
    if reply.stale:
        call["stale"] = True
        record.note(reply.stale)
    text = without_thinking(reply.text)
    fault = reason if reason in _UNUSABLE or text else "empty"
    if fault in _UNUSABLE:
        call["error"] = fault
        raise ModelError(fault, _UNUSABLE[fault])
    return text
