"""R1: the message's check, and what each ending of a turn does to the state."""

from copy import deepcopy
from datetime import datetime
from typing import Any

from docassist.files import now
from docassist.history import MAX_STORED_TURNS, history_entry
from docassist.record import empty_diagnostics
from docassist.shapes import RESULT_KEYS, STATUSES, Json, Result, State
from docassist.turn import MAX_MESSAGE_LENGTH
from warsztat.checks.bench import (
    OLD_SOURCE,
    Bench,
    Mismatch,
    expect,
    expect_dict,
    fields,
    has_text,
    new_state,
    same,
    show,
    talk,
)
from warsztat.checks.registry import checks

QUESTION = "Gdzie zapisuje się raport roczny?"
NEW_SOURCE = {"document_id": "DOC-NOWY", "chunk_id": "DOC-NOWY-001", "score": 0.6, "text": "Nowy fragment."}
_REMEMBERED = ("answered", "no_usable_results")


def _length_limit(bench: Bench) -> int:
    return getattr(bench.module, "MAX_MESSAGE_LENGTH", MAX_MESSAGE_LENGTH)


@checks("validate_chat_message")
def message_trimmed(bench: Bench) -> None:
    for typed in ("raport", "  raport ", "\t\nraport\r\n"):
        same("wynik", bench.call("validate_chat_message", typed), "raport")


@checks("validate_chat_message")
def message_otherwise_unchanged(bench: Bench) -> None:
    for typed in ("Podaj metadane DOC-KONTA.", "błąd:\n  brak  pliku", "Co znaczy <żółty> pasek?", "?"):
        same("wynik", bench.call("validate_chat_message", typed), typed)


@checks("validate_chat_message")
def non_text_rejected(bench: Bench) -> None:
    for value in (42, None, ["pytanie"], b"pytanie"):
        bench.raises(TypeError, "validate_chat_message", value)


@checks("validate_chat_message")
def blank_rejected(bench: Bench) -> None:
    for typed in ("", "   ", "\t\n"):
        bench.raises(ValueError, "validate_chat_message", typed)


@checks("validate_chat_message")
def length_limited(bench: Bench) -> None:
    limit = _length_limit(bench)
    longest = bench.call("validate_chat_message", "ż" * limit, context=f"znaków: {limit}")
    same("wynik", longest, "ż" * limit)
    bench.raises(ValueError, "validate_chat_message", "x" * (limit + 1))


@checks("validate_chat_message")
def length_counted_after_trim(bench: Bench) -> None:
    same("wynik", bench.call("validate_chat_message", "raport" + " " * _length_limit(bench)), "raport")


@checks("validate_chat_message")
def error_explained(bench: Bench) -> None:
    for kind, value in ((TypeError, 42), (ValueError, ""), (ValueError, "x" * (_length_limit(bench) + 1))):
        error = bench.raises(kind, "validate_chat_message", value)
        expect(str(error).strip(), "wyjątek z opisem błędu", error)


def _begin(bench: Bench, state: State) -> Json:
    context = f"turn_number w stanie: {state['turn_number']}"
    return expect_dict(bench.call("begin_turn", state, context=context), "słownik z opisem tury")


@checks("begin_turn")
def turn_in_same_conversation(bench: Bench) -> None:
    state = talk(4)
    expected = {"conversation_id": state["conversation_id"]}
    fields(_begin(bench, state), expected)


@checks("begin_turn")
def turn_takes_next_number(bench: Bench) -> None:
    fields(_begin(bench, new_state()), {"turn_number": 1})
    fields(_begin(bench, talk(2) | {"turn_number": 7}), {"turn_number": 8})


@checks("begin_turn")
def result_id_unique(bench: Bench) -> None:
    state = new_state()
    first, second = _begin(bench, deepcopy(state)), _begin(bench, deepcopy(state))
    has_text(first, "result_id")
    ids = [first["result_id"], second.get("result_id")]
    expect(ids[0] != ids[1], "inny result_id przy każdym wywołaniu", ids)


@checks("begin_turn")
def start_time_recorded(bench: Bench) -> None:
    turn = _begin(bench, new_state())
    has_text(turn, "started_at")
    try:
        datetime.fromisoformat(turn["started_at"])
    except ValueError:
        raise Mismatch("started_at: czas z now()", show(turn["started_at"])) from None


