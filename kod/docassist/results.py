"""Building a turn's result. Every key is always there; a part that did not run is None."""

from docassist.record import TurnRecord
from docassist.runtime import Runtime
from docassist.shapes import ACTIONS, RESULT_KEYS, Json, Result, Turn
from docassist.text import shorten
from docassist.turn import MAX_MESSAGE_LENGTH


def base_turn(runtime: Runtime, user_message: object, turn: Turn) -> Result:
    """An empty result for this turn. It takes any object, since validation comes after it."""
    return _blank(runtime.open_record(user_message, turn), turn)


def _blank(record: TurnRecord, turn: Turn) -> Result:
    return dict.fromkeys(RESULT_KEYS) | {
        "result_id": turn["result_id"],
        "conversation_id": turn["conversation_id"],
        "turn_number": turn["turn_number"],
        "sources": [],
        "conversation": {
            "user_message": shorten(record.message, 2 * MAX_MESSAGE_LENGTH),
            "standalone_question": None,
            "history_used": False,
        },
        "diagnostics": record.diagnostics,
    }


def end_early(result: Result, status: str, reason: str, answer: str) -> Result:
    failure = result["diagnostics"].get("failure")
    if status == "error" and failure and failure["message"] not in answer:
        answer = f"{answer} {failure['message']}"
    result.update(status=status, reason=reason, answer=answer)
    return result


def build_validation_error_result(runtime: Runtime, error: Exception, turn: Turn) -> Result:
    result = base_turn(runtime, None, turn)
    result["validation"] = {"status": "invalid", "error": type(error).__name__}
    return end_early(result, "rejected", "invalid_input", str(error) or "Niepoprawna wiadomość.")


def tool_output(
    status: str,
    reason: str | None,
    answer: str,
    *,
    sources: list[Json] | None = None,
    rag: Json | None = None,
    answer_check: Json | None = None,
) -> Json:
    """The part of a result that a tool decides."""
    return {
        "status": status,
        "reason": reason,
        "answer": answer,
        "sources": sources or [],
        "rag": rag and {"status": status, **rag},
        "answer_check": answer_check,
    }


def build_assistant_result(
    runtime: Runtime, user_message: str, resolved: Json, decision: Json, tool_result: Json, turn: Turn
) -> Result:
    result = base_turn(runtime, user_message, turn)
    result["conversation"].update(
        standalone_question=resolved["standalone_question"], history_used=resolved["history_used"]
    )
    result.update(
        validation={"status": "valid"},
        resolution=resolved,
        decision=decision,
        tool={key: tool_result[key] for key in ("status", "action", "arguments")},
    )
    if tool_result["status"] == "tool_completed":
        return result | dict(tool_result["output"])
    cause = str(tool_result["error"])
    if tool_result["status"] == "tool_rejected":
        reason = "invalid_arguments" if tool_result["action"] in ACTIONS else "unknown_tool"
        return end_early(result, "rejected", reason, cause)
    result["diagnostics"]["failure"] = {"kind": "tool_failed", "message": cause}
    return end_early(result, "error", "tool_error", cause)
