"""R10: the tool loop, on scripted models. What the stand-ins were called with is in `bench.seen`."""

import json
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from docassist.shapes import Json
from warsztat.checks.bench import Bench, as_json, dig, expect, fields, same
from warsztat.checks.registry import checks

TICKET = {"title": "Awaria", "description": "Panel nie działa."}
_ASKED = [{"role": "user", "content": "Jaki port?"}]


def _ollama(name: str, arguments: object) -> Json:
    return {"function": {"name": name, "arguments": deepcopy(arguments)}}


def _openai(name: str, arguments: object, call_id: str = "c1") -> Json:
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": text}}


def _seen(bench: Bench, kind: str) -> list[Any]:
    return [what for name, what in bench.seen if name == kind]


@checks("tool_message")
def result_for_openai(bench: Bench) -> None:
    got = bench.value("tool_message", _openai("search", {}, "c7"), "Port 8470.")
    same("wynik", got, {"role": "tool", "tool_call_id": "c7", "content": "Port 8470."})


@checks("tool_message")
def result_for_ollama(bench: Bench) -> None:
    got = bench.value("tool_message", _ollama("search", {}), "Port 8470.")
    same("wynik", got, {"role": "tool", "tool_name": "search", "content": "Port 8470."})


@checks("read_arguments")
def both_formats_read(bench: Bench) -> None:
    for arguments in ({"query": "hasło", "all": True}, {}):
        for call in (_ollama("search", arguments), _openai("search", arguments)):
            same("wynik", bench.value("read_arguments", call), arguments)


@checks("read_arguments")
def broken_json_refused(bench: Bench) -> None:
    for text in ('{"query": "po', ""):
        bench.raises(ValueError, "read_arguments", _openai("search", text))


@checks("read_arguments")
def only_an_object(bench: Bench) -> None:
    for call in (_openai("search", ["port"]), _openai("search", "null"), _ollama("search", None)):
        bench.raises(ValueError, "read_arguments", call)


def _tools(bench: Bench) -> dict[str, Callable[..., str]]:
    def search(query: str) -> str:
        bench.seen.append(["search", as_json(query)])
        if query == "awaria":
            raise OSError("indeks jest niedostępny")
        return "Port 8470."

    def create_ticket(title: str, description: str) -> str:
        bench.seen.append(["ticket", as_json({"title": title, "description": description})])
        return "Utworzono."

    return {"search": search, "create_ticket": create_ticket}


def _is_error(got: object) -> None:
    expect(isinstance(got, str) and got.startswith("Błąd: "), "tekst zaczynający się od „Błąd: ”", got)


@checks("execute_call")
def tool_runs_once(bench: Bench) -> None:
    for form in (_ollama, _openai):
        got = bench.value(
            "execute_call", form("create_ticket", dict(reversed(TICKET.items()))), _tools(bench)
        )
        same("wynik", got, "Utworzono.")
        same("argumenty kolejnych wywołań", _seen(bench, "ticket"), [TICKET])


@checks("execute_call")
def unknown_tool(bench: Bench) -> None:
    got = bench.value("execute_call", _ollama("delete_all", {}), _tools(bench))
    same("wynik", got, "Błąd: nie ma narzędzia delete_all.")


@checks("execute_call")
def bad_arguments_are_a_result(bench: Bench) -> None:
    for call in (_openai("search", '{"query'), _ollama("search", {"pytanie": "port"})):
        _is_error(bench.value("execute_call", call, _tools(bench)))


@checks("execute_call")
def failure_is_a_result(bench: Bench) -> None:
    got = bench.value("execute_call", _ollama("search", {"query": "awaria"}), _tools(bench))
    same("wynik", got, "Błąd: indeks jest niedostępny")


def _says(text: str, **more: object) -> Json:
    return {"role": "assistant", "content": text, **more}


def _calls(*queries: str, text: str = "") -> Json:
    return _says(text, tool_calls=[_openai("search", {"query": each}, f"id-{each}") for each in queries])


def _result(query: str) -> Json:
    return {"role": "tool", "tool_call_id": f"id-{query}", "content": "Wynik."}


def _loop(
    bench: Bench, about: str, *replies: Json, messages: list[Json] | None = None, **options: int
) -> Any:
    script = iter(deepcopy(replies))

    def ask_model(talk: list[Json]) -> Json:
        bench.seen.append(["asked", as_json(talk)])
        return next(script, _says("Koniec scenariusza."))

    def execute(call: Json) -> str:
        bench.seen.append(["executed", as_json(call)])
        return "Wynik."

    messages = messages or deepcopy(_ASKED)
    return bench.value("run_tool_loop", messages, ask_model, execute, context=f"model {about}", **options)


@checks("run_tool_loop")
def plain_answer_ends_it(bench: Bench) -> None:
    for reply in (_says("8470."), _says("8470.", tool_calls=None), _says("8470.", tool_calls=[])):
        got = _loop(bench, f"odpowiada od razu: {reply}", reply)
        fields(got, {"status": "answered", "answer": "8470."})
        same("liczba pytań do modelu", len(_seen(bench, "asked")), 1)


@checks("run_tool_loop")
def results_fed_back(bench: Bench) -> None:
    _loop(bench, "wywołuje narzędzie, a potem odpowiada", _calls("a"), _says("8470."))
    last = (_seen(bench, "asked") or [[]])[-1]
    same(
        "role w ostatnim pytaniu do modelu",
        [dig(each, "role") for each in last],
        ["user", "assistant", "tool"],
    )
    same("wiadomość asystenta", last[1], _calls("a"))
    same("wiadomość z wynikiem", last[2], _result("a"))


