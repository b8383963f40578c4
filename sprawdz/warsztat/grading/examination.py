"""The grader's side of examining code: silence, a crash or an exit is a failure, never a pass."""

import json
import queue
import re
import secrets
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO

import psutil

from docassist.shapes import Json
from warsztat.checks.registry import checks_of
from warsztat.checks.report import CheckResult
from warsztat.course.description import MAIN_STAGE, STAGES
from warsztat.grading.examiner import LOAD, SCENARIOS, step_name
from warsztat.grading.sandbox import START_SECONDS, Channel, Sandbox
from warsztat.grading.worker import MAX_MEMORY

TOTAL_SECONDS = 30
# Beyond the limits that the checker keeps by itself; these catch code that cannot be interrupted.
_STEP_SECONDS = {LOAD: 12.0, SCENARIOS: 6.0}
_CHECK_SECONDS, _CHECK_SECONDS_AFTER_HANG = 3.0, 0.7
_MAX_REPORT = 5_000_000
_DIED = "Kod zakończył proces w trakcie sprawdzenia (np. przez os._exit albo z braku pamięci)."
_HUNG = "Kod działał zbyt długo i został zatrzymany."


@dataclass
class Examination:
    settled: dict[str, Json] = field(default_factory=dict)
    has_hung: bool = False
    finished: bool = False

    @property
    def load_error(self) -> str | None:
        error = self.settled.get(LOAD, {}).get("error")
        return None if error is None else str(error)

    @property
    def endings(self) -> Json | None:
        endings = self.settled.get(SCENARIOS, {}).get("endings")
        return endings if isinstance(endings, dict) else None

    @property
    def scenarios_timed_out(self) -> bool:
        outcome = self.settled.get(SCENARIOS, {})
        return bool(outcome.get("timed_out")) or outcome.get("error") == _HUNG

    @property
    def missing_from_surroundings(self) -> str | None:
        """Code that worked at home can fail on an ordinary question here only for want of a module or a file."""
        failure = self.load_error or str(self.settled.get(f"R{MAIN_STAGE}:answers_question", {}).get("got"))
        return (
            failure
            if re.search("wyjątek (ModuleNotFound|FileNotFound|Permission|OS)Error", failure)
            else None
        )

    @property
    def stages(self) -> dict[int, list[CheckResult]]:
        """R6 and each stage with code of the student's own, without the functions left at the ready version."""
        loaded = self.settled.get(LOAD, {})
        own = [number for number in STAGES if number == MAIN_STAGE or number in loaded.get("own_stages", [])]
        return {number: self._results(number, loaded.get("ready", [])) for number in own}

    def _results(self, stage: int, ready: list[str]) -> list[CheckResult]:
        results = []
        for check in checks_of(stage):
            if check.function not in ready:
                outcome = self.settled.get(step_name(stage, check), {"error": self.load_error or _HUNG})
                texts = {key: str(outcome.get(key, "")) for key in ("sent", "expected", "got")}
                mistake = str(outcome.get("error") or outcome.get("mistake", ""))
                passed = outcome.get("passed") is True
                results.append(
                    CheckResult(check.name, check.function, check.title, passed, mistake, line=None, **texts)
                )
        return results


def examine(sandbox: Sandbox, code: bytes, *, scenarios: str | None) -> Examination:
    """`scenarios` names the checkpoint on which to play them again, if at all.

    Raises OSError if no process starts; that is the grader's failure, not the student's.
    """
    found, deadline = Examination(), None
    while not found.finished and not found.load_error and (deadline is None or time.monotonic() < deadline):
        token = secrets.token_hex(8)
        job = {"token": token, "code": code.decode("latin-1"), "scenarios": scenarios}
        with sandbox.fresh_process() as channel:
            deadline = deadline or time.monotonic() + TOTAL_SECONDS
            channel.job.write(
                json.dumps(job | {"settled": found.settled, "has_hung": found.has_hung}).encode() + b"\n"
            )
            channel.job.flush()
            _listen(channel, token, found)
    return found


def _listen(channel: Channel, token: str, found: Examination) -> None:
    messages: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
    threading.Thread(target=_read, args=(channel.report, token, messages), daemon=True).start()
    step = None
    while not found.finished:
        check_seconds = _CHECK_SECONDS_AFTER_HANG if found.has_hung else _CHECK_SECONDS
        try:
            message = _next(
                messages, channel, _STEP_SECONDS.get(step, check_seconds) if step else START_SECONDS
            )
        except TimeoutError:
            found.has_hung, message, cause = True, None, _HUNG
        else:
            cause = _DIED
        if message is None:
            if step is None:
                raise OSError("the process ended before it loaded the code")
            found.settled[step] = {"error": cause}
            return
        step = str(message.get("started", step))
        if isinstance(message.get("outcome"), dict):
            found.settled[step] = message["outcome"]
        found.finished = bool(message.get("finished"))


def _next(messages: "queue.SimpleQueue[Json | None]", channel: Channel, seconds: float) -> Json | None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(queue.Empty):
            return messages.get(timeout=0.05)
        with suppress(psutil.Error):
            # On Windows a virtual environment's python.exe only starts the real one, so children count too.
            family = [channel.process, *channel.process.children(recursive=True)] if channel.process else []
            if sum(each.memory_info().rss for each in family) > MAX_MEMORY:
                return None
    raise TimeoutError


def _read(report: IO[bytes], token: str, messages: "queue.SimpleQueue[Json | None]") -> None:
    """Lines without the token are not the examiner's, and are ignored."""
    left = _MAX_REPORT
    with suppress(OSError, ValueError), report:
        while left > 0 and (line := report.readline(left)):
            left -= len(line)
            with suppress(ValueError, RecursionError):
                if isinstance(message := json.loads(line), dict) and message.get("token") == token:
                    messages.put(message)
    messages.put(None)
