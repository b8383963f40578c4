"""What is concluded from the examiner's reports: silence, a crash or an exit is a failure, never a pass."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from docassist.shapes import Json
from docassist.text import printable, shorten
from warsztat.checks.registry import Check, checks_of
from warsztat.checks.report import CheckResult
from warsztat.checks.transcript import Verdict, replay_stage
from warsztat.course.description import EXTRAS_PLACE, MAIN_PLACE, MAIN_STAGE, STAGES
from warsztat.grading.isolation.inside import LOAD, SCENARIOS, step_name
from warsztat.grading.stages import CHECKED_EXTRAS
from warsztat.student.guard import Crash

HUNG = Crash("timeout", "Kod działał zbyt długo i został zatrzymany.")
DIED = Crash("died", "Kod zakończył proces w trakcie sprawdzenia (np. przez os._exit albo z braku pamięci).")
_ORDINARY_QUESTION = f"R{MAIN_STAGE}:answers_question"
_UNPROVEN = "Wyniki, które kod naprawdę zwrócił, nie przechodzą tego sprawdzenia."


def read_crash(said: Any) -> Crash | None:
    with suppress(TypeError):
        crash = Crash(**said)
        line = crash.line if isinstance(crash.line, int) else None
        message = printable(shorten(str(crash.message), 1000))
        place = EXTRAS_PLACE if crash.place == EXTRAS_PLACE else MAIN_PLACE
        return Crash(str(crash.kind), message, line, bool(crash.needs_own_computer), place)
    return None


@dataclass
class Report:
    """What one step's process said. It ran the student's code, so any value may have any type."""

    outcome: Json
    events: bytes = b""  # a JSON list
    process: int = 0  # a step that kills its process is followed by a new one


@dataclass
class Examination:
    is_extras: bool = False  # of the second file, which is examined in a process of its own
    reports: dict[str, Report] = field(default_factory=dict)
    has_hung: bool = False
    finished: bool = False

    def _said(self, step: str, key: str, kind: type) -> Any:
        value = self.reports[step].outcome.get(key) if step in self.reports else None
        return value if isinstance(value, kind) else kind()

    def crash(self, step: str) -> Crash | None:
        crash = read_crash(self._said(step, "crash", dict))
        return crash and replace(crash, place=EXTRAS_PLACE if self.is_extras else MAIN_PLACE)

    @property
    def endings(self) -> Json:
        return dict(self._said(SCENARIOS, "endings", dict))

    @property
    def scenarios_timed_out(self) -> bool:
        return self.crash(SCENARIOS) == HUNG or "timeout" in self._said(SCENARIOS, "crashes", dict).values()

    @property
    def timed_out(self) -> bool:
        crashes = filter(None, map(self.crash, self.reports))
        return self.scenarios_timed_out or any(crash.kind == "timeout" for crash in crashes)

    def missing_from_surroundings(self, *, ran_at_home: bool, passed_at_home: bool = False) -> Crash | None:
        """Code that fails here where it worked for the student lacks something of their computer's."""
        crash = self.crash(LOAD) or self.crash(_ORDINARY_QUESTION)
        fails_same_cases = bool(self.crash(LOAD) or self._said(SCENARIOS, "crashes", dict))
        worked_at_home = passed_at_home or (ran_at_home and fails_same_cases)
        if crash and crash.kind in ("exception", "exit") and worked_at_home:
            return crash
        steps = [step_name(MAIN_STAGE, check) for check in checks_of(MAIN_STAGE) if passed_at_home]
        crashes = filter(None, [crash, *map(self.crash, steps)])
        return next((each for each in crashes if each.needs_own_computer), None)

    @cached_property
    def stages(self) -> dict[int, list[CheckResult]]:
        """R6 and each stage with code of the student's own, without the functions left as shipped."""
        own, ready = self._said(LOAD, "own_stages", list), self._said(LOAD, "ready", list)
        stages = {}
        for number in CHECKED_EXTRAS if self.is_extras else STAGES:
            if number != MAIN_STAGE and number not in own:
                continue
            steps = {step_name(number, check): check for check in checks_of(number)}
            reports = [self.reports.get(step, Report({})) for step in steps]
            verdicts = replay_stage(number, [(report.process, report.events) for report in reports])
            stages[number] = [
                self._conclude(step, check, verdict)
                for (step, check), verdict in zip(steps.items(), verdicts, strict=True)
                if check.function not in ready
            ]
        return stages

    def _conclude(self, step: str, check: Check, verdict: Verdict) -> CheckResult:
        if (report := self.reports.get(step)) is None:
            return CheckResult(check.name, check.function, check.title, False, str(self.crash(LOAD) or HUNG))
        if verdict == "passed" and not report.outcome:
            return CheckResult(check.name, check.function, check.title, passed=True)
        texts: Json = {
            key: shorten(self._said(step, key, str), 2000) for key in ("mistake", "sent", "expected", "got")
        }
        texts["mistake"] = texts["mistake"] or str(self.crash(step) or _UNPROVEN)
        return CheckResult(
            check.name, check.function, check.title, passed=False, is_slip=verdict == "slip", **texts
        )
