"""A folder of documents, ready to be searched."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from docassist.errors import DocAssistError
from docassist.files import digest, read_text
from docassist.retrieval.chunking import make_chunks
from docassist.retrieval.folder import FileStamp, document_ids, list_documents
from docassist.retrieval.index import Index, build_index
from docassist.retrieval.model import Chunk, Document, Hit, Skipped
from docassist.retrieval.reading import read_markdown

# Runs record it. Change it whenever the same documents and question could give different hits.
RETRIEVER_VERSION = "bm25-stem-4gram-1"

SCORE_DIGITS = 4
_HIGHEST_SCORE = 1 - 10**-SCORE_DIGITS


@dataclass(frozen=True, eq=False)
class Library:
    documents: Mapping[str, Document] = field(repr=False)
    chunks: Sequence[Chunk] = field(repr=False)
    fingerprint: str
    index: Index = field(repr=False)
    skipped: Sequence[Skipped] = ()

    def search(self, question: str, top_k: int) -> list[Hit]:
        """At most `top_k` chunks, best first. Equal scores keep the order of `chunks`."""
        scores = self.index.scores(question).clip(max=_HIGHEST_SCORE).round(SCORE_DIGITS)
        best = np.argsort(-scores, kind="stable")[: max(top_k, 0)]
        return [Hit(self.chunks[row], float(scores[row])) for row in best if scores[row] > 0]


def open_library(folder: Path) -> Library:
    """The library of a folder. It is built again only when a file was added, removed or changed."""
    return _load(folder.absolute(), tuple(list_documents(folder)))


@lru_cache(maxsize=8)
def _load(folder: Path, stamps: tuple[FileStamp, ...]) -> Library:
    # read_text drops a BOM and turns CRLF into LF, so neither reaches the chunks or the fingerprint.
    texts = {stamp.name: read_text(folder / stamp.name) for stamp in stamps}
    documents: dict[str, Document] = {}
    chunks: list[Chunk] = []
    for document_id, name in document_ids(texts).items():
        content = read_markdown(texts[name], name)
        documents[document_id] = Document(document_id, content.title or name, name, content.metadata)
        chunks += make_chunks(document_id, content.sections)
    if not chunks:
        raise DocAssistError(
            f"Dokumenty w folderze {folder} są puste. Dopisz treść pod nagłówkami albo wskaż inny folder."
        )
    # A section often leaves its subject to the title and the heading, so they are searched with it.
    index = build_index(f"{documents[c.document_id].title}\n{c.heading}\n{c.text}" for c in chunks)
    return Library(documents, tuple(chunks), digest(json.dumps(texts)), index)
