"""The reference solution, playing one talk with or without a fault."""

import json
import random
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

from docassist.models import Reply, Request
from docassist.models.base import Wrapper
from docassist.models.offline import OfflineModel
from docassist.retrieval.library import Library
from docassist.retrieval.model import Hit
from docassist.runtime import Environment
from docassist.shapes import Json
from docassist.state import new_state
from warsztat.authoring.puzzles.talks import Kind, Talk
from warsztat.authoring.puzzles.writer import Writer
from warsztat.student.loader import runtime_of

RIGHT_CHUNK, ANY_CHUNK = "<right chunk>", "<any chunk>"


@dataclass(frozen=True)
class Fault:
    diagnosis: str
    plant: Callable[["Subject"], None]
    shares: Mapping[Kind, float]  # how often it meets each kind of talk, against the other faults
    pointers: list[str]
    why: str
    also: list[str] = field(default_factory=list)  # diagnoses that can be defended as well
    needs_answer: bool = False  # `why` is untrue if the application turns the reply into a refusal


@dataclass
class _Edited(Wrapper):
    kind: str
    edit: Callable[[Json, Request], Json]

    def complete(self, request: Request) -> Reply:
        reply = self.model.complete(request)
        if request.kind != self.kind:
            return reply
        return Reply(json.dumps(self.edit(json.loads(reply.text), request), ensure_ascii=False))


class Subject:
    """It has had the earlier turn, and can play the next one many times."""

    def __init__(
        self, m: Any, library: Library, talks: Sequence[Talk], talk: Talk, earlier: str, chance: random.Random
    ) -> None:
        self.m, self.library, self.talks, self.talk, self.earlier = m, library, talks, talk, earlier
        self.wrong_figure = chance.choice(talk.wrong or [""])
        self._runtime, self._state = runtime_of(m), new_state()
        self._writer = Writer(OfflineModel(), talks, talk, talk.kind == "fact" and chance.random() < 2 / 3)
        with self._runtime.using(self._sound_environment()):
            m.process_interface_input(earlier, self._state)
        self.sound = self.play(lambda _: None)

    def _sound_environment(self) -> Environment:
        return Environment(self._runtime.settings, replace(self._writer), self.library)

    @property
    def environment(self) -> Environment:
        return self._runtime.environment

    def play(self, plant: Callable[["Subject"], None]) -> Json:
        """The turn without ids, times and calls, which could tell the puzzles apart."""
        functions = dict(vars(self.m))
        try:
            with self._runtime.using(self._sound_environment()):
                plant(self)
                result = self.m.assistant_step(self.talk.typed, deepcopy(self._state))
        finally:
            vars(self.m).update(functions)
        kept = {key: value for key, value in result.items() if key not in ("result_id", "conversation_id")}
        return kept | {"diagnostics": {"trace": result["diagnostics"]["trace"]}}

    def edit_replies(self, kind: str, edit: Callable[[Json, Request], Json]) -> None:
        self.environment.model = _Edited(self._runtime.model(), kind, edit)

    def edit_hits(self, edit: Callable[[list[Hit]], list[Hit]]) -> None:
        """`edit` is given every chunk that matches at all, best first."""

        class Edited(Library):
            def search(self, question: str, top_k: int) -> list[Hit]:
                return edit(super().search(question, len(self.chunks)))[:top_k]

        self.environment.library = Edited(**vars(self.library))
