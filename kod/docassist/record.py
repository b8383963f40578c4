"""One turn's notebook: helpers write their model calls and failures here as the turn goes."""

from dataclasses import dataclass, field

from docassist.errors import DocAssistError, ModelError
from docassist.shapes import Conversation, Diagnostics, Failure, Message
from docassist.text import squeeze


def empty_diagnostics() -> Diagnostics:
    return {
        "trace": ["begin", "validate"],
        "selection": None,
        "model_calls": [],
        "failure": None,
        "notes": [],
        "seconds": None,
    }


@dataclass
class TurnRecord:
    message: str  # as typed: stored replies are found by it
    result_id: str | None = None
    diagnostics: Diagnostics = field(default_factory=empty_diagnostics)
    dialogue: list[Message] = field(default_factory=list)  # the selector's prompt and reply, if it was asked
    conversation: Conversation | None = None  # the result's own, in which the coordinator notes the question

    def is_about(self, text: str) -> bool:
        """Whether this is the turn's message, or a question that the resolver or the selector made of it."""
        typed, text = squeeze(self.message), squeeze(text)
        resolved = self.conversation and self.conversation.get("standalone_question")
        proposed = self.dialogue[-1]["content"] if self.dialogue else ""
        return bool(typed and typed in text) or text == squeeze(str(resolved)) or f'"{text}"' in proposed

    def note(self, text: str) -> None:
        if text not in self.diagnostics["notes"]:
            self.diagnostics["notes"].append(text)

    def fail(self, error: Exception) -> None:
        self.diagnostics["failure"] = describe_failure(error)


def describe_failure(error: Exception) -> Failure:
    """A bug stays recognisable as a bug: it is never passed off as the model's fault."""
    if isinstance(error, DocAssistError):
        return {"kind": error.kind if isinstance(error, ModelError) else "setup", "message": str(error)}
    return {"kind": "program_error", "message": f"Błąd w kodzie: {type(error).__name__}: {error}"}
