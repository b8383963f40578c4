"""Bringing a student's work back from a hand-in, a backup or a zipped workbook. Whatever it replaces is kept."""

import io
import re
import tempfile
from contextlib import closing, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from docassist.errors import DocAssistError
from docassist.files import read_bytes, rename, writing
from docassist.folders import FOLDERS
from docassist.runs import new_run
from docassist.traces import RAW_RESULTS, TOOL_TRACES, TURN_TRACES
from warsztat import formats, paths
from warsztat.belonging import EXPERIMENT, exact, notebook_of
from warsztat.course.description import MAIN_STAGE, STAGES
from warsztat.handin import cells, reviews
from warsztat.handin.backups import restore_backup
from warsztat.handin.newest import saved_texts
from warsztat.handin.packing import IDENTITY, MAX_NOTEBOOK
from warsztat.handin.replacing import Restored, bank_warnings
from warsztat.handin.saved_notebook import read_notebook, reopening, typed_in_cells
from warsztat.handin.unpacking import Archive, NotRestoredError, open_work
from warsztat.runs import drafts, people, store
from warsztat.runs.summary import listed
from warsztat.runs.texts import is_placeholder_name
from warsztat.student.own_files import Files, is_own_path

_RUN_FILES = {
    *(store.MANIFEST, store.RESULTS, store.CODE, store.EXTRAS_CODE, store.CHUNKS, IDENTITY),
    *(reviews.REVIEWS, reviews.REPORT, drafts.DRAFT, TURN_TRACES, TOOL_TRACES, RAW_RESULTS),
}
_MOST_FILES = 5000
_NOTEBOOK = re.compile(r'[^.<>:"/|?*\x00-\x1f][^<>:"/|?*\x00-\x1f]{0,99}\.ipynb')
_CELLS = {each.__name__: each for each in (cells.keep_reviews, cells.keep_puzzles, cells.keep_report)}


@dataclass
class _Found:
    """A run, unpacked aside."""

    place: PurePosixPath
    run: store.Run
    names: list[str]  # its owner's, the latest last

    @property
    def order(self) -> tuple[bool, bool, str]:
        manifest = self.run.manifest
        return manifest.stage == MAIN_STAGE, manifest.notebook != EXPERIMENT, manifest.started_at


def restore_work(file: Path) -> Restored:
    """All is read and checked before anything in the workbook changes."""
    with closing(open_work(file)) as archive, writing(FOLDERS.runs):
        FOLDERS.runs.mkdir(exist_ok=True)
        if (root := archive.backup) is not None:
            return restore_backup(archive, root)
        with tempfile.TemporaryDirectory(dir=FOLDERS.runs, prefix=".") as aside:
            found = sorted(_unpack_runs(archive, Path(aside)), key=lambda each: each.order)
            main = found[-1]
            restored = Restored("".join(main.names[-1:]), warnings=_warnings(found))
            files = _code(archive, main) | _notebooks(archive, main, restored)
            for each in found:
                _start_draft(each.run, [files[name] for name in files if name.endswith(".ipynb")])
            restored.files = restored.replace(files)
            restored.runs = [_move_in(each) for each in found]
    if main.names:
        person = main.run.manifest.person
        used = (name for each in found if each.run.manifest.person == person for name in each.names)
        people.welcome(list({exact(name): name for name in used}.values()), person)
    return restored


def _unpack_runs(archive: Archive, aside: Path) -> list[_Found]:
    found, count = [], 0
    for number, place in enumerate(archive.runs):
        names = [name for name in archive.under(place) if name in _RUN_FILES or store.is_kept_file(name)]
        if (count := count + len(names)) > _MOST_FILES:
            raise NotRestoredError(f"Praca ma ponad {_MOST_FILES} plików. Wskaż paczkę, którą oddano.")
        # An earlier release's run tells its notebook only by the label in its folder's name.
        folder = aside / f"{number}__{f'_{EXPERIMENT}_' if notebook_of(place.name) == EXPERIMENT else ''}__"
        store.write_files(folder, {name: archive.read(place / name, store.MAX_RUN_FILE) for name in names})
        try:
            run = store.open_run(folder)
            drafts.read_draft(folder)
            signature = formats.SIGNATURE.read(folder / IDENTITY) if IDENTITY in names else {}
        except DocAssistError as error:
            raise NotRestoredError(
                f"Próby {place.name or 'z archiwum'} nie da się odczytać. {error}"
            ) from None
        signed = str(signature.get("student") or run.manifest.student).strip()
        former = [str(name) for name in listed(signature, "names") if exact(str(name)) != exact(signed)]
        found.append(
            _Found(place, run, [name for name in (*former, signed) if not is_placeholder_name(name)])
        )
    workbooks = {each.run.manifest.workbook_id for each in found}
    if len(workbooks) > 1 and len({exact(each.names[-1]) for each in found if each.names}) > 1:
        raise NotRestoredError("W archiwum są prace kilku osób. Rozpakuj je i wskaż własną paczkę.")
    return found


