"""No language model: rules pick the tool, and the answer is a quotation. It takes any question."""

import json
import re

from docassist.errors import ModelError
from docassist.models.base import Reply, Request
from docassist.retrieval.terms import search_terms, term_features
from docassist.shapes import Json
from docassist.state import is_last_sources_request
from docassist.text import fold

# A passage is quoted only if it holds at least this share of the question's words.
MIN_COVERAGE = 0.5
REFUSAL = "Znalezione fragmenty nie odpowiadają na to pytanie. Spróbuj użyć słów z dokumentacji."

_ABOUT_A_DOCUMENT = re.compile(
    r"metadan|wersj|wlascicie|autor|aktualizowan|kategori|tytul|\bkto\b|\bdat[aey]\b"
)


class OfflineModel:
    def describe(self) -> Json:
        return {"origin": "offline", "model": None, "settings": {}}

    def check(self) -> None:
        """Rules need nothing."""

    def complete(self, request: Request) -> Reply:
        match request.kind:
            case "selector":
                reply = _select(request.typed, request.question)
            case "answer":
                reply = _quote(request.typed, request.sources)
            case _:
                raise ModelError("needs_model", "To zadanie wymaga modelu. Wybierz tryb ollama albo openai.")
        return Reply(json.dumps(reply, ensure_ascii=False))


def _select(message: str, question: str) -> Json:
    named = re.findall(r"\bDOC-[A-Z]+\b", message)
    if is_last_sources_request(message):
        return {"action": "show_last_sources", "arguments": {}, "message": None}
    if named and (_ABOUT_A_DOCUMENT.search(fold(message)) or message.strip(" .?") == named[0]):
        return {"action": "get_document_metadata", "arguments": {"document_id": named[0]}, "message": None}
    return {"action": "answer_from_documents", "arguments": {"question": question}, "message": None}


def _quote(message: str, sources: list[Json]) -> Json:
    """Goes by the message as typed: a follow-up's old topic would make any passage look relevant."""
    terms = set(search_terms(message))
    for source in sources:
        if coverage(terms, f"{source['heading']}\n{source['text']}") >= MIN_COVERAGE:
            return {"answer": f"{source['text']}\n\n[{source['chunk_id']}]", "refused": False}
    return {"answer": REFUSAL, "refused": True}


def coverage(terms: set[str], passage: str) -> float:
    """The share of the terms that the passage holds; one counts if half of its pieces are there."""
    pieces = {feature for term in search_terms(passage) for feature in term_features(term)}
    found = sum(2 * len(pieces.intersection(own := term_features(term))) >= len(own) for term in terms)
    return found / len(terms) if terms else 0
