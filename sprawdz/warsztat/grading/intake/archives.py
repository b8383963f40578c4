"""Folders and ZIP files as flat lists of entries. No path from an archive ever touches the disk."""

import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from lzma import LZMAError
from pathlib import Path
from typing import IO

from docassist.errors import StorageError
from docassist.polish.letters import composed
from docassist.text import printable, without_controls

MAX_NESTING = 4
MAX_ENTRIES = 200_000
MAX_UNPACKED = 300_000_000  # one archive, with all that is nested in it
MAX_DOWNLOAD = 20_000_000_000  # the archive named on the command line, which holds a whole class

_UTF8_FLAG = 0x800
_CLUTTER = {
    "__MACOSX",
    ".venv",
    "venv",
    ".git",
    "__pycache__",
    ".ipynb_checkpoints",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
}

Place = tuple[str, ...]  # a path from the top of the input, through archives


class RefusedError(Exception):
    """The cause, in Polish."""


@dataclass(frozen=True)
class Entry:
    place: Place
    size: int
    open: Callable[[], IO[bytes]]
    is_link: bool = False


@dataclass
class Allowance:
    """Shared by nested archives, so that nesting cannot multiply the limit."""

    left: int


def _is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith("._")


def _clean(name: str) -> str:
    """macOS stores "ż" as two characters, and a name on disk need not be text at all."""
    return composed(without_controls(printable(name)))


def _name_in(info: zipfile.ZipInfo) -> str:
    """Without its UTF-8 flag, a ZIP does not say how a name is encoded: macOS writes UTF-8, Polish Windows cp852."""
    if info.flag_bits & _UTF8_FLAG:
        return info.filename
    raw = info.orig_filename.encode("cp437")  # undoes zipfile's guess
    try:
        return raw.decode("utf-8")
    except UnicodeDecodeError:
        return raw.decode("cp852")


def file_entry(path: Path, place: Place, info: os.stat_result) -> Entry:
    return Entry(place, info.st_size, lambda: path.open("rb"), not stat.S_ISREG(info.st_mode))


def folder_entries(folder: Path, place: Place, leave_out: Path) -> Iterator[Entry]:
    with os.scandir(folder) as found:
        children = sorted(found, key=lambda child: child.name)
    for child in children:
        path, here = Path(child.path), (*place, _clean(child.name))
        if _is_clutter(child.name) or path == leave_out:
            continue
        if child.is_dir(follow_symlinks=False) and os.access(path, os.R_OK | os.X_OK):
            yield from folder_entries(path, here, leave_out)
        else:
            yield file_entry(path, here, child.stat(follow_symlinks=False))


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except StorageError:  # our own disk, not the archive
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        LZMAError,
        EOFError,
        OSError,
        ValueError,
        NotImplementedError,
    ) as error:
        raise RefusedError(
            "plik jest uszkodzony albo nie jest archiwum ZIP; poproś o ponowne przesłanie"
        ) from error


def archive_entries(archive: zipfile.ZipFile, place: Place, allowance: Allowance) -> list[Entry]:
    """Judged by the table of contents alone, so a bad archive is refused before anything is unpacked."""
    if len(archive.infolist()) > MAX_ENTRIES:
        raise RefusedError(f"archiwum ma ponad {MAX_ENTRIES} plików")
    entries = []
    for info in archive.infolist():
        name = _clean(_name_in(info)).replace("\\", "/")
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if ".." in parts or re.match(r"/.|[A-Za-z]:/", name):
            raise RefusedError(f"archiwum zawiera ścieżkę prowadzącą poza folder: {name}")
        if not parts or name.endswith("/") or any(map(_is_clutter, parts)):
            continue
        if stat.S_ISLNK(info.external_attr >> 16):
            raise RefusedError(f"archiwum zawiera dowiązanie: {name}")
        if info.flag_bits & 1:
            raise RefusedError("archiwum jest zabezpieczone hasłem; poproś o wersję bez hasła")
        entries.append(Entry((*place, *parts), info.file_size, partial(archive.open, info)))
    size = sum(entry.size for entry in entries)
    if size > allowance.left:
        raise RefusedError(
            f"archiwum jest za duże po rozpakowaniu (limit jednej pracy: {MAX_UNPACKED // 10**6} MB)"
        )
    allowance.left -= size
    return entries
