"""The chunks that a run could have retrieved: good evidence may quote one that retrieval missed."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from docassist.errors import DocAssistError
from docassist.retrieval.model import Retriever
from docassist.runtime import Runtime
from warsztat import formats, paths
from warsztat.runs import store
from warsztat.runs.summary import sources_of

_MOST_KEPT = 2_000_000  # characters; grading takes a run's file up to 5 MB


def chunk_texts(library: Retriever) -> dict[str, str]:
    return {chunk.chunk_id: f"{chunk.heading}\n{chunk.text}" for chunk in library.chunks}


def keep_chunks(folder: Path, runtime: Runtime) -> None:
    """Other documents than the course's travel with the run, so that the grader's verdicts are the student's."""
    if runtime.settings.documents_dir != paths.DOCUMENTS:
        texts = chunk_texts(runtime.library())
        if sum(map(len, texts.values())) <= _MOST_KEPT:
            formats.CHUNKS.write(folder / store.CHUNKS, {"chunks": texts})


def corpus(run: store.Run) -> Mapping[str, str]:
    from docassist.retrieval.library import open_library

    with suppress(DocAssistError, LookupError, AttributeError):
        return {
            name: str(text) for name, text in formats.CHUNKS.read(run.folder / store.CHUNKS)["chunks"].items()
        }
    ours = open_library(paths.DOCUMENTS)
    if ours.fingerprint == run.manifest.fingerprints.get("documents"):
        return chunk_texts(ours)
    # Of the run's documents, only what it retrieved is known. They may be an earlier version of ours.
    return chunk_texts(ours) | {
        str(source.get("chunk_id")): f"{source.get('heading', '')}\n{source.get('text')}"
        for result in run.results
        for source in sources_of(result)
    }
