"""A model's replies for a lab: live, or from a recording of the very same request."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, partial
from typing import Protocol

from docassist.errors import OUTAGES, DocAssistError, ModelError
from docassist.files import digest
from docassist.models import Model, Reply, Request
from docassist.shapes import Json
from docassist.versions import Format
from warsztat.course.material import MATERIAL
from warsztat.runs.outages import RESUMING, Journal, interruptibly


class NoReplyError(DocAssistError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause} Wróć do ustawień z notatnika albo włącz model: "
            'm.configure("Imię Nazwisko", mode="ollama") lub mode="openai".'
        )


class Replies(Protocol):
    @property
    def origin(self) -> str:
        """For the student."""

    def ask(self, request: Request) -> Reply: ...


def request_for(messages: list[Json], schema: Json | None = None, tools: Sequence[Json] = ()) -> Request:
    return Request("lab", "", list(messages), schema or {}, tools=list(tools))


def _key(request: Request) -> str:
    return digest(json.dumps([request.messages, request.schema, request.tools], sort_keys=True))


@cache
def read_recording(name: str) -> Json:
    return Format().read(MATERIAL / f"{name}_nagranie.json")


class Recording:
    def __init__(self, name: str) -> None:
        self._content = read_recording(name)
        self.origin = (
            f"Odtworzono nagranie modelu {self._content['model']} z dnia {self._content['created_at'][:10]}."
        )

    def ask(self, request: Request) -> Reply:
        if not (stored := self._content["replies"].get(_key(request))):
            raise NoReplyError(
                "Model nigdy nie widział tego promptu, więc w nagraniu nie ma na niego odpowiedzi."
            )
        return Reply(**stored)


class Live:
    """Keeps every reply on disk, so a cell that is run again, or after an outage, asks only what is new."""

    def __init__(self, model: Model) -> None:
        self._model, about = model, model.describe()
        self._journal = Journal({"lab": about})
        self.origin = f"Odpowiada model {about['model']}. O ten sam prompt jest pytany tylko raz."
        self.used: dict[str, Json] = {}

    def ask(self, request: Request) -> Reply:
        if (key := _key(request)) not in self._journal.steps:
            try:
                reply = interruptibly(partial(self._model.complete, request))
            except ModelError as error:
                raise ModelError(
                    error.kind, f"{error}\n{RESUMING}" if error.kind in OUTAGES else str(error)
                ) from None
            self._journal.add(key, asdict(reply))
        self.used[key] = self._journal.steps[key]
        return Reply(**self.used[key])
