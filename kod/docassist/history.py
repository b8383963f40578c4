"""The conversation's history, bounded so that a long talk costs no more than a short one."""

from copy import deepcopy

from docassist.shapes import HistoryEntry, Result
from docassist.text import shorten

MAX_STORED_TURNS = 20
MAX_RECENT_TURNS = 3
MAX_TOPIC_WORDS = 30
_MAX_TEXT_LENGTH = 300


def history_entry(result: Result, history: list[HistoryEntry]) -> HistoryEntry:
    """Each entry carries the topic, so showing sources many times cannot push it out of view."""
    conversation = result["conversation"]
    topic: str | None
    if result["rag"] is not None:
        question = conversation["standalone_question"] or conversation["user_message"]
        topic = " ".join(question.split()[-MAX_TOPIC_WORDS:])[-_MAX_TEXT_LENGTH:]
    else:
        topic = history[-1]["topic"] if history else None
    return {
        "user": shorten(conversation["user_message"] or "", _MAX_TEXT_LENGTH),
        "assistant": shorten(result["answer"], _MAX_TEXT_LENGTH),
        "topic": topic,
    }


def get_recent_history(history: list[HistoryEntry], max_turns: int = MAX_RECENT_TURNS) -> list[HistoryEntry]:
    return deepcopy(history[-max_turns:]) if max_turns > 0 else []
