"""What one loaded `moj_m5` works with: its settings, model, documents and the turn in progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from docassist.files import append_line
from docassist.models import Model, create_model
from docassist.record import TurnRecord
from docassist.retrieval.model import Retriever
from docassist.settings import Settings
from docassist.shapes import Json, Turn


@dataclass
class Environment:
    """Settings, and what they lead to. A check fills the other fields with stand-ins."""

    settings: Settings
    model: Model | None = None
    library: Retriever | None = None
    write_row: Callable[[str, Json], None] | None = None
    judge: Model | None = None


class Runtime:
    def __init__(self, module_file: str) -> None:
        self.source = Path(module_file).read_bytes()  # tells a loaded module from a newer file
        self.environment = Environment(Settings())
        self.record: TurnRecord | None = None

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
        """Work in another environment for a while, then return to this one."""
        previous, self.environment = self.environment, environment
        try:
            yield
        finally:
            self.environment, self.record = previous, None

    def model(self) -> Model:
        if self.environment.model is None:
            self.environment.model = create_model(self.settings)
        return self.environment.model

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

        return library_for(self.settings, on_progress)

    def write_row(self, file_name: str, row: Json) -> None:
        if self.environment.write_row:
            self.environment.write_row(file_name, row)
        elif self.settings.output_dir:
            append_line(self.settings.output_dir / file_name, row)

    def open_record(self, message: object, turn: Turn) -> TurnRecord:
        """The record of this turn; asking twice gives the same one."""
        if self.record is None or self.record.result_id != turn["result_id"]:
            self.record = TurnRecord(message if isinstance(message, str) else "", turn["result_id"])
        return self.record

    def current_record(self, message: str) -> TurnRecord:
        """For the two calls to which the handbook's listing passes no turn: the selector's and the tool's.

        A turn that crashed is never closed, so the open record counts only if it is about this message.
        """
        return self.record if self.record and self.record.is_about(message) else TurnRecord(message)

    def close_record(self) -> None:
        self.record = None
