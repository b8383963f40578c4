"""A turn that runs in a thread, followed from the event loop."""

import asyncio
from collections.abc import Sequence
from functools import partial

from docassist.models.line import Line
from serving.assistant import Answer, Assistant, Exchange
from serving.threads import in_thread


class Pending:
    def __init__(
        self, assistant: Assistant, question: str, earlier: Sequence[Exchange], *, followed: bool = False
    ) -> None:
        self.step, self.draft = "Szukam odpowiedzi", ""
        self._line = Line()
        turn = partial(assistant.answer, question, earlier, self._note if followed else None)
        self._task = asyncio.create_task(in_thread(partial(self._line.carry, turn), assistant.turn_seconds))

    def _note(self, step: str, draft: str) -> None:
        self.step, self.draft = step, draft

    async def ends_within(self, seconds: float) -> bool:
        await asyncio.wait([self._task], timeout=seconds)
        return self._task.done()

    async def answer(self) -> Answer:
        """Raises `TurnError`."""
        try:
            return await self._task
        finally:
            self.stop()

    def stop(self) -> None:
        """Otherwise the model would go on writing for nobody, and keep the next question waiting."""
        self._task.cancel()
        self._line.hang_up()
