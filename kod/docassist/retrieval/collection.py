"""Reading a folder's files into documents and chunks, and noting the files that cannot be used."""

import json
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from docassist.files import digest
from docassist.retrieval import limits
from docassist.retrieval.chunking import MAX_HEADING_CHARS, make_chunks
from docassist.retrieval.folder import FileStamp
from docassist.retrieval.formats import read_file
from docassist.retrieval.ids import document_ids
from docassist.retrieval.limits import UnusableFileError, check_size
from docassist.retrieval.model import Chunk, Document, Skipped
from docassist.text import printable, shorten

_PAGE_LIST_CHARS = 80
_SCANNED = "Są tam same obrazy. Jeśli to skan, rozpoznaj tekst programem OCR. Resztę pliku wczytano."


class Collection(NamedTuple):
    documents: list[Document]
    chunks: list[Chunk]
    skipped: list[Skipped]
    fingerprint: str


def read_collection(folder: Path, stamps: Sequence[FileStamp]) -> Collection:
    ids = {name: key for key, name in document_ids(stamp.name for stamp in stamps).items()}
    documents: list[Document] = []
    chunks: list[Chunk] = []
    skipped: list[Skipped] = []
    sources: dict[str, str] = {}
    room = limits.MAX_LIBRARY_CHARS
    for stamp in stamps:
        name = printable(stamp.name)
        try:
            if stamp.problem:
                raise UnusableFileError(stamp.problem)
            content, source = read_file(folder / stamp.name, stamp.size)
            own_chunks = make_chunks(ids[stamp.name], name, content.sections)
            room -= _checked_length(own_chunks, room)
        except UnusableFileError as error:
            skipped.append(Skipped(name, str(error)))
            continue
        if content.scanned_pages:
            numbers = shorten(", ".join(map(str, content.scanned_pages)), _PAGE_LIST_CHARS)
            skipped.append(Skipped(f"{name} (s. {numbers})", _SCANNED))
        title = shorten(content.title or name, MAX_HEADING_CHARS)
        documents.append(Document(ids[stamp.name], title, name, content.metadata))
        chunks += own_chunks
        sources[stamp.name] = source
    by_id = attrgetter("document_id")
    return Collection(
        sorted(documents, key=by_id), sorted(chunks, key=by_id), skipped, digest(json.dumps(sources))
    )


def _checked_length(chunks: list[Chunk], room: int) -> int:
    length = sum(len(chunk.text) for chunk in chunks)
    if not length:
        raise UnusableFileError(
            "Plik jest pusty albo ma same nagłówki lub obrazy. Dopisz treść albo go usuń."
        )
    check_size(length, limits.MAX_DOCUMENT_CHARS, "Tekst dokumentu")
    if length > room:
        raise UnusableFileError(
            f"Z tym plikiem tekst dokumentów przekroczyłby {limits.MAX_LIBRARY_CHARS // limits.MB} MB. "
            "Rozdziel dokumenty między kilka folderów."
        )
    return length
