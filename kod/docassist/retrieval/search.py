"""The search that the settings ask for."""

from collections.abc import Callable

from docassist.retrieval.library import Library, open_library
from docassist.settings import Settings


def library_for(settings: Settings, on_progress: Callable[[int, int], None] | None = None) -> Library:
    library = open_library(settings.documents_dir)
    if not settings.semantic:
        return library
    from docassist.retrieval.hybrid import with_meaning
    from docassist.retrieval.reranked import reranked

    return reranked(with_meaning(library, settings.embedding_model, on_progress), settings.reranker_model)
