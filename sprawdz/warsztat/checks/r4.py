"""R4: what the validator lets through, and the three endings of a call."""

from copy import deepcopy

from docassist.errors import ModelError
from docassist.settings import MAX_TOP_K
from docassist.shapes import Json, State
from warsztat.checks.bench import Bench, expect, expect_dict, fields, has_text, new_state, same, show
from warsztat.checks.registry import checks

OUTPUT = {"status": "no_usable_results", "answer": "Wynik narzędzia."}


def _call(action: object, **arguments: object) -> Json:
    return {"action": action, "arguments": arguments}


def _question(**arguments: object) -> Json:
    return _call("answer_from_documents", **{"question": "Gdzie jest raport?"} | arguments)


def _metadata(document_id: object) -> Json:
    return _call("get_document_metadata", document_id=document_id)


def _accepts(bench: Bench, *calls: Json) -> None:
    for call in calls:
        fields(bench.call("validate_tool_call", deepcopy(call)), call)


def _rejects(bench: Bench, *calls: object) -> None:
    for call in calls:
        bench.raises(ValueError, "validate_tool_call", call)


@checks("validate_tool_call")
def valid_calls_returned(bench: Bench) -> None:
    full = _question(question=" Gdzie jest Raport? ", top_k=2, similarity_threshold=0.4)
    _accepts(bench, full, _call("show_last_sources"), _metadata("DOC-KONTA"), _metadata("DOC-X"))


@checks("validate_tool_call")
def settings_optional(bench: Bench) -> None:
    _accepts(bench, _question(), _question(top_k=2), _question(similarity_threshold=0.4))


@checks("validate_tool_call")
def malformed_call_rejected(bench: Bench) -> None:
    _rejects(bench, None, "show_last_sources", [], {}, {"arguments": {}}, {"action": "show_last_sources"})
    wrong: tuple[object, ...] = (None, [], "")
    _rejects(bench, *({"action": "show_last_sources", "arguments": value} for value in wrong))


@checks("validate_tool_call")
def unknown_tool_rejected(bench: Bench) -> None:
    _rejects(bench, *map(_call, ("run_shell", "Show_Last_Sources", "show", None, ["show_last_sources"])))


@checks("validate_tool_call")
def unknown_argument_rejected(bench: Bench) -> None:
    _rejects(
        bench,
        _question(jezyk="en"),
        _question(document_id="DOC-KONTA"),
        _call("show_last_sources", top_k=2),
        _call("get_document_metadata", document_id="DOC-KONTA", plik="hasla.txt"),
    )


@checks("validate_tool_call")
def required_argument_present(bench: Bench) -> None:
    _rejects(bench, _call("answer_from_documents", top_k=2), _call("get_document_metadata"))


@checks("validate_tool_call")
def question_is_text(bench: Bench) -> None:
    _rejects(bench, *(_question(question=value) for value in ("", "   ", "\n\t", None, 42, ["pytanie"])))


@checks("validate_tool_call")
def top_k_in_range(bench: Bench) -> None:
    limit = getattr(bench.module, "MAX_TOP_K", MAX_TOP_K)
    _accepts(bench, _question(top_k=1), _question(top_k=limit))
    _rejects(bench, *(_question(top_k=value) for value in (0, -1, limit + 1, 2.5, 3.0, "3", None)))


@checks("validate_tool_call")
def threshold_in_range(bench: Bench) -> None:
    _accepts(bench, *(_question(similarity_threshold=value) for value in (0.0, 1.0, 0, 1)))
    wrong = (-0.1, 1.1, "0.5", None, float("nan"))
    _rejects(bench, *(_question(similarity_threshold=value) for value in wrong))


@checks("validate_tool_call")
def booleans_are_not_numbers(bench: Bench) -> None:
    _rejects(bench, _question(top_k=True), *(_question(similarity_threshold=flag) for flag in (True, False)))


@checks("validate_tool_call")
def document_id_matched_whole(bench: Bench) -> None:
    wrong = (
        "DOC-KONTA-001",
        "DOC-KONTA/../hasla",
        "../DOC-KONTA",
        "doc-konta",
        "DOC-",
        "DOC-KONTA\n",
        7,
        None,
    )
    _rejects(bench, *map(_metadata, wrong))


def _execute(
    bench: Bench, call: object, state: State | None = None, failure: Exception | None = None
) -> tuple[Json, list[tuple[str, Json, State]]]:
    """The outcome, and each use of a stand-in for run_tool."""
    runs: list[tuple[str, Json, State]] = []

    def run_tool(action: str, arguments: Json, state: State) -> Json:
        runs.append((action, arguments, state))
        if failure:
            raise failure
        return dict(OUTPUT)

    bench.replace("run_tool", run_tool)
    context = f"run_tool zgłasza {show(failure)}" if failure else ""
    outcome = bench.call("execute_tool_call", deepcopy(call), state or new_state(), context=context)
    return expect_dict(outcome), runs


_ENDINGS = ((_question(), None), (_question(top_k=0), None), (_question(), OSError("brak pliku")))


@checks("execute_tool_call")
def completed_call_reported(bench: Bench) -> None:
    outcome, _ = _execute(bench, _question())
    fields(outcome, {"status": "tool_completed", "output": OUTPUT, "error": None})


@checks("execute_tool_call")
def tool_runs_once(bench: Bench) -> None:
    for failure in (None, OSError("brak pliku")):
        state, call = new_state(), _question(top_k=2)
        _, runs = _execute(bench, call, state, failure)
        same("liczba wywołań run_tool", len(runs), 1)
        same("akcja i argumenty dla run_tool", runs[0][:2], (call["action"], call["arguments"]))
        expect(runs[0][2] == state, "run_tool dostaje stan rozmowy", runs[0][2])


@checks("execute_tool_call")
def rejected_call_not_run(bench: Bench) -> None:
    for call in (_call("run_shell", command="ls"), _question(top_k=0)):
        outcome, runs = _execute(bench, call)
        same("liczba wywołań run_tool", len(runs), 0)
        fields(outcome, {"status": "tool_rejected", "output": None})
        has_text(outcome, "error")


@checks("execute_tool_call")
def tool_failure_caught(bench: Bench) -> None:
    for failure in (OSError("brak pliku"), KeyError("pole"), ModelError("timeout", "Model milczy.")):
        outcome, _ = _execute(bench, _question(), failure=failure)
        fields(outcome, {"status": "tool_failed", "output": None})
        has_text(outcome, "error")


@checks("execute_tool_call")
def failure_is_not_rejection(bench: Bench) -> None:
    outcome, _ = _execute(bench, _question(), failure=ValueError("uszkodzony indeks"))
    fields(outcome, {"status": "tool_failed"})


@checks("execute_tool_call")
def call_echoed(bench: Bench) -> None:
    for call, failure in _ENDINGS:
        fields(_execute(bench, call, failure=failure)[0], call)


@checks("execute_tool_call")
def any_call_survived(bench: Bench) -> None:
    rejected = {"status": "tool_rejected", "action": None, "arguments": None}
    calls: tuple[object, ...] = (None, "show_last_sources", [], {})
    for call in calls:
        fields(_execute(bench, call)[0], rejected)
    fields(_execute(bench, {"action": "run_shell"})[0], rejected | {"action": "run_shell"})


@checks("execute_tool_call")
def attempt_marked(bench: Bench) -> None:
    for call, failure in _ENDINGS:
        state = new_state()
        _execute(bench, call, state, failure)
        fields(state, {"tool_attempted": True})
