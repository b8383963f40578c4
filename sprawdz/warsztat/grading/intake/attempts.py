"""Which of a student's attempts counts."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from docassist.errors import DocAssistError
from warsztat import formats
from warsztat.grading.intake.people import Attempt
from warsztat.handin import reviews
from warsztat.handin.submission import Submission
from warsztat.runs import store


@dataclass(frozen=True)
class OpenedAttempt:
    attempt: Attempt
    saved: Submission

    @property
    def run(self) -> store.Run:
        return self.saved.run

    @cached_property
    def rank(self) -> list[float]:
        """Complete first; among those a checkpoint run before an extra one on a model; then the latest."""
        manifest = self.run.manifest
        effort = [not self.saved.problems, bool(self.saved.reviews), not self.run.problems]
        return [
            *effort,
            manifest.mode == "checkpoint",
            _time(manifest.started_at),
            self.saved_at,
            self.attempt.version,
        ]

    @cached_property
    def saved_at(self) -> float:
        return max(_time(_saved_at(self.run, name)) for name in (reviews.REVIEWS, reviews.REPORT))

    @property
    def sent_at(self) -> float:
        """By the student's clock; 0 if nothing tells."""
        return max(_time(self.attempt.packed_at), self.saved_at)


def is_another(one: OpenedAttempt, chosen: OpenedAttempt) -> bool:
    """A run's folder and the ZIP made from it are one attempt."""
    outer, inner = sorted((one.attempt.found.place, chosen.attempt.found.place), key=len)
    return inner[:-1] != outer or one.rank != chosen.rank


def _saved_at(run: store.Run, name: str) -> object:
    try:
        return formats.REVIEWS.read(run.folder / name).get("saved_at")
    except DocAssistError:
        return None


def _time(text: object) -> float:
    try:
        return datetime.fromisoformat(str(text)).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0
