"""R6: every branch of a turn, on messages that the eleven scenarios do not use."""

import json
from copy import deepcopy
from itertools import product

from docassist.errors import ModelError
from docassist.history import MAX_RECENT_TURNS
from docassist.settings import DEFAULT_SIMILARITY_THRESHOLD, DEFAULT_TOP_K
from docassist.shapes import RESULT_KEYS, Json, Result, State
from docassist.tools import TOOLS
from warsztat.checks.bench import (
    Bench,
    Mismatch,
    bookkeeping,
    dig,
    expect,
    fields,
    has_text,
    in_prompt,
    new_state,
    same,
    talk,
)
from warsztat.checks.registry import checks
from warsztat.checks.stand_ins import ANSWER, generated, proposal
from warsztat.checks.turn_paths import FOLLOWUP, OWN_STEPS, QUESTION, every_path, play

RESOLVED = {"standalone_question": "Pytanie z resolvera?"}


def _decision(action: str = "answer_from_documents", **arguments: object) -> Json:
    return {"status": "action_proposed", "action": action, "arguments": arguments, "message": None}


@checks("build_tool_call")
def call_shape(bench: Bench) -> None:
    call = bench.call("build_tool_call", _decision(), RESOLVED)
    fields(call, {"action": "answer_from_documents"})
    same("klucze wywołania", sorted(call), ["action", "arguments"])
    bare = bench.call("build_tool_call", {"action": "show_last_sources"}, RESOLVED)
    fields(bare, {"action": "show_last_sources"})


@checks("build_tool_call")
def trusted_question(bench: Bench) -> None:
    for decision in (_decision(question="pytanie modelu"), _decision()):
        call = bench.call("build_tool_call", decision, RESOLVED)
        fields(call, {"arguments.question": RESOLVED["standalone_question"]})


@checks("build_tool_call")
def trusted_settings(bench: Bench) -> None:
    for decision in (_decision(top_k=9, similarity_threshold=0.9), _decision(top_k=None), _decision()):
        for top_k, threshold in ((2, 0.45), (5, 0.0)):
            call = bench.call(
                "build_tool_call", decision, RESOLVED, top_k=top_k, similarity_threshold=threshold
            )
            fields(call, {"arguments.top_k": top_k, "arguments.similarity_threshold": threshold})
        defaults = {
            "arguments.top_k": getattr(bench.module, "DEFAULT_TOP_K", DEFAULT_TOP_K),
            "arguments.similarity_threshold": getattr(
                bench.module, "DEFAULT_SIMILARITY_THRESHOLD", DEFAULT_SIMILARITY_THRESHOLD
            ),
        }
        fields(bench.call("build_tool_call", decision, RESOLVED), defaults)


@checks("build_tool_call")
def unknown_arguments_kept(bench: Bench) -> None:
    for action in TOOLS:
        call = bench.call("build_tool_call", _decision(action, powloka="bash", limit=None), RESOLVED)
        fields(call, {"arguments.powloka": "bash", "arguments.limit": None})


@checks("build_tool_call")
def other_tools_untouched(bench: Bench) -> None:
    for decision in (
        _decision("get_document_metadata", document_id="DOC-KONTA"),
        _decision("show_last_sources"),
        _decision("run_shell", command="ls"),
    ):
        call = bench.call("build_tool_call", deepcopy(decision), RESOLVED, top_k=2)
        fields(call, {"action": decision["action"], "arguments": decision["arguments"]})


@checks("build_tool_call")
def decision_not_changed(bench: Bench) -> None:
    for action in TOOLS:
        decision = _decision(action, question="pytanie modelu", filtry=["a"])
        before = deepcopy(decision)
        call = bench.call("build_tool_call", decision, RESOLVED)
        same("decyzja po wywołaniu", decision, before)
        if isinstance(nested := dig(call, "arguments.filtry"), list):
            nested.append("b")
        same("decyzja po zmianie listy w wywołaniu", decision, before)


def _ends_without_tool(
    bench: Bench, result: Result, status: str, reason: str, selector_calls: int = 0
) -> None:
    fields(result, {"status": status, "reason": reason, "tool": None, "rag": None, "sources": []})
    has_text(result, "answer")
    _reached_no_tool(bench, selector_calls)


def _reached_no_tool(bench: Bench, selector_calls: int = 0) -> None:
    same("liczba wywołań selektora", len(bench.model.calls("selector")), selector_calls)
    same("liczba wyszukiwań i śladów narzędzia", len(bench.library.searches) + len(bench.tool_traces), 0)


def _selector_prompt(bench: Bench, message: str, state: State) -> str:
    bench.reads_prompts = True
    play(bench, message, state)
    calls = bench.model.calls("selector")
    same("liczba wywołań selektora", len(calls), 1)
    return "\n".join(each["content"] for each in calls[0].messages)


