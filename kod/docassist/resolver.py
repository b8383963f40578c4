"""Turns a follow-up such as "A jak sprawdzić jej stan?" into a question that stands alone."""

import re

from docassist.shapes import DOCUMENT_ID, Json
from docassist.state import is_last_sources_request
from docassist.text import fold, words

_PRONOUNS = set("on ona ono one jego jej ja go mu ich im je nia nim niej niego nich nimi".split())
_POINTERS = set("ten ta te tej tego tym tych tam wtedy potem dalej wowczas".split())
_OPENERS = {"a", "i", "ale", "no", "oraz", "wiec"}
_FUNCTION_WORDS = (
    _PRONOUNS
    | _POINTERS
    | _OPENERS
    | set(
        """to jak co czy gdzie kiedy ile dlaczego czemu po z ze w we na do od o u za przy dla sie nie jest sa
    mam moge mozna trzeba jesli jezeli gdy jeszcze wiecej dokladnie prosze jaki jaka jakie ktory""".split()
    )
)
# Phrases in which a pronoun points at nothing said earlier.
_IDIOMS = re.compile(
    r"\b(ten|ta|te|tej|tego|tym|tych|to) sam\w*|\b(po|przed) tym,? (jak|zanim)\b|, w tym\b|\bto (jest|znaczy), "
    r"|\bja (mam|moge|musze|chce|nie)\b|\bco to (jest|sa|za|znaczy|oznacza|takiego)?(?= ?\w)(?! ?(jest|znaczy|oznacza)\W*$)"
)
_CLAUSE_BREAK = re.compile(r"[,;:.?!]\s|\s(?:i|oraz|a|albo|lub|ale|bez|wraz)\s")


def looks_like_followup(message: str) -> bool:
    """Does the message lean on something said before it? Rules, so it can be wrong both ways."""
    if is_last_sources_request(message) or re.search(rf"\b{DOCUMENT_ID}\b", message):
        return False
    said = words(message)
    if not said:
        return False
    return not _content(said) or _points_back(message) or _is_elliptical(message, said)


def _content(said: list[str]) -> list[str]:
    return [word for word in said if word not in _FUNCTION_WORDS]


def _points_back(message: str) -> bool:
    """A pronoun with no earlier clause in the message that it could refer to."""
    earlier: list[str] = []
    for clause in _CLAUSE_BREAK.split(_IDIOMS.sub(" ", fold(message))):
        if len(earlier) >= 2:
            return False
        said = words(clause)
        for place, word in enumerate(said):
            before, after = _content(said[:place]), _content(said[place + 1 :])
            if word == "to" and not (before and after):  # "Bursztyn to serwer" only links two nouns
                return True
            if word in _PRONOUNS | _POINTERS and len(before) < 3:
                return True
        earlier += _content(said)
    return False


def _is_elliptical(message: str, said: list[str]) -> bool:
    """It opens like a continuation ("A na Windowsie?") and names no task of its own."""
    if said[:2] in (["co", "jesli"], ["co", "gdy"]):
        return len(_content(said)) < 3
    if said[0] not in _OPENERS:
        return False
    asks_anew = len(said) > 3 and said[1] in ("jak", "gdzie", "ile", "czym", "jaki", "jaka", "jakie", "czy")
    names_something = any(word[0].isupper() for word in message.split()[2:])
    return not (asks_anew and (names_something or len(_content(said)) >= 3))


def resolve_followup_question(message: str, history: list[Json]) -> Json:
    resolved: Json = {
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
