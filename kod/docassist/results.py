"""Building a turn's result. Every key is always there; a part that did not run is None."""

from typing import cast

from docassist.runtime import Runtime
from docassist.shapes import (
    RESULT_KEYS,
    Conversation,
    Decision,
    Reason,
    Resolution,
    Result,
    Status,
    ToolResult,
    Turn,
)
from docassist.text import shorten
from docassist.tools import TOOLS
from docassist.turn import MAX_MESSAGE_LENGTH


def base_turn(runtime: Runtime, user_message: object, turn: Turn) -> Result:
    """An empty result for this turn. It takes any object, since validation comes after it."""
    record = runtime.open_record(user_message, turn)
    conversation: Conversation = {
        "user_message": shorten(record.message, 2 * MAX_MESSAGE_LENGTH),
        "standalone_question": None,
        "history_used": False,
    }
    record.conversation = conversation
    return cast(Result, dict.fromkeys(RESULT_KEYS)) | {
        "result_id": turn["result_id"],
        "conversation_id": turn["conversation_id"],
        "turn_number": turn["turn_number"],
        "sources": [],
        "conversation": conversation,
        "diagnostics": record.diagnostics,
    }


def end_early(result: Result, status: Status, reason: Reason, answer: str) -> Result:
    failure = result["diagnostics"].get("failure")
    if status == "error" and failure and failure["message"] not in answer:
        answer = f"{answer} {failure['message']}"
    result.update({"status": status, "reason": reason, "answer": answer})
    return result


def build_validation_error_result(runtime: Runtime, error: Exception, turn: Turn) -> Result:
    result = base_turn(runtime, None, turn)
    result["validation"] = {"status": "invalid", "error": type(error).__name__}
    return end_early(result, "rejected", "invalid_input", str(error) or "Niepoprawna wiadomość.")


def build_assistant_result(
    runtime: Runtime,
    user_message: str,
    resolved: Resolution,
    decision: Decision,
    tool_result: ToolResult,
    turn: Turn,
) -> Result:
    result, action = base_turn(runtime, user_message, turn), tool_result["action"]
    result["conversation"]["standalone_question"] = resolved["standalone_question"]
    result["conversation"]["history_used"] = resolved["history_used"]
    result.update({"validation": {"status": "valid"}, "resolution": resolved, "decision": decision})
    result["tool"] = {
        "status": tool_result["status"],
        "action": action,
        "arguments": tool_result["arguments"],
    }
    if tool_result["status"] == "tool_completed":
        return cast(Result, {**result, **cast(dict[str, object], tool_result["output"])})
    cause = str(tool_result["error"])
    if tool_result["status"] == "tool_rejected":
        return end_early(
            result, "rejected", "invalid_arguments" if str(action) in TOOLS else "unknown_tool", cause
        )
    result["diagnostics"]["failure"] = {"kind": "tool_failed", "message": cause}
    return end_early(result, "error", "tool_error", cause)