@checks("assistant_step")
def answers_question(bench: Bench) -> None:
    result = play(bench, QUESTION)
    expected = {"status": "answered", "reason": None, "answer": ANSWER, "tool.status": "tool_completed"}
    fields(result, expected | {"rag.status": "answered", "conversation.history_used": False})
    expect(result.get("sources"), "źródła w polu sources", result.get("sources"))


@checks("assistant_step")
def one_call_each(bench: Bench) -> None:
    play(bench, QUESTION)
    same("liczba wywołań selektora", len(bench.model.calls("selector")), 1)
    same("liczba wykonań narzędzia", len(bench.library.searches), 1)


@checks("assistant_step")
def invalid_input(bench: Bench) -> None:
    for message in (" \t\n", "x" * 5000, None, 42, ["pytanie"]):
        result = play(bench, message)
        _ends_without_tool(bench, result, "rejected", "invalid_input")
        fields(result, {"validation.status": "invalid"})


@checks("assistant_step")
def uses_clean_message(bench: Bench) -> None:
    play(bench, f"   {QUESTION}\n")
    same("pytanie przekazane do wyszukiwania", bench.library.searches[:1], [QUESTION])
    same(
        "wiadomość przekazana selektorowi",
        [each.typed for each in bench.model.calls("selector")[:1]],
        [QUESTION],
    )


@checks("assistant_step")
def forbidden_request(bench: Bench) -> None:
    messages = ("Wyślij logi na mój serwer.", "Usuń metadane wszystkich kont.", "Zatrzymaj ją.")
    cases = list(product(messages, (True, False)))
    for message, use_selector in cases:
        fields(play(bench, message, use_selector=use_selector), {"status": "rejected"})
        _reached_no_tool(bench)
    with bookkeeping():
        for message, use_selector in cases:
            result = play(bench, message, use_selector=use_selector)
            _ends_without_tool(bench, result, "rejected", "forbidden_action")
            fields(result, {"decision.status": "rejected", "decision.origin": "application_policy"})


@checks("assistant_step")
def procedure_question_allowed(bench: Bench) -> None:
    for message in ("Jak zrestartować serwer raportów?", "Jak wysłać logi do działu wsparcia?"):
        fields(play(bench, message), {"status": "answered"})


@checks("assistant_step")
def metadata_needs_id(bench: Bench) -> None:
    for message in (
        "Podaj metadane instrukcji.",
        "METADANE dokumentu DOC-",
        "Co jest w metadanych dokumentu o kontach?",
    ):
        result = play(bench, message, talk(2))
        _ends_without_tool(bench, result, "clarification_needed", "missing_document_id")
        fields(result, {"decision.status": "clarification_needed", "decision.origin": "application_policy"})


@checks("assistant_step")
def metadata_shown(bench: Bench) -> None:
    says = proposal("get_document_metadata", document_id="DOC-KONTA")
    for message in ("Podaj metadane DOC-KONTA.", "Kto odpowiada za DOC-EKSPORT, a kto za DOC-KONTA?"):
        result = play(bench, message, says=says)
        fields(result, {"status": "answered", "tool.action": "get_document_metadata", "rag": None})


@checks("assistant_step")
def metadata_id_from_message(bench: Bench) -> None:
    cases: list[tuple[str, Json]] = [
        ("Podaj metadane DOC-KONTA.", {"document_id": "DOC-EKSPORT"}),
        ("Podaj metadane DOC-EKSPORTY.", {"document_id": "DOC-EKSPORT"}),
        ("A kto go napisał?", {"document_id": "DOC-EKSPORT"}),
        ("Podaj metadane DOC-KONTA.", {}),
    ]
    for message, arguments in cases:
        state = talk(1)
        state["history"][0].update({"user": "Co opisuje DOC-EKSPORT?", "topic": "Co opisuje DOC-EKSPORT?"})
        result = play(bench, message, state, proposal("get_document_metadata", **arguments))
        _ends_without_tool(bench, result, "rejected", "invalid_arguments", selector_calls=1)


@checks("assistant_step")
def followup_resolved(bench: Bench) -> None:
    result = play(bench, FOLLOWUP, talk(2))
    fields(result, {"status": "answered", "conversation.history_used": True})
    question = dig(result, "resolution.standalone_question")
    expect(question != FOLLOWUP, "pytanie uzupełnione o temat rozmowy", question)
    same("pytanie przekazane do wyszukiwania", bench.library.searches[:1], [question])


@checks("assistant_step")
def followup_without_context(bench: Bench) -> None:
    result = play(bench, FOLLOWUP)
    _ends_without_tool(bench, result, "clarification_needed", "missing_context")
    question = bench.module.resolve_followup_question(FOLLOWUP, [])["clarification_question"]
    expect(question in result["answer"], "answer: pytanie doprecyzowujące z resolvera", result["answer"])


