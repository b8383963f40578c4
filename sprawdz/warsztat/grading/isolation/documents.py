"""Documents are read outside the sandbox: it does not see their folder, and Pyodide cannot parse HTML, PDF or DOCX."""

import json

from docassist.retrieval.collection import Collection
from docassist.retrieval.library import Library
from docassist.retrieval.model import Chunk, Document, Skipped


def as_sent(read: Library) -> str:
    return json.dumps(
        [list(read.documents.values()), read.chunks, read.skipped, read.fingerprint], default=vars
    )


def as_received(sent: str) -> Collection:
    documents, chunks, skipped, fingerprint = json.loads(sent)
    return Collection(
        [Document(**fields) for fields in documents],
        [Chunk(**fields) for fields in chunks],
        [Skipped(**fields) for fields in skipped],
        fingerprint,
    )
