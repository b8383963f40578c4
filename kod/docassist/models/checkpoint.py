"""Replies from a stored file, so that the course works with no model at all."""

from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from docassist.errors import ModelError, StorageError
from docassist.files import digest
from docassist.models.base import Reply, Request
from docassist.polish.letters import composed
from docassist.shapes import Json, Message
from docassist.text import squeeze
from docassist.versions import Format

FORMAT = Format()
_KIND_NAMES = {"selector": "selektora", "answer": "generatora", "judge": "sędziego", "analyst": "analityka"}


class StoredReply(BaseModel):
    kind: str
    message: str
    attempt: int = 1
    text: str
    finish_reason: str = "stop"
    chunks: dict[str, str] = {}  # what the reply answered: chunk id -> digest of its text
    prompt: list[Message] = []

    @classmethod
    def of(cls, request: Request, reply: Reply) -> "StoredReply":
        return cls(
            kind=request.kind,
            message=_key(request.typed),
            attempt=request.attempt,
            text=reply.text,
            finish_reason=reply.finish_reason,
            chunks=_chunks(request),
            prompt=request.messages,
        )

    def answers(self, request: Request) -> bool:
        """The prompt is no part of the key, so a solution that words it differently still gets a reply."""
        return (self.kind, _key(self.message), self.attempt) == (
            request.kind,
            _key(request.typed),
            request.attempt,
        )


class Checkpoint(BaseModel):
    source: Literal["model_written", "recorded"]
    model: str | None
    created_at: str
    settings: Json = {}
    replies: list[StoredReply]


def read_checkpoint(path: Path) -> Checkpoint:
    try:
        return Checkpoint.model_validate(FORMAT.read(path))
    except ValidationError:
        raise ModelError(
            "bad_checkpoint", f"Plik {path.name} nie jest checkpointem. Utwórz go poleceniem nagraj."
        ) from None
    except StorageError as error:
        raise ModelError("bad_checkpoint", str(error)) from None


class CheckpointModel:
    def __init__(self, path: Path) -> None:
        self._stored = read_checkpoint(path)

    def describe(self) -> Json:
        return {"origin": "checkpoint", **self._stored.model_dump(exclude={"replies"})}

    def check(self) -> None:
        """The file was read when this model was made."""

    def complete(self, request: Request) -> Reply:
        candidates = [stored for stored in self._stored.replies if stored.answers(request)]
        if not candidates:
            raise ModelError(
                "not_in_checkpoint",
                f"Checkpoint nie zawiera odpowiedzi {_KIND_NAMES[request.kind]} na tę wiadomość. "
                "Dowolne pytania zadasz w trybie offline, ollama albo openai.",
            )
        stored = next((each for each in candidates if each.prompt == request.messages), candidates[0])
        return Reply(stored.text, stored.finish_reason, stale=_staleness(stored, request))


@lru_cache(maxsize=1024)
def _key(message: str) -> str:
    return squeeze(composed(message))


def _chunks(request: Request) -> dict[str, str]:
    return {source["chunk_id"]: digest(source["text"]) for source in request.sources}


def _staleness(stored: StoredReply, request: Request) -> str | None:
    start = f"Zapisana odpowiedź {_KIND_NAMES[request.kind]} powstała dla"
    if stored.chunks != _chunks(request):
        return (
            f"{start} innych fragmentów ({', '.join(stored.chunks)}) i nie odzwierciedla tej zmiany. "
            "Jej skutek zobaczysz w trybie offline, ollama albo openai."
        )
    if stored.prompt != request.messages:
        return (
            f"{start} innego promptu i nie odzwierciedla tej zmiany. "
            "Jej skutek zobaczysz w trybie ollama albo openai."
        )
    return None
