"""What the assistant remembers between turns."""

import os

from docassist.polish import phrases
from docassist.polish.letters import words
from docassist.shapes import State, StateSummary

NO_SOURCES_MESSAGE = (
    "W tej rozmowie nie ma jeszcze źródeł do pokazania. Najpierw zadaj pytanie o dokumentację."
)


def new_id(prefix: str) -> str:
    return f"{prefix}-{os.urandom(6).hex()}"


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
    if phrases.SOURCES_REQUEST.search(" ".join(said)):
        return True
    return (
        bool(phrases.SOURCE_NOUNS.intersection(said))
        and set(said) <= phrases.SOURCE_NOUNS | phrases.REQUEST_WORDS
    )


def build_state_summary(state: State) -> StateSummary:
    """The little that the selector needs to know; the chunks' text stays out of its prompt."""
    sources = state["last_sources"]
    return {
        "has_last_sources": bool(sources),
        "last_document_ids": list(dict.fromkeys(source["document_id"] for source in sources)),
        "completed_turns": state["turn_number"],
    }
