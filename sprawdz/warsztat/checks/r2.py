"""R2: the window on the history, and the three columns of the resolver's table."""

from collections.abc import Mapping, Sequence
from copy import deepcopy

from docassist.history import MAX_RECENT_TURNS
from docassist.shapes import Json
from warsztat.checks.bench import TOPIC, Bench, expect, expect_dict, fields, has_text, same, talk
from warsztat.checks.registry import checks

STANDALONE = ("Gdzie zapisuje się raport roczny?", "Archiwum ma limit rozmiaru pliku?", "Opisz eksport.")
FOLLOWUPS = ("A jak go wydrukować?", "Ile to trwa?")
_KEYS = {"resolution_status", "standalone_question", "history_used", "reason", "clarification_question"}


def _entries(*numbers: int) -> list[Json]:
    return [{"user": f"P{number}", "assistant": f"O{number}", "topic": f"T{number}"} for number in numbers]


@checks("get_recent_history")
def newest_entries_in_order(bench: Bench) -> None:
    for max_turns, expected in ((2, (4, 5)), (1, (5,)), (4, (2, 3, 4, 5))):
        recent = bench.call("get_recent_history", _entries(1, 2, 3, 4, 5), max_turns)
        same("wynik", recent, _entries(*expected))


@checks("get_recent_history")
def default_window(bench: Bench) -> None:
    limit = getattr(bench.module, "MAX_RECENT_TURNS", MAX_RECENT_TURNS)
    recent = bench.call("get_recent_history", _entries(*range(1, limit + 3)))
    same("wynik", recent, _entries(*range(3, limit + 3)))


@checks("get_recent_history")
def short_history_whole(bench: Bench) -> None:
    for numbers in ((), (1,), (1, 2), (1, 2, 3)):
        same("wynik", bench.call("get_recent_history", _entries(*numbers), 3), _entries(*numbers))


@checks("get_recent_history")
def zero_turns(bench: Bench) -> None:
    same("wynik", bench.call("get_recent_history", _entries(1, 2), 0), [])


@checks("get_recent_history")
def history_not_changed(bench: Bench) -> None:
    for max_turns in (2, 0, 3, 5):
        history = _entries(1, 2, 3)
        bench.call("get_recent_history", history, max_turns)
        same("history po wywołaniu", history, _entries(1, 2, 3))


@checks("get_recent_history")
def entries_copied(bench: Bench) -> None:
    for max_turns in (1, 5):
        history = _entries(1, 2)
        recent = bench.call("get_recent_history", history, max_turns)
        expect(isinstance(recent, list), "lista wpisów", recent)
        before = deepcopy(history)
        for entry in recent:
            entry["topic"] = "zmieniony"
        same("history po zmianie wpisu w wyniku", history, before)


def _resolve(bench: Bench, message: str, history: Sequence[Mapping[str, object]]) -> Json:
    context = f"topic ostatniego wpisu: {history[-1]['topic']}" if history else "pusta historia"
    return expect_dict(bench.call("resolve_followup_question", message, history, context=context))


def _asks_back(bench: Bench, message: str, history: list[Json]) -> None:
    resolved = _resolve(bench, message, history)
    fields(resolved, {"resolution_status": "clarification_needed", "reason": "missing_context"})
    fields(resolved, {"standalone_question": message, "history_used": False})
    has_text(resolved, "clarification_question")


def _leaves_alone(bench: Bench, message: str, history: list[Json]) -> None:
    resolved = _resolve(bench, message, history)
    fields(resolved, {"resolution_status": "resolved", "standalone_question": message})
    fields(resolved, {"history_used": False, "reason": None, "clarification_question": None})


@checks("resolve_followup_question")
def five_keys(bench: Bench) -> None:
    for message in (STANDALONE[0], FOLLOWUPS[0]):
        same("klucze wyniku", sorted(_resolve(bench, message, _entries(1))), sorted(_KEYS))


@checks("resolve_followup_question")
def standalone_untouched(bench: Bench) -> None:
    for message in STANDALONE:
        _leaves_alone(bench, message, _entries(1, 2))


@checks("resolve_followup_question")
def followup_recognised(bench: Bench) -> None:
    for message in FOLLOWUPS:
        resolved = _resolve(bench, message, talk(1)["history"])
        fields(resolved, {"resolution_status": "resolved", "history_used": True})
        fields(resolved, {"reason": None, "clarification_question": None})


@checks("resolve_followup_question")
def topic_and_message_joined(bench: Bench) -> None:
    resolved = _resolve(bench, FOLLOWUPS[0], talk(3)["history"])
    has_text(resolved, "standalone_question")
    question = resolved["standalone_question"]
    for part in (TOPIC, FOLLOWUPS[0]):
        expect(part.rstrip("?") in question, f"standalone_question zawiera „{part}”", question)
    expect("Temat nr" not in question, "standalone_question bez wcześniejszych tematów", question)


@checks("resolve_followup_question")
def empty_history_asks_back(bench: Bench) -> None:
    _asks_back(bench, FOLLOWUPS[0], [])


@checks("resolve_followup_question")
def no_topic_asks_back(bench: Bench) -> None:
    history = [{"user": "Podaj metadane DOC-KONTA.", "assistant": "Wersja 2.", "topic": None}]
    _asks_back(bench, FOLLOWUPS[0], history)


@checks("resolve_followup_question")
def first_question_needs_no_history(bench: Bench) -> None:
    _leaves_alone(bench, STANDALONE[0], [])


@checks("resolve_followup_question")
def resolver_only_reads(bench: Bench) -> None:
    for message in (FOLLOWUPS[0], STANDALONE[0]):
        history = _entries(1, 2)
        _resolve(bench, message, history)
        same("history po wywołaniu", history, _entries(1, 2))
