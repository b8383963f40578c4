"""Bringing back a backup from the site: a ZIP laid out as a workbook, with every file that the student wrote."""

import json
import re
import sys
from contextlib import suppress
from pathlib import Path, PurePosixPath

from pydantic import BaseModel, ValidationError

from docassist.errors import DocAssistError, StorageError
from docassist.files import read_bytes, rename, writing
from docassist.folders import FOLDERS
from docassist.runs import new_run
from docassist.shapes import Json
from warsztat import formats, paths
from warsztat.course.description import MAIN_STAGE
from warsztat.handin.replacing import Restored, bank_warnings
from warsztat.handin.unpacking import BACKUP_MARK, MAX_UNPACKED, Archive, NotRestoredError
from warsztat.runs import drafts, people, store
from warsztat.sides import INSTRUCTOR_PLACES
from warsztat.student.own_files import Files

_WORKED_IN = ("dane/ewaluacja", "dane/kalibracja")
_COURSES = (
    *("dane", "docs", "sprawdz", "prowadzacy", "kod/docassist", "kod/docassist.toml", "start.py"),
    *("pyproject.toml", "requirements.txt", "requirements-dev.txt", "readme.md", "changelog.md"),
)
_RUNS = "wyniki"
_PEOPLE = f"{_RUNS}/{people.PEOPLE}"
_IN_RUN = re.compile(rf"{_RUNS}/([^/]+__[^/]+__[^/]*)/(.+)")
# A browser takes any name, and Windows does not.
_NOT_ON_WINDOWS = re.compile(
    r'(?i)[<>:"|?*\x00-\x1f]|[. ](?=/|$)|(?<![^/])(?=(con|prn|aux|nul|com\d|lpt\d)([./]|$))'
)


class _Edit(BaseModel):
    """One that a form had not yet got through to its kernel; see views/frontend/unsaved.js."""

    run_id: str
    writer: str
    number: int
    key: str
    name: str
    text: str
    made_on: list[int]
    result: str | None = None


class _Mark(BaseModel):
    edits: list[_Edit] = []


def is_students(name: str) -> bool:
    path = PurePosixPath(name.lower())
    return any(map(path.is_relative_to, _WORKED_IN)) or not any(map(path.is_relative_to, _COURSES))


def restore_backup(archive: Archive, root: PurePosixPath) -> Restored:
    """A run that is here already is brought to the backup's state, so going to and fro makes no doubles."""
    restored = Restored("")
    mark, files = _mark(archive, root), _read(archive, root, restored)
    signed = _people_in(files.pop(_PEOPLE, b""))
    runs: dict[str, Files] = {}
    for found in filter(None, map(_IN_RUN.fullmatch, sorted(files))):
        runs.setdefault(found[1], {})[found[2]] = files.pop(found[0])
    restored.files = restored.replace(files)
    _bring_runs(runs, restored)
    _take_edits(mark.edits, restored)
    for person in dict.fromkeys(each.person for each in reversed(signed.names)):
        people.welcome([each.name for each in signed.names if each.person == person], person)
    if len({each.person for each in signed.names}) == 1:
        restored.student = signed.names[-1].name
    return restored


def _mark(archive: Archive, root: PurePosixPath) -> _Mark:
    content = _parsed(archive.read(root / BACKUP_MARK, MAX_UNPACKED))
    try:
        return _Mark.model_validate(formats.BACKUP.upgraded(content, Path(BACKUP_MARK)))
    except StorageError as error:
        raise NotRestoredError(str(error)) from None
    except ValidationError:
        raise NotRestoredError(
            f"Plik {BACKUP_MARK} ma zły układ. Wskaż kopię, której nie zmieniano."
        ) from None


