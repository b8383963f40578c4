"""Traces say what happened, never what the user wrote: only values from fixed lists get in."""

from collections.abc import Collection
from datetime import datetime

from docassist import shapes
from docassist.errors import StorageError
from docassist.files import digest
from docassist.runtime import Runtime
from docassist.shapes import Json, Result, State, ToolResult, Turn
from docassist.tools import TOOLS
from docassist.versions import Format

_FORMAT = Format()
TURN_TRACES = "slady_tur.jsonl"
TOOL_TRACES = "slady_narzedzi.jsonl"
RAW_RESULTS = "surowe_wyniki.jsonl"

_CALL_FIELDS = ("kind", "origin", "model", "finish_reason", "prompt_tokens", "completion_tokens", "seconds")


def append_tool_trace(runtime: Runtime, tool_result: ToolResult, turn: Turn) -> None:
    row = {
        "status": _listed(tool_result["status"], shapes.TOOL_STATUSES),
        "action": _listed(tool_result["action"], tuple(TOOLS)),
    }
    _write(runtime, turn, TOOL_TRACES, _identity(turn) | row)


def append_turn_trace(runtime: Runtime, state: State, result: Result, turn: Turn) -> None:
    """Close the turn's record and write its trace."""
    diagnostics = result["diagnostics"]
    diagnostics.setdefault("trace", []).append("finalize")
    started = datetime.fromisoformat(turn["started_at"]).astimezone()
    diagnostics["seconds"] = round(max(0, (datetime.now().astimezone() - started).total_seconds()), 3)
    row = {
        "question_digest": digest(result["conversation"].get("user_message") or ""),
        "status": _listed(result["status"], shapes.STATUSES),
        "reason": _listed(result["reason"], shapes.REASONS),
        "action": _listed(decision.get("action") if (decision := result["decision"]) else None, tuple(TOOLS)),
        "tool_attempted": bool(state.get("tool_attempted")),
        "steps": [_listed(step, shapes.STEPS) for step in diagnostics["trace"]],
        "chunk_ids": [source["chunk_id"] for source in result["sources"]],
        "model_calls": [
            {key: call[key] for key in _CALL_FIELDS} for call in diagnostics.get("model_calls", [])
        ],
        "failure": failure.get("kind") if (failure := diagnostics.get("failure")) else None,
        "seconds": diagnostics["seconds"],
    }
    _write(runtime, turn, TURN_TRACES, _identity(turn) | row)
    if runtime.settings.save_raw:
        _write(runtime, turn, RAW_RESULTS, dict(result))
    runtime.close_record()


def _identity(turn: Turn) -> Json:
    given: Json = dict(turn)
    return _FORMAT.stamped({key: given[key] for key in Turn.__annotations__})


def _listed(value: object, allowed: Collection[str]) -> object:
    """A model can put the user's words in any field, even a tool's name."""
    return value if value is None or value in allowed else "other"


def _write(runtime: Runtime, turn: Turn, file_name: str, row: Json) -> None:
    try:
        runtime.write_row(file_name, row)
    except StorageError as error:  # a full disk must not cost the user the answer
        runtime.open_record("", turn).note(str(error))
