"""One turn of the student's assistant, after the earlier turns that a request tells of."""

import json
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import NamedTuple

from docassist.errors import OUTAGES, DocAssistError, ModelError
from docassist.files import digest
from docassist.history import MAX_STORED_TURNS, history_entry
from docassist.keys import hide_keys
from docassist.models import Reply, Request
from docassist.models.base import Wrapper
from docassist.project import Project
from docassist.replies import answer_so_far
from docassist.runtime import Environment
from docassist.shapes import Result, Source, State
from docassist.state import new_id, new_state
from docassist.text import printable, squeeze
from docassist.tools import places

OnProgress = Callable[[str, str], None]  # the step, and the model's answer so far

_REMEMBERED_STATES = 500
_OWN_SECONDS = 60  # a turn's, beside its waiting for models
_MOST_CALLS = 3  # the rewriter, the selector and the generator
_SOURCES = "Źródła:"
_STEPS = {"selector": "Model wybiera narzędzie", "answer": "Model pisze odpowiedź"}


class Exchange(NamedTuple):
    question: str
    answer: str = ""


class TurnError(DocAssistError):
    """A turn that gave no answer."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(printable(hide_keys(message)))
        self.kind = kind


@dataclass(frozen=True)
class Answer:
    text: str
    status: str
    sources: list[Source]
    is_from_sources: bool  # else they were only searched, or the text is about them
    notes: list[str]
    prompt_tokens: int
    completion_tokens: int

    @classmethod
    def of(cls, result: Result) -> "Answer":
        rag, calls = result["rag"], result["diagnostics"]["model_calls"]
        return cls(
            printable(hide_keys(result["answer"])),
            result["status"],
            result["sources"],
            bool(result["status"] == "answered" and rag and not rag["refused"]),
            result["diagnostics"]["notes"],
            sum(call["prompt_tokens"] or 0 for call in calls),
            sum(call["completion_tokens"] or 0 for call in calls),
        )

    @property
    def with_sources(self) -> str:
        """For a client that shows nothing but text."""
        lines = places(_SOURCES, self.sources) if self.is_from_sources else []
        return "\n".join([self.text, "", *lines]) if lines else self.text


class Assistant:
    """Any number of threads may use it at once."""

    def __init__(self, project: Project, turn_seconds: float | None = None) -> None:
        self._project, self._runtime = project, project.runtime
        self.settings = settings = self._runtime.settings
        self.turn_seconds = turn_seconds or _OWN_SECONDS + settings.is_live * _MOST_CALLS * settings.timeout
        self.library = self._runtime.environment.library = self._runtime.library()
        self.search("dokument")  # loads what is slow before any turn's time runs
        # By all that was said, so only the same conversation finds a state.
        self._states: OrderedDict[str, State] = OrderedDict()
        self._lock = threading.Lock()

    def search(self, question: str) -> list[Source]:
        return self._project.search(question)

    def answer(
        self, question: str, earlier: Sequence[Exchange] = (), on_progress: OnProgress | None = None
    ) -> Answer:
        state = self._recall(earlier) or self._replay(earlier)
        answer = Answer.of(self._step(question, state, on_progress))
        with self._lock:
            self._states[_key([*earlier, Exchange(question, answer.with_sources)])] = state
            if len(self._states) > _REMEMBERED_STATES:
                self._states.popitem(last=False)
        return answer

    def _step(self, question: str, state: State, on_progress: OnProgress | None) -> Result:
        model = _Followed(self._runtime.model(), on_progress)
        with self._runtime.using(replace(self._runtime.environment, model=model)):
            result = self._project.step(question, state)
        if model.outage:  # whatever the coordinator made of it
            raise TurnError(model.outage.kind, str(model.outage))
        if not isinstance(result, dict):
            raise TypeError(
                f"assistant_step zwróciła {result!r:.40} zamiast słownika; czy nie brakuje return?"
            )
        if result["status"] == "error":
            failure = result["diagnostics"]["failure"]
            raise TurnError(failure["kind"] if failure else str(result["reason"]), result["answer"])
        return result

    def _recall(self, earlier: Sequence[Exchange]) -> State | None:
        with self._lock:
            state = self._states.get(_key(earlier))
        return state and deepcopy(state) | {"conversation_id": new_id("rozmowa")}

    def _replay(self, earlier: Sequence[Exchange]) -> State:
        """For a conversation that this process has not had. Offline mode finds its topic, and calls no model."""
        state = new_state()
        offline = replace(self.settings, mode="offline", rewriter_mode="offline")
        with self._runtime.using(Environment(offline, library=self.library)):
            for question, answer in earlier[-MAX_STORED_TURNS:]:
                try:
                    status = (result := self._project.step(question, state))["status"]
                except Exception:  # it failed when it was asked, and must not fail every later turn
                    continue
                if answer and status in ("answered", "no_usable_results"):
                    _put_as_said(state, result, answer)
        return state


def _put_as_said(state: State, result: Result, answer: str) -> None:
    """Offline mode may have answered otherwise than the model did, and from other chunks."""
    text, listed, named = answer.partition(f"\n{_SOURCES}\n")
    for entry in state["history"][-1:]:
        entry["assistant"] = history_entry(result | {"answer": text.strip()}, [])["assistant"]
    if listed:
        state["last_sources"] = [each for each in state["last_sources"] if f"[{each['chunk_id']}]" in named]


def _key(exchanges: Sequence[Exchange]) -> str:
    return digest(json.dumps([list(map(squeeze, each)) for each in exchanges[-MAX_STORED_TURNS:]]))


@dataclass
class _Followed(Wrapper):
    on_progress: OnProgress | None
    outage: ModelError | None = None

    def complete(self, request: Request) -> Reply:
        if report := self.on_progress:
            step = _STEPS.get(request.kind, "Model pracuje")
            report(step, "")
            if request.kind == "answer":
                request = replace(request, on_text=lambda text: report(step, answer_so_far(text)))
        try:
            return self.model.complete(request)
        except ModelError as error:
            if error.kind in OUTAGES:
                self.outage = error
            raise
