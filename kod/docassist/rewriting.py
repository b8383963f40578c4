"""Runs one's own function that has a model rewrite a follow-up, through the real `openai` client.

The client's requests go to whichever `Model` the settings choose, so the same function serves Ollama, a hosted
service and a recording.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace

import httpx2
import openai

from docassist.errors import ModelError
from docassist.models import Model, Reply, Request
from docassist.models.checkpoint import DIRECT
from docassist.replies import without_thinking
from docassist.settings import Settings
from docassist.shapes import Json

Rewriter = Callable[
    [openai.OpenAI, str, list[str], str], str | None
]  # client, model, earlier messages, message


def client_of(answer: Callable[[httpx2.Request], httpx2.Response]) -> openai.OpenAI:
    """A client whose requests never reach a network: `answer` gets each."""
    http = httpx2.Client(transport=httpx2.MockTransport(answer), trust_env=False)
    return openai.OpenAI(api_key="local", base_url="http://localhost/v1", max_retries=0, http_client=http)


def completion(reply: Reply, model: str) -> httpx2.Response:
    """A reply as the OpenAI API sends it."""
    said: Json = {"role": "assistant", "content": without_thinking(reply.text), "refusal": None}
    finish = reply.finish_reason
    if finish == "refusal":
        said, finish = said | {"content": None, "refusal": reply.text}, "stop"
    choice = {"index": 0, "message": said, "finish_reason": finish}
    body = {"id": "local", "object": "chat.completion", "created": 0, "model": model, "choices": [choice]}
    return httpx2.Response(200, text=json.dumps(body), headers={"Content-Type": "application/json"})


def schema_of(body: Json) -> Json:
    match body.get("response_format"):
        case {"type": "json_schema", "json_schema": {"schema": dict(schema)}}:
            return schema
    return {}


@dataclass
class Rewriting:
    """One use of the function. `failure` is the model's, whatever the function made of it."""

    settings: Settings
    open_model: Callable[[Settings], Model]
    failure: ModelError | None = None

    def run(self, rewriter: Rewriter, earlier: list[str], message: str) -> str | None:
        try:
            question = rewriter(client_of(self._answer), self.settings.model_name or "", earlier, message)
        except Exception:
            if self.failure:  # its words name the cause, which the client's do not
                raise self.failure from None
            raise
        if question is not None and not isinstance(question, str):
            raise TypeError(f"funkcja podana jako rewriter zwróciła {type(question).__name__} zamiast tekstu")
        return question

    def _answer(self, sent: httpx2.Request) -> httpx2.Response:
        body = json.loads(sent.content)
        asked = {name: body.get(name) for name in ("model", "temperature", "seed")}
        asked["max_tokens"] = body.get("max_tokens") or body.get("max_completion_tokens")
        asked["timeout"] = sent.extensions["timeout"]["read"]
        settings = replace(
            self.settings, **{name: value for name, value in asked.items() if value is not None}
        )
        try:
            reply = self.open_model(settings).complete(Request(DIRECT, "", body["messages"], schema_of(body)))
        except ModelError as error:
            self.failure = error
            fault = httpx2.ReadTimeout if error.kind == "timeout" else httpx2.ConnectError
            raise fault(str(error), request=sent) from None
        return completion(reply, body["model"])
