"""Plays a stage's cases on a student's module and stores them as a run."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from types import ModuleType

from docassist import paths
from docassist.errors import DocAssistError, StorageError
from docassist.files import append_line, digest, now, text_digest, write_atomically, writing
from docassist.keys import hide_keys
from docassist.record import empty_diagnostics
from docassist.runs import new_run
from docassist.runtime import Runtime
from docassist.settings import LIVE_MODES, Settings
from docassist.shapes import RESULT_KEYS, Result, State
from docassist.state import new_id, new_state
from warsztat.checks.runner import why_not_runnable
from warsztat.guard import LIMIT_AFTER_HANG, TIME_LIMIT, Crash, guarded
from warsztat.loader import refresh, runtime_of
from warsztat.progress import Progress, progress_bar
from warsztat.runs import store
from warsztat.runs.cases import CASES_FILE, Case, cases_of
from warsztat.runs.drafts import carry_over_reviews
from warsztat.runs.flows import FLOWS
from warsztat.stages import VALIDATION_STAGE, Stage

_MOST_CALLS_IN_A_TURN = 20  # the selector, then two answers with their judges
_PROMPTS = ("SELECTOR_PROMPT", "ANSWER_PROMPT", "JUDGE_PROMPT", "ANALYST_PROMPT")


class NotWrittenError(DocAssistError):
    pass


class RunUsedError(DocAssistError, FileExistsError):
    pass


def require_written(module: ModuleType, stage: Stage) -> None:
    refresh(module)
    if problems := [problem for name in stage.functions if (problem := why_not_runnable(module, name))]:
        raise NotWrittenError(
            "\n".join([*problems, "Uzupełnij kod/moj_m5.py, zapisz plik i spróbuj ponownie."])
        )


def prepare(runtime: Runtime) -> None:
    """Fail now if the documents or a model will, and load what is slow before the student's clock starts."""
    runtime.library()
    runtime.model().check()
    if runtime.settings.validate:
        from docassist.rules.check import check_claim

        check_claim("Słownik działa.", "Słownik działa.")
        if judge := runtime.judge():
            judge.check()


def run_scenarios(
    module: ModuleType,
    stage: Stage,
    folder: Path,
    progress: Progress | None = None,
    series: str | None = None,
) -> store.Run:
    """Everything that can fail early does so before the folder is claimed."""
    require_written(module, stage)
    runtime, cases = runtime_of(module), cases_of(stage.number)
    validate = runtime.settings.validate or stage.number == VALIDATION_STAGE
    settings = replace(runtime.settings, output_dir=folder, validate=validate)
    with runtime.using(replace(runtime.environment, settings=settings, model=None)):
        prepare(runtime)
        runtime.environment.library = runtime.library()
        manifest = _describe(module, stage, runtime)
        manifest.series = series
        _claim(folder)
        code = hide_keys(runtime.source.decode("utf-8")).encode("utf-8")
        try:
            write_atomically(folder / store.CODE, code)
            manifest.save(folder)
        except StorageError:
            (folder / store.RESULTS).unlink(missing_ok=True)  # nothing has run, so the folder is still free
            raise

        results: list[Result] = []
        playing = play_cases(module, stage)
        for case_id in cases:
            if progress:
                progress(len(results), len(cases), case_id)
            results.append(next(playing))
            append_line(folder / store.RESULTS, results[-1])
    crashed = [result["case_id"] for result in results if "crash" in result]
    manifest.seal = store.Seal(finished_at=now(), crashed=crashed, files=store.seal_files(folder))
    manifest.save(folder)
    run = store.open_run(folder)
    carry_over_reviews(run)
    return run


def run_series(module: ModuleType, stage: Stage, label: str, repeats: int = 1) -> list[store.Run]:
    """New runs with the module's settings. Repeats show what a model varies by itself."""
    settings, series = runtime_of(module).settings, new_id("seria") if repeats > 1 else None
    runs = []
    for number in range(1, repeats + 1):
        folder = new_run(settings.student, label)
        try:
            with progress_bar(f"Próba {number} z {repeats}", shown=settings.mode in LIVE_MODES) as progress:
                runs.append(run_scenarios(module, stage, folder, progress, series))
        finally:
            with suppress(OSError):
                folder.rmdir()  # succeeds only if the run never started
    return runs


