"""The one loop that plays a job's steps: it shows progress, stops at an outage, and skips what is finished."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, Protocol, TypeVar

from docassist.errors import OUTAGES, ModelError
from docassist.models import Model, Reply, Request
from docassist.models.base import Wrapper
from docassist.runtime import Runtime
from docassist.settings import LIVE_MODES
from warsztat.display.progress import Progress
from warsztat.host import interruptibly

T = TypeVar("T")

_RESUMING = "To, co ukończono, jest zachowane. Uruchom to samo ponownie, a praca ruszy od tego miejsca."


@dataclass(frozen=True)
class Step(Generic[T]):
    key: str  # finds its result in a log
    label: str  # for the user
    play: Callable[[], T]


class Log(Protocol[T]):
    """Where results outlast an interruption."""

    finished: dict[str, T]  # by key, as found when the job began

    def add(self, key: str, result: T, /) -> None: ...


class Runner:
    """An outage is never a result. A turn catches one and ends as usual, so the runner watches the models."""

    def __init__(self) -> None:
        self.outage: ModelError | None = None

    def watched(self, model: Model) -> Model:
        return _Watched(model, self)

    def watching(self, runtime: Runtime) -> AbstractContextManager[None]:
        """For steps that take their models from the runtime."""
        environment, settings = replace(runtime.environment), runtime.settings
        if settings.mode in LIVE_MODES:
            environment.model = self.watched(runtime.model())
        if settings.for_judge().mode in LIVE_MODES and (judge := runtime.judge()):
            environment.judge = self.watched(judge)
        return runtime.using(environment)

    def run(
        self, steps: Sequence[Step[T]], progress: Progress | None, log: Log[T] | None = None
    ) -> Iterator[T]:
        """Every step's result, in order: from the log, or played now and logged."""
        for done, step in enumerate(steps):
            if log and step.key in log.finished:
                yield log.finished[step.key]
                continue
            if progress:
                progress(done, len(steps), step.label)
            try:
                result = step.play()
            finally:  # whatever the step made of an outage, a result or an error, the outage is the cause
                if error := self.outage:
                    place = f"{step.label}, ukończono {done} z {len(steps)}"
                    raise ModelError(
                        error.kind, f"Przerwano na kroku: {place}. {error}\n{_RESUMING}"
                    ) from None
            if log:
                log.add(step.key, result)
            yield result


@dataclass
class _Watched(Wrapper):
    runner: Runner

    def check(self) -> None:
        interruptibly(self.model.check)

    def complete(self, request: Request) -> Reply:
        if self.runner.outage:  # the rest of the turn must not wait for a time-out again
            raise self.runner.outage
        try:
            return interruptibly(partial(self.model.complete, request))
        except ModelError as error:
            if error.kind in OUTAGES:
                self.runner.outage = error
            raise
