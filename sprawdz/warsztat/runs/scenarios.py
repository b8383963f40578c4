"""Stores a stage's played cases as a run, in a folder of its own."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from docassist.errors import DocAssistError, StorageError
from docassist.files import append_line, now, write_atomically, writing
from docassist.keys import hide_keys
from docassist.runs import new_run
from docassist.settings import LIVE_MODES
from docassist.shapes import Result
from docassist.state import new_id
from warsztat.loader import runtime_of
from warsztat.progress import Progress, progress_bar
from warsztat.runs import store
from warsztat.runs.cases import cases_of
from warsztat.runs.drafts import carry_over_reviews
from warsztat.runs.manifest import new_manifest
from warsztat.runs.playing import play_cases, prepare, require_written
from warsztat.stages import VALIDATION_STAGE, Stage


class RunUsedError(DocAssistError, FileExistsError):
    pass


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
        manifest = new_manifest(module, stage, runtime)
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
