"""The run that a notebook is working on: reopened after a restart, started anew only on request."""

import tempfile
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from docassist.errors import DocAssistError
from docassist.runs import new_run, run_suffix
from warsztat import paths
from warsztat.course.description import MAIN_STAGE, STAGES
from warsztat.course.lessons import LESSONS, on_the_manual
from warsztat.runs import people, store
from warsztat.runs.comparison import Comparison, compare
from warsztat.runs.manifest import code_changed_since
from warsztat.runs.scenarios import latest_series, run_scenarios, run_series
from warsztat.runs.store import StoredResult
from warsztat.runs.summary import print_notes, provenance, run_notes
from warsztat.runs.texts import is_placeholder_name


def open_or_start(
    module: ModuleType, student: str, label: str, *, new: bool = False, **options: object
) -> Path:
    """Configure the module for the student's latest run with this label, or for a new one."""
    module.configure(student, save_raw=True, **options)  # a bad setting must not leave an empty folder
    folder = _latest_of(student, label)
    if folder is None or ((folder / store.RESULTS).exists() and (new or not _is_finished(folder))):
        folder = new_run(student, label)
    elif not (folder / store.MANIFEST).exists() and not is_placeholder_name(student):
        with suppress(OSError):  # it may have been opened before the name was typed
            folder = folder.rename(folder.with_name(folder.name.split("__")[0] + run_suffix(student, label)))
    module.configure(student, output_dir=folder, save_raw=True, **options)
    return folder


def _person(student: str) -> str | None:
    """None until the name is filled in; the notebook then shows the latest run, whoever made it."""
    return None if is_placeholder_name(student) else people.sign(student)


def _latest_of(student: str, label: str) -> Path | None:
    """Failing a run of their own, a folder in which nothing has been played."""
    person, folders = _person(student), store.run_folders(label)
    owners = {folder: manifest.person for folder, manifest in store.read_runs(label)}
    for folder in folders:
        is_named = folder.name.endswith(run_suffix(student, label))
        if person is None or (owners[folder] == person if folder in owners else is_named):
            return folder
    return next((folder for folder in folders[:1] if folder not in owners), None)


def _is_finished(folder: Path) -> bool:
    try:
        return not store.open_run(folder).problems
    except DocAssistError:
        return False


def experiment(
    module: ModuleType,
    student: str,
    side: str,
    *,
    repeats: int,
    new: bool = False,
    play: bool = True,
    **options: object,
) -> list[Path]:
    """The runs of one side of an experiment; played only if there are none yet, or on request."""
    label = f"{MAIN_STAGE}_eksperyment_{side}"
    saved = latest_series(label, _person(student))
    if saved and not new and len(saved) >= (saved[0].manifest.series_size or 1):
        print(f"Otwarto zapisane próby {side} (tryb {saved[0].manifest.mode}); model nie był wywoływany.")
        return [run.folder for run in saved]
    if not play:
        print(
            f"Próby {side} nie są dokończone." if store.run_folders(label) else f"Nie ma jeszcze prób {side}."
        )
        return []
    try:
        module.configure(student, save_raw=True, **options)
        runs = run_series(module, STAGES[MAIN_STAGE], label, repeats)
    except DocAssistError as error:
        print(error)
        return []
    print_notes(*run_notes(runs[0], about_reviews=False))  # the form says which ones to look at again
    return [run.folder for run in runs]


def compare_checkpoints(module: ModuleType, student: str, first: str, second: str) -> Comparison:
    """The main stage on two checkpoints. It takes no time, so it is played afresh and kept nowhere."""
    are_shipped = all(
        (LESSONS / paths.CHECKPOINTS.name / f"{name}.json").is_file() for name in (first, second)
    )
    with tempfile.TemporaryDirectory() as scratch, on_the_manual(when=are_shipped):
        folders = []
        for side, name in (("A", first), ("B", second)):
            module.configure(student, checkpoint=name)
            run = run_scenarios(module, STAGES[MAIN_STAGE], Path(scratch, side, Path(name).stem))
            print_notes(f"{side}: {provenance(run.manifest.model)}")
            folders.append(run.folder)
        compared = compare(*folders)
    module.configure(student)  # or later cells would stay on the manual
    return compared


def saved_results(folder: Path) -> list[StoredResult]:
    """The results of a run that has already been played; empty if it has not."""
    if not (run := store.open_if_played(folder)):
        return []
    print_notes("Otwarto zapisane wyniki; model nie był wywoływany.", *run_notes(run))
    if code_changed_since(run):
        print("Uwaga: Twój kod w folderze kod zmienił się po tej próbie, więc to wyniki wcześniejszego kodu.")
    print("Aby uruchomić scenariusze od nowa, np. w innym trybie, ustaw NOWA_PROBA = True.")
    return run.results
