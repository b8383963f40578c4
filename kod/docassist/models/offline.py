"""No language model: rules pick the tool, and the answer is a quotation. It takes any question."""

import json
from functools import partial

from docassist.errors import ModelError
from docassist.models.base import Reply, Request
from docassist.models.offline_selector import select, topic_terms
from docassist.polish import phrases
from docassist.polish.stems import search_terms, term_features
from docassist.semantic.statements import statements_of
from docassist.shapes import Json, Source

# A passage's fit is its retrieval score, plus these shares for holding the question's words.
IN_PASSAGE = 0.1
IN_ONE_SENTENCE = 0.1
NAMES = 0.05
GOOD_FIT = 0.24
# When the question names something that no passage mentions ("... w Dockerze?"), the rest must fit this well.
FIT_WITHOUT_NAME = 0.5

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
    # A question of a word or two has none to spare.
    needed = terms if len(terms) <= 2 else names
    lacks_name = bool(needed) and coverage(needed, "\n".join(map(_passage, sources))) < 1
    fit = partial(_fit, terms, names, message != question)
    best = max(sources, key=fit, default=None)
    if not (best and terms) or fit(best) < (FIT_WITHOUT_NAME if lacks_name else GOOD_FIT):
        return {"answer": REFUSAL, "refused": True}
    return {"answer": f"{best['text']}\n\n[{best['chunk_id']}]", "refused": False}


def _fit(terms: set[str], names: set[str], is_follow_up: bool, source: Source) -> float:
    sentences = (f"{source['heading']} {each}" for each in statements_of(source["text"]))
    closest = max((coverage(terms, sentence) for sentence in sentences), default=0)
    passage = _passage(source)
    if is_follow_up and not coverage(terms, passage):
        return 0  # the old topic earned the whole score
    shares = (
        IN_PASSAGE * coverage(terms, passage) + IN_ONE_SENTENCE * closest + NAMES * coverage(names, passage)
    )
    return source["score"] + shares


def _passage(source: Source) -> str:
    return f"{source['heading']}\n{source['text']}"


def coverage(terms: set[str], passage: str) -> float:
    """The share of the terms that the passage holds; one counts if half of its pieces are there."""
    pieces = {feature for term in search_terms(passage) for feature in term_features(term)}
    found = sum(2 * len(pieces.intersection(own := term_features(term))) >= len(own) for term in terms)
    return found / len(terms) if terms else 0
