"""No language model: rules pick the tool, and the answer is a quotation. It takes any question."""

import json
import math

from docassist.errors import ModelError
from docassist.grounding import marked
from docassist.models.base import Reply, Request
from docassist.models.offline_selector import select
from docassist.passages import best_passage, excerpt, from_passage, passages_of, terms_in
from docassist.polish import phrases
from docassist.polish.letters import words
from docassist.polish.topics import topic_terms
from docassist.shapes import Json, Source
from docassist.text import squeeze

# The score that the best chunk needs. A word that no chunk has counts against it if it stands out:
# it is one of few, or a name ("... w Dockerze?").
ENOUGH = 0.18
ENOUGH_WITHOUT_WORD = 0.25
ENOUGH_WITHOUT_NAME = 0.3
FEW_WORDS = 5
# Words cannot tell which of such close chunks answers, so a piece of each rival is quoted too.
CLOSE_RIVAL = 0.8  # of the best score
CLOSE_RIVAL_IN_FOLLOWUP = 0.7  # the old topic earns most of its scores
MOST_RIVALS = 2
RIVAL_CHARACTERS = 500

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
                # A question that a model rewrote no longer holds the typed words, and needs them no more.
                is_joined = squeeze(request.typed) in squeeze(request.question)
                reply = _quote(
                    request.typed if is_joined else request.question, request.question, request.sources
                )
            case _:
                raise ModelError("needs_model", "To zadanie wymaga modelu. Wybierz tryb ollama albo openai.")
        return Reply(json.dumps(reply, ensure_ascii=False))


def _quote(message: str, question: str, sources: list[Source]) -> Json:
    if not sources or sources[0]["score"] < _score_needed(message, question, sources):
        return {"answer": REFUSAL, "refused": True}
    share = CLOSE_RIVAL if message == question else CLOSE_RIVAL_IN_FOLLOWUP
    close = [each for each in sources if each["score"] >= share * sources[0]["score"]]
    if message != question:
        close.sort(key=lambda each: -len(terms_in(topic_terms(message), _headed(each))))
    leader, *rivals = close[: 1 + MOST_RIVALS]
    quotations, answering = [], []
    for source in (leader, *rivals):
        text, passages = source["text"], passages_of(source["text"])
        best = best_passage(_telling_terms(message, question, source), passages)
        shown = text if source is leader else excerpt(text, from_passage(best, passages, RIVAL_CHARACTERS))
        quotations.append(marked(shown, source))
        answering.append(best.text)
    return {"answer": "\n\n".join(quotations), "refused": False, "passages": answering}


def _score_needed(message: str, question: str, sources: list[Source]) -> float:
    terms = topic_terms(message)
    missing = terms - terms_in(terms, "\n".join(map(_headed, sources)))
    # "A jak to cofnąć?" may name a step in other words, but "A ile to kosztuje?" asks for something else.
    if missing and message != question and len(terms) <= 2 and "jak" not in words(message):
        return math.inf
    names = set() if message.isupper() else topic_terms(" ".join(phrases.NAME.findall(message)))
    if missing & names:
        return ENOUGH_WITHOUT_NAME
    return ENOUGH_WITHOUT_WORD if missing and len(terms) <= FEW_WORDS else ENOUGH


def _headed(source: Source) -> str:
    return f"{source['heading']}\n{source['text']}"


def _telling_terms(message: str, question: str, source: Source) -> set[str]:
    """A follow-up's own words, where the chunk has any: its old topic would point at the old answer."""
    return terms_in(topic_terms(message), source["text"]) or topic_terms(question)
