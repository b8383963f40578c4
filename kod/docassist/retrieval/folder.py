"""Listing the files of a folder and its subfolders."""

import os
import re
import stat
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from docassist.errors import DocAssistError
from docassist.retrieval import limits
from docassist.retrieval.formats import FORMAT_NAMES, NO_ACCESS, why_unsupported

# Windows and archives made on macOS hide these without a leading dot.
_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx"}
# Sphinx or MkDocs built a folder that has one of these. Not all that they put there is a document.
_SITE_MARKS = ("searchindex.js", "sitemap.xml.gz")
_SITE_EXTRAS = re.compile(
    r"_(?:sources|static|modules)|(?:genindex(?:-.+)?|py-modindex)(?:\.html)?|(?:search|404)\.html"
)
_SITE_ASSET = re.compile(
    r"\.(?:css|js|map|json|xml|gz|inv|woff2?|[ot]tf|eot|svg|png|jpe?g|gif|webp|ico|LICENSE\.txt)$"
)


class FileStamp(NamedTuple):
    """Enough to tell that a file has changed without reading it. One with a `problem` is never opened."""

    name: str  # relative to the folder, with "/" on every system
    size: int = 0
    modified_ns: int = 0
    changed_ns: int = 0
    problem: str | None = None


def list_files(folder: Path) -> list[FileStamp]:
    try:
        found = list(islice(_walk(folder, ""), limits.MAX_FILES + 1))
    except (FileNotFoundError, NotADirectoryError):
        raise DocAssistError(
            f"Nie ma folderu z dokumentami: {folder}. Sprawdź ścieżkę i wskaż folder z plikami {FORMAT_NAMES}."
        ) from None
    except OSError as error:
        raise DocAssistError(
            f"Nie można odczytać folderu {folder}: {error.strerror}. Sprawdź ścieżkę i uprawnienia."
        ) from error
    if not found:
        raise DocAssistError(
            f"W folderze {folder} nie ma dokumentów. Dodaj do niego pliki {FORMAT_NAMES} albo wskaż inny folder."
        )
    if len(found) > limits.MAX_FILES:
        raise DocAssistError(
            f"W folderze {folder} jest ponad {limits.MAX_FILES} plików. Wskaż folder z samymi dokumentami."
        )
    return sorted(found)


def _walk(folder: Path, prefix: str, in_site: bool = False) -> Iterator[FileStamp]:
    is_site = any((folder / mark).exists() for mark in _SITE_MARKS)
    in_site = in_site or is_site
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith((".", "~$")) or entry.name.lower() in _SYSTEM_NAMES:
                continue
            if (is_site and _SITE_EXTRAS.fullmatch(entry.name)) or (
                in_site and _SITE_ASSET.search(entry.name)
            ):
                continue
            name = prefix + entry.name
            try:
                if entry.is_dir(follow_symlinks=False):
                    yield from _walk(Path(entry.path), name + "/", in_site)
                else:
                    yield _stamp(name, entry.stat())
            except OSError:
                yield FileStamp(name, problem=NO_ACCESS)


def _stamp(name: str, status: os.stat_result) -> FileStamp:
    if not stat.S_ISREG(status.st_mode):
        # A link to a folder can form a loop, and reading a pipe never ends.
        return FileStamp(
            name, problem="To dowiązanie do folderu albo plik specjalny. Skopiuj tu same dokumenty."
        )
    if problem := why_unsupported(name):
        return FileStamp(name, problem=problem)
    return FileStamp(name, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
