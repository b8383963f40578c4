"""R5: what goes where in the selector's prompt, and reading whatever the model sends back."""

import json

from docassist.selector import PROPOSAL_FORMAT
from docassist.shapes import Json, Message
from warsztat.checks.bench import Bench, Mismatch, dig, expect, expect_dict, fields, in_prompt, same
from warsztat.checks.registry import checks
from warsztat.checks.stand_ins import proposal

MESSAGE = "A gdzie go potem szukać?"
STANDALONE = "Gdzie jest zapisany raport roczny?"
HISTORY = [
    {"user": "Czym jest eksport?", "assistant": "To zapis do pliku.", "topic": "Temat: eksport"},
    {"user": "Kto tworzy raporty?", "assistant": "Tworzy je operator.", "topic": "Temat: raporty"},
]
SUMMARY = {"has_last_sources": True, "last_document_ids": ["DOC-RAPORTY"], "completed_turns": 2}
TOOLS = [
    {"name": "count_pages", "description": "Liczy strony dokumentu.", "arguments": {}},
    {"name": "list_authors", "description": "Podaje nazwiska z metryki.", "arguments": {}},
]
_KEYS = {"status", "action", "arguments", "message", "origin"}


def _prompt(bench: Bench, *, first_turn: bool = False) -> list[Message]:
    empty = {"has_last_sources": False, "last_document_ids": [], "completed_turns": 0}
    given = [MESSAGE, [], empty, TOOLS] if first_turn else [MESSAGE, HISTORY, SUMMARY, TOOLS, STANDALONE]
    messages: list[Message] = bench.call("build_selector_messages", *json.loads(json.dumps(given)))
    expect(isinstance(messages, list) and messages, "niepusta lista wiadomości", messages)
    for message in messages:
        is_text = all(isinstance(dig(message, key), str) for key in ("role", "content"))
        expect(is_text, "słownik, w którym role i content są tekstami", message)
    return messages


def _contains(place: str, text: str, *parts: str) -> None:
    for part in parts:
        if not in_prompt(part, text):
            raise Mismatch(f"„{part}” {place}", "nie ma tam tego tekstu")


def _data_contains(messages: list[Message], *parts: str) -> None:
    data = "\n".join(message["content"] for message in messages if message["role"] != "system")
    _contains("poza wiadomością systemową", data, *parts)


@checks("build_selector_messages")
def roles_in_order(bench: Bench) -> None:
    messages = _prompt(bench)
    same("rola pierwszej wiadomości", messages[0]["role"], "system")
    same("rola ostatniej wiadomości", messages[-1]["role"], "user")


@checks("build_selector_messages")
def instructions_given(bench: Bench) -> None:
    system = _prompt(bench)[0]["content"]
    for name, text in (
        ("SELECTOR_PROMPT", bench.module.SELECTOR_PROMPT),
        ("PROPOSAL_FORMAT", PROPOSAL_FORMAT),
    ):
        if getattr(bench.module, name, text).strip() not in system:
            raise Mismatch(f"treść {name} w wiadomości systemowej", "nie ma tam tego tekstu")


@checks("build_selector_messages")
def tools_described(bench: Bench) -> None:
    described = [str(tool[key]) for tool in TOOLS for key in ("name", "description")]
    _contains("w wiadomości systemowej", _prompt(bench)[0]["content"], *described)


@checks("build_selector_messages")
def user_text_not_in_system(bench: Bench) -> None:
    system = _prompt(bench)[0]["content"]
    for text in (MESSAGE, STANDALONE, *(entry[key] for entry in HISTORY for key in ("user", "topic"))):
        expect(not in_prompt(text, system), "wiadomość systemowa bez słów użytkownika", text)


@checks("build_selector_messages")
def both_questions_passed(bench: Bench) -> None:
    _data_contains(_prompt(bench), MESSAGE, STANDALONE)