def _warnings(found: list[_Found]) -> list[str]:
    run = found[-1].run
    warnings = [*run.problems, *bank_warnings(run.manifest.puzzles)]
    if same := next(
        (folder for folder, each in store.read_runs() if each.run_id == run.manifest.run_id), None
    ):
        warnings.append(
            f"Ta próba już tu była. Notatnik otworzy tekst z archiwum, a dotychczasowy został w wyniki/{same.name}."
        )
    return warnings


def _workbook_in(archive: Archive, main: _Found) -> PurePosixPath | None:
    root = main.place.parent.parent
    return root if f"kod/{store.CODE}" in archive.under(root) else None


def _code(archive: Archive, main: _Found) -> Files:
    """A zipped workbook's own kod/ is newer than any of its runs."""
    if (root := _workbook_in(archive, main)) is not None:
        names = [name for name in archive.under(root / "kod") if name == store.CODE or is_own_path(name)]
        return {
            f"kod/{name}": archive.read(root / "kod" / name, store.MAX_RUN_FILE)
            for name in names[:_MOST_FILES]
        }
    folder = main.run.folder
    if not (folder / store.CODE).is_file():
        raise NotRestoredError(f"W archiwum brakuje pliku {store.CODE}. Wskaż paczkę, którą oddano.")
    two = {
        name: read_bytes(folder / name)
        for name in (store.CODE, store.EXTRAS_CODE)
        if (folder / name).exists()
    }
    return {f"kod/{name}": code for name, code in (store.own_files(folder) | two).items()}


def _notebooks(archive: Archive, main: _Found, restored: Restored) -> Files:
    root, usual = _workbook_in(archive, main), STAGES[MAIN_STAGE].notebook
    place, found = main.place if root is None else root / "notebooks", Files()
    for name in filter(_NOTEBOOK.fullmatch, archive.under(place)):
        if read_notebook(content := archive.read(place / name, MAX_NOTEBOOK)):
            found[name] = content
        else:
            restored.warnings.append(f"Notatnik {name} z archiwum jest uszkodzony, więc go pominięto.")
    if (
        usual not in found
        and main.run.manifest.notebook != EXPERIMENT
        and (paths.NOTEBOOKS / usual).is_file()
    ):
        found[usual] = read_bytes(paths.NOTEBOOKS / usual)
    return {f"notebooks/{name}": reopening(content, restored.student) for name, content in found.items()}


def _start_draft(run: store.Run, notebooks: list[bytes]) -> None:
    """A hand-in has no draft. The new one must know what the cells say, or running them would undo later edits."""
    if (run.folder / drafts.DRAFT).exists() or not (saved := saved_texts(run)):
        return
    for name, typed in (call for content in notebooks for call in typed_in_cells(content)):
        with suppress(DocAssistError, KeyError), redirect_stdout(io.StringIO()):
            _CELLS[name](run.folder, typed)
    with drafts.editing_draft(run.folder) as draft:
        draft.texts, draft.written_at = {}, {}
        for key, fields in saved.items():
            for name, text in fields.items():
                if text:
                    draft.write(key, name, text)


def _move_in(found: _Found) -> Path:
    """As the newest run with its label, which is the one that a notebook opens."""
    manifest, source = found.run.manifest, found.run.folder
    is_packed = (source / IDENTITY).exists()
    label = "".join(found.place.name.split("__")[1:2])
    if is_packed or not label:
        label = f"{manifest.stage}_{f'{EXPERIMENT}_B' if manifest.notebook == EXPERIMENT else 'ksiazka'}"
        manifest.series = manifest.series_size = None  # its repeats did not come with it
    if is_placeholder_name(manifest.student) and found.names:
        manifest.student = found.names[-1]
    manifest.save(source)
    for name in (IDENTITY, store.EXTRAS_CODE):  # these belong to a hand-in, and not to a run
        (source / name).unlink(missing_ok=True)
    target = new_run("".join(found.names[-1:]), label)
    for path in sorted(source.iterdir(), key=lambda each: each.name == store.MANIFEST):
        rename(path, target / path.name)
    return target
