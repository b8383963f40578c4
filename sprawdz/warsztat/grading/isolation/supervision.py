"""Running the examiner and hearing it out. The limits count processor time, so a busy grader costs nobody points."""

import json
import queue
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from typing import IO

import psutil

from docassist.shapes import Json
from warsztat.grading.isolation.allowance import MAX_MEMORY
from warsztat.grading.isolation.inside import LOAD, SCENARIOS
from warsztat.grading.isolation.reports import DIED, HUNG, Examination, Report
from warsztat.grading.isolation.sandbox import START_SECONDS, Channel, Sandbox

TICK = 0.15  # longer than most submissions take, since looking at a process is slow
TOTAL_SECONDS = 30
# Beyond the limits that the checker keeps by itself; these catch code that cannot be interrupted.
_STEP_SECONDS = {LOAD: 12.0, SCENARIOS: 6.0}
_CHECK_SECONDS, _CHECK_SECONDS_AFTER_HANG = 3.0, 0.7
_SECOND_TRY = 5  # times longer, which leaves room for importing a large library
_BUSY_COMPUTER = 20  # times longer still; Windows cannot tell a sleeping process from one that waits its turn
_MOST_SECONDS = TOTAL_SECONDS * _SECOND_TRY  # for one process, whatever steps it reports
_MAX_REPORT = 100_000_000
_MAX_STEPS = 1000

Messages = queue.SimpleQueue[Json | None]


@dataclass
class Clock:
    patience: float
    spent: float = 0


def examine(
    sandbox: Sandbox,
    code: bytes,
    *,
    scenarios: str | None = None,
    is_extras: bool = False,
    files: Mapping[str, bytes] | None = None,
    second_try: bool = False,
) -> Examination:
    """`scenarios` names the checkpoint on which to play them again, if at all. The code may import `files`.

    Raises OSError if no process starts; that is the grader's failure, not the student's.
    Raises NoSandboxError if the sandbox cannot be set up, and then no other submission will run either.
    """
    job: Json = {"code": code.decode("latin-1"), "scenarios": scenarios, "is_extras": is_extras}
    job["files"] = {path: content.decode("latin-1") for path, content in (files or {}).items()}
    # Most code ends well, and one report at the end costs far less than one for each step.
    if not second_try:
        _run(sandbox, job, found := Examination(is_extras), Clock(_CHECK_SECONDS / _STEP_SECONDS[LOAD]), None)
        if found.finished:
            return found
    found, clock = Examination(is_extras), Clock(_SECOND_TRY if second_try else 1)
    for process in count():
        settled = len(found.reports)
        _run(sandbox, job, found, clock, process)
        is_stuck = len(found.reports) in (settled, _MAX_STEPS) or clock.spent > TOTAL_SECONDS * clock.patience
        if found.finished or found.crash(LOAD) or is_stuck:
            break
    return found


def _run(sandbox: Sandbox, job: Json, found: Examination, clock: Clock, process: int | None) -> None:
    """A numbered process reports step by step, and goes on where the one before it ended."""
    settled = {step: report.outcome for step, report in found.reports.items()}
    job = job | {"settled": settled, "has_hung": found.has_hung, "step_by_step": process is not None}
    with sandbox.fresh_process() as channel:
        channel.job.write(json.dumps(job).encode() + b"\n")
        channel.job.flush()
        _listen(channel, found, clock, process or 0)


def messages_from(channel: Channel) -> Messages:
    messages: Messages = queue.SimpleQueue()
    threading.Thread(target=_read, args=(channel.report, messages), daemon=True).start()
    return messages


def _listen(channel: Channel, found: Examination, clock: Clock, process: int) -> None:
    step, messages, meter = None, messages_from(channel), Meter(channel, clock, _MOST_SECONDS)
    started: set[str] = set()
    while not found.finished and len(found.reports) < _MAX_STEPS:
        usual = _CHECK_SECONDS_AFTER_HANG if found.has_hung else _CHECK_SECONDS * clock.patience
        limit = _STEP_SECONDS.get(str(step), 0) * clock.patience or usual
        try:
            message, cause = meter.next(messages, limit if step else START_SECONDS), DIED
        except TimeoutError:
            found.has_hung, message, cause = True, None, HUNG
        if step is None and not (message and message.get("started") == LOAD):
            raise OSError("the process ended before it loaded the code")
        if message is None:
            found.reports[str(step)] = Report({"crash": asdict(cause)})
            return
        step = str(message.get("started", step))
        if step not in started and len(started) < _MAX_STEPS:  # talk alone buys no time
            started.add(step)
            meter.restart()
        if isinstance(message.get("outcome"), dict):
            found.reports[step] = Report(message["outcome"], message["events"], process)
        found.finished = bool(message.get("finished"))


class Meter:
    """One process's time and memory. Waiting is counted in ticks, of which a pause of any length is one."""

    def __init__(self, channel: Channel, clock: Clock, most_seconds: float) -> None:
        self._channel, self._clock, self._most_seconds = channel, clock, most_seconds
        self._look_at = time.monotonic() + TICK
        self._total = 0.0
        self.restart()

    def restart(self) -> None:
        self._spent, self._ticks = 0.0, 0
        self._used: float | None = None

    def next(self, messages: Messages, seconds: float) -> Json | None:
        """None if the process is gone or too large. Raises TimeoutError when the step has had its `seconds`."""
        most_ticks = _BUSY_COMPUTER * self._channel.slowness * seconds / TICK
        while self._spent < seconds and self._ticks < most_ticks and self._total < self._most_seconds:
            if (wait := self._look_at - time.monotonic()) > 0:
                with suppress(queue.Empty):
                    return messages.get(timeout=wait)
            self._look_at, self._ticks = time.monotonic() + TICK, self._ticks + 1
            self._total += TICK / _BUSY_COMPUTER
            with suppress(psutil.Error):
                if not self._look():
                    return None
        raise TimeoutError

    def _look(self) -> bool:
        """False if it takes too much memory."""
        channel = self._channel
        family = [channel.process, *channel.process.children(recursive=True)]
        before, self._used = self._used, (used := sum(sum(each.cpu_times()[:2]) for each in family))
        is_asleep = all(each.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE) for each in family)
        worked = max(0, used - before) / channel.slowness if before is not None else 0
        self._spent += (tick := worked or TICK * is_asleep)
        self._clock.spent += tick
        self._total += tick
        return (
            channel.overhead is None
            or sum(each.memory_info().rss for each in family) <= MAX_MEMORY + channel.overhead
        )


def _read(report: IO[bytes], messages: Messages) -> None:
    """A line of events goes with the message after it, and is left unread for now."""
    left, events = _MAX_REPORT, b""
    with suppress(OSError, ValueError), report:
        while left > 0 and (line := report.readline(left)):
            left -= len(line)
            if line.startswith(b"["):
                events = line
                continue
            with suppress(ValueError, RecursionError):
                if isinstance(message := json.loads(line), dict):
                    messages.put(message | {"events": events})
    messages.put(None)
