"""Describes the set-up of a run, so that two runs can be compared."""

from functools import cache
from types import ModuleType

from docassist.files import digest, now, text_digest
from docassist.runtime import Runtime
from docassist.settings import Settings
from docassist.shapes import Json
from docassist.state import new_id
from warsztat import paths
from warsztat.belonging import STAGE_NOTEBOOK, person_id
from warsztat.course.cases import CASES_FILE, cases_of
from warsztat.course.description import MAIN_STAGE, Stage
from warsztat.course.puzzles import GRADED, Assignment, draw, read_bank
from warsztat.runs import store
from warsztat.runs.texts import is_same_person
from warsztat.student.loader import STUDENT_FILE

_PROMPTS = ("SELECTOR_PROMPT", "ANSWER_PROMPT", "JUDGE_PROMPT", "ANALYST_PROMPT")


def fingerprints(runtime: Runtime) -> dict[str, str | None]:
    """What decides the results, apart from the code and a live model."""
    settings, library = runtime.settings, runtime.library()
    return {
        "documents": library.fingerprint,
        "retriever": library.version,
        "docassist": _docassist_digest(),
        "checkpoint": text_digest(settings.checkpoint.read_bytes())
        if settings.mode == "checkpoint" and settings.checkpoint
        else None,
        "scenarios": text_digest(CASES_FILE.path.read_bytes()),
    }


@cache
def _docassist_digest() -> str:
    package = paths.WORKBOOK / "kod" / "docassist"
    files = [path for path in package.rglob("*.py") if ".ipynb" not in path.parent.name]
    return digest("".join(sorted(text_digest(path.read_bytes()) for path in files)))


def new_manifest(
    module: ModuleType, stage: Stage, runtime: Runtime, notebook: str = STAGE_NOTEBOOK
) -> store.Manifest:
    settings = runtime.settings
    judge = runtime.judge() if settings.validate else None
    validation = {"judge": judge and judge.describe()} if settings.validate else None
    workbook, is_handed_in = store.workbook_id(), stage.number == MAIN_STAGE
    return store.Manifest(
        run_id=new_id("proba"),
        workbook_id=workbook,
        person=person_id(workbook, settings.student),
        student=settings.student,
        stage=stage.number,
        notebook=notebook,
        is_students_file=getattr(module, "__follows_file__", True),
        mode=settings.mode,
        model=runtime.model().describe(),
        settings={"save_raw": settings.save_raw, "validation": validation} | _semantic_models(settings),
        prompts={name: str(getattr(module, name, "")) for name in _PROMPTS},
        fingerprints={"code": text_digest(runtime.source), **fingerprints(runtime)},
        cases=list(cases_of(stage.number)),
        started_at=now(),
        puzzles=_puzzles_of(settings.student, workbook) if is_handed_in else None,
    )


def _semantic_models(settings: Settings) -> Json:
    return {"semantic": {"verifier_model": None, **settings.semantic_models}} if settings.semantic else {}


def _puzzles_of(student: str, workbook: str) -> Assignment | None:
    """A student keeps theirs from run to run, also after correcting their name."""
    if not (bank := read_bank(GRADED)):
        return None
    for earlier in store.manifests():
        if earlier.puzzles and earlier.puzzles.bank == bank.id and is_same_person(earlier.student, student):
            return earlier.puzzles
    return draw(bank, f"{workbook} {student}")


def code_changed_since(run: store.Run) -> bool:
    if not (run.manifest.is_students_file and STUDENT_FILE.is_file()):
        return False
    return text_digest(STUDENT_FILE.read_bytes()) != run.manifest.fingerprints.get("code")
