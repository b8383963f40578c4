"""A model's replies for a lab: live, or from a recording of the very same request."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TypeVar

from docassist.errors import DocAssistError
from docassist.models import Model, Reply, Request
from docassist.models.checkpoint import DIRECT, CheckpointModel
from docassist.models.recorder import Recorder
from docassist.shapes import Json
from warsztat.course.material import MATERIAL
from warsztat.display.progress import progress_bar
from warsztat.runs.journal import KeptReplies
from warsztat.runs.runner import Runner, Step
from warsztat.runs.summary import provenance

T = TypeVar("T")


class NoReplyError(DocAssistError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause} Wróć do ustawień z notatnika albo włącz model: "
            'm.configure("Imię Nazwisko", mode="ollama") lub mode="openai".'
        )


def request_for(messages: list[Json], schema: Json | None = None, tools: Sequence[Json] = ()) -> Request:
    return Request(DIRECT, "", list(messages), schema or {}, tools=list(tools))


@dataclass
class Replies:
    origin: str  # for the student
    ask: Callable[[Request], Reply]
    runner: Runner = field(default_factory=Runner)

    def run(self, title: str, *jobs: tuple[str, Callable[[], T]]) -> list[T]:
        """Each job has a label. Its result depends on the student's code, so only its replies are kept."""
        with progress_bar(title, shown=isinstance(self, Live)) as progress:
            return list(self.runner.run([Step(label, label, play) for label, play in jobs], progress))


class Live(Replies):
    """Keeps every reply on disk, so a cell that is run again, or after an outage, asks only what is new."""

    def __init__(self, model: Model) -> None:
        about, runner = model.describe(), Runner()
        self.used = Recorder(KeptReplies({"lab": about}).around(runner.watched(model)))
        origin = f"Odpowiada model {about['model']}. O ten sam prompt jest pytany tylko raz."
        super().__init__(origin, self.used.complete, runner)


@cache
def shipped(name: str) -> CheckpointModel:
    return CheckpointModel(MATERIAL / f"{name}_nagranie.json")


def recorded(name: str) -> Replies:
    def ask(request: Request) -> Reply:
        if stored := shipped(name).recording.find(request):
            return stored.as_reply()
        raise NoReplyError(
            "Model nigdy nie widział tego promptu, więc w nagraniu nie ma na niego odpowiedzi."
        )

    return Replies(provenance(shipped(name).describe()), ask)
