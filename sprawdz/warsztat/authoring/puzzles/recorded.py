"""A real model's answers, played again as they were recorded."""

from dataclasses import dataclass
from functools import cache, partial

from docassist.files import digest
from docassist.models import Reply, Request
from docassist.models.base import Wrapper
from docassist.models.checkpoint import StoredReply, read_checkpoint
from docassist.models.offline import OfflineModel
from docassist.shapes import Json
from warsztat import paths
from warsztat.authoring.puzzles.subject import Subject
from warsztat.authoring.puzzles.talks import RECORDING, Recorded
from warsztat.authoring.puzzles.verdicts import right_chunks

_RECORDINGS = (RECORDING, paths.DATA / "checkpointy" / "smollm3.json")


@dataclass
class _Replaying(Wrapper):
    stored: StoredReply

    def complete(self, request: Request) -> Reply:
        return self.stored.as_reply() if request.kind == "answer" else self.model.complete(request)


@cache
def recorded_answers() -> list[tuple[str, StoredReply]]:
    """Each with its model's name."""
    recordings = [read_checkpoint(path) for path in _RECORDINGS if path.exists()]
    return [
        (str(each.model), reply) for each in recordings for reply in each.replies if reply.kind == "answer"
    ]


def _replay(stored: StoredReply, subject: Subject) -> None:
    """Today's search may rank otherwise than it did then."""
    subject.environment.model = _Replaying(OfflineModel(), stored)
    subject.edit_hits(lambda hits: [hit for hit in hits if hit.chunk.chunk_id in stored.chunks])


def replayed(subject: Subject, verdict: Recorded) -> tuple[str, Json] | None:
    """The model and the turn, if that has the very sources that the model saw and the answer that was judged."""
    talk = subject.talk
    for model, stored in recorded_answers():
        if stored.message == talk.message:
            result = subject.play(partial(_replay, stored))
            shown = {each["chunk_id"]: digest(each["text"]) for each in result["sources"]}
            had_grounds = talk.kind != "fact" or right_chunks(talk, result)
            if shown == stored.chunks and had_grounds and verdict.says in result["answer"]:
                return model, result
    return None
