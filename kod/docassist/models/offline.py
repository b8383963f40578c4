"""No language model: rules pick the tool, and the answer is a quotation. It takes any question."""

import json
import re

from docassist.errors import ModelError
from docassist.models.base import Reply, Request
from docassist.polish import phrases
from docassist.polish.letters import fold
from docassist.polish.stems import search_terms, term_features
from docassist.shapes import DOCUMENT_ID, Json, Source
from docassist.state import is_last_sources_request

# A passage is quoted if it holds nearly all of the question's words, or most of them with a fair retrieval
# score, or has a good score alone. The score weighs rare words more; benchmarks/offline_refusals.py tests this.
NEARLY_ALL = 0.75
FAIR_SCORE = 0.22
GOOD_SCORE = 0.25
# When the question names something that no passage mentions ("... w Dockerze?"), the rest must fit this well.
SCORE_WITHOUT_NAME = 0.4
HEADING_BONUS = 0.5

REFUSAL = "Znalezione fragmenty nie odpowiadają na to pytanie. Spróbuj użyć słów z dokumentacji."

_SMALL_TALK = frozenset(search_terms(phrases.SMALL_TALK))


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
                reply = _quote(request.typed, request.question, request.sources)
            case _:
                raise ModelError("needs_model", "To zadanie wymaga modelu. Wybierz tryb ollama albo openai.")
        return Reply(json.dumps(reply, ensure_ascii=False))


def _select(message: str, question: str) -> Json:
    named = re.findall(rf"\b{DOCUMENT_ID}\b", message)
    if is_last_sources_request(message):
        return {"action": "show_last_sources", "arguments": {}, "message": None}
    if phrases.GREETING.fullmatch(fold(message)):
        return {"action": "clarify", "arguments": {}, "message": "O co z dokumentacji chcesz zapytać?"}
    if named and (phrases.ABOUT_A_DOCUMENT.search(fold(message)) or message.strip(" .?") == named[0]):
        return {"action": "get_document_metadata", "arguments": {"document_id": named[0]}, "message": None}
    return {"action": "answer_from_documents", "arguments": {"question": question}, "message": None}


def _quote(message: str, question: str, sources: list[Source]) -> Json:
    """Goes by the message as typed: a follow-up's old topic would make any passage look relevant."""
    own_terms = _topic_terms(message)
    terms = own_terms or _topic_terms(question)  # "A jak to zrobić?" has only the old topic
    # A follow-up was searched for together with the old topic, which may have earned the whole score.
    trust_score = not own_terms or _topic_terms(question) <= own_terms
    names = set() if message.isupper() else _topic_terms(" ".join(phrases.NAME.findall(message)))
    if names and coverage(names, "\n".join(map(_passage, sources))) < 1:
        sources = [source for source in sources if source["score"] >= SCORE_WITHOUT_NAME]
    fitting = [source for source in sources if terms and _fits(terms, source, trust_score)]
    if not fitting:
        return {"answer": REFUSAL, "refused": True}
    # A section whose heading repeats the question is about it; others may only mention it.
    best = max(fitting, key=lambda s: s["score"] * (1 + HEADING_BONUS * coverage(terms, s["heading"])))
    return {"answer": f"{best['text']}\n\n[{best['chunk_id']}]", "refused": False}


def _fits(terms: set[str], source: Source, trust_score: bool) -> bool:
    share = coverage(terms, _passage(source))
    score = source["score"]
    return (
        share >= NEARLY_ALL or (share > 0.5 and score >= FAIR_SCORE) or (trust_score and score >= GOOD_SCORE)
    )


def _topic_terms(text: str) -> set[str]:
    return set(search_terms(text)) - _SMALL_TALK


def _passage(source: Source) -> str:
    return f"{source['heading']}\n{source['text']}"


def coverage(terms: set[str], passage: str) -> float:
    """The share of the terms that the passage holds; one counts if half of its pieces are there."""
    pieces = {feature for term in search_terms(passage) for feature in term_features(term)}
    found = sum(2 * len(pieces.intersection(own := term_features(term))) >= len(own) for term in terms)
    return found / len(terms) if terms else 0
