"""Putting conversations to a student's assistant in a sandbox. Nothing here knows what is expected of it."""

import json
import math
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO

from docassist.shapes import Json
from warsztat.grading.isolation.inside import LOAD
from warsztat.grading.isolation.reports import DIED, HUNG, read_crash
from warsztat.grading.isolation.sandbox import START_SECONDS, Sandbox
from warsztat.grading.isolation.supervision import Clock, Meter, messages_from
from warsztat.grading.store.facts import Code
from warsztat.runs.playing import crashed
from warsztat.runs.summary import part
from warsztat.student.guard import Crash

# Beyond the limits that the assistant keeps by itself; these catch code that cannot be interrupted.
_SETUP_SECONDS = 120
_SECONDS_A_MESSAGE, _SPARE_SECONDS = 10, 10
_TOTAL_SECONDS, _TOTAL_A_CONVERSATION = 120, 2
_HANGS_IN_A_ROW = 10


@dataclass(frozen=True)
class Reply:
    played: Json  # as `Talker.converse` gives it, but any value may have any type
    crash: Crash | None
    is_last: bool = False  # it ended its process


@dataclass
class Interview:
    sandbox: Sandbox
    code: Code
    documents: str
    # What the first process said before it was sent a question.
    setup: Json | None = None
    setup_crash: Crash | None = None
    _clock: Clock = field(default_factory=lambda: Clock(1))

    def replies(self, conversations: Sequence[list[str]]) -> Iterator[Reply]:
        """In order. They end early if the assistant cannot be set up, or takes too long.

        Raises as `supervision.examine` does.
        """
        done, hangs = 0, 0
        while done < len(conversations):
            before, process = done, self._one_process(conversations[done:])
            for reply in process:
                yield reply
                done += 1
                hangs = hangs + 1 if reply.is_last or (reply.crash and reply.crash.kind == "timeout") else 0
                allowed = _TOTAL_SECONDS + _TOTAL_A_CONVERSATION * len(conversations)
                if hangs == _HANGS_IN_A_ROW or self._clock.spent > allowed:
                    process.close()
                    return
            if done == before:
                return

    def _one_process(self, conversations: Sequence[list[str]]) -> Generator[Reply]:
        with self.sandbox.fresh_process() as channel:
            messages, meter = messages_from(channel), Meter(channel, self._clock, math.inf)

            def hear(seconds: float) -> tuple[Json | None, Crash | None]:
                meter.restart()
                try:
                    message = meter.next(messages, seconds)
                except TimeoutError:
                    return None, HUNG
                return (None, DIED) if message is None else (message, read_crash(message.get("crash")))

            job = {"code": self.code.main, "extras": self.code.extras, "files": self.code.further}
            _send(channel.job, job | {"documents": self.documents})
            if (hear(START_SECONDS)[0] or {}).get("started") != LOAD:
                raise OSError("the process ended before it loaded the code")
            setup, crash = hear(_SETUP_SECONDS)
            if self.setup is None:
                self.setup, self.setup_crash = setup or {}, crash
            if crash:
                return
            # From a thread, since the student's code may leave them unread.
            threading.Thread(target=_send, args=(channel.job, conversations), daemon=True).start()
            for each in conversations:
                message, crash = hear(_SPARE_SECONDS + _SECONDS_A_MESSAGE * len(each))
                if message is None:
                    yield Reply({"turn": crashed(each[-1], crash or DIED)}, crash, is_last=True)
                    return
                yield Reply(part(message, "played"), crash)


def _send(job: IO[bytes], content: object) -> None:
    """A process that is gone is noticed by its silence."""
    with suppress(OSError, ValueError):
        job.write(json.dumps(content).encode() + b"\n")
        job.flush()
