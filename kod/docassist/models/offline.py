"""No language model: rules pick the tool, and the answer is a quotation. It takes any question."""

import json

from docassist.errors import ModelError
from docassist.models.base import Reply, Request
from docassist.models.offline_selector import select
from docassist.polish import phrases
from docassist.polish.stems import search_terms, term_features
from docassist.polish.topics import topic_terms
from docassist.semantic.statements import statements_of
from docassist.shapes import Json, Source

# Words that the question shares with a passage help to pick one, but do not show that it answers: an
# off-topic question of few words shares them easily. That is left to the retrieval score.
SHARED_WORDS = 0.1
SHARED_NAMES = 0.05  # "Windows", "E301"
ENOUGH = 0.2
# When the question names something that no passage mentions ("... w Dockerze?"), the rest must score this well.
ENOUGH_WITHOUT_NAME = 0.4

REFUSAL = "Znalezione fragmenty nie odpowiadają na to pytanie. Spróbuj użyć słów z dokumentacji."


class OfflineModel:
    def describe(self) -> Json:
        return {"origin": "offline", "model": None, "settings": {}}

    def check(self) -> None:
        """Rules need nothing."""

    def complete(self, request: Request) -> Reply:
        match request.kind:
            case "selector":
                reply = select(request.typed, request.question)
            case "answer":
                reply = _quote(request.typed, request.question, request.sources)
            case _:
                raise ModelError("needs_model", "To zadanie wymaga modelu. Wybierz tryb ollama albo openai.")
        return Reply(json.dumps(reply, ensure_ascii=False))


def _quote(message: str, question: str, sources: list[Source]) -> Json:
    """Goes by the message as typed: a follow-up's old topic would make any passage look relevant."""
    terms = topic_terms(message) or topic_terms(question)  # "A jak to zrobić?" has only the old topic
    names = set() if message.isupper() else topic_terms(" ".join(phrases.NAME.findall(message)))
    codes = {term for term in terms if not term.isalpha()}
    # The old topic earns most of a follow-up's score, so one of a word or two has none to spare.
    needed = terms if message != question and len(terms) <= 2 else names
    lacks_name = bool(needed) and coverage(needed, "\n".join(map(_passage, sources))) < 1
    if message != question:
        sources = [source for source in sources if coverage(terms, _passage(source))]

    def score(source: Source) -> float:
        return source["score"] + SHARED_NAMES * coverage(names | codes, _passage(source))

    best = max(sources, key=lambda each: score(each) + SHARED_WORDS * _shared(terms, each), default=None)
    if not (best and terms) or score(best) < (ENOUGH_WITHOUT_NAME if lacks_name else ENOUGH):
        return {"answer": REFUSAL, "refused": True}
    return {"answer": f"{best['text']}\n\n[{best['chunk_id']}]", "refused": False}


def _shared(terms: set[str], source: Source) -> float:
    """Terms count twice where they meet in one sentence."""
    sentences = (f"{source['heading']} {each}" for each in statements_of(source["text"]))
    return coverage(terms, _passage(source)) + max((coverage(terms, each) for each in sentences), default=0)


def _passage(source: Source) -> str:
    return f"{source['heading']}\n{source['text']}"


def coverage(terms: set[str], passage: str) -> float:
    """The share of the terms that the passage holds; one counts if half of its pieces are there."""
    pieces = {feature for term in search_terms(passage) for feature in term_features(term)}
    found = sum(2 * len(pieces.intersection(own := term_features(term))) >= len(own) for term in terms)
    return found / len(terms) if terms else 0
