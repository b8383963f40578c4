"""Finds every run in the input, and names whatever is not one."""

import shutil
import tempfile
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.files import writing
from docassist.traces import RAW_RESULTS, TOOL_TRACES, TURN_TRACES
from warsztat.grading.intake import archives
from warsztat.grading.intake.archives import Allowance, Entry, Place, RefusedError
from warsztat.handin import reviews
from warsztat.handin.packing import IDENTITY
from warsztat.runs import store
from warsztat.student.own_files import MAX_FILES

_SUBMITTED, _WORKING = ("submitted files", "przesłane pliki"), ("working files", "pliki robocze")
_RUN_MARKS = {store.MANIFEST, store.RESULTS, IDENTITY}
_RUN_FILES = {
    *_RUN_MARKS,
    store.CODE,
    store.EXTRAS_CODE,
    store.CHUNKS,
    reviews.REVIEWS,
    reviews.REPORT,
    TURN_TRACES,
    TOOL_TRACES,
    RAW_RESULTS,
}


@dataclass(frozen=True)
class FoundRun:
    place: Place
    folder: Path  # a scratch copy of the run's known files


@dataclass(frozen=True)
class Skipped:
    place: Place
    cause: str
    is_attempt: bool = True  # somebody's work, as opposed to a stray file

    @property
    def path(self) -> str:
        return "/".join(self.place)


