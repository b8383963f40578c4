"""An outage is never a result: work that needs a model stops at the first one, and goes on next time."""

import json
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from docassist.errors import OUTAGES, ModelError
from docassist.files import append_line, digest, writing
from docassist.folders import FOLDERS
from docassist.models import Reply, Request
from docassist.models.base import Wrapper
from docassist.runtime import Runtime
from docassist.settings import LIVE_MODES
from docassist.shapes import Json

T = TypeVar("T")

RESUMING = "To, co ukończono, jest zachowane. Uruchom to samo ponownie, a praca ruszy od tego miejsca."


@dataclass
class Watch:
    """Sees the outage that a turn catches and turns into an ordinary result."""

    outage: ModelError | None = None

    def stop_if_down(self, place: str) -> None:
        if error := self.outage:
            raise ModelError(error.kind, f"Przerwano ({place}). {error}\n{RESUMING}")


@dataclass
class _Watched(Wrapper):
    watch: Watch

    def check(self) -> None:
        interruptibly(self.model.check)

    def complete(self, request: Request) -> Reply:
        if self.watch.outage:  # the rest of the turn must not wait for a time-out again
            raise self.watch.outage
        try:
            return interruptibly(partial(self.model.complete, request))
        except ModelError as error:
            if error.kind in OUTAGES:
                self.watch.outage = error
            raise


def interruptibly(call: Callable[[], T]) -> T:
    """On Windows, Stop does not reach a thread that waits on a socket, so another one waits."""
    future: Future[T] = Future()

    def work() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    while not future.done():
        wait([future], timeout=0.2)
    return future.result()


@contextmanager
def watching(runtime: Runtime) -> Iterator[Watch]:
    watch, settings = Watch(), runtime.settings
    environment = replace(runtime.environment)
    if settings.mode in LIVE_MODES:
        environment.model = _Watched(runtime.model(), watch)
    if settings.for_judge().mode in LIVE_MODES and (judge := runtime.judge()):
        environment.judge = _Watched(judge, watch)
    with runtime.using(environment):
        yield watch


class Journal:
    """The finished steps of a long job. Only a job with exactly the same set-up finds them again."""

    def __init__(self, setup: object, *, kept: bool = True, folder: Path | None = None) -> None:
        name = f"{digest(json.dumps(setup, sort_keys=True))}.jsonl"
        self.path, self._kept = (folder or FOLDERS.runs / ".wznowienie") / name, kept
        self.steps: dict[str, Json] = {}
        content = self.path.read_bytes() if kept and self.path.exists() else b""
        for line in content.splitlines():
            with suppress(ValueError, LookupError, TypeError):  # a kill can cut the last line short
                row = json.loads(line)
                self.steps.setdefault(row["step"], row["value"])
        self._ends_cut = content[-1:] not in (b"", b"\n")

    def add(self, step: str, value: Json) -> None:
        self.steps[step] = value
        if self._kept:
            with writing(self.path):
                self.path.parent.mkdir(parents=True, exist_ok=True)
                if self._ends_cut:
                    with self.path.open("ab") as file:
                        file.write(b"\n")
                    self._ends_cut = False
            append_line(self.path, {"step": step, "value": value})

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()
            self.path.parent.rmdir()


@dataclass
class Journaled(Wrapper):
    """A model that is not asked again what it answered before the interruption."""

    journal: Journal

    def complete(self, request: Request) -> Reply:
        step = digest(json.dumps([request.messages, request.schema]))
        if step not in self.journal.steps:
            self.journal.add(step, asdict(self.model.complete(request)))
        return Reply(**self.journal.steps[step])