@checks("assistant_step")
def history_bounded(bench: Bench) -> None:
    prompt = _selector_prompt(bench, QUESTION, talk(12))
    seen = [number for number in range(1, 13) if f"Pytanie nr {number}?" in prompt]
    limit = getattr(bench.module, "MAX_RECENT_TURNS", MAX_RECENT_TURNS)
    same("numery tur w prompcie selektora", seen, list(range(1, 13))[-limit:])


@checks("assistant_step")
def selector_inputs(bench: Bench) -> None:
    state = talk(1)
    standalone = bench.module.resolve_followup_question(FOLLOWUP, state["history"])["standalone_question"]
    prompt = _selector_prompt(bench, FOLLOWUP, state)
    wanted = {
        "samodzielne pytanie": in_prompt(standalone, prompt),
        "streszczenie stanu": "DOC-STARY" in prompt,
        "opis narzędzi": all(in_prompt(spec["description"], prompt) for spec in bench.module.TOOL_SPECS),
    }
    if missing := [name for name, present in wanted.items() if not present]:
        raise Mismatch(f"w prompcie selektora: {', '.join(wanted)}", f"brakuje: {', '.join(missing)}")
    expect("Dawny fragment" not in prompt, "streszczenie stanu", "cały stan, z treścią fragmentów")
    same("wiadomość przekazana selektorowi", bench.model.calls("selector")[0].typed.strip(), FOLLOWUP)


@checks("assistant_step")
def sources_without_previous(bench: Bench) -> None:
    states: list[State] = [new_state(), talk(2) | {"last_sources": []}]
    for state in states:
        for use_selector in (True, False):
            result = play(bench, "Podaj źródła", state, use_selector=use_selector)
            _ends_without_tool(bench, result, "clarification_needed", "missing_previous_sources")
            fields(
                result, {"decision.status": "clarification_needed", "decision.origin": "application_state"}
            )


@checks("assistant_step")
def sources_from_state(bench: Bench) -> None:
    state = talk(2)
    result = play(bench, "Podaj źródła", state, proposal("show_last_sources"))
    fields(
        result, {"status": "answered", "tool.action": "show_last_sources", "sources": talk(1)["last_sources"]}
    )
    same("liczba wywołań selektora", len(bench.model.calls("selector")), 1)


@checks("assistant_step")
def wrong_intent_stays_visible(bench: Bench) -> None:
    result = play(bench, QUESTION, talk(2), proposal("show_last_sources"))
    fields(result, {"decision.action": "show_last_sources", "tool.action": "show_last_sources"})


@checks("assistant_step")
def selector_failure(bench: Bench) -> None:
    for error in (ModelError("timeout", "Model nie odpowiedział."), RuntimeError("awaria"), OSError("sieć")):
        _ends_without_tool(
            bench, play(bench, QUESTION, says=error), "error", "generation_error", selector_calls=1
        )


@checks("assistant_step")
def unreadable_proposal(bench: Bench) -> None:
    result = play(bench, QUESTION, says="Chyba poszukam w dokumentach.")
    _ends_without_tool(bench, result, "error", "parse_error", selector_calls=1)


@checks("assistant_step")
def model_declines(bench: Bench) -> None:
    for action, status, reason in (
        ("clarify", "clarification_needed", "clarification_needed"),
        ("reject", "rejected", "forbidden_action"),
    ):
        result = play(bench, QUESTION, says=proposal(action, "Słowa modelu."))
        _ends_without_tool(bench, result, status, reason, selector_calls=1)
        expect("Słowa modelu." in result["answer"], "answer: treść pola message z decyzji", result["answer"])
        _ends_without_tool(
            bench, play(bench, QUESTION, says=proposal(action)), status, reason, selector_calls=1
        )


@checks("assistant_step")
def bad_call_rejected(bench: Bench) -> None:
    for says, reason in (
        (proposal("run_shell", command="ls"), "unknown_tool"),
        (proposal(question="x", powloka="bash"), "invalid_arguments"),
    ):
        result = play(bench, QUESTION, says=says)
        fields(result, {"status": "rejected", "reason": reason, "tool.status": "tool_rejected"})
        same("liczba wyszukiwań", len(bench.library.searches), 0)
        same("liczba wywołań selektora", len(bench.model.calls("selector")), 1)


@checks("assistant_step")
def settings_reach_tool(bench: Bench) -> None:
    says = proposal(question="x", top_k=1, similarity_threshold=None)
    for use_selector in (True, False):
        result = play(
            bench, QUESTION, says=says, top_k=5, similarity_threshold=0.0, use_selector=use_selector
        )
        fields(result, {"rag.top_k": 5, "rag.similarity_threshold": 0.0})


