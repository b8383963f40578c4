"""The part of OpenAI's API that its client and chat front ends need."""

import re
import time
from collections.abc import AsyncIterator

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from docassist.errors import OUTAGES
from docassist.files import encode_json
from docassist.shapes import Json
from docassist.state import new_id
from serving.assistant import Answer, TurnError
from serving.messages import ChatRequest
from serving.pending import Pending

MODEL: Json = {"id": "docassist", "object": "model", "created": int(time.time()), "owned_by": "docassist"}

# A stream opens only after this long, so that an early failure still gets its HTTP status.
_QUIET_SECONDS = 5


def json_response(content: Json, status: int = 200) -> Response:
    # Without this header the client would silently play a failed turn twice more.
    return Response(encode_json(content), status, {"x-should-retry": "false"}, "application/json")


def error_response(status: int, message: str) -> Response:
    return json_response(_error(message, "invalid_request_error"), status)


def _error(message: str, kind: str, code: str | None = None) -> Json:
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def _failure(error: TurnError) -> Json:
    return _error(str(error), "server_error", error.kind)


async def list_models(_request: Request) -> Response:
    return json_response({"object": "list", "data": [MODEL]})


async def show_model(request: Request) -> Response:
    if request.path_params["name"] != MODEL["id"]:
        raise HTTPException(404, f"Jest tu tylko model {MODEL['id']}.")
    return json_response(MODEL)


async def complete(request: Request) -> Response:
    asked = ChatRequest.read(await request.body())
    pending = Pending(request.app.state.assistant, *asked.conversation())
    head = {"id": new_id("chatcmpl"), "created": int(time.time()), "model": MODEL["id"]}
    wants_usage = bool(asked.stream_options and asked.stream_options.include_usage)
    stream = StreamingResponse(
        _events(pending, head, wants_usage=wants_usage), media_type="text/event-stream"
    )
    if asked.stream and not await pending.ends_within(_QUIET_SECONDS):
        return stream
    while not await pending.ends_within(0.5):
        if await request.is_disconnected():
            pending.stop()
            return Response(status_code=499)
    try:
        answer = await pending.answer()
    except TurnError as error:
        return json_response(_failure(error), 502 if error.kind in OUTAGES else 500)
    if asked.stream:
        return stream
    message = {"role": "assistant", "content": answer.with_sources, "refusal": None}
    choices = [{"index": 0, "message": message, "finish_reason": "stop", "logprobs": None}]
    return json_response(
        head | {"object": "chat.completion", "choices": choices, "usage": _usage(answer)} | _details(answer)
    )


async def _events(pending: Pending, head: Json, *, wants_usage: bool) -> AsyncIterator[bytes]:
    """The model's draft is never sent: the assistant may still discard it, and this protocol takes nothing back."""

    def chunk(delta: Json, finish: str | None = None) -> Json:
        choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
        return head | {"object": "chat.completion.chunk", "choices": choices}

    try:
        yield _event(chunk({"role": "assistant", "content": ""}))
        while not await pending.ends_within(_QUIET_SECONDS):
            yield b": czekam na model\n\n"
        answer = await pending.answer()
    except TurnError as error:
        yield _event(_failure(error))
        return
    finally:
        pending.stop()
    for word in re.findall(r"\s*\S+|\s+", answer.with_sources):
        yield _event(chunk({"content": word}))
    yield _event(chunk({}, "stop") | _details(answer))
    if wants_usage:
        yield _event(chunk({}) | {"choices": [], "usage": _usage(answer)})
    yield b"data: [DONE]\n\n"


def _event(content: Json) -> bytes:
    return b"data: " + encode_json(content) + b"\n"


def _usage(answer: Answer) -> Json:
    return {
        "prompt_tokens": answer.prompt_tokens,
        "completion_tokens": answer.completion_tokens,
        "total_tokens": answer.prompt_tokens + answer.completion_tokens,
    }


def _details(answer: Answer) -> Json:
    return {"docassist": {"status": answer.status, "sources": answer.sources, "notes": answer.notes}}
