"""Running the examiner and hearing it out. The limits count processor time, so a busy grader costs nobody points."""

import json
import queue
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from typing import IO

import psutil

from docassist.shapes import Json
from warsztat.grading.isolation.inside import LOAD, SCENARIOS
from warsztat.grading.isolation.reports import DIED, HUNG, Examination, Report
from warsztat.grading.isolation.sandbox import START_SECONDS, Channel, Sandbox
from warsztat.grading.isolation.worker import MAX_MEMORY

TICK = 0.15  # longer than most submissions take, since looking at a process is slow
TOTAL_SECONDS = 30
# Beyond the limits that the checker keeps by itself; these catch code that cannot be interrupted.
_STEP_SECONDS = {LOAD: 12.0, SCENARIOS: 6.0}
_CHECK_SECONDS, _CHECK_SECONDS_AFTER_HANG = 3.0, 0.7
_SECOND_TRY = 5  # times longer, which leaves room for importing a large library
_BUSY_COMPUTER = 20  # times longer still; Windows cannot tell a sleeping process from one that waits its turn
_MAX_REPORT = 100_000_000
_MAX_STEPS = 1000

Messages = queue.SimpleQueue[Json | None]


@dataclass
class _Clock:
    patience: float
    spent: float = 0


def examine(
    sandbox: Sandbox,
    code: bytes,
    *,
    scenarios: str | None = None,
    is_extras: bool = False,
    second_try: bool = False,
) -> Examination:
    """`scenarios` names the checkpoint on which to play them again, if at all.

    Raises OSError if no process starts; that is the grader's failure, not the student's.
    """
    job: Json = {"code": code.decode("latin-1"), "scenarios": scenarios, "is_extras": is_extras}
    # Most code ends well, and one report at the end costs far less than one for each step.
    if not second_try:
        _run(
            sandbox, job, found := Examination(is_extras), _Clock(_CHECK_SECONDS / _STEP_SECONDS[LOAD]), None
        )
        if found.finished:
            return found
    found, clock = Examination(is_extras), _Clock(_SECOND_TRY if second_try else 1)
    for process in count():
        settled = len(found.reports)
        _run(sandbox, job, found, clock, process)
        is_stuck = len(found.reports) in (settled, _MAX_STEPS) or clock.spent > TOTAL_SECONDS * clock.patience
        if found.finished or found.crash(LOAD) or is_stuck:
            break
    return found


def _run(sandbox: Sandbox, job: Json, found: Examination, clock: _Clock, process: int | None) -> None:
    """A numbered process reports step by step, and goes on where the one before it ended."""
    settled = {step: report.outcome for step, report in found.reports.items()}
    job = job | {"settled": settled, "has_hung": found.has_hung, "step_by_step": process is not None}
    with sandbox.fresh_process() as channel:
        channel.job.write(json.dumps(job).encode() + b"\n")
        channel.job.flush()
        _listen(channel, found, clock, process or 0)


def _listen(channel: Channel, found: Examination, clock: _Clock, process: int) -> None:
    messages: Messages = queue.SimpleQueue()
    threading.Thread(target=_read, args=(channel.report, messages), daemon=True).start()
    step = None
    while not found.finished and len(found.reports) < _MAX_STEPS:
        usual = _CHECK_SECONDS_AFTER_HANG if found.has_hung else _CHECK_SECONDS * clock.patience
        limit = _STEP_SECONDS.get(str(step), 0) * clock.patience or usual
        try:
            message, cause = _next(messages, channel, limit if step else START_SECONDS, clock), DIED
        except TimeoutError:
            found.has_hung, message, cause = True, None, HUNG
        if step is None and not (message and message.get("started") == LOAD):
            raise OSError("the process ended before it loaded the code")
        if message is None:
            found.reports[str(step)] = Report({"crash": asdict(cause)})
            return
        step = str(message.get("started", step))
        if isinstance(message.get("outcome"), dict):
            found.reports[step] = Report(message["outcome"], message["events"], process)
        found.finished = bool(message.get("finished"))


def _next(messages: Messages, channel: Channel, seconds: float, clock: _Clock) -> Json | None:
    """Waiting is counted in ticks, of which a pause of any length is one."""
    spent, used = 0.0, None
    for _ in range(int(_BUSY_COMPUTER * seconds / TICK)):
        with suppress(queue.Empty):
            return messages.get(timeout=TICK)
        with suppress(psutil.Error):
            family = [channel.process, *channel.process.children(recursive=True)]
            if not channel.has_memory_limit and sum(each.memory_info().rss for each in family) > MAX_MEMORY:
                return None
            before, used = used, sum(sum(each.cpu_times()[:2]) for each in family)
            is_asleep = all(
                each.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE) for each in family
            )
            worked = max(0, used - before) if before is not None else 0
            spent += (tick := worked or TICK * is_asleep)
            clock.spent += tick
        if spent >= seconds:
            break
    raise TimeoutError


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
