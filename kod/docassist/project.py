"""One's own assistant: a coordinator, with the parts that `my_project` plugs into it."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from types import ModuleType

from docassist.errors import ModelError
from docassist.models import Model, Reply, Request, create_model
from docassist.models.base import Wrapper
from docassist.parts import Parts
from docassist.rag import retrieve
from docassist.retrieval.library import Library, with_chunks
from docassist.retrieval.model import Retriever
from docassist.retrieval.own import OwnRetriever, cut_anew
from docassist.retrieval.search import OnProgress, with_semantics, words_library
from docassist.runtime import Runtime
from docassist.settings import Settings
from docassist.shapes import DOCUMENT_ID, HistoryEntry, Resolution, Result, Source, State


def open_rewriter(settings: Settings) -> Model:
    return _RewritersModel(create_model(settings))


class _RewritersModel(Wrapper):
    """Its time-out comes from the rewriter's own call, so the usual advice would not help."""

    def complete(self, request: Request) -> Reply:
        try:
            return self.model.complete(request)
        except ModelError as error:
            if error.kind != "timeout":
                raise
            advice = "Zwiększ REWRITE_TIMEOUT w pliku moje_dodatki.py albo wybierz mniejszy model."
            raise ModelError(error.kind, f"Model nie zdążył przepisać pytania. {advice}") from None


class Project:
    def __init__(self, coordinator: ModuleType, extras: ModuleType | None = None) -> None:
        """`coordinator` is a loaded `moj_m5`. It is changed, so it must be a copy for this project alone."""
        self.coordinator = coordinator
        self.runtime: Runtime = coordinator.RUNTIME
        self.runtime.find_library = self._find_library
        self.open_model: Callable[[Settings], Model] = cache(open_rewriter)
        self._prompt, self._resolve_by_rules = (
            coordinator.ANSWER_PROMPT,
            coordinator.resolve_followup_question,
        )
        self.plug_in(extras)

    def plug_in(self, extras: ModuleType | None) -> None:
        """`extras` is a loaded `moje_dodatki`. Its parts replace those plugged in before."""
        self.parts, self.extras = Parts.of(extras), extras
        self._adapted = lru_cache(1)(self._adapt)
        vars(self.coordinator).update(
            ANSWER_PROMPT=self.parts.prompt or self._prompt,
            resolve_followup_question=self._resolve if self.parts.rewriter else self._resolve_by_rules,
        )

    def step(self, message: object, state: State) -> Result:
        """One turn. If the rewriter's model cannot be reached, it raises `ModelError`."""
        try:
            result: Result = self.coordinator.assistant_step(message, state, **self.parts.step_options)
        finally:
            self.runtime.close_record()
        return result

    def search(self, question: str) -> list[Source]:
        return retrieve(self.runtime, question, self.parts.top_k, self.parts.similarity_threshold)

    @property
    def rewrites(self) -> bool:
        """A rewriter needs a model, or a recording of one."""
        return bool(self.parts.rewriter) and self.runtime.settings.for_rewriter().mode != "offline"

    def _resolve(self, message: str, history: list[HistoryEntry]) -> Resolution:
        resolved: Resolution = self._resolve_by_rules(message, history)
        asks_documents = not (
            self.coordinator.is_last_sources_request(message) or re.search(DOCUMENT_ID, message)
        )
        if not (self.parts.rewriter and self.rewrites and history and asks_documents):
            return resolved
        from docassist.rewriting import Rewriting  # the client takes a second to load

        rewriting = Rewriting(self.runtime.settings.for_rewriter(), self.open_model)
        question = rewriting.run(self.parts.rewriter, [entry["user"] for entry in history], message)
        if not (question and question.strip()):
            cause = f" {rewriting.failure}" if rewriting.failure else ""
            self.runtime.current_record(message).note(
                f"Model nie przepisał pytania, więc zrobiły to reguły.{cause}"
            )
            return resolved
        return {
            "resolution_status": "resolved",
            "standalone_question": question,
            "history_used": question != message,
            "reason": None,
            "clarification_question": None,
        }

    def _find_library(self, settings: Settings, on_progress: OnProgress | None) -> Retriever:
        library = self._adapted(words_library(settings), settings.embedding_model)
        return with_semantics(library, settings, on_progress) if isinstance(library, Library) else library

    def _adapt(self, library: Library, embedding_model: str) -> Retriever:
        if self.parts.chunking:
            library = with_chunks(library, cut_anew(library.chunks, self.parts.chunking))
        if self.extras and self.parts.search:
            embed = partial(_embed, embedding_model)
            return OwnRetriever(library, self.extras, self.parts.search, embed, embedding_model)
        return library


def _embed(model: str, texts: Sequence[str]) -> list[list[float]]:
    from docassist.semantic.encoder import open_encoder

    return list(open_encoder(model).encode(texts).tolist())
