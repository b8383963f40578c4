"""Turns a follow-up such as "A jak sprawdzić jej stan?" into a question that stands alone."""

import re

from docassist.polish import phrases
from docassist.polish.english import is_english
from docassist.polish.letters import fold, words
from docassist.polish.stems import NOT_ASKED_ABOUT, question_terms
from docassist.shapes import DOCUMENT_ID, HistoryEntry, Resolution
from docassist.state import is_last_sources_request

_OWN_TOPIC_WORDS = 6  # a message that says this much names its topic, whatever pronouns it has
_CODE = re.compile(r"[a-z]+\d+")


def looks_like_followup(message: str) -> bool:
    """Does the message lean on something said before it? Rules, so it can be wrong both ways."""
    if is_last_sources_request(message) or re.search(rf"\b{DOCUMENT_ID}\b", message):
        return False
    said = words(message)
    if is_english(message):
        return len(question_terms(message)) < 3 and bool(phrases.ENGLISH_FOLLOWUP.search(" ".join(said)))
    if not said or len(content_words(said)) >= _OWN_TOPIC_WORDS:
        return False
    # In "Czy to pójdzie na Windowsie?", "to" is the product.
    if said[:2] == ["czy", "to"] and _names_something(message):
        return False
    return not content_words(said) or _points_back(message) or _is_elliptical(message, said)


def content_words(said: list[str]) -> list[str]:
    return [word for word in said if word not in phrases.FUNCTION_WORDS]


def _points_back(message: str) -> bool:
    """A pronoun with no earlier clause or code in the message that it could refer to."""
    earlier: list[str] = []
    for clause in phrases.CLAUSE_BREAK.split(phrases.IDIOMS.sub(" ", fold(message))):
        if len(earlier) >= 2:
            return False
        said = words(clause)
        for place, word in enumerate(said):
            if _CODE.fullmatch(word):  # "Mam E102, jak to naprawić?"
                return False
            before, after = content_words(said[:place]), content_words(said[place + 1 :])
            links_nouns = before and after and phrases.TO_AS_LINK.search(clause)
            points = not links_nouns if word == "to" else word in phrases.PRONOUNS | phrases.POINTERS
            if points and len(before) < 3:
                return True
        earlier += [word for word in content_words(said) if word not in NOT_ASKED_ABOUT]
    return False


def _is_elliptical(message: str, said: list[str]) -> bool:
    """It opens like a continuation ("A na Windowsie?") and names no task of its own."""
    if said[:2] in phrases.CONDITIONAL_OPENINGS:
        return len(content_words(said)) < 3
    if said[0] not in phrases.OPENERS:
        return False
    asks_anew = len(said) > 3 and said[1] in phrases.QUESTION_WORDS
    return not (asks_anew and (_names_something(message) or len(content_words(said)) >= 3))


def _names_something(message: str) -> bool:
    return any(word[0].isupper() for word in message.split()[2:])


def resolve_followup_question(message: str, history: list[HistoryEntry]) -> Resolution:
    resolved: Resolution = {
        "resolution_status": "resolved",
        "standalone_question": message,
        "history_used": False,
        "reason": None,
        "clarification_question": None,
    }
    if not looks_like_followup(message):
        return resolved
    if topic := (history[-1].get("topic") if history else None):
        return resolved | {"standalone_question": f"{topic} {message}", "history_used": True}
    return resolved | {
        "resolution_status": "clarification_needed",
        "reason": "missing_context",
        "clarification_question": "Nie wiem, do czego nawiązujesz. Napisz, czego dotyczy pytanie.",
    }
