"""One measurement from start to end, on the one runner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from types import ModuleType

from docassist.errors import DocAssistError, ModelError
from docassist.files import now
from docassist.models import Model, Reply, Request
from docassist.models.base import Wrapper
from docassist.polish.letters import counted
from docassist.project import Project
from docassist.retrieval.model import Retriever
from docassist.retrieval.own import headed
from docassist.retrieval.search import words_library
from docassist.settings import LIVE_MODES, Settings
from docassist.shapes import Json
from docassist.text import shorten
from warsztat.display.progress import progress_bar
from warsztat.measuring import store
from warsztat.measuring.causes import cause_of
from warsztat.measuring.defaults import PROJECT_DOCUMENTS
from warsztat.measuring.facts import holds, plain
from warsztat.measuring.halves import hidden_keys
from warsztat.measuring.playing import Talker
from warsztat.measuring.questions import Question, read_questions
from warsztat.runs.journal import Journal, KeptReplies
from warsztat.runs.manifest import docassist_digest
from warsztat.runs.project import OwnProject, rewriters_model
from warsztat.runs.runner import Runner, Step

_NAMED = 15  # in one warning


def measure(
    module: ModuleType,
    questions_file: Path,
    documents_dir: Path | str | None = None,
    *,
    warn: Callable[[str], None] = print,
    mode: str = "offline",
    **options: object,
) -> store.Measurement:
    """`module` must be a copy of its own. `warn` hears what is wrong with the input, before anything is played."""
    questions, own = read_questions(questions_file), OwnProject(module)
    project = own.current()
    own.configure(mode=mode, documents_dir=documents_dir or PROJECT_DOCUMENTS, **options)
    runtime = project.runtime
    runtime.environment.library = runtime.library()
    for warning in (warnings := input_warnings(questions, words_library(runtime.settings))):
        warn(warning)
    setup, hidden = _setup(own, project), hidden_keys(questions, store.folder() / "polowy.json")
    journal = Journal({"measurement": setup.model_dump()})
    cases = []
    for question, played in zip(questions, _play(own, project, questions, journal), strict=True):
        cause, is_hidden = cause_of(question, played), question.key in hidden
        turn = played["turn"] if cause else None
        cases.append(store.Case(**dict(question), is_hidden=is_hidden, cause=cause, turn=turn))
    kept = store.keep(
        store.Measurement(
            created_at=now(),
            questions_file=questions_file.name,
            documents_dir=str(runtime.settings.documents_dir),
            setup=setup,
            notes=[*own.notes(), *warnings],
            cases=cases,
        )
    )
    journal.discard()
    return kept


def input_warnings(questions: Sequence[Question], library: Retriever) -> list[str]:
    text = plain("\n".join(map(headed, library.chunks)))
    absent = [each for each in questions if each.facts and not holds(text, each.facts)]
    warnings = []
    if absent:
        count = counted(len(absent), "pytanie ma fakty", "pytania mają fakty", "pytań ma fakty")
        rows = [f"wiersz {each.line}: {shorten(' | '.join(each.facts), 80)}" for each in absent]
        warnings.append(
            f"{count}, których nie ma w żadnym dokumencie, więc żaden asystent ich nie zacytuje. Przepisz fakt "
            f"dosłownie z dokumentu; kilka do wyboru rozdziel znakiem |.{_list(rows)}"
        )
    if library.skipped:
        warnings.append(
            f"Pominięte pliki:{_list([f'{each.file_name}: {each.cause}' for each in library.skipped])}"
        )
    return warnings


def _list(rows: list[str]) -> str:
    rest = [f"liczba pozostałych: {len(rows) - _NAMED}"] if rows[_NAMED:] else []
    return "".join(f"\n- {row}" for row in [*rows[:_NAMED], *rest])


def _setup(own: OwnProject, project: Project) -> store.Setup:
    runtime, settings = project.runtime, project.runtime.settings
    judge = runtime.judge() if settings.validate else None
    return store.Setup(
        code=own.code,
        documents=runtime.library().fingerprint,
        docassist=docassist_digest(),
        parts=project.parts.describe(),
        model=runtime.model().describe(),
        rewriter=rewriters_model(settings.for_rewriter()).describe() if project.rewrites else None,
        judge=judge.describe() if judge else None,
        validates=settings.validate,
        retriever=runtime.library().version,
    )


def _play(own: OwnProject, project: Project, questions: Sequence[Question], journal: Journal) -> list[Json]:
    runner, talker, runtime = Runner(), Talker(own, project), project.runtime
    gaps: list[str] = []

    def for_measuring(model: Model, advice: str) -> Model:
        """A live model is asked each thing once, so that the next measurement waits only for what changed."""
        if (about := model.describe())["origin"] in LIVE_MODES:
            return KeptReplies({"measurement": about}).around(model)
        return _Complete(model, advice, gaps)

    def converse(messages: list[str]) -> Json:
        played = talker.converse(messages)
        if gaps:
            raise DocAssistError(gaps[0])
        return played

    @cache
    def open_rewriter(settings: Settings) -> Model:
        return for_measuring(runner.watched(rewriters_model(settings)), _NO_REWRITE)

    project.open_model = open_rewriter
    steps = [Step(each.key, f"wiersz {each.line}", partial(converse, each.messages)) for each in questions]
    with runner.watching(runtime), progress_bar("Pomiar") as progress:
        runtime.environment.model = for_measuring(runtime.model(), _NO_ANSWER)
        return list(runner.run(steps, progress, journal))


_NO_ANSWER = (
    "Checkpoint nie zna tych pytań, więc nie ma czego mierzyć. Wybierz tryb offline, ollama albo openai."
)
_NO_REWRITE = (
    "Nagranie zna tylko pytania z zestawu startowego, z gotowym promptem i schematem. Dla innych ustaw tryb "
    "przepisywania na ollama albo openai. Tryb offline wyłącza przepisywanie."
)


@dataclass
class _Complete(Wrapper):
    """A reply that a recording lacks is no result either."""

    advice: str
    gaps: list[str] = field(repr=False)

    def complete(self, request: Request) -> Reply:
        try:
            return self.model.complete(request)
        except ModelError as error:
            if error.kind == "not_in_checkpoint":
                self.gaps.append(self.advice)
            raise