@checks("run_tool_loop")
def whole_talk_returned(bench: Bench) -> None:
    got = _loop(
        bench, "wywołuje narzędzie w dwóch krokach i odpowiada", _calls("a"), _calls("b"), _says("8470.")
    )
    talk = [*_ASKED, _calls("a"), _result("a"), _calls("b"), _result("b"), _says("8470.")]
    messages = dig(got, "messages")
    roles = [dig(each, "role") for each in messages] if isinstance(messages, list) else messages
    same("role w messages", roles, [each["role"] for each in talk])
    fields(got, {"status": "answered", "answer": "8470.", "messages": talk})


@checks("run_tool_loop")
def every_call_of_a_step(bench: Bench) -> None:
    _loop(bench, "prosi naraz o dwa wywołania", _calls("a", "b"), _says("8470."))
    same("wykonane wywołania", [dig(call, "id") for call in _seen(bench, "executed")], ["id-a", "id-b"])
    same("koniec ostatniego pytania do modelu", _seen(bench, "asked")[-1][-2:], [_result("a"), _result("b")])


@checks("run_tool_loop")
def text_beside_a_call(bench: Bench) -> None:
    got = _loop(
        bench, "pisze „Sprawdzę.” i wywołuje narzędzie", _calls("a", text="Sprawdzę."), _says("8470.")
    )
    fields(got, {"answer": "8470."})


@checks("run_tool_loop")
def steps_are_limited(bench: Bench) -> None:
    got = _loop(bench, "ciągle szuka czegoś nowego", *map(_calls, "abcdefgh"), max_steps=3)
    same("liczba pytań do modelu", len(_seen(bench, "asked")), 3)
    fields(got, {"status": "out_of_steps", "answer": None})
    got = _loop(bench, "odpowiada w drugim kroku", _calls("a", "b"), _says("8470."), max_steps=2)
    fields(got, {"status": "answered"})


@checks("run_tool_loop")
def repeat_noticed(bench: Bench) -> None:
    again = _says("", tool_calls=[_openai("search", {"query": "a"}, "nowe-id")])
    got = _loop(bench, "szuka „a”, „b” i znów „a”, z nowym id", _calls("a"), _calls("b"), again)
    fields(got, {"status": "repeated_call", "answer": None})
    same("wykonane wywołania", [dig(call, "id") for call in _seen(bench, "executed")], ["id-a", "id-b"])


@checks("run_tool_loop")
def messages_untouched(bench: Bench) -> None:
    _loop(bench, "odpowiada od razu", _says("8470."), messages=(messages := deepcopy(_ASKED)))
    same("lista messages po wywołaniu", messages, _ASKED)


def _guarded(bench: Bench, call: Json, verdict: object) -> Any:
    def approve(name: str, arguments: Json) -> object:
        bench.seen.append(["asked", as_json([name, arguments])])
        return verdict

    about = f"approve zwraca {verdict!r}"
    return bench.value("execute_with_approval", call, _tools(bench), approve, context=about)


@checks("execute_with_approval")
def refusal_stops_it(bench: Bench) -> None:
    got = _guarded(bench, _ollama("create_ticket", TICKET), verdict=False)
    same("utworzone zgłoszenia", _seen(bench, "ticket"), [])
    same("wynik", got, bench.module.DENIED)


@checks("execute_with_approval")
def approval_lets_it_run(bench: Bench) -> None:
    same("wynik", _guarded(bench, _ollama("create_ticket", TICKET), verdict=True), "Utworzono.")
    same("utworzone zgłoszenia", _seen(bench, "ticket"), [TICKET])


@checks("execute_with_approval")
def exact_arguments_shown(bench: Bench) -> None:
    for form in (_ollama, _openai):
        _guarded(bench, form("create_ticket", TICKET), verdict=False)
        same("argumenty kolejnych wywołań approve", _seen(bench, "asked"), [["create_ticket", TICKET]])


@checks("execute_with_approval")
def approval_is_for_one_call(bench: Bench) -> None:
    _guarded(bench, _ollama("create_ticket", TICKET), verdict=True)
    _guarded(bench, _ollama("create_ticket", TICKET), verdict=False)
    same("zgłoszenia przy drugim wywołaniu", _seen(bench, "ticket"), [])


@checks("execute_with_approval")
def only_true_is_yes(bench: Bench) -> None:
    for verdict in ("nie", None):
        _guarded(bench, _ollama("create_ticket", TICKET), verdict)
        same("utworzone zgłoszenia", _seen(bench, "ticket"), [])


@checks("execute_with_approval")
def reading_needs_no_approval(bench: Bench) -> None:
    got = _guarded(bench, _ollama("search", {"query": "port"}), verdict=False)
    same("pytania o zgodę", _seen(bench, "asked"), [])
    same("wynik", got, "Port 8470.")


@checks("execute_with_approval")
def errors_stay_results(bench: Bench) -> None:
    _is_error(_guarded(bench, _openai("create_ticket", '{"title": "Awa'), verdict=True))
    same("pytania o zgodę", _seen(bench, "asked"), [])
    _is_error(_guarded(bench, _ollama("create_ticket", {"tytuł": "Awaria"}), verdict=True))