def play_cases(module: ModuleType, stage: Stage, patience: float = TIME_LIMIT) -> Iterator[Result]:
    """The results one by one, in the module's current environment. A crash is a result too."""
    runtime = runtime_of(module)
    states: dict[str, State] = {}
    for case in cases_of(stage.number).values():
        state = states.setdefault(case.conversation or case.id, new_state())
        limit = turn_time_limit(runtime.settings, patience)
        outcome = guarded(partial(_play, module, stage, case, state), str(module.__file__), limit)
        runtime.record = None
        result = outcome.value or _crashed(
            case, outcome.crash or Crash("exception", "Tura nie zwróciła wyniku.")
        )
        patience = LIMIT_AFTER_HANG if outcome.crash and outcome.crash.kind == "timeout" else patience
        yield {**result, "case_id": case.id}


def turn_time_limit(settings: Settings, patience: float = TIME_LIMIT) -> float:
    is_live = settings.mode in LIVE_MODES or settings.judge_mode in LIVE_MODES
    return patience + (settings.timeout * _MOST_CALLS_IN_A_TURN if is_live else 0)


def _play(module: ModuleType, stage: Stage, case: Case, state: State) -> Result:
    for command in case.commands:
        module.process_interface_input(command, state)
    return checked_result(FLOWS[stage.number](module, case.message, state, **case.options))


def checked_result(result: object) -> Result:
    if not isinstance(result, dict):
        raise TypeError(f"tura zwróciła {type(result).__name__} zamiast słownika; czy nie brakuje return?")
    if missing := [key for key in RESULT_KEYS if key not in result]:
        raise TypeError(f"w wyniku tury brakuje kluczy: {', '.join(missing)}")
    if not isinstance(result["result_id"], str):
        raise TypeError("result_id nie jest tekstem")
    return dict(json.loads(json.dumps(result)))  # a copy that later turns cannot change


def _crashed(case: Case, crash: Crash) -> Result:
    return dict.fromkeys(RESULT_KEYS) | {
        "result_id": new_id("awaria"),
        "status": "error",
        "reason": "student_code_error",
        "answer": str(crash),
        "sources": [],
        "conversation": {"user_message": case.message, "standalone_question": None, "history_used": False},
        "diagnostics": empty_diagnostics() | {"trace": []},
        "crash": {"kind": crash.kind, "line": crash.line},
    }


def _claim(folder: Path) -> None:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / store.MANIFEST).exists():
            with suppress(FileExistsError):
                (folder / store.RESULTS).touch(exist_ok=False)  # only one of two notebooks can succeed
                return
    raise RunUsedError(
        f"Folder {folder.name} zawiera już wyniki i nie zostanie nadpisany. Utwórz nową próbę: "
        'OUT = m.new_run(STUDENT, "6_ksiazka"), potem m.configure(...) i dopiero scenariusze.'
    )


def fingerprints(runtime: Runtime) -> dict[str, str | None]:
    """What decides the results, apart from the code and a live model."""
    from docassist.retrieval.library import RETRIEVER_VERSION

    settings = runtime.settings
    return {
        "documents": runtime.library().fingerprint,
        "retriever": RETRIEVER_VERSION,
        "docassist": _docassist_digest(),
        "checkpoint": text_digest(settings.checkpoint.read_bytes())
        if settings.mode == "checkpoint"
        else None,
        "scenarios": text_digest(CASES_FILE.read_bytes()),
    }


@cache
def _docassist_digest() -> str:
    package = paths.WORKBOOK / "kod" / "docassist"
    return digest(
        "".join(
            sorted(
                text_digest(path.read_bytes())
                for path in package.rglob("*.py")
                if ".ipynb" not in path.parent.name
            )
        )
    )


def _describe(module: ModuleType, stage: Stage, runtime: Runtime) -> store.Manifest:
    settings = runtime.settings
    judge = runtime.judge() if settings.validate else None
    validation = {"judge": judge and judge.describe()} if settings.validate else None
    return store.Manifest(
        run_id=new_id("proba"),
        workbook_id=store.workbook_id(),
        student=settings.student,
        stage=stage.number,
        mode=settings.mode,
        model=runtime.model().describe(),
        settings={"save_raw": settings.save_raw, "validation": validation},
        prompts={name: str(getattr(module, name, "")) for name in _PROMPTS},
        fingerprints={"code": text_digest(runtime.source), **fingerprints(runtime)},
        cases=list(cases_of(stage.number)),
        started_at=now(),
    )
