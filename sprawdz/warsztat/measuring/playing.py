"""Plays one conversation. It is never told what is expected, so it can run beside a student's code."""

from dataclasses import dataclass
from functools import partial

from docassist.project import Project
from docassist.retrieval.own import headed
from docassist.shapes import Json, State
from docassist.state import new_state
from warsztat.runs.playing import checked_result, crashed, turn_time_limit
from warsztat.runs.project import OwnProject
from warsztat.runs.store import StoredResult
from warsztat.runs.summary import part, sources_of
from warsztat.student.guard import Crash

_PATIENCE = 10.0  # seconds a turn: one's own search over many documents is slow
_AFTER_A_HANG = 1.0


@dataclass
class Talker:
    own: OwnProject
    project: Project
    patience: float = _PATIENCE

    def converse(self, messages: list[str]) -> Json:
        """`turn` is the last result, or the first crash. `unseen` is what its search passed over."""
        state, played = new_state(), Json()
        for count, message in enumerate(messages, 1):
            limit = turn_time_limit(self.project.runtime.settings, self.patience)
            outcome = self.own.guarded(partial(self._turn, messages, count, state), limit)
            if not outcome.value:
                crash = outcome.crash or Crash("exception", "Tura nie zwróciła wyniku.")
                self.patience = _AFTER_A_HANG if crash.kind == "timeout" else self.patience
                return {"turn": crashed(message, crash), "unseen": {}}
            played = outcome.value
        return played

    def _turn(self, messages: list[str], count: int, state: State) -> Json:
        turn = checked_result(self.project.step(messages[count - 1], state))
        return {"turn": turn, "unseen": self._unseen(turn, messages) if count == len(messages) else {}}

    def _unseen(self, turn: StoredResult, messages: list[str]) -> dict[str, list[str]]:
        """Chunks that the threshold cut, and those that the other way of using the history would have found."""
        if not part(turn, "rag"):
            return {}
        conversation, top_k = part(turn, "conversation"), self.project.parts.top_k
        unseen = {}
        if len(sources_of(turn)) < top_k:
            unseen["under_threshold"] = self._search(
                str(part(part(turn, "tool"), "arguments").get("question"))
            )
        if len(messages) > 1:
            other = messages[-1:] if conversation.get("history_used") else messages
            unseen["other_reading"] = self._search(" ".join(other))
        return unseen

    def _search(self, question: str) -> list[str]:
        return [
            headed(hit.chunk)
            for hit in self.project.runtime.library().search(question, self.project.parts.top_k)
        ]
