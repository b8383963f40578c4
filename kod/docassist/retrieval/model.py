"""What retrieval hands to the rest of the assistant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol


@dataclass(frozen=True)
class Document:
    document_id: str
    title: str
    file_name: str
    metadata: dict[str, str]


@dataclass(frozen=True)
class Chunk:
    """A section of a document, or a part of a long one. `text` is as written, without the heading."""

    document_id: str
    chunk_id: str
    heading: str
    text: str
    place: str = field(default="", compare=False)  # for a person: the file, and the heading or page


@dataclass(frozen=True)
class Hit:
    """`score` lies in [0, 1): how well the chunk covers the question. It is not a probability."""

    chunk: Chunk
    score: float


@dataclass(frozen=True)
class Skipped:
    """A file, or some of its pages, left out. `cause` says why and what to do, and does not repeat the name."""

    file_name: str
    cause: str


class Retriever(Protocol):
    """All that the assistant asks of a search. `library.Library` is the one that goes by words."""

    @property
    def documents(self) -> Mapping[str, Document]: ...

    @property
    def chunks(self) -> Sequence[Chunk]: ...

    @property
    def skipped(self) -> Sequence[Skipped]: ...

    @property
    def fingerprint(self) -> str:
        """Of the documents; a run records it."""

    @property
    def version(self) -> str:
        """Of the method; it changes whenever the same documents and question could give different hits."""

    def search(self, question: str, top_k: int) -> list[Hit]:
        """At most `top_k` chunks, best first."""
