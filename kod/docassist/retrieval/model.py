"""What retrieval hands to the rest of the assistant."""

from dataclasses import dataclass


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
