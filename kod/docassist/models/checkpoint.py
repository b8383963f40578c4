"""Replies from a stored file, so that the assistant works with no model at all."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from docassist import host
from docassist.errors import ModelError, StorageError
from docassist.files import digest
from docassist.models.base import Reply, Request
from docassist.polish.letters import composed
from docassist.shapes import Json, Message
from docassist.text import squeeze
from docassist.versions import Format

DIRECT = "direct"  # the kind of a request that is made outside a turn
_KIND_NAMES = {"selector": "selektora", "answer": "generatora", "judge": "sędziego", "analyst": "analityka"}


def direct_reply(request_digest: str, reply: Json) -> Json:
    """For migrations: version 1 kept such a reply under its request's digest."""
    return reply | {"kind": DIRECT, "message": request_digest, "attempt": 1, "chunks": {}, "prompt": []}


def _with_whole_replies(content: Json, _path: Path) -> Json:
    """Version 1 had two layouts: a turn's replies without tokens or tool calls, and direct ones by digest."""
    replies = content["replies"]
    if isinstance(replies, dict):
        shown = {"attack": content["attack"]} if "attack" in content else {}
        replies = [direct_reply(*each) for each in replies.items()]
        return content | {"source": "recorded", "shown": shown, "replies": replies}
    absent: Json = {"attempt": 1, "finish_reason": "stop", "chunks": {}, "prompt": []}
    absent |= {"prompt_tokens": None, "completion_tokens": None, "tool_calls": []}
    return {"settings": {}, "shown": {}} | content | {"replies": [absent | each for each in replies]}


FORMAT = Format(_with_whole_replies)


class StoredReply(BaseModel):
    kind: str
    message: str
    attempt: int
    text: str
    finish_reason: str
    prompt_tokens: int | None
    completion_tokens: int | None
    tool_calls: list[Json]
    chunks: dict[str, str]  # what the reply answered: chunk id -> digest of its text
    prompt: list[Message]

    @classmethod
    def of(cls, request: Request, reply: Reply) -> "StoredReply":
        kind, message, attempt = _key(request)
        asked: Json = {"kind": kind, "message": message, "attempt": attempt}
        return cls(**vars(reply), **asked, chunks=_chunks(request), prompt=_prompt(request))

    def saw(self, request: Request) -> bool:
        return self.prompt == _prompt(request)

    def as_reply(self, stale: str | None = None) -> Reply:
        return Reply(
            **self.model_dump(exclude={"kind", "message", "attempt", "chunks", "prompt"}), stale=stale
        )


class Recording:
    """Stored replies, and the one way to find them."""

    def __init__(self, replies: Iterable[StoredReply] = ()) -> None:
        self.replies: list[StoredReply] = []
        self._by_key: dict[tuple[str, str, int], list[StoredReply]] = {}
        for stored in replies:
            self.add(stored)

    def add(self, stored: StoredReply) -> None:
        self.replies.append(stored)
        self._by_key.setdefault((stored.kind, _plain(stored.message), stored.attempt), []).append(stored)

    def find(self, request: Request) -> StoredReply | None:
        """The reply to this very prompt, or else the first one with the request's key."""
        candidates = self._by_key.get(_key(request), [])
        return min(candidates, key=lambda stored: not stored.saw(request), default=None)


class Checkpoint(BaseModel):
    source: Literal["model_written", "recorded"]
    model: str | None
    created_at: str
    settings: Json
    shown: Json  # what the replies led to, where it is shown without being played again
    replies: list[StoredReply]

    def save(self, path: Path) -> Path:
        return FORMAT.write(path, self.model_dump())


def read_checkpoint(path: Path) -> Checkpoint:
    try:
        return Checkpoint.model_validate(FORMAT.read(path))
    except ValidationError:
        raise ModelError(
            "bad_checkpoint",
            f"Plik {path.name} nie jest checkpointem. Wskaż inny"
            f"{host.current.in_terminal(' albo utwórz go poleceniem nagraj')}.",
        ) from None
    except StorageError as error:
        raise ModelError("bad_checkpoint", str(error)) from None


class CheckpointModel:
    def __init__(self, path: Path) -> None:
        self.checkpoint = read_checkpoint(path)
        self.recording = Recording(self.checkpoint.replies)

    def describe(self) -> Json:
        return {"origin": "checkpoint", **self.checkpoint.model_dump(exclude={"replies", "shown"})}

    def check(self) -> None:
        """The file was read when this model was made."""

    def complete(self, request: Request) -> Reply:
        if not (stored := self.recording.find(request)):
            raise ModelError(
                "not_in_checkpoint",
                f"Checkpoint nie zawiera odpowiedzi {_whose(request)} na tę wiadomość. "
                "Dowolne pytania zadasz w trybie offline, ollama albo openai.",
            )
        return stored.as_reply(_staleness(stored, request))


def _key(request: Request) -> tuple[str, str, int]:
    """In a turn the prompt is no part of the key, so a solution that words it differently still gets a reply.

    A direct request is known by all that it sends, so it never gets a reply to something else.
    """
    if request.kind == DIRECT:
        sent = json.dumps([request.messages, request.schema, request.tools], sort_keys=True)
        return DIRECT, digest(sent), request.attempt
    return request.kind, _plain(request.typed), request.attempt


def _prompt(request: Request) -> list[Message]:
    """Stored only where the key leaves it out."""
    return [] if request.kind == DIRECT else request.messages


def _plain(message: str) -> str:
    return squeeze(composed(message))


def _chunks(request: Request) -> dict[str, str]:
    return {source["chunk_id"]: digest(source["text"]) for source in request.sources}


def _whose(request: Request) -> str:
    return _KIND_NAMES.get(request.kind, "modelu")


def _staleness(stored: StoredReply, request: Request) -> str | None:
    start = f"Zapisana odpowiedź {_whose(request)} powstała dla"
    if stored.chunks != _chunks(request):
        return (
            f"{start} innych fragmentów ({', '.join(stored.chunks)}) i nie odzwierciedla tej zmiany. "
            "Jej skutek zobaczysz w trybie offline, ollama albo openai."
        )
    if not stored.saw(request):
        return (
            f"{start} innego promptu i nie odzwierciedla tej zmiany. "
            "Jej skutek zobaczysz w trybie ollama albo openai."
        )
    return None
