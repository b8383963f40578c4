"""Grading a class: enter what is new into its store, score the store, write the files."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from docassist.errors import DocAssistError
from docassist.files import read_text, writing
from warsztat import paths
from warsztat.course.puzzles import GRADED
from warsztat.grading.accepting import accept_waiting, undo_step
from warsztat.grading.course import DEFAULT_RUBRIC, local_zone, own_banks, set_tasks
from warsztat.grading.export.outputs import GradedClass
from warsztat.grading.intake.corrections import about_two_sheets, file_corrections, read_corrections
from warsztat.grading.intake.download import Download, examine_download
from warsztat.grading.intake.filing import file_download, remove_sender
from warsztat.grading.intake.given import GivenList, file_answers, file_list, given_rubric
from warsztat.grading.isolation.pool import SandboxPool
from warsztat.grading.scoring.graded_class import score_class
from warsztat.grading.scoring.history import as_reported
from warsztat.grading.stages import PROJECT
from warsztat.grading.store.database import Setup, Store, transaction
from warsztat.grading.store.facts import Attempt, GivenRubric
from warsztat.grading.store.opening import create_class, has_class, require_class
from warsztat.grading.store.rubric import parse_rubric

if TYPE_CHECKING:
    from warsztat.grading.intake.projects import Projects

File = Path | str | None


def grade_class(
    submissions: File,
    output: Path | str,
    *,
    rubric: File = None,
    moodle: File = None,
    moodle_columns: Mapping[str, str] = {},
    workers: int | None = None,
    isolation: str | None = None,
    usos: File = None,
    usos_columns: Mapping[str, str] = {},
    usos_encoding: str | None = None,
    class_list: File = None,
    answers: Mapping[str, str] = {},
    accept_rest: bool = False,
    undo: str | None = None,
    remove: Iterable[str] = (),
    sandboxes: SandboxPool | None = None,
    measures_projects: bool = True,
) -> GradedClass:
    """The submissions join the class in `output`; with None, the class is only scored again.

    A caller that has started `sandboxes` early passes them in place of `isolation`. Without `measures_projects`,
    the project's results stay as stored, whatever has become of its questions.
    """
    source, folder = Path(submissions).resolve() if submissions else None, Path(output).resolve()
    if folder == source or folder.is_file() or folder.is_relative_to(paths.DATA):
        raise DocAssistError(f"Oceny nie mogą trafić do {folder}. Podaj w opcji --wynik osobny folder.")
    if not source:
        require_class(folder)
    is_new = not has_class(folder)

    # The instructor's own files are read first, so that a typo does not show up after the long part.
    stored_files, stored_rubric, examined = {}, None, defaultdict[str, set[str]](set)
    if not is_new:
        with transaction(folder) as store:
            _note_first_basis(store)
            stored_files, stored_rubric = store.files.whole(), store.setup.rubric
            if source:
                _require_same_course(store.setup)
                for attempt_id, attempt in store.attempts.whole().items():
                    examined[attempt.examined_by].add(attempt_id.rpartition("/")[2])
    new_rubric = given_rubric(Path(rubric or DEFAULT_RUBRIC)) if rubric or is_new else None
    lists = (
        GivenList("moodle", moodle, moodle_columns),
        GivenList("usos", usos, usos_columns, usos_encoding),
        GivenList("class_list", class_list),
    )
    files = {each.kind: given for each in lists if (given := each.read(stored_files.get(each.kind)))}
    read_corrections(folder)
    banks = own_banks(is_new_class=is_new)

    in_force = new_rubric or stored_rubric
    projects = (
        _read_projects(in_force, None if is_new else folder) if in_force and measures_projects else None
    )

    download, workers = None, workers or os.cpu_count() or 1
    with closing(sandboxes or SandboxPool(isolation)) as pool:
        if source:
            download = examine_download(source, folder, examined, pool, workers, keeps_code=bool(projects))
        if projects:
            projects.measure(download, pool, workers)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)

    from filelock import FileLock

    # Of two gradings at once, the later one writes its files last, and from all that the other stored.
    with writing(folder), FileLock(folder / ".ocenianie.lock"):
        with transaction(folder) as store:
            if not store.version and new_rubric:
                create_class(store, Setup(set_tasks(), new_rubric, local_zone(), GRADED.exists()))
            setup, attempts = store.setup, store.attempts.whole()
            setup.gradings += 1
            setup.rubric = new_rubric or setup.rubric
            if (typed := read_corrections(folder)) is not None:
                file_corrections(store, typed)
            if setup.has_puzzles:
                store.banks.update({name: key for name, key in banks.items() if name not in store.banks})
            for kind, given in files.items():
                file_list(store, kind, given, setup.gradings, is_new=bool(moodle))
            if download:
                _enter(store, setup, download, attempts)
            if projects:
                projects.file(store, attempts)
                setup.isolation = pool.isolation if projects.new else setup.isolation
            store.setup = setup
            notes = _act(store, attempts, answers, undo, remove, accept_rest=accept_rest)
            notes += [
                *_about_rubric(setup.rubric),
                *about_two_sheets(folder),
                *(projects.notes if projects else []),
            ]
            graded = GradedClass(folder, score_class(store, attempts), notes)
        graded.write()
    return graded


def _read_projects(given: GivenRubric, folder: Path | None) -> "Projects | None":
    if PROJECT not in (rubric := parse_rubric(given.text, Path(given.name))).points:
        return None
    from warsztat.grading.intake.projects import Projects  # so that a class without them pays nothing

    with transaction(folder, writes=False) if folder else nullcontext() as store:
        return Projects.read(rubric.project, store)


def _note_first_basis(store: Store) -> None:
    """A migrated class has its grades, but not yet what they rest on."""
    if bare := {key: each for key, each in store.reported.whole().items() if not each.basis}:
        file_now = as_reported(score_class(store))
        store.reported.update(
            {key: replace(each, basis=file_now[key].basis) for key, each in bare.items() if key in file_now}
        )


def _require_same_course(setup: Setup) -> None:
    if setup.tasks.cases != set_tasks().cases:
        raise DocAssistError(
            "Ta grupa ma inną listę przypadków niż kurs w tej kopii (dane/scenariusze.toml). Niczego nie zmieniono. "
            "Oceniaj ją w kopii, z której powstała kopia studenta, albo podaj w opcji --wynik nowy folder."
        )


def _enter(store: Store, setup: Setup, download: Download, attempts: dict[str, Attempt]) -> None:
    setup.tasks, setup.isolation = set_tasks(), download.isolation or setup.isolation
    setup.skipped[download.name] = [(each.path, each.cause) for each in download.skipped]
    file_download(store, download, setup.gradings, attempts)


def _act(
    store: Store,
    attempts: dict[str, Attempt],
    answers: Mapping[str, str],
    undo: str | None,
    remove: Iterable[str],
    *,
    accept_rest: bool,
) -> list[str]:
    """Does what the instructor asked for, and says what came of it."""
    for key in remove:
        if not (
            people := [each.person for each in score_class(store, attempts).grades if key in each.person.keys]
        ):
            raise DocAssistError(f"W grupie nie ma osoby z kluczem „{key}”. Klucze są w pliku oceny.csv.")
        for each in people[0].keys:
            remove_sender(store, each, attempts)
    if answers:
        file_answers(store, score_class(store, attempts).questions, answers)
    notes = [undo_step(store, undo)] if undo else []
    return notes + (accept_waiting(store, score_class(store, attempts).grades) if accept_rest else [])


def _about_rubric(rubric: GivenRubric) -> list[str]:
    with suppress(DocAssistError):
        if rubric.path and read_text(Path(rubric.path)) != rubric.text:
            return [
                f"Plik {rubric.path} się zmienił, ale grupa ma nadal dawną rubrykę. Nową wskaż opcją --rubryka."
            ]
    return []
