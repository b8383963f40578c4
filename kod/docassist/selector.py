"""The selector: a model proposes an action, and the code reads the proposal without trusting it."""

import json
from collections.abc import Callable

from docassist.models import Request, ask
from docassist.replies import parse_json_object, schema_instruction, strict_object
from docassist.runtime import Runtime
from docassist.shapes import ACTIONS, Json, Message

PROPOSAL_SCHEMA = strict_object(
    action={"type": "string", "enum": [*ACTIONS, "clarify", "reject"]},
    arguments={
        "anyOf": [
            strict_object(
                question={"type": "string"},
                top_k={"type": ["integer", "null"]},
                similarity_threshold={"type": ["number", "null"]},
            ),
            strict_object(document_id={"type": "string"}),
            strict_object(),
        ]
    },
    message={"type": ["string", "null"]},
)
PROPOSAL_FORMAT = schema_instruction(PROPOSAL_SCHEMA)

_ENDINGS = {
    "clarify": ("clarification_needed", "Doprecyzuj, proszę, pytanie."),
    "reject": ("rejected", "Ta prośba wykracza poza zakres DocAssist."),
}


def build_selector_messages(
    message: str,
    history: list[Json],
    state_summary: Json,
    tool_specs: list[Json],
    standalone_question: str | None,
    prompt: str,
) -> list[Message]:
    """Our instructions go in the system message; whatever a user wrote goes in the other, as data."""
    tools = json.dumps(tool_specs, ensure_ascii=False)
    data = {
        "history": history,
        "state": state_summary,
        "message": message,
        "standalone_question": standalone_question or message,
    }
    return [
        {"role": "system", "content": f"{prompt}\n\nNarzędzia:\n{tools}\n\n{PROPOSAL_FORMAT}"},
        {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
    ]


def propose_action(
    runtime: Runtime, message: str, question: str | None, build_messages: Callable[[], list[Message]]
) -> Json:
    """Ask once. The cause of a failure goes in the turn's record, because callers drop the exception."""
    record = runtime.current_record(message)
    try:
        request = Request("selector", message, build_messages(), PROPOSAL_SCHEMA, question or message)
        return {"raw": ask(runtime.model(), request, record)}
    except Exception as error:
        record.fail(error)
        raise


def normalize_action_proposal(selection: Json) -> Json:
    """Check the shape only. Whether the tool and its arguments exist is the registry's question."""
    proposal = parse_json_object(selection.get("raw")) or {}
    action, arguments, message = (proposal.get(key) for key in ("action", "arguments", "message"))
    arguments = {} if arguments is None else arguments
    if not (isinstance(action, str) and action and isinstance(arguments, dict)):
        return _decision(
            "parse_error",
            None,
            {},
            "Model nie zwrócił czytelnej propozycji. Zapytaj inaczej albo zmień model.",
        )
    message = message if isinstance(message, str) and message.strip() else None
    if action in _ENDINGS:
        status, default_message = _ENDINGS[action]
        return _decision(status, None, {}, message or default_message)
    return _decision("action_proposed", action, arguments, message)


def _decision(status: str, action: str | None, arguments: Json, message: str | None) -> Json:
    return {"status": status, "action": action, "arguments": arguments, "message": message, "origin": "model"}
