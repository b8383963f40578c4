"""A free conversation with a student's assistant. It has its own settings and writes into no run."""

from types import ModuleType

from docassist.errors import DocAssistError
from docassist.polish.letters import counted
from docassist.settings import Settings
from docassist.shapes import Json
from docassist.state import new_state
from docassist.text import shorten
from warsztat.course.description import MAIN_STAGE, STAGES
from warsztat.runs.playing import checked_result, prepare, require_written, turn_time_limit
from warsztat.runs.summary import provenance
from warsztat.student.guard import guarded
from warsztat.student.loader import runtime_of

_NAMED_SKIPPED = 30


class Conversation:
    def __init__(self, module: ModuleType) -> None:
        """`module` should be a copy of its own: `configure` replaces its settings."""
        self._module = module
        self.state = new_state()

    @property
    def settings(self) -> Settings:
        return runtime_of(self._module).settings

    def configure(self, **options: object) -> list[str]:
        """Fails now if the code, the documents or the model will. Returns lines that describe the set-up."""
        require_written(self._module, STAGES[MAIN_STAGE])
        runtime = runtime_of(self._module)
        runtime.configure("", **options)
        prepare(runtime)
        library = runtime.library()
        documents = counted(len(library.documents), "dokument", "dokumenty", "dokumentów")
        chunks = counted(len(library.chunks), "fragment", "fragmenty", "fragmentów")
        skipped = [f"Pominięto {each.file_name}: {each.cause}" for each in library.skipped[:_NAMED_SKIPPED]]
        if unnamed := library.skipped[_NAMED_SKIPPED:]:
            skipped.append(f"Pominięto także: {shorten(', '.join(each.file_name for each in unnamed), 2000)}")
        return [provenance(runtime.model().describe()), f"Wczytano {documents} ({chunks}).", *skipped]

    def send(self, text: str, **step_options: object) -> Json:
        """A turn's result, or a command's reply; a crash of the student's code comes as the latter."""
        try:
            require_written(self._module, STAGES[MAIN_STAGE])
            runtime_of(self._module).library()  # indexing changed documents is not on the student's clock
        except DocAssistError as error:
            return _notice(str(error))

        def step() -> Json:
            reply = self._module.process_interface_input(text, self.state, **step_options)
            return (
                reply if isinstance(reply, dict) and reply.get("kind") == "command" else checked_result(reply)
            )

        outcome = guarded(step, str(self._module.__file__), turn_time_limit(self.settings))
        return outcome.value or _notice(str(outcome.crash))


def _notice(text: str) -> Json:
    return {"kind": "command", "command": None, "exit": False, "sources": [], "answer": text}
