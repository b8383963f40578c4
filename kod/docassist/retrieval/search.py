"""The search that the settings ask for."""

from collections.abc import Callable

from docassist.errors import SettingsError
from docassist.retrieval.library import Library, open_library
from docassist.settings import Settings

OnProgress = Callable[[int, int], None]


def library_for(settings: Settings, on_progress: OnProgress | None = None) -> Library:
    return with_semantics(words_library(settings), settings, on_progress)


def words_library(settings: Settings) -> Library:
    if settings.documents_dir is None:
        raise SettingsError("Wskaż folder z dokumentami w ustawieniu documents_dir.")
    return open_library(settings.documents_dir)


def with_semantics(library: Library, settings: Settings, on_progress: OnProgress | None) -> Library:
    if not settings.semantic:
        return library
    from docassist.retrieval.hybrid import with_meaning
    from docassist.retrieval.reranked import reranked

    return reranked(with_meaning(library, settings.embedding_model, on_progress), settings.reranker_model)
