"""A student's own assistant, kept in step with their two files. The chat and R11's measuring run it."""

from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import TypeVar

from docassist.errors import DocAssistError
from docassist.files import digest
from docassist.models import Model
from docassist.parts import Parts
from docassist.project import Project, open_rewriter
from docassist.retrieval.search import words_library
from docassist.settings import LIVE_MODES, Settings
from warsztat.course.description import EXTRAS_PLACE, MAIN_STAGE, STAGES
from warsztat.course.material import MATERIAL
from warsztat.runs.playing import prepare, require_written
from warsztat.runs.runner import Runner
from warsztat.student.extras import EXTRAS_FILE, extras_of
from warsztat.student.guard import Crash, Outcome, guarded
from warsztat.student.loader import StudentCodeError, own_files_of, runtime_of
from warsztat.student.own_files import code_digest

T = TypeVar("T")

REWRITES = MATERIAL / "r11_nagranie.json"
_INDEXING_SECONDS = 60
_EMBEDDING_SECONDS = 7200  # of all cores together


def rewriters_model(settings: Settings) -> Model:
    """In checkpoint mode it is R11's recording, whichever checkpoint gives the answers."""
    return open_rewriter(replace(settings, checkpoint=REWRITES))


class OwnProject:
    def __init__(self, module: ModuleType) -> None:
        """`module` must be a copy of its own, since the parts are plugged into it."""
        self.module = module
        self.code = ""  # a digest of all the student's code that it runs
        self._project: Project | None = None
        self._extras: ModuleType | None = None
        self._extras_failure: StudentCodeError | None = None

    def current(self, *, needs_extras: bool = True) -> Project:
        """With the files as they are now. A chat goes on without a second file that does not load."""
        require_written(self.module, STAGES[MAIN_STAGE])
        self._extras = extras = self._load_extras()
        if needs_extras and self._extras_failure:
            raise self._extras_failure
        if self._project is None or self._project.runtime is not runtime_of(self.module):
            self._project, self.code = Project(self.module), ""
            self._project.open_model = lambda settings: Runner().watched(rewriters_model(settings))
        project = self._project
        versions = [
            code_digest(runtime_of(each).source, own_files_of(each)) for each in (self.module, extras) if each
        ]
        if (code := digest(" ".join(versions))) != self.code:
            self._run(lambda: project.plug_in(extras), _INDEXING_SECONDS)
            self.code = code
        return project

    def _load_extras(self) -> ModuleType | None:
        self._extras_failure = None
        try:
            return (
                extras_of(self.module) if EXTRAS_FILE.is_file() or "__extras__" in vars(self.module) else None
            )
        except StudentCodeError as error:
            self._extras_failure = error
            return None

    def configure(self, **options: object) -> None:
        """Fails now if the documents, the parts or a model will."""
        project = self.current(needs_extras=False)
        project.runtime.configure("", **options)
        self.index()
        prepare(project.runtime)
        if project.rewrites:
            project.open_model(project.runtime.settings.for_rewriter()).check()

    def index(self) -> None:
        project = self.current(needs_extras=False)
        parts, settings = project.parts, project.runtime.settings
        words_library(settings)  # reading the documents is not on the student's clock
        if parts.chunking or parts.search:
            embeds = settings.semantic or parts.needs_vectors
            self._run(project.runtime.library, _EMBEDDING_SECONDS if embeds else _INDEXING_SECONDS)

    def notes(self) -> list[str]:
        """Which parts are at work, and which cannot be."""
        project = self.current(needs_extras=False)
        if self._extras_failure:
            return [f"Plik {EXTRAS_PLACE} się nie wczytuje, więc ustawienia z my_project nie działają."]
        parts, settings, stock = project.parts, project.runtime.settings, Parts().describe()
        changed = [name for name, value in parts.describe().items() if value != stock[name]]
        notes = [f"Twoje zmiany z my_project: {', '.join(changed)}."] if changed else []
        if parts.prompt and settings.mode not in LIVE_MODES:
            notes.append(
                f"W trybie {settings.mode} żaden model nie czyta promptu, więc niczego on nie zmienia."
            )
        if parts.rewriter and not project.rewrites:
            notes.append("Funkcja rewriter nie ma tu modelu, więc pytania zależne uzupełniają reguły.")
        return notes

    def guarded(self, call: Callable[[], T], seconds: float) -> Outcome[T]:
        """As `guard.guarded`, but an expected failure keeps its own words."""

        def attempt() -> T | DocAssistError:
            try:
                return call()
            except DocAssistError as error:
                return error

        second_file = str(self._extras.__file__) if self._extras else ""
        outcome = guarded(attempt, str(self.module.__file__), seconds, second_file=second_file)
        if isinstance(outcome.value, DocAssistError):
            return Outcome(None, Crash("exception", str(outcome.value)), outcome.output)
        return Outcome(outcome.value, outcome.crash, outcome.output)

    def _run(self, call: Callable[[], object], seconds: float) -> None:
        if crash := self.guarded(call, seconds).crash:
            raise DocAssistError(str(crash))
