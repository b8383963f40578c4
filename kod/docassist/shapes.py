"""Names for the plain dicts that pass between the parts; docs/formats.md lists their keys."""

from typing import Any

Json = dict[str, Any]
State = Json
Turn = Json
Result = Json
Message = dict[str, str]

DOCUMENT_ID = "DOC-[A-Z]+"  # a regular expression

STATUSES = ("answered", "no_usable_results", "clarification_needed", "rejected", "error")
REASONS = (
    "below_threshold",
    "missing_context",
    "unknown_document",
    "unsupported_answer",
    "forbidden_action",
    "invalid_input",
    "invalid_arguments",
    "unknown_tool",
    "missing_document_id",
    "missing_previous_sources",
    "clarification_needed",
    "parse_error",
    "generation_error",
    "tool_error",
)
ACTIONS = ("answer_from_documents", "show_last_sources", "get_document_metadata")
DECISION_STATUSES = ("action_proposed", "clarification_needed", "rejected", "parse_error")
TOOL_STATUSES = ("tool_completed", "tool_rejected", "tool_failed")
STEPS = (
    "begin",
    "validate",
    "history",
    "resolve",
    "decide",
    "build_call",
    "tool",
    "rag",
    "build",
    "finalize",
)
RESULT_KEYS = (
    "result_id",
    "conversation_id",
    "turn_number",
    "status",
    "reason",
    "answer",
    "sources",
    "validation",
    "resolution",
    "conversation",
    "decision",
    "tool",
    "rag",
    "answer_check",
    "diagnostics",
)
