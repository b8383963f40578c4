"""How each stage's scenarios drive a turn.

Before R6 there is no coordinator, so each stage gets the shortest turn that shows its own functions
at work. None calls a function of a later stage, and none has the rules or trusted arguments of R6.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from types import ModuleType
from typing import cast

from docassist.errors import ModelError
from docassist.registry import execute_tool_call, validate_tool_call
from docassist.results import end_early
from docassist.shapes import Decision, Json, Reason, Result, State, Step, ToolResult, Turn
from warsztat.student.loader import runtime_of

_REASONS: dict[str, Reason] = {"clarification_needed": "clarification_needed", "rejected": "forbidden_action"}


@dataclass(frozen=True)
class _OpenTurn:
    m: ModuleType
    message: str
    state: State
    turn: Turn
    result: Result

    def did(self, *steps: Step) -> None:
        self.result["diagnostics"]["trace"] += steps

    def decide(self, origin: str, action: str, arguments: Json) -> None:
        self.did("decide")
        self.result["decision"] = Decision(
            status="action_proposed", action=action, arguments=arguments, message=None, origin=origin
        )

    def use_ready_tool(self, action: str, **arguments: object) -> Result:
        call = {"action": action, "arguments": arguments}
        return self.report(execute_tool_call(call, self.state, validate_tool_call, self.m.run_tool))

    def use_own_tool(self, action: str, arguments: Json) -> Result:
        return self.report(self.m.execute_tool_call({"action": action, "arguments": arguments}, self.state))

    def report(self, tool_result: ToolResult) -> Result:
        self.m.append_tool_trace(tool_result, self.turn)
        final: Result = self.m.build_assistant_result(
            self.message, self.result["conversation"], self.result["decision"], tool_result, self.turn
        )
        steps: list[Step] = ["tool", "rag", "build"] if final["rag"] else ["tool", "build"]
        self.did(*steps)
        return final | {"resolution": self.result["resolution"]}


def _one_turn(
    middle: Callable[..., Result], m: ModuleType, message: str, state: State, **options: object
) -> Result:
    turn = m.begin_turn(state)
    result = m._base_turn(message, turn)
    try:
        clean = m.validate_chat_message(message)
    except (TypeError, ValueError) as error:
        result = m.build_validation_error_result(error, turn)
    else:
        result["validation"] = {"status": "valid"}
        result["conversation"]["standalone_question"] = clean
        result = middle(_OpenTurn(m, clean, state, turn, result), **options)
    final: Result = m.finalize_turn(state, result, turn)
    # These stages are about the state, which a result does not otherwise show.
    result["diagnostics"]["state_after"] = {
        "history_length": len(state["history"]),
        "last_sources": [source["chunk_id"] for source in state["last_sources"]],
    }
    return final


def _plain_question(now: _OpenTurn) -> Result:
    return now.use_ready_tool("answer_from_documents", question=now.message)


def _followup(now: _OpenTurn) -> Result:
    resolved = now.m.resolve_followup_question(now.message, now.m.get_recent_history(now.state["history"]))
    now.did("history", "resolve")
    now.result["resolution"] = resolved
    now.result["conversation"]["standalone_question"] = resolved["standalone_question"]
    now.result["conversation"]["history_used"] = resolved["history_used"]
    if resolved["resolution_status"] != "resolved":
        question = resolved["clarification_question"]
        return end_early(now.result, "clarification_needed", resolved["reason"], question)
    return now.use_ready_tool("answer_from_documents", question=resolved["standalone_question"])


def _sources_or_question(now: _OpenTurn) -> Result:
    now.result["diagnostics"]["state_summary"] = now.m.build_state_summary(now.state)
    if now.m.is_last_sources_request(now.message):
        now.decide("fixed_flow_r3", "show_last_sources", {})
        return now.use_ready_tool("show_last_sources")
    now.decide("fixed_flow_r3", "answer_from_documents", {})
    return _plain_question(now)


def _given_call(now: _OpenTurn, action: str, arguments: Json) -> Result:
    now.decide("scenario", action, arguments)
    return now.use_own_tool(action, arguments)


def _model_chooses(now: _OpenTurn) -> Result:
    m, result = now.m, now.result
    history, summary = m.get_recent_history(now.state["history"]), m.build_state_summary(now.state)
    now.did("history", "decide")
    try:
        selection = m.propose_action(now.message, history, summary, m.TOOL_SPECS, now.message)
    except ModelError:
        return end_early(result, "error", "generation_error", "Selektor nie odpowiedział.")
    result["diagnostics"]["selection"] = selection
    decision = result["decision"] = m.normalize_action_proposal(selection)
    status = decision["status"]
    if status == "action_proposed":
        # A model may write null for "use the default", and need not retype the question.
        given = {name: value for name, value in decision["arguments"].items() if value is not None}
        if decision["action"] == "answer_from_documents":
            given.setdefault("question", now.message)
        return now.use_own_tool(decision["action"], given)
    answer = decision["message"] or "Model nie zaproponował żadnego narzędzia."
    return end_early(
        result, status if status in _REASONS else "error", _REASONS.get(status, "parse_error"), answer
    )


def _integration(m: ModuleType, message: str, state: State, **options: object) -> Result:
    result: Result = m.process_interface_input(message, state, **options)
    return result


def _validated(m: ModuleType, message: str, state: State) -> Result:
    runtime = runtime_of(m)
    with runtime.using(
        replace(runtime.environment, settings=replace(runtime.settings, validate=True), model=runtime.model())
    ):
        return _one_turn(_plain_question, m, message, state)


FLOWS: dict[str, Callable[..., Result]] = {
    "plain_question": partial(_one_turn, _plain_question),
    "followup": partial(_one_turn, _followup),
    "sources_or_question": partial(_one_turn, _sources_or_question),
    "given_call": partial(_one_turn, _given_call),
    "model_chooses": partial(_one_turn, _model_chooses),
    "integration": _integration,
    "validated": _validated,
}


def find_flow(name: str) -> Callable[..., Result]:
    """A new stage can keep a flow in its own file, and name it as module:function."""
    return FLOWS.get(name) or cast(Callable[..., Result], pkgutil.resolve_name(name))