@dataclass
class Discovery:
    scratch: Path
    runs: list[FoundRun] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    workbooks: set[Place] = field(default_factory=set)

    def search(self, source: Path, leave_out: Path) -> None:
        if source.is_dir():
            self._sort(list(archives.folder_entries(source, (source.name,), leave_out)), 0, None)
        elif source.is_file():
            entry = archives.file_entry(source, (source.name,), source.stat())
            try:
                self._unpack(entry, 0, Allowance(archives.MAX_DOWNLOAD), None)
            except RefusedError as error:
                raise DocAssistError(f"Odrzucono {source.name}: {error}.") from None
        else:
            raise DocAssistError(f"Nie ma folderu ani pliku {source}. Wskaż prace pobrane z platformy.")

    def _sort(self, entries: list[Entry], depth: int, allowance: Allowance | None) -> None:
        folders: dict[Place, dict[str, Entry]] = defaultdict(dict)
        entries = self._without_working_files(entries)
        runs = {entry.place[:-1] for entry in entries if entry.place[-1] in _RUN_MARKS}
        for entry in entries:
            cut = _own_files_start(entry.place, runs) or -1
            folders[entry.place[:cut]]["/".join(entry.place[cut:])] = entry
        workbooks = {
            place[:-1] for place, files in folders.items() if place[-1] == "kod" and store.CODE in files
        }
        self.workbooks |= workbooks
        for place, files in folders.items():
            if place in runs:
                self._copy_run(place, files)
            is_known = place in runs or any(place[:end] in workbooks for end in range(len(place) + 1))
            for name, entry in files.items():
                if entry.is_link:
                    self.skipped.append(
                        Skipped(entry.place, "dowiązanie albo plik, którego nie można odczytać", False)
                    )
                elif name.lower().endswith(".zip"):
                    self._nested(entry, depth, allowance)
                elif not is_known:
                    self.skipped.append(_stray(entry))
        for place in sorted(workbooks):
            if not any(run.place[: len(place)] == place for run in self.runs):
                self.skipped.append(Skipped(place, "warsztat bez żadnej próby w folderze wyniki"))

    def _without_working_files(self, entries: list[Entry]) -> list[Entry]:
        """Beside what was handed in, Teams keeps each student's copy in progress."""

        def folder(entry: Entry, names: tuple[str, ...]) -> Place | None:
            return next(
                (entry.place[: at + 1] for at, part in enumerate(entry.place) if part.casefold() in names),
                None,
            )

        parents = {found[:-1] for entry in entries if (found := folder(entry, _SUBMITTED))}
        working = {found for entry in entries if (found := folder(entry, _WORKING)) and found[:-1] in parents}
        self.skipped += [
            Skipped(place, "pliki robocze z Teams; liczą się tylko przesłane", False)
            for place in sorted(working)
        ]
        return [entry for entry in entries if folder(entry, _WORKING) not in working] if working else entries

    def _nested(self, entry: Entry, depth: int, allowance: Allowance | None) -> None:
        allowance = allowance or Allowance(archives.MAX_UNPACKED)
        runs, skipped = len(self.runs), len(self.skipped)
        try:
            if depth >= archives.MAX_NESTING:
                raise RefusedError(f"archiwa są zagnieżdżone głębiej niż {archives.MAX_NESTING} poziomy")
            if entry.size > archives.MAX_UNPACKED:
                raise RefusedError(f"archiwum ma ponad {archives.MAX_UNPACKED // 10**6} MB")
            self._unpack(entry, depth, allowance, allowance)
        except RefusedError as error:
            self.skipped.append(Skipped(entry.place, str(error)))
        if len(self.runs) == runs and not any(each.is_attempt for each in self.skipped[skipped:]):
            self.skipped.append(Skipped(entry.place, "archiwum nie zawiera próby warsztatu M5"))

    def _unpack(self, entry: Entry, depth: int, own: Allowance, inner: Allowance | None) -> None:
        with archives.reading(), entry.open() as packed, tempfile.SpooledTemporaryFile(20_000_000) as copy:
            if isinstance(packed, zipfile.ZipExtFile):  # seeking in a compressed stream would unpack it again
                shutil.copyfileobj(packed, copy)
            with zipfile.ZipFile(copy if copy.tell() else packed) as archive:
                self._sort(archives.archive_entries(archive, entry.place, own), depth + 1, inner)

    def _copy_run(self, place: Place, files: dict[str, Entry]) -> None:
        try:
            own = [name for name in files if store.is_kept_file(name)]
            if len(own) > MAX_FILES or sum(files[name].size for name in own) > store.MAX_RUN_FILE:
                raise RefusedError(
                    f"folder {store.OWN_FILES} ma ponad {MAX_FILES} plików albo {store.MAX_RUN_FILE // 10**6} MB"
                )
            contents = {name: _read(files[name]) for name in (*_RUN_FILES & files.keys(), *own)}
        except RefusedError as error:
            self.skipped.append(Skipped(place, str(error)))
            return
        folder = self.scratch / str(len(self.runs))
        with writing(folder):
            folder.mkdir()
            for name, content in contents.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
        self.runs.append(FoundRun(place, folder))


def _own_files_start(place: Place, runs: set[Place]) -> int | None:
    """A run's further code counts among the files of its folder."""
    return next((at for at, part in enumerate(place) if part == store.OWN_FILES and place[:at] in runs), None)


def _read(entry: Entry) -> bytes:
    if entry.is_link:
        raise RefusedError(f"{entry.place[-1]} jest dowiązaniem, a nie plikiem")
    if entry.size > store.MAX_RUN_FILE:
        raise RefusedError(f"plik {entry.place[-1]} ma ponad {store.MAX_RUN_FILE // 10**6} MB")
    with archives.reading(), entry.open() as file:
        return file.read(store.MAX_RUN_FILE)


def _stray(entry: Entry) -> Skipped:
    suffix = Path(entry.place[-1]).suffix.lower()
    if suffix in (".rar", ".7z", ".tar", ".gz", ".tgz"):
        return Skipped(entry.place, f"archiwum {suffix} nie jest obsługiwane; rozpakuj je albo poproś o ZIP")
    if suffix in (".py", ".ipynb"):
        return Skipped(
            entry.place, "sam kod lub notatnik, bez próby; poproś o paczkę z pack_submission", False
        )
    return Skipped(entry.place, "to nie jest praca z warsztatu M5", False)
