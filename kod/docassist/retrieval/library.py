"""A folder of documents, ready to be searched."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from docassist.errors import DocAssistError
from docassist.files import digest
from docassist.retrieval import cache
from docassist.retrieval.collection import Collection, read_collection
from docassist.retrieval.folder import FileStamp, list_files
from docassist.retrieval.formats import MARKDOWN, NO_ACCESS
from docassist.retrieval.index import Index, build_index
from docassist.retrieval.model import Chunk, Document, Hit, Skipped

SCORE_DIGITS = 4
_HIGHEST_SCORE = 1 - 10**-SCORE_DIGITS
# This much Markdown is indexed in a blink, so it is not worth a file in the cache.
_SMALL_FOLDER_BYTES = 200_000
_CAUSES_SHOWN = 20


@dataclass(frozen=True, eq=False)
class Library:
    documents: Mapping[str, Document] = field(repr=False)
    chunks: Sequence[Chunk] = field(repr=False)
    fingerprint: str
    index: Index = field(repr=False)
    skipped: Sequence[Skipped] = ()
    version: str = "bm25-stem-4gram-4"

    def scores(self, question: str) -> NDArray[np.float64]:
        return self.index.scores(question)

    def search(self, question: str, top_k: int) -> list[Hit]:
        """Equal scores keep the order of `chunks`."""
        scores = self.scores(question).clip(max=_HIGHEST_SCORE).round(SCORE_DIGITS)
        best = np.argsort(-scores, kind="stable")[: max(top_k, 0)]
        return [Hit(self.chunks[row], float(scores[row])) for row in best if scores[row] > 0]


def open_library(folder: Path) -> Library:
    """The library of a folder. It is built again only when a file was added, removed or changed."""
    return _load(folder.absolute(), tuple(list_files(folder)))


@lru_cache(maxsize=8)
def _load(folder: Path, stamps: tuple[FileStamp, ...]) -> Library:
    collection, index = _build(folder, stamps) if _is_small(stamps) else _load_or_build(folder, stamps)
    return library_of(collection, index)


def library_of(collection: Collection, index: Index | None = None) -> Library:
    index = index or _index(collection.documents, collection.chunks)
    documents = {document.document_id: document for document in collection.documents}
    return Library(
        documents, tuple(collection.chunks), collection.fingerprint, index, tuple(collection.skipped)
    )


def _is_small(stamps: Sequence[FileStamp]) -> bool:
    all_markdown = all(stamp.problem or stamp.name.lower().endswith(MARKDOWN) for stamp in stamps)
    return all_markdown and sum(stamp.size for stamp in stamps) <= _SMALL_FOLDER_BYTES


def _load_or_build(folder: Path, stamps: Sequence[FileStamp]) -> tuple[Collection, Index]:
    if stored := cache.load(folder, stamps):
        return stored
    collection, index = _build(folder, stamps)
    # A file that another program has locked may open next time, though its stamp stays the same.
    refused = sum(file.cause == NO_ACCESS for file in collection.skipped)
    if refused == sum(stamp.problem == NO_ACCESS for stamp in stamps):
        cache.store(folder, stamps, collection, index)
    return collection, index


def _build(folder: Path, stamps: Sequence[FileStamp]) -> tuple[Collection, Index]:
    collection = read_collection(folder, stamps)
    if not collection.chunks:
        causes = [f"- {file.file_name}: {file.cause}" for file in collection.skipped]
        if len(causes) > _CAUSES_SHOWN:
            causes[_CAUSES_SHOWN:] = [f"- liczba pozostałych plików: {len(causes) - _CAUSES_SHOWN}"]
        raise DocAssistError(
            "\n".join([f"Z folderu {folder} nie udało się wczytać żadnego dokumentu:", *causes])
        )
    return collection, _index(collection.documents, collection.chunks)


def with_chunks(library: Library, chunks: Sequence[Chunk]) -> Library:
    """The same documents, cut otherwise."""
    version = f"{library.version}+cut:{digest(str([chunk.text for chunk in chunks]))}"
    return replace(library, chunks=chunks, index=_index(library.documents.values(), chunks), version=version)


def _index(documents: Iterable[Document], chunks: Sequence[Chunk]) -> Index:
    # A section often leaves its subject to the title and the heading, so they are searched with it.
    titles = {document.document_id: document.title for document in documents}
    texts = (f"{titles[chunk.document_id]}\n{chunk.heading}\n{chunk.text}" for chunk in chunks)
    return build_index(texts, [chunk.heading for chunk in chunks])
