"""Which files of a folder are documents, and what id each one gets."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from docassist.errors import DocAssistError
from docassist.text import fold

_DOCUMENT_ID = re.compile(r"DOC-[A-Z]+")


class FileStamp(NamedTuple):
    """Enough to tell that a file has changed without reading it."""

    name: str
    size: int
    modified_ns: int
    changed_ns: int


def list_documents(folder: Path) -> list[FileStamp]:
    try:
        with os.scandir(folder) as entries:
            found = [(entry.name, entry.stat()) for entry in entries if _is_document(entry)]
    except (FileNotFoundError, NotADirectoryError):
        raise DocAssistError(
            f"Nie ma folderu z dokumentami: {folder}. Sprawdź ścieżkę i wskaż folder z plikami .md."
        ) from None
    except OSError as error:
        raise DocAssistError(
            f"Nie można odczytać folderu {folder}: {error.strerror}. Sprawdź ścieżkę i uprawnienia."
        ) from error
    if not found:
        raise DocAssistError(
            f"W folderze {folder} nie ma dokumentów. Dodaj do niego pliki .md albo wskaż inny folder."
        )
    return sorted(FileStamp(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in found)


def document_ids(file_names: Iterable[str]) -> dict[str, str]:
    """Map ids to file names: DOC-ABC.md is DOC-ABC, and "Mój plik.md" is DOC-MOJPLIK."""
    names: dict[str, str] = {}
    # Files that are named after an id go first, so that no other file can take it.
    for name in sorted(file_names, key=lambda name: (not _DOCUMENT_ID.fullmatch(Path(name).stem), name)):
        letters = re.sub("[^a-z]", "", fold(Path(name).stem).removeprefix("doc-"))
        base = document_id = "DOC-" + (letters.upper() or "PLIK")
        clashes = 0
        while document_id in names:
            clashes += 1
            document_id = base + _in_letters(clashes)
        names[document_id] = name
    return dict(sorted(names.items()))


def _in_letters(number: int) -> str:
    """An id has no digits, so count like spreadsheet columns: A, B, ..., Z, AA."""
    rest, last = divmod(number - 1, 26)
    return (_in_letters(rest) if rest else "") + chr(ord("A") + last)


def _is_document(entry: os.DirEntry[str]) -> bool:
    return entry.name.lower().endswith(".md") and not entry.name.startswith(".") and entry.is_file()
