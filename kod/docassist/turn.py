"""The two ends of a turn, and the check of the user's message."""

from collections.abc import Callable
from copy import deepcopy

from docassist.files import now
from docassist.history import MAX_STORED_TURNS, history_entry
from docassist.shapes import Result, State, Turn
from docassist.state import new_id
from docassist.text import is_visible

MAX_MESSAGE_LENGTH = 2000


def validate_chat_message(message: object) -> str:
    if not isinstance(message, str):
        raise TypeError(f"Wiadomość musi być tekstem, a jest typu {type(message).__name__}.")
    clean = message.strip()
    if not is_visible(clean):
        raise ValueError("Wiadomość jest pusta. Wpisz pytanie.")
    if len(clean) > MAX_MESSAGE_LENGTH:
        raise ValueError(f"Wiadomość jest za długa. Skróć ją do {MAX_MESSAGE_LENGTH} znaków.")
    return clean


def begin_turn(state: State) -> Turn:
    state["tool_attempted"] = False
    return {
        "result_id": new_id("wynik"),
        "conversation_id": state["conversation_id"],
        "turn_number": state["turn_number"] + 1,
        "started_at": now(),
    }


def finalize_turn(
    state: State, result: Result, turn: Turn, write_trace: Callable[[State, Result, Turn], None]
) -> Result:
    state["turn_number"] = turn["turn_number"]
    if result["status"] in ("answered", "no_usable_results"):
        state["history"].append(history_entry(result, state["history"]))
        del state["history"][:-MAX_STORED_TURNS]
        if result["rag"] is not None:
            state["last_sources"] = deepcopy(result["sources"])
    write_trace(state, result, turn)
    return result
