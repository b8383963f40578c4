"""The selector: a model proposes an action, and the code reads the proposal without trusting it."""

import re
from collections.abc import Callable
from functools import cache

from docassist.models import Request, ask
from docassist.polish.letters import fold, words
from docassist.polish.phrases import only_asks
from docassist.polish.topics import is_vague
from docassist.replies import parse_json_object, prompt_messages, schema_instruction, strict_object
from docassist.resolver import content_words
from docassist.runtime import Runtime
from docassist.selector_examples import KINDS
from docassist.selector_examples import SELECTOR_EXAMPLES as SELECTOR_EXAMPLES
from docassist.selector_examples import describe_message as describe_message
from docassist.shapes import Decision, DecisionStatus, HistoryEntry, Json, Message, Selection, StateSummary
from docassist.text import squeeze
from docassist.tools import TOOLS, Tool


@cache
def _proposed_arguments(tool: Tool) -> Json:
    """Their types alone: servers differ in the other keywords that they take, and the registry checks the rest."""
    declared = tool.arguments.model_json_schema()["properties"] if tool.model_gives_arguments else {}
    kept = ("type", "anyOf", "enum", "items")
    return strict_object(
        **{name: {key: about[key] for key in kept if key in about} for name, about in declared.items()}
    )


@cache
def _schema(actions: tuple[str, ...]) -> Json:
    shapes = [strict_object(), *(_proposed_arguments(TOOLS[name]) for name in actions if name in TOOLS)]
    return strict_object(
        # Naming the kind of message first makes a small model look at it before it chooses.
        kind={"type": "string", "enum": [KINDS[name] for name in actions]},
        action={"type": "string", "enum": list(actions)},
        arguments={"anyOf": list({str(shape): shape for shape in shapes}.values())},
    )


def _schema_for(message: str, question: str) -> Json:
    """What the message rules out is not on offer: a small model would pick it now and then."""
    ruled_out = {name for name, tool in TOOLS.items() if not re.search(tool.needs, message)}
    if is_vague(question):  # "Nie działa." is a complaint, not an order
        ruled_out.add("reject")
    elif len(content_words(words(message))) > _MOST_WORDS_IF_VAGUE:
        ruled_out.add("clarify")
    if only_asks(squeeze(fold(message))):
        ruled_out.add("reject")
    return _schema(tuple(name for name in KINDS if name not in ruled_out))


# A needless search ends in "nothing found", while a needless question back stops the user.
_MOST_WORDS_IF_VAGUE = 3
PROPOSAL_SCHEMA = _schema(tuple(KINDS))
PROPOSAL_FORMAT = schema_instruction(PROPOSAL_SCHEMA)

_ENDINGS: dict[str, tuple[DecisionStatus, str]] = {
    "clarify": ("clarification_needed", "Napisz, proszę, dokładniej, czego dotyczy pytanie lub problem."),
    "reject": ("rejected", "DocAssist niczego nie wykonuje w systemie. Możesz zapytać, jak to zrobić."),
}


def build_selector_messages(
    message: str,
    history: list[HistoryEntry],
    state_summary: StateSummary,
    tool_specs: list[Json],
    standalone_question: str | None,
    prompt: str,
) -> list[Message]:
    """Our instructions go in the system message; whatever a user wrote goes in the last, as data."""
    tools = "\n".join(f"- {spec['name']}: {spec['description']}" for spec in tool_specs)
    said = describe_message(message, history, state_summary, standalone_question)
    rules = f"{prompt}\n\nNarzędzia:\n{tools}\n\n{PROPOSAL_FORMAT}"
    return prompt_messages(rules, None, said, SELECTOR_EXAMPLES)


def propose_action(
    runtime: Runtime, message: str, question: str | None, build_messages: Callable[[], list[Message]]
) -> Selection:
    """Ask once. The cause of a failure goes in the turn's record, because callers drop the exception."""
    record = runtime.current_record(message)
    question = question or message
    try:
        request = Request("selector", message, build_messages(), _schema_for(message, question), question)
        raw = ask(runtime.model(), request, record)
    except Exception as error:
        record.fail(error)
        raise
    record.dialogue = [*request.messages, {"role": "assistant", "content": raw}]
    return {"raw": raw}


def normalize_action_proposal(selection: Selection) -> Decision:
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


def _decision(status: DecisionStatus, action: str | None, arguments: Json, message: str | None) -> Decision:
    return {"status": status, "action": action, "arguments": arguments, "message": message, "origin": "model"}
