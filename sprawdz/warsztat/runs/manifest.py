"""Describes the set-up of a run, so that two runs can be compared."""

from functools import cache
from types import ModuleType

from docassist.files import digest, now, text_digest
from docassist.runtime import Runtime
from docassist.settings import Settings
from docassist.shapes import Json
from docassist.state import new_id
from warsztat import paths
from warsztat.belonging import STAGE_NOTEBOOK
from warsztat.course.cases import cases_of, cases_path
from warsztat.course.description import MAIN_STAGE, Stage
from warsztat.runs import people, store
from warsztat.student.loader import STUDENT_FILE, own_files_of
from warsztat.student.outside import functions_from_cells
from warsztat.student.own_files import code_digest, imported_files

_PROMPTS = ("SELECTOR_PROMPT", "ANSWER_PROMPT", "JUDGE_PROMPT", "ANALYST_PROMPT")


def fingerprints(runtime: Runtime) -> dict[str, str | None]:
    """What decides the results, apart from the code and a live model."""
    settings, library = runtime.settings, runtime.library()
    return {
        "documents": library.fingerprint,
        "retriever": library.version,
        "docassist": docassist_digest(),
        "checkpoint": text_digest(settings.checkpoint.read_bytes())
        if settings.mode == "checkpoint" and settings.checkpoint
        else None,
        "scenarios": text_digest(cases_path().read_bytes()),
    }


@cache
def docassist_digest() -> str:
    package = paths.WORKBOOK / "kod" / "docassist"
    files = [path for path in package.rglob("*.py") if ".ipynb" not in path.parent.name]
    return digest("".join(sorted(text_digest(path.read_bytes()) for path in files)))


def new_manifest(
    module: ModuleType, stage: Stage, runtime: Runtime, notebook: str = STAGE_NOTEBOOK
) -> store.Manifest:
    settings = runtime.settings
    judge = runtime.judge() if settings.validate else None
    validation = {"judge": judge and judge.describe()} if settings.validate else None
    person, earlier = people.sign(settings.student), list(store.manifests())
    workbooks = [each.workbook_id for each in sorted(earlier, key=lambda each: each.person != person)]
    return store.Manifest(
        run_id=new_id("proba"),
        workbook_id=next(iter(workbooks), new_id("warsztat")),
        person=person,
        student=settings.student,
        stage=stage.number,
        notebook=notebook,
        is_students_file=getattr(module, "__follows_file__", True),
        mode=settings.mode,
        model=runtime.model().describe(),
        settings={"save_raw": settings.save_raw, "validation": validation} | _semantic_models(settings),
        prompts={name: str(getattr(module, name, "")) for name in _PROMPTS},
        fingerprints={"code": code_digest(runtime.source, own_files_of(module)), **fingerprints(runtime)},
        cases=list(cases_of(stage.number)),
        started_at=now(),
        puzzles=people.puzzles_of(person, earlier) if stage.number == MAIN_STAGE else None,
        from_cells=functions_from_cells(module),
    )


def _semantic_models(settings: Settings) -> Json:
    return {"semantic": {"verifier_model": None, **settings.semantic_models}} if settings.semantic else {}


def code_changed_since(run: store.Run) -> bool:
    if not (run.manifest.is_students_file and STUDENT_FILE.is_file()):
        return False
    source = STUDENT_FILE.read_bytes()
    return code_digest(source, imported_files(STUDENT_FILE, source)) != run.manifest.fingerprints.get("code")