@checks("begin_turn")
def tool_marker_reset(bench: Bench) -> None:
    state = talk(1) | {"tool_attempted": True}
    _begin(bench, state)
    fields(state, {"tool_attempted": False})


@checks("begin_turn")
def state_not_advanced(bench: Bench) -> None:
    state = talk(2)
    before = deepcopy(state)
    _begin(bench, state)
    fields(state, {key: before[key] for key in ("turn_number", "conversation_id", "history", "last_sources")})


def _finalize(bench: Bench, state: State, status: str, *, searched: bool = True) -> tuple[Result, object]:
    """The result that was sent, and what came back. The turn is made here: begin_turn may be broken."""
    identity = {
        "result_id": "wynik-1",
        "conversation_id": state["conversation_id"],
        "turn_number": state["turn_number"] + 1,
    }
    result: Any = {
        **dict.fromkeys(RESULT_KEYS),
        **identity,
        "status": status,
        "answer": "Tekst dla użytkownika.",
        "sources": [dict(NEW_SOURCE)] if searched and status != "no_usable_results" else [],
        "conversation": {"user_message": QUESTION, "standalone_question": QUESTION, "history_used": False},
        "rag": {"status": status} if searched else None,
        "diagnostics": empty_diagnostics(),
    }
    context = (
        f"status: {status}, rag: {'jest' if searched else None}, źródeł w wyniku: {len(result['sources'])}, "
        f"wpisów w historii: {len(state['history'])}"
    )
    turn = identity | {"started_at": now()}
    return result, bench.call("finalize_turn", state, result, turn, context=context)


@checks("finalize_turn")
def result_returned(bench: Bench) -> None:
    for status in STATUSES:
        result, returned = _finalize(bench, talk(1), status)
        same("zwrócona wartość", returned, result)


@checks("finalize_turn")
def every_ending_counted(bench: Bench) -> None:
    for status in STATUSES:
        state = talk(2) | {"turn_number": 7}
        _finalize(bench, state, status)
        same('state["turn_number"]', state["turn_number"], 8)


@checks("finalize_turn")
def answer_remembered(bench: Bench) -> None:
    for status, searched in (("answered", True), ("no_usable_results", True), ("answered", False)):
        state = talk(2)
        before = deepcopy(state["history"])
        result, _ = _finalize(bench, state, status, searched=searched)
        same("liczba wpisów w historii", len(state["history"]), 3)
        same("ostatni wpis", state["history"][-1], history_entry(result, before))
        same("wcześniejsze wpisy", state["history"][:-1], before)


@checks("finalize_turn")
def failure_forgotten(bench: Bench) -> None:
    for status in (status for status in STATUSES if status not in _REMEMBERED):
        for searched in (False, True):
            state = talk(2)
            _finalize(bench, state, status, searched=searched)
            same("liczba wpisów w historii", len(state["history"]), 2)
            fields(state, {"last_sources": [OLD_SOURCE]})


@checks("finalize_turn")
def stored_history_bounded(bench: Bench) -> None:
    limit = getattr(bench.module, "MAX_STORED_TURNS", MAX_STORED_TURNS)
    state = talk(limit)
    before = deepcopy(state["history"])
    result, _ = _finalize(bench, state, "answered")
    same("liczba wpisów w historii", len(state["history"]), limit)
    same("ostatni wpis", state["history"][-1], history_entry(result, before))
    same("wcześniejsze wpisy", state["history"][:-1], before[1:])


@checks("finalize_turn")
def sources_replaced(bench: Bench) -> None:
    for status, expected in (("answered", [NEW_SOURCE]), ("no_usable_results", [])):
        state = talk(1)
        _finalize(bench, state, status)
        fields(state, {"last_sources": expected})


@checks("finalize_turn")
def sources_kept_without_search(bench: Bench) -> None:
    state = talk(1)
    _finalize(bench, state, "answered", searched=False)
    fields(state, {"last_sources": [OLD_SOURCE]})


@checks("finalize_turn")
def sources_copied(bench: Bench) -> None:
    state = talk(1)
    result, _ = _finalize(bench, state, "answered")
    kept = deepcopy(state["last_sources"])
    for source in result["sources"]:
        source["text"] = "Zmieniony po turze."
    same("last_sources po zmianie źródła w wyniku", state["last_sources"], kept)


@checks("finalize_turn")
def turn_traced_once(bench: Bench) -> None:
    for status in STATUSES:
        _finalize(bench, talk(1), status)
        same("liczba śladów tury", len(bench.turn_traces), 1)