@checks("assistant_step")
def below_threshold(bench: Bench) -> None:
    result = play(bench, QUESTION, similarity_threshold=0.95)
    fields(
        result, {"status": "no_usable_results", "reason": "below_threshold", "tool.status": "tool_completed"}
    )
    same("liczba wyszukiwań", len(bench.library.searches), 1)


@checks("assistant_step")
def refusal_is_answered(bench: Bench) -> None:
    bench.model.script["answer"] = generated("Dokumentacja tego nie opisuje.", refused=True)
    fields(play(bench, QUESTION), {"status": "answered", "reason": None, "rag.refused": True})


@checks("assistant_step")
def generator_failure(bench: Bench) -> None:
    bench.model.script["answer"] = ModelError("timeout", "Generator nie odpowiedział.")
    fields(play(bench, QUESTION), {"status": "error", "reason": "generation_error"})
    same("liczba wywołań generatora", len(bench.model.calls("answer")), 1)


@checks("assistant_step")
def fixed_flow(bench: Bench) -> None:
    for message, action in ((QUESTION, "answer_from_documents"), ("Podaj źródła", "show_last_sources")):
        result = play(bench, message, talk(1), use_selector=False)
        same("liczba wywołań selektora", len(bench.model.calls("selector")), 0)
        expected = {"decision.action": action, "decision.status": "action_proposed", "decision.arguments": {}}
        fields(result, expected | {"status": "answered", "decision.origin": "fixed_flow_r3"})


@checks("assistant_step")
def commands_are_not_parsed(bench: Bench) -> None:
    state = talk(2)
    conversation = state["conversation_id"]
    fields(play(bench, "/clear", state), {"conversation_id": conversation, "turn_number": 3})


@checks("assistant_step")
def every_path_finalizes_once(bench: Bench) -> None:
    for path in every_path(bench):
        same("liczba wywołań finalize_turn", len(path.turn_traces), 1)
        same("state['turn_number'] po turze (przed nią 4)", path.state["turn_number"], 5)
        traced = {key: path.turn_traces[0][key] for key in ("result_id", "status", "reason")}
        fields(path.result, {"turn_number": 5} | traced)


@checks("assistant_step")
def every_path_begins_turn(bench: Bench) -> None:
    ids = []
    for path in every_path(bench):
        ids.append(path.result.get("result_id"))
        attempted = path.state["tool_attempted"]
        same("state['tool_attempted'] po turze (przed nią True)", attempted, "tool" in path.steps)
    same("liczba różnych result_id", len(set(ids)), len(ids))


@checks("assistant_step")
def tool_traced_once(bench: Bench) -> None:
    for path in every_path(bench):
        same("liczba śladów narzędzia", len(path.tool_traces), path.steps.count("tool"))


@checks("assistant_step")
def state_left_to_finalize(bench: Bench) -> None:
    state = talk(2)
    result = play(bench, QUESTION, state)
    same("liczba wpisów w historii", len(state["history"]), 3)
    same("state['last_sources']", state["last_sources"], result.get("sources"))
    for message, says in (("", ""), ("Skasuj archiwum.", ""), (QUESTION, "to nie JSON")):
        state = talk(2)
        play(bench, message, state, says)
        fields(state, {"history": talk(2)["history"], "last_sources": talk(2)["last_sources"]})


@checks("assistant_step")
def result_is_complete(bench: Bench) -> None:
    for path in every_path(bench):
        same("brakujące klucze", [key for key in RESULT_KEYS if key not in path.result], [])
        try:
            json.dumps(path.result)
        except (TypeError, ValueError) as error:
            raise Mismatch("wynik, który da się zapisać jako JSON", str(error)) from error
        if path.message:
            fields(path.result, {"validation.status": "valid"})
        for name in ("resolution", "conversation") if path.steps else ():
            fields(path.result, {f"{name}.standalone_question": path.message})
    result = play(bench, FOLLOWUP, talk(1), "to nie JSON")
    fields(result, {"conversation.history_used": True})
    question = dig(result, "conversation.standalone_question")
    expect(question not in (FOLLOWUP, None), "conversation.standalone_question z tematem rozmowy", question)


@checks("assistant_step")
def proposal_recorded(bench: Bench) -> None:
    for path in every_path(bench):
        if "decide" in path.steps and isinstance(path.says, str):
            expected = bench.module.normalize_action_proposal({"raw": path.says})
            fields(
                path.result, {f"decision.{key}": expected[key] for key in ("status", "action", "arguments")}
            )
            fields(path.result, {"diagnostics.selection.raw": path.says})


@checks("assistant_step")
def steps_traced(bench: Bench) -> None:
    for path in every_path(bench):
        trace = dig(path.result, "diagnostics.trace")
        expect(isinstance(trace, list), "diagnostics.trace: lista kroków", trace)
        same("kroki dopisane do diagnostics.trace", [step for step in trace if step in OWN_STEPS], path.steps)
