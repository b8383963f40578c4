"""What the assistant remembers between turns."""

import re
import uuid

from docassist.shapes import Json, State
from docassist.text import words

NO_SOURCES_MESSAGE = (
    "W tej rozmowie nie ma jeszcze źródeł do pokazania. Najpierw zadaj pytanie o dokumentację."
)

_SOURCES_REQUEST = re.compile(
    r"\bskad (to |o tym )?(wiesz|masz|wziales|wzielas)\b|\bskad (ta|te) (informacj|odpowiedz)"
    r"|\bna jakiej podstawie( to| tak)?( \w+(sz|les|las))?$|\bz jakich (zrodel|dokumentow) \w+(sz|les|las)\b"
)
_SOURCE_NOUNS = {"zrodla", "zrodlo", "zrodel"}
# A request for sources holds nothing but these: "źródła danych" makes it a question about the product.
_REQUEST_WORDS = set(
    """a i mi prosze poprosze o czy mozesz pokaz pokazac podaj podac wyswietl wyswietlic wymien wypisz daj
    przypomnij jakie jakich sa byly masz twoje swoje te tej tego to ostatnie ostatniej poprzednie poprzedniej
    odpowiedzi informacji liste jeszcze raz teraz uzyte z do dla chce zobaczyc ponownie""".split()
)


def new_id(prefix: str) -> str:
    return f"{prefix}-{uuid.uuid4().hex[:12]}"


def new_state() -> State:
    return {
        "conversation_id": new_id("rozmowa"),
        "turn_number": 0,
        "history": [],
        "last_sources": [],
        "tool_attempted": False,
        "debug": False,
    }


def is_last_sources_request(message: str) -> bool:
    said = words(message)
    if _SOURCES_REQUEST.search(" ".join(said)):
        return True
    return bool(_SOURCE_NOUNS.intersection(said)) and set(said) <= _SOURCE_NOUNS | _REQUEST_WORDS


def build_state_summary(state: State) -> Json:
    """The little that the selector needs to know; the chunks' text stays out of its prompt."""
    sources = state["last_sources"]
    return {
        "has_last_sources": bool(sources),
        "last_document_ids": list(dict.fromkeys(source["document_id"] for source in sources)),
        "completed_turns": state["turn_number"],
    }
