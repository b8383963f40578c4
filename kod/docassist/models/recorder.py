"""Wraps a model and keeps what it says, for a checkpoint."""

from docassist.errors import ModelError
from docassist.models.base import Model, Reply, Request
from docassist.models.checkpoint import StoredReply
from docassist.shapes import Json


class Recorder:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.replies: list[StoredReply] = []
        self.failures: list[ModelError] = []  # calls that brought no reply, so there is nothing to replay

    def describe(self) -> Json:
        return self._model.describe()

    def check(self) -> None:
        self._model.check()

    def complete(self, request: Request) -> Reply:
        # A replay cannot tell two identical requests apart, so the second gets the first one's reply here too.
        for stored in self.replies:
            if stored.answers(request) and stored.prompt == request.messages:
                return Reply(stored.text, stored.finish_reason)
        try:
            reply = self._model.complete(request)
        except ModelError as error:
            self.failures.append(error)
            raise
        self.replies.append(StoredReply.of(request, reply))
        return reply
