"""Reading a student's work out of a ZIP. A path from the archive is only ever looked up, never written to."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from docassist.errors import DocAssistError
from docassist.polish.letters import composed
from warsztat.runs import store

BACKUP_MARK = "m5_kopia.json"  # at the top of a backup from the site
MAX_UNPACKED = 300_000_000  # of all that is read
_MAX_NESTING = 3
_CLUTTER = {"__MACOSX", ".venv", ".ipynb_checkpoints", "__pycache__"}
_UTF8_FLAG = 0x800


class NotRestoredError(DocAssistError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"Niczego nie przywrócono. {cause}")


class Archive:
    def __init__(self, file: Path | IO[bytes], left: int = MAX_UNPACKED) -> None:
        self.left = left
        with _reading():
            self._zip = zipfile.ZipFile(file)
        self._entries = {
            path: info
            for info in self._zip.infolist()
            if not info.is_dir() and _CLUTTER.isdisjoint((path := _path_of(info)).parts)
        }

    def close(self) -> None:
        self._zip.close()

    @property
    def paths(self) -> list[PurePosixPath]:
        return sorted(self._entries)

    @property
    def runs(self) -> list[PurePosixPath]:
        played = (path.parent for path in self.paths if path.name == store.RESULTS)
        return [folder for folder in played if folder / store.MANIFEST in self._entries]

    @property
    def backup(self) -> PurePosixPath | None:
        """The folder that holds everything, if this is a backup. Safari unpacks one, and its owner zips it again."""
        marked = (path.parent for path in self._entries if path.name == BACKUP_MARK)
        return next((root for root in marked if len(self.under(root)) == len(self._entries)), None)

    def under(self, folder: PurePosixPath) -> list[str]:
        start = len(folder.parts)
        return ["/".join(path.parts[start:]) for path in self._entries if path.parts[:start] == folder.parts]

    def read(self, path: PurePosixPath, limit: int) -> bytes:
        info = self._entries[path]
        self.left -= info.file_size
        if info.file_size > limit or self.left < 0:
            what = f"Plik {path.name}" if info.file_size > limit else "Zawartość archiwum"
            size = (limit if info.file_size > limit else MAX_UNPACKED) // 10**6
            raise NotRestoredError(f"{what} ma po rozpakowaniu ponad {size} MB. Wskaż paczkę, którą oddano.")
        if info.flag_bits & 1:
            raise NotRestoredError("Archiwum jest zabezpieczone hasłem. Spakuj pracę bez hasła.")
        with _reading(), self._zip.open(info) as file:
            return file.read(info.file_size)  # whatever the stream would really unpack to


def open_work(file: Path) -> Archive:
    """The archive that holds the work: this one, or the only ZIP inside it."""
    if not file.is_file():
        raise NotRestoredError(f"Nie ma pliku {file}. Wskaż plik ZIP ze swoją pracą.")
    archive = Archive(file)
    for depth in range(_MAX_NESTING + 1):
        if archive.runs or archive.backup is not None:
            return archive
        outer, inner = archive, [path for path in archive.paths if path.suffix.lower() == ".zip"]
        try:
            if len(inner) > 1:
                raise NotRestoredError("W archiwum jest kilka plików ZIP. Rozpakuj je i wskaż jeden z nich.")
            if not inner or depth == _MAX_NESTING:
                break
            archive = Archive(io.BytesIO(outer.read(inner[0], MAX_UNPACKED)), outer.left)
        finally:
            outer.close()
    raise NotRestoredError(f"W {file.name} nie ma próby warsztatu M5. Wskaż oddaną paczkę albo kopię pracy.")


def _path_of(info: zipfile.ZipInfo) -> PurePosixPath:
    name = info.filename
    if not info.flag_bits & _UTF8_FLAG:  # macOS then writes UTF-8, and Polish Windows cp852
        raw = info.orig_filename.encode("cp437")
        name = raw.decode("utf-8" if raw.decode("utf-8", "ignore").encode() == raw else "cp852")
    path = PurePosixPath(composed(name).replace("\\", "/"))
    if ".." in path.parts or path.is_absolute():
        raise NotRestoredError(
            f"Archiwum zawiera ścieżkę prowadzącą poza folder: {path}. Wskaż oryginalną paczkę."
        )
    return path


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each way of compressing fails in its own way
        raise NotRestoredError(
            "Plik jest uszkodzony albo nie jest archiwum ZIP. Pobierz go ponownie."
        ) from error
