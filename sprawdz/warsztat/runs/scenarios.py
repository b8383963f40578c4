"""Stores a stage's played cases as a run, in a folder of its own."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType

from docassist.errors import OUTAGES, DocAssistError, StorageError
from docassist.files import append_line, now, writing
from docassist.runs import new_run
from docassist.runtime import Runtime
from docassist.shapes import Json
from docassist.state import new_id
from warsztat.belonging import notebook_of
from warsztat.checks.runner import graded_failures
from warsztat.course.cases import Case, cases_of
from warsztat.course.description import MAIN_STAGE, Stage
from warsztat.display.progress import Progress, progress_bar
from warsztat.runs import store
from warsztat.runs.carrying import carry_over_reviews
from warsztat.runs.corpus import keep_chunks
from warsztat.runs.journal import Journal
from warsztat.runs.manifest import new_manifest
from warsztat.runs.playing import Player, prepare, require_written
from warsztat.runs.runner import Runner, Step
from warsztat.runs.summary import calls_of
from warsztat.student.loader import own_files_of, runtime_of
from warsztat.student.outside import why_not_handed_in
from warsztat.student.own_files import without_keys


class RunUsedError(DocAssistError, FileExistsError):
    pass


def run_scenarios(
    module: ModuleType,
    stage: Stage,
    folder: Path,
    progress: Progress | None = None,
    series: str | None = None,
    series_size: int | None = None,
) -> store.Run:
    """Everything that can fail early does so before the folder is claimed."""
    require_written(module, stage)
    if not cases_of(stage.number):
        raise DocAssistError(f"Etap {stage.name} nie ma scenariuszy w pliku dane/scenariusze.toml.")
    runner = Runner()
    with _set_up(module, stage) as runtime, runner.watching(runtime):
        prepare(runtime)
        manifest = new_manifest(module, stage, runtime, notebook_of(folder.name))
        manifest.series, manifest.series_size = series, series_size
        _claim(folder)
        code = {store.CODE: runtime.source} | store.as_kept(own_files_of(module))
        try:
            store.write_files(folder, without_keys(code))
            keep_chunks(folder, runtime)
            manifest.save(folder)
        except StorageError:
            (folder / store.RESULTS).unlink(missing_ok=True)  # nothing has run, so the folder is still free
            raise
        journal = Journal(manifest.setup, kept=runtime.settings.is_live)
        crashed = []
        for played in runner.run(_steps(Player(module, stage), journal), progress, journal):
            for file_name, row in [*played["rows"], (store.RESULTS, played["result"])]:
                append_line(folder / file_name, row)
            crashed += [played["result"]["case_id"]] if "crash" in played["result"] else []
    if stage.number == MAIN_STAGE and not crashed:  # now, because the hand-in's checklist runs no code
        manifest.check_passed = not (why_not_handed_in(module) or graded_failures(module, stage))
    manifest.seal = store.Seal(finished_at=now(), crashed=crashed, files=store.seal_files(folder))
    manifest.save(folder)
    journal.discard()
    run = store.open_run(folder)
    carry_over_reviews(run)
    return run


@contextmanager
def _set_up(module: ModuleType, stage: Stage) -> Iterator[Runtime]:
    runtime = runtime_of(module)
    validate = runtime.settings.validate or stage.validate_answers
    settings = replace(runtime.settings, validate=validate)
    with runtime.using(replace(runtime.environment, settings=settings, model=None)):
        runtime.environment.library = runtime.library()
        yield runtime


def _steps(player: Player, journal: Journal) -> list[Step[Json]]:
    """Each gives a case's result, its trace rows, and the conversations as it left them."""
    runtime = runtime_of(player.module)
    if earlier := list(journal.finished.values()):
        player.states = _frozen(earlier[-1]["states"])

    def play(case: Case) -> Json:
        rows: list[tuple[str, Json]] = []  # held back, so that a turn cut off by an outage leaves no trace
        runtime.environment.write_row = lambda name, row: rows.append((name, _frozen(row)))
        result = player.play(case)
        return {
            "result": result,
            "rows": rows,
            "states": _frozen(player.states) if runtime.settings.is_live else {},
        }

    return [Step(case.id, case.id, partial(play, case)) for case in cases_of(player.stage.number).values()]


def _frozen(value: Json) -> Json:
    return dict(json.loads(json.dumps(value, default=str)))


def run_series(module: ModuleType, stage: Stage, label: str, repeats: int = 1) -> list[store.Run]:
    """New runs with the module's settings, or the rest of an interrupted series of them.

    Repeats show what a model varies by itself.
    """
    require_written(module, stage)
    with _set_up(module, stage) as runtime:
        settings, planned = runtime.settings, new_manifest(module, stage, runtime)
    setup = planned.setup
    runs = latest_series(label, planned.person) if repeats > 1 else []
    if not (0 < len(runs) < repeats == runs[0].manifest.series_size and runs[0].manifest.setup == setup):
        runs = []
    series = runs[0].manifest.series if runs else new_id("seria") if repeats > 1 else None
    for number in range(len(runs) + 1, repeats + 1):
        folder = new_run(settings.student, label)
        try:
            with progress_bar(f"Próba {number} z {repeats}", shown=settings.is_live) as progress:
                runs.append(run_scenarios(module, stage, folder, progress, series, repeats))
        finally:
            with suppress(OSError):
                folder.rmdir()  # succeeds only if the run never started
    return runs


def latest_series(label: str, person: str | None = None) -> list[store.Run]:
    """The whole runs among the person's latest run with this label and its repeats, the oldest first."""
    runs: list[store.Run] = []
    for folder in store.run_folders(label):
        with suppress(DocAssistError):
            run = store.open_run(folder)
            if person and run.manifest.person != person:
                continue
            if runs and (run.manifest.series is None or run.manifest.series != runs[0].manifest.series):
                break
            runs.append(run)
    return [run for run in reversed(runs) if _is_whole(run)]


def _is_whole(run: store.Run) -> bool:
    """Release 1.0 sealed a run with outages among its results; such a run is no baseline."""
    calls = [call for result in run.results for call in calls_of(result)]
    return not run.problems and not any(str(call.get("error")) in OUTAGES for call in calls)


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
