"""Wraps a model and keeps what it says, so that it is asked the same thing only once."""

from collections.abc import Callable
from dataclasses import dataclass, field

from docassist.errors import ModelError
from docassist.files import now
from docassist.models.base import Reply, Request, Wrapper
from docassist.models.checkpoint import Checkpoint, Recording, StoredReply


@dataclass
class Recorder(Wrapper):
    recording: Recording = field(default_factory=Recording)
    on_new: Callable[[StoredReply], None] | None = None
    failures: list[ModelError] = field(default_factory=list)  # calls that brought no reply to replay

    def complete(self, request: Request) -> Reply:
        # A replay cannot tell two identical requests apart, so the second gets the first one's reply here too.
        if (stored := self.recording.find(request)) and stored.saw(request):
            return stored.as_reply()
        try:
            reply = self.model.complete(request)
        except ModelError as error:
            self.failures.append(error)
            raise
        self.recording.add(stored := StoredReply.of(request, reply))
        if self.on_new:
            self.on_new(stored)
        return reply

    def checkpoint(self, **shown: object) -> Checkpoint:
        about = self.describe()
        return Checkpoint(
            source="recorded",
            model=about["model"],
            created_at=now(),
            settings=about["settings"],
            shown=shown,
            replies=self.recording.replies,
        )
