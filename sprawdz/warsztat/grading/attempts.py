"""Which of a student's attempts counts."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from docassist.errors import DocAssistError
from docassist.files import read_json
from warsztat.grading.people import Attempt
from warsztat.handin import reviews
from warsztat.handin.submission import Checklist
from warsztat.runs import store


@dataclass(frozen=True)
class OpenedAttempt:
    attempt: Attempt
    run: store.Run
    checklist: Checklist

    @cached_property
    def rank(self) -> tuple[object, ...]:
        """Complete first; among those a checkpoint run before an extra one on a model; then the latest."""
        complete, manifest = self.checklist["complete"], self.run.manifest
        saved = [_time(_saved_at(self.run, name)) for name in (reviews.REVIEWS, reviews.REPORT)]
        effort = (bool(self.checklist["evidence"]), not self.run.problems)
        return (
            complete,
            effort,
            manifest.mode == "checkpoint",
            _time(manifest.started_at),
            max(saved),
            self.attempt.version,
        )


def is_another(one: OpenedAttempt, chosen: OpenedAttempt) -> bool:
    """A run's folder and the ZIP made from it are one attempt."""
    outer, inner = sorted((one.attempt.found.place, chosen.attempt.found.place), key=len)
    return inner[:-1] != outer or one.rank != chosen.rank


def _saved_at(run: store.Run, name: str) -> object:
    try:
        return read_json(run.folder / name).get("saved_at")
    except DocAssistError:
        return None


def _time(text: object) -> float:
    try:
        return datetime.fromisoformat(str(text)).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0
