"""The dicts that pass between the parts. They are plain dicts: the classes only tell an editor their keys."""

from typing import Any, Literal, NotRequired, TypedDict, cast, get_args

Json = dict[str, Any]  # a dict of no fixed shape, such as a model's reply or a tool's arguments
Message = dict[str, str]  # one part of a prompt: `role` and `content`

DOCUMENT_ID = "DOC-[A-Z]+"  # a regular expression

Status = Literal["answered", "no_usable_results", "clarification_needed", "rejected", "error"]
Reason = Literal[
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
]
DecisionStatus = Literal["action_proposed", "clarification_needed", "rejected", "parse_error"]
ToolStatus = Literal["tool_completed", "tool_rejected", "tool_failed"]
Step = Literal[
    "begin", "validate", "history", "resolve", "decide", "build_call", "tool", "rag", "build", "finalize"
]


class Source(TypedDict):
    document_id: str
    chunk_id: str
    score: float  # from 0 to 1; not a probability
    heading: str
    text: str
    place: NotRequired[str]  # for a person: the file, and the heading or page


class HistoryEntry(TypedDict):
    user: str
    assistant: str
    topic: str | None  # the last question about the documents, which a follow-up leans on


class State(TypedDict):
    conversation_id: str
    turn_number: int  # of the last finished turn
    history: list[HistoryEntry]  # only `answered` and `no_usable_results` enter it
    last_sources: list[Source]  # only a search replaces them
    tool_attempted: bool  # in the current turn
    debug: bool


class StateSummary(TypedDict):
    has_last_sources: bool
    last_document_ids: list[str]
    completed_turns: int


class Identity(TypedDict):
    result_id: str
    conversation_id: str
    turn_number: int  # every ending takes the next number, from 1


class Turn(Identity):
    started_at: str


class Resolution(TypedDict):
    resolution_status: Literal["resolved", "clarification_needed"]
    standalone_question: str  # what is searched for
    history_used: bool
    reason: Reason | None
    clarification_question: str | None


class Selection(TypedDict):
    raw: str  # the selector's reply, not yet read


class Decision(TypedDict):
    status: DecisionStatus
    origin: str  # model, application_policy, application_state, fixed_flow_r3 or scenario
    # The rest is there when there was a proposal, and stays as it was proposed.
    action: NotRequired[str | None]
    arguments: NotRequired[Json]
    message: NotRequired[str | None]  # for the user


class ToolCall(TypedDict):
    action: str
    arguments: Json


class Rag(TypedDict):
    status: Status
    top_k: int
    similarity_threshold: float
    refused: bool  # a model's refusal is `answered` with this set
    passages: NotRequired[list[str]]  # the sources' own words that answer, exactly as they stand in `answer`


class ToolOutput(TypedDict):
    """The part of a result that a tool decides."""

    status: Status
    reason: Reason | None  # None on success
    answer: str  # the text for the user
    sources: list[Source]
    rag: Rag | None  # None if nothing was searched for
    answer_check: Json | None  # validation's verdicts and attempts


class ToolUse(TypedDict):
    status: ToolStatus  # `tool_completed` means only that it ran
    action: Any  # as asked for, so perhaps not even text
    arguments: Any


class ToolResult(ToolUse):
    output: ToolOutput | None
    error: str | None


class Conversation(TypedDict):
    user_message: str
    standalone_question: str | None
    history_used: bool


class Failure(TypedDict):
    kind: str  # a short code
    message: str


class Diagnostics(TypedDict):
    trace: list[Step]
    selection: Selection | None
    model_calls: list[Json]  # each call's kind, origin, model, settings, tokens, time, finish reason and text
    failure: Failure | None
    notes: list[str]  # warnings for the user
    seconds: float | None
    state_after: NotRequired[Json]  # a coordinator may add these two
    state_summary: NotRequired[StateSummary]


class Result(Identity, ToolOutput):
    """Every key is always there. A part that did not run is None."""

    validation: Json | None  # about the user's message: `status` is valid or invalid
    resolution: Resolution | None
    conversation: Conversation
    decision: Decision | None
    tool: ToolUse | None
    diagnostics: Diagnostics


def tool_output(
    status: Status,
    reason: Reason | None,
    answer: str,
    *,
    sources: list[Source] | None = None,
    rag: Json | None = None,
    answer_check: Json | None = None,
) -> ToolOutput:
    return {
        "status": status,
        "reason": reason,
        "answer": answer,
        "sources": sources or [],
        "rag": cast(Rag | None, rag and {"status": status, **rag}),
        "answer_check": answer_check,
    }


STATUSES: tuple[Status, ...] = get_args(Status)
REASONS, STEPS = get_args(Reason), get_args(Step)
DECISION_STATUSES, TOOL_STATUSES = get_args(DecisionStatus), get_args(ToolStatus)
RESULT_KEYS = tuple(Result.__annotations__)
