"""What one loaded assistant works with: its settings, model, documents and the turns in progress."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from docassist.files import append_line
from docassist.models import Model, create_model
from docassist.record import TurnRecord
from docassist.retrieval.model import Retriever
from docassist.settings import Settings
from docassist.shapes import Json, Turn

_APPENDING = threading.Lock()  # on Windows, two threads that append to one file can overwrite each other


@dataclass
class Environment:
    """Settings, and what they lead to. A test fills the other fields with stand-ins."""

    settings: Settings
    model: Model | None = None
    library: Retriever | None = None
    write_row: Callable[[str, Json], None] | None = None
    judge: Model | None = None


class Runtime:
    """All threads share what `configure` set. The open record, and what `using` lends, are each thread's own."""

    def __init__(self, module_file: str) -> None:
        self.source = Path(module_file).read_bytes()  # tells a loaded module from a newer file
        # A `Project` puts its own chunking and search here.
        self.find_library: Callable[[Settings, Callable[[int, int], None] | None], Retriever] | None = None
        self._configured = Environment(Settings())
        self._lent: ContextVar[Environment | None] = ContextVar("environment", default=None)
        self._record: ContextVar[TurnRecord | None] = ContextVar("record", default=None)

    @property
    def environment(self) -> Environment:
        return self._lent.get() or self._configured

    @environment.setter
    def environment(self, environment: Environment) -> None:
        """Inside `using`, the change ends with the block."""
        if self._lent.get():
            self._lent.set(environment)
        else:
            self._configured = environment

    @property
    def settings(self) -> Settings:
        return self.environment.settings

    def configure(self, student: str, **options: object) -> None:
        settings = Settings.from_options(student, **options)
        if settings.semantic:  # a missing download is said now, not in the middle of a turn
            from docassist.semantic.weights import locate

            for model in settings.semantic_models.values():
                locate(model)
        self.environment = Environment(settings)
        if folder := self.settings.output_dir:
            with suppress(OSError):  # the first write will name the cause
                folder.mkdir(exist_ok=True)

    @contextmanager
    def using(self, environment: Environment) -> Iterator[None]:
        """Let this thread work in another environment for a while."""
        previous = self._lent.get()
        try:
            self._lent.set(environment)
            yield
        finally:
            self._lent.set(previous)
            self.close_record()

    def model(self) -> Model:
        environment = self.environment
        if environment.model is None:
            environment.model = create_model(environment.settings)
        return environment.model

    def judge(self) -> Model | None:
        settings = self.settings.for_judge()
        if settings.mode == "offline":
            return None
        if settings == self.settings:
            about = self.model().describe()
            is_offline_recording = about.get("source") == "recorded" and not about["model"]
            return None if is_offline_recording else self.model()
        if self.environment.judge is None:
            self.environment.judge = create_model(settings)
        return self.environment.judge

    def library(self, on_progress: Callable[[int, int], None] | None = None) -> Retriever:
        if self.environment.library is not None:
            return self.environment.library
        from docassist.retrieval.search import library_for  # numpy is slow to import

        return (self.find_library or library_for)(self.settings, on_progress)

    def write_row(self, file_name: str, row: Json) -> None:
        if self.environment.write_row:
            self.environment.write_row(file_name, row)
        elif self.settings.output_dir:
            with _APPENDING:
                append_line(self.settings.output_dir / file_name, row)

    def open_record(self, message: object, turn: Turn) -> TurnRecord:
        """The record of this turn; asking twice gives the same one."""
        record = self._record.get()
        if record is None or record.result_id != turn["result_id"]:
            record = TurnRecord(message if isinstance(message, str) else "", turn["result_id"])
            self._record.set(record)
        return record

    def current_record(self, message: str) -> TurnRecord:
        """For the two calls to which `assistant_step` passes no turn: the selector's and the tool's.

        A turn that crashed is never closed, so the open record counts only if it is about this message.
        """
        record = self._record.get()
        return record if record and record.is_about(message) else TurnRecord(message)

    def close_record(self) -> None:
        self._record.set(None)
