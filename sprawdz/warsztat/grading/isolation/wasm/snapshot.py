"""What the examiner's Python has done by the time that its memory is saved."""

import gc
import json
from collections.abc import Sequence
from pathlib import Path
from unittest import mock

from docassist.models import Model
from docassist.retrieval import library
from docassist.retrieval.collection import Collection, read_collection
from docassist.retrieval.folder import FileStamp
from docassist.retrieval.model import Chunk, Document, Skipped
from warsztat import paths
from warsztat.grading.isolation import worker
from warsztat.host import Deadline


def read_documents() -> str:
    """Outside Pyodide, which lacks the libraries that read HTML, PDF and DOCX."""
    read = library.open_library(paths.DOCUMENTS)
    return json.dumps(
        [list(read.documents.values()), read.chunks, read.skipped, read.fingerprint], default=vars
    )


def prepare(documents_read: str) -> Model:
    """Inside Pyodide."""
    documents, chunks, skipped, fingerprint = json.loads(documents_read)
    collection = Collection(
        [Document(**fields) for fields in documents],
        [Chunk(**fields) for fields in chunks],
        [Skipped(**fields) for fields in skipped],
        fingerprint,
    )

    def read(folder: Path, stamps: Sequence[FileStamp]) -> Collection:
        return collection if folder == paths.DOCUMENTS else read_collection(folder, stamps)

    mock.patch.object(library, "read_collection", read).start()
    library.open_library(paths.DOCUMENTS)
    with mock.patch.object(
        Deadline, "start"
    ):  # its timer is a JavaScript object, which a snapshot cannot hold
        model = worker.prepare()
    gc.collect()
    gc.freeze()
    return model
