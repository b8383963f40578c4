"""Wraps a model and keeps what it says, for a checkpoint."""

from dataclasses import dataclass, field

from docassist.errors import ModelError
from docassist.models.base import Reply, Request, Wrapper
from docassist.models.checkpoint import StoredReply


@dataclass
class Recorder(Wrapper):
    replies: list[StoredReply] = field(default_factory=list)
    failures: list[ModelError] = field(default_factory=list)  # calls that brought no reply to replay

    def complete(self, request: Request) -> Reply:
        # A replay cannot tell two identical requests apart, so the second gets the first one's reply here too.
        for stored in self.replies:
            if stored.answers(request) and stored.prompt == request.messages:
                return Reply(stored.text, stored.finish_reason)
        try:
            reply = self.model.complete(request)
        except ModelError as error:
            self.failures.append(error)
            raise
        self.replies.append(StoredReply.of(request, reply))
        return reply
