"""A scripted model and a tiny library, which count how they are used."""

import json
from dataclasses import dataclass, field
from typing import ClassVar

from docassist.models import Reply, Request
from docassist.retrieval.model import Chunk, Document, Hit
from docassist.shapes import Json

ANSWER = "Eksport uruchamia polecenie eksportuj."
HITS = [
    Hit(Chunk("DOC-EKSPORT", f"DOC-EKSPORT-00{number}", "Eksport", f"Krok {number} eksportu raportu."), score)
    for number, score in enumerate((0.8, 0.6, 0.5, 0.4, 0.3), 1)
]


def proposal(action: str = "answer_from_documents", message: str | None = None, **arguments: object) -> str:
    return json.dumps({"action": action, "arguments": arguments, "message": message}, ensure_ascii=False)


def generated(answer: str = ANSWER, *, refused: bool = False) -> str:
    return json.dumps({"answer": answer, "refused": refused}, ensure_ascii=False)


_SCRIPT: dict[str, str | Exception] = {
    "selector": proposal(question="pytanie wymyślone przez model"),
    "answer": generated(),
}


@dataclass
class ScriptedModel:
    script: dict[str, str | Exception] = field(default_factory=_SCRIPT.copy)
    requests: list[Request] = field(default_factory=list)

    def describe(self) -> Json:
        return {"origin": "scripted", "model": None, "settings": {}}

    def check(self) -> None:
        """A script is always available."""

    def complete(self, request: Request) -> Reply:
        self.requests.append(request)
        reply = self.script[request.kind]
        if isinstance(reply, Exception):
            raise reply
        return Reply(reply)

    def calls(self, kind: str) -> list[Request]:
        return [request for request in self.requests if request.kind == kind]


class TinyLibrary:
    documents: ClassVar = {
        name: Document(name, f"Dokument {name}", f"{name}.md", {"wersja": "2"})
        for name in ("DOC-EKSPORT", "DOC-EKSPORTY", "DOC-KONTA")
    }

    def __init__(self) -> None:
        self.searches: list[str] = []

    def search(self, question: str, top_k: int) -> list[Hit]:
        self.searches.append(question)
        return HITS[:top_k]