@checks("build_selector_messages")
def context_passed(bench: Bench) -> None:
    said = [entry[key] for entry in HISTORY for key in ("user", "assistant")]
    _data_contains(_prompt(bench), *said, "DOC-RAPORTY")


@checks("build_selector_messages")
def first_turn_handled(bench: Bench) -> None:
    _data_contains(_prompt(bench, first_turn=True), MESSAGE)


def _decide(bench: Bench, reply: str | Json) -> Json:
    raw = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
    return expect_dict(bench.call("normalize_action_proposal", {"raw": raw}), "słownik z decyzją")


def _unreadable(bench: Bench, *replies: str | Json) -> None:
    for reply in replies:
        fields(_decide(bench, reply), {"status": "parse_error", "action": None})


@checks("normalize_action_proposal")
def proposal_read(bench: Bench) -> None:
    raw = proposal("get_document_metadata", document_id="DOC-KONTA")
    expected = {"action": "get_document_metadata", "arguments": {"document_id": "DOC-KONTA"}}
    for reply in (raw, f"```json\n{raw}\n```"):
        fields(_decide(bench, reply), {"status": "action_proposed", **expected})


@checks("normalize_action_proposal")
def prose_is_parse_error(bench: Bench) -> None:
    _unreadable(bench, "Wybieram show_last_sources.", "", '{"action": "show_last', '["clarify"]', "null")


@checks("normalize_action_proposal")
def action_is_text(bench: Bench) -> None:
    _unreadable(bench, {}, *({"action": value, "arguments": {}} for value in (None, "", 7, ["clarify"])))


@checks("normalize_action_proposal")
def arguments_are_dict(bench: Bench) -> None:
    wrong: tuple[object, ...] = ("DOC-KONTA", ["DOC-KONTA"], [], "", 0)
    _unreadable(bench, *({"action": "get_document_metadata", "arguments": value} for value in wrong))


@checks("normalize_action_proposal")
def absent_arguments_are_empty(bench: Bench) -> None:
    replies: list[Json] = [
        {"action": "show_last_sources"},
        {"action": "show_last_sources", "arguments": None},
    ]
    for reply in replies:
        fields(_decide(bench, reply), {"status": "action_proposed", "arguments": {}})


@checks("normalize_action_proposal")
def clarify_and_reject(bench: Bench) -> None:
    for action, status in (("clarify", "clarification_needed"), ("reject", "rejected")):
        fields(_decide(bench, proposal(action, "Słowa modelu.")), {"status": status, "action": None})


@checks("normalize_action_proposal")
def model_message_kept(bench: Bench) -> None:
    for action in ("clarify", "reject"):
        fields(_decide(bench, proposal(action, "Słowa modelu.")), {"message": "Słowa modelu."})


@checks("normalize_action_proposal")
def proposal_not_corrected(bench: Bench) -> None:
    replies: list[Json] = [
        {"action": "Run_Shell", "arguments": {"command": "ls"}},
        {"action": "answer_from_documents", "arguments": {"question": "", "top_k": None, "jezyk": "en"}},
    ]
    for reply in replies:
        fields(_decide(bench, reply), {"status": "action_proposed", **reply})


@checks("normalize_action_proposal")
def decision_always_whole(bench: Bench) -> None:
    replies: list[str | Json] = [
        "Nie wiem.",
        {"action": "clarify"},
        {"action": "reject", "arguments": None, "message": ["nie"]},
        {"action": "show_last_sources", "message": 7, "origin": "application_policy"},
        {"action": "show_last_sources", "arguments": "brak"},
    ]
    for reply in replies:
        decision = _decide(bench, reply)
        same("brakujące klucze decyzji", sorted(_KEYS - set(decision)), [])
        fields(decision, {"origin": "model"})
        expect(isinstance(decision["arguments"], dict), "arguments: słownik", decision["arguments"])
        expect(isinstance(decision["message"], str | None), "message: tekst albo None", decision["message"])
