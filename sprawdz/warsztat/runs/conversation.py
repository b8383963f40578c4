"""A free conversation with a student's assistant. It has its own settings and writes into no run."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from types import ModuleType

from docassist.errors import DocAssistError
from docassist.interface import parse_interface_input
from docassist.polish.letters import counted
from docassist.project import Project
from docassist.settings import Settings
from docassist.shapes import Json
from docassist.state import new_state
from docassist.text import shorten
from warsztat.runs.following import Followed, OnStep
from warsztat.runs.playing import checked_result, turn_time_limit
from warsztat.runs.project import OwnProject
from warsztat.runs.summary import provenance
from warsztat.student.loader import runtime_of

_NAMED_SKIPPED = 30


class Conversation:
    def __init__(self, module: ModuleType) -> None:
        """`module` should be a copy of its own: `configure` replaces its settings."""
        self._module, self._own = module, OwnProject(module)
        self.state = new_state()

    @property
    def settings(self) -> Settings:
        return runtime_of(self._module).settings

    def require_code(self) -> Project:
        return self._own.current(needs_extras=False)

    def configure(self, **options: object) -> list[str]:
        """Fails now if the code, the documents or the model will. Returns lines that describe the set-up."""
        self.require_code()
        runtime = runtime_of(self._module)
        self._own.configure(**options)
        library = runtime.library()
        documents = counted(len(library.documents), "dokument", "dokumenty", "dokumentów")
        chunks = counted(len(library.chunks), "fragment", "fragmenty", "fragmentów")
        skipped = [f"Pominięto {each.file_name}: {each.cause}" for each in library.skipped[:_NAMED_SKIPPED]]
        if unnamed := library.skipped[_NAMED_SKIPPED:]:
            skipped.append(f"Pominięto także: {shorten(', '.join(each.file_name for each in unnamed), 2000)}")
        loaded = f"Wczytano {documents} ({chunks})."
        return [provenance(runtime.model().describe()), loaded, *self._own.notes(), *skipped]

    def send(self, text: str, on_step: OnStep | None = None, **step_options: object) -> Json:
        """A turn's result, or a command's reply; a crash of the student's code comes as the latter."""
        try:
            step_options = self.require_code().parts.step_options | step_options
            self._own.index()  # changed documents; not on the turn's clock
        except DocAssistError as error:
            return _notice(str(error))

        def step() -> Json:
            reply = self._module.process_interface_input(text, self.state, **step_options)
            return (
                reply if isinstance(reply, dict) and reply.get("kind") == "command" else checked_result(reply)
            )

        with self._following(on_step) if on_step and not is_command(text) else nullcontext():
            outcome = self._own.guarded(step, turn_time_limit(self.settings))
        reply = outcome.value or _notice(str(outcome.crash))
        return reply | {"printed": outcome.output} if outcome.output else reply

    @contextmanager
    def _following(self, on_step: OnStep) -> Iterator[None]:
        runtime = runtime_of(self._module)
        model = Followed(runtime.model(), on_step, shows_text=not self.settings.validate)
        judge = runtime.judge() if self.settings.validate else None
        followed_judge = Followed(judge, on_step, shows_text=False) if judge else None
        try:
            with runtime.using(replace(runtime.environment, model=model, judge=followed_judge)):
                yield
        finally:
            for each in filter(None, (model, followed_judge)):
                each.is_over = True


def is_command(text: str) -> bool:
    """A command needs no model."""
    return bool(parse_interface_input(text)["kind"] == "command")


def _notice(text: str) -> Json:
    return {"kind": "command", "command": None, "exit": False, "sources": [], "answer": text}
