"""The selector: a model proposes an action, and the code reads the proposal without trusting it."""

import json
from collections.abc import Callable

from docassist.models import Request, ask
from docassist.replies import (
    example_turns,
    parse_json_object,
    prompt_messages,
    schema_instruction,
    strict_object,
)
from docassist.runtime import Runtime
from docassist.selector_examples import EXAMPLES, KINDS, Example
from docassist.shapes import Json, Message
from docassist.text import shorten, squeeze

PROPOSAL_SCHEMA = strict_object(
    # Naming the kind of message first makes a small model look at it before it chooses.
    kind={"type": "string", "enum": list(KINDS.values())},
    action={"type": "string", "enum": list(KINDS)},
    # The application supplies the question and the limits; having a model retype them only takes time.
    arguments={"anyOf": [strict_object(), strict_object(document_id={"type": "string"})]},
)
PROPOSAL_FORMAT = schema_instruction(PROPOSAL_SCHEMA)

_SHOWN_ANSWER_LENGTH = 80  # of an earlier answer: enough to tell its subject
_ENDINGS = {
    "clarify": ("clarification_needed", "Napisz, proszę, dokładniej, czego dotyczy pytanie lub problem."),
    "reject": ("rejected", "Ta prośba wykracza poza zakres DocAssist."),
}


def describe_message(
    message: str, history: list[Json], state_summary: Json, standalone_question: str | None = None
) -> str:
    """Labelled lines, with the message last. Given one JSON object, a small model loses the message in it."""
    lines = [
        f"Wcześniej: {squeeze(entry['user'])} → {shorten(squeeze(entry['assistant']), _SHOWN_ANSWER_LENGTH)}"
        for entry in history
    ]
    if history or any(state_summary.values()):
        lines.append(f"Stan: {json.dumps(state_summary, ensure_ascii=False)}")
    if standalone_question and standalone_question != message:
        lines.append(f"Z kontekstem: {squeeze(standalone_question)}")
    return "\n".join([*lines, f"Wiadomość: {squeeze(message)}"])


def _exchange(example: Example) -> tuple[str, Json]:
    summary = {"has_last_sources": True, "last_document_ids": ["DOC-DRUK"], "completed_turns": 1}
    said = describe_message(
        example.message, example.history, summary if example.history else {}, example.standalone_question
    )
    return said, {"kind": KINDS[example.action], "action": example.action, "arguments": example.arguments}


SELECTOR_EXAMPLES = example_turns(map(_exchange, EXAMPLES))


def build_selector_messages(
    message: str,
    history: list[Json],
    state_summary: Json,
    tool_specs: list[Json],
    standalone_question: str | None,
    prompt: str,
) -> list[Message]:
    """Our instructions go in the system message; whatever a user wrote goes in the last, as data."""
    tools = "\n".join(f"- {spec['name']}: {spec['description']}" for spec in tool_specs)
    said = describe_message(message, history, state_summary, standalone_question)
    return prompt_messages(f"{prompt}\n\nNarzędzia:\n{tools}\n\n{PROPOSAL_FORMAT}", SELECTOR_EXAMPLES, said)


def propose_action(
    runtime: Runtime, message: str, question: str | None, build_messages: Callable[[], list[Message]]
) -> Json:
    """Ask once. The cause of a failure goes in the turn's record, because callers drop the exception."""
    record = runtime.current_record(message)
    try:
        request = Request("selector", message, build_messages(), PROPOSAL_SCHEMA, question or message)
        raw = ask(runtime.model(), request, record)
    except Exception as error:
        record.fail(error)
        raise
    record.dialogue = [*request.messages, {"role": "assistant", "content": raw}]
    return {"raw": raw}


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
