"""What the examiner's Python has done by the time that its memory is saved."""

import gc
from collections.abc import Sequence
from pathlib import Path
from unittest import mock

from docassist.models import Model
from docassist.retrieval import library
from docassist.retrieval.collection import Collection, read_collection
from docassist.retrieval.folder import FileStamp
from warsztat import paths
from warsztat.grading.isolation import worker
from warsztat.grading.isolation.documents import as_received, as_sent
from warsztat.host import Deadline


def read_documents() -> str:
    """Outside Pyodide, which lacks the libraries that read HTML, PDF and DOCX."""
    return as_sent(library.open_library(paths.DOCUMENTS))


def prepare(documents_read: str) -> Model:
    """Inside Pyodide."""
    collection = as_received(documents_read)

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