def _read(archive: Archive, root: PurePosixPath, restored: Restored) -> Files:
    files, skipped, taken = Files(), [], set[str]()
    for name in sorted(set(archive.under(root)) - {BACKUP_MARK}):
        place, content = _NOT_ON_WINDOWS.sub("_", name), archive.read(root / name, MAX_UNPACKED)
        if PurePosixPath(name).name in (".DS_Store", ".gitkeep") or name.endswith((".lock", ".tmp")):
            continue
        is_free = taken.isdisjoint(map(str, (lowered := PurePosixPath(place.lower()), *lowered.parents)))
        if is_free and _may_write(place, content):
            files[place] = content
            taken.add(place.lower())
        else:
            skipped.append(name)
    if skipped:
        restored.warnings.append(
            f"Te pliki kolidują z innymi, więc zostały tylko w archiwum: {', '.join(skipped[:20])}"
            f"{' i dalsze' if skipped[20:] else ''}."
        )
    return files


def _may_write(name: str, content: bytes) -> bool:
    """The course's own files stay, though a student's documents or recordings may join those in dane/."""
    path, lowered = paths.WORKBOOK / name, PurePosixPath(name.lower())
    top = lowered.parts[0]
    # start.py would import such a file in place of Python's own.
    hides_a_module = lowered.suffix == ".py" and top.removesuffix(".py") in sys.stdlib_module_names
    if top.startswith(".") or hides_a_module or any(map(lowered.is_relative_to, INSTRUCTOR_PLACES)):
        return False
    try:
        if path.is_dir() or any(parent.is_file() for parent in path.parents):
            return False
        return is_students(name) or (top == "dane" and (not path.exists() or read_bytes(path) == content))
    except OSError:  # a name too long for this disk
        return False


def _parsed(content: bytes) -> Json:
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(content), dict):
            return parsed
    return {}


def _people_in(content: bytes) -> people.People:
    """If the file is damaged, the runs still know their names."""
    with suppress(StorageError, ValidationError):
        return people.People.model_validate(formats.PEOPLE.upgraded(_parsed(content), Path(people.PEOPLE)))
    return people.People()


def _bring_runs(runs: dict[str, Files], restored: Restored) -> None:
    here = {manifest.run_id: folder.name for folder, manifest in store.read_runs()}
    folders, changed = [], set()
    for name, files in runs.items():
        folder = FOLDERS.runs / here.get(str(_parsed(files.get(store.MANIFEST, b"")).get("run_id")), name)
        folders.append(folder)
        if _put_run(folder, files, restored):
            changed.add(folder)
    for label in dict.fromkeys(map(_label, folders)):
        own = [folder for folder in folders if _label(folder) == label]
        # A notebook opens the newest by name. That must be the backup's, whatever was started here since.
        if store.run_folders(label)[: len(own)] != own[::-1]:
            restored.runs += _made_newest(own)
        else:
            restored.runs += [folder for folder in own if folder in changed]
    restored.runs.sort(key=lambda folder: _label(folder) == f"{MAIN_STAGE}_ksiazka")
    for folder in restored.runs[-1:]:
        with suppress(DocAssistError):
            restored.warnings += bank_warnings(store.read_manifest(folder).puzzles)


def _put_run(folder: Path, files: Files, restored: Restored) -> bool:
    """Whether anything changed."""
    place = f"{_RUNS}/{folder.name}"
    present = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    later = [name for name, path in present.items() if name not in files and not path.name.startswith(".")]
    for name in later:
        restored.keep(f"{place}/{name}", read_bytes(present[name]))
        with writing(present[name]):
            present[name].unlink()
    return bool(restored.replace({f"{place}/{name}": content for name, content in files.items()}) or later)


def _label(folder: Path) -> str:
    return folder.name.split("__")[1]


def _made_newest(folders: list[Path]) -> list[Path]:
    targets = [new_run(folder.name.split("__")[2], _label(folder)) for folder in folders]
    for folder, target in zip(folders, sorted(targets), strict=True):
        with writing(target):
            target.rmdir()
            rename(folder, target)
    return sorted(targets)


def _take_edits(edits: list[_Edit], restored: Restored) -> None:
    for folder, manifest in store.read_runs():
        if not (own := [edit for edit in edits if edit.run_id == manifest.run_id]):
            continue
        try:
            run = store.open_run(folder)
            with drafts.editing_draft(folder) as draft:
                for edit in own:
                    draft.receive(edit.model_dump(), run)
        except DocAssistError as error:
            restored.warnings.append(f"Ostatnie zmiany z formularza zostały tylko w {BACKUP_MARK}. {error}")
