"""Runs a stage's checks on a module, in an environment of their own."""

import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from types import ModuleType
from typing import Any

from docassist.log import logger
from warsztat.checks.bench import Bench, Mismatch
from warsztat.checks.registry import Check, checks_of
from warsztat.checks.report import CheckResult, StageReport
from warsztat.course.description import (
    EXTRAS,
    EXTRAS_PLACE,
    STAGES,
    Exercise,
    Stage,
    exercise_of,
    find_exercise,
)
from warsztat.student.authorship import (
    authorship,
    first_line,
    ready_versions,
    shadowed_definitions,
    stages_with_own_code,
)
from warsztat.student.extras import extras_of
from warsztat.student.guard import TIME_LIMIT, describe_crash, guarded, limit_after
from warsztat.student.loader import StudentCodeError, refresh, runtime_of
from warsztat.student.outside import why_not_handed_in

_UNRELATED_ERROR = re.compile(r"wyjątek (Name|UnboundLocal|Import|ModuleNotFound|Recursion)Error")


def check_stage(module: ModuleType, stage: int | str) -> StageReport:
    return _check(module, find_exercise(stage))


def check_function(module: ModuleType, name: str) -> StageReport:
    """One function of an extra stage, for the notebook's section on it."""
    return _check(module, exercise_of(name).model_copy(update={"title": name, "functions": [name]}))


def _check(module: ModuleType, found: Exercise) -> StageReport:
    try:
        if found.number in EXTRAS:
            module = extras_of(module)
        else:
            refresh(module)
    except StudentCodeError as error:
        error.was_shown = True
        return StageReport(found, problems=[str(error)])
    report = run_checks(module, found) if found.number in EXTRAS else _check_with_blame(module, found)
    return replace(report, problems=[*why_not_handed_in(module), *report.problems])


def _check_with_blame(module: ModuleType, found: Exercise) -> StageReport:
    report = run_checks(module, found)
    if report.failures and (culprits := broken_stages(module, besides=found)):
        with ready_versions(module, culprits):
            alone = run_checks(module, found)
        if len(alone.failures) < len(report.failures):
            names = ", ".join(STAGES[number].name for number in culprits)
            note = (
                f"Ten etap korzysta z Twoich funkcji z etapu {names}, a one nie przechodzą swoich sprawdzeń. "
                f"Popraw najpierw {names}. Poniżej wynik z gotową wersją tamtych funkcji."
            )
            return replace(alone, problems=[*alone.problems, note])
    return report


def graded_failures(module: ModuleType, stage: Stage) -> list[CheckResult]:
    """The checks that grading would fail: it puts a ready version in place of any other broken stage."""
    with ready_versions(module, broken_stages(module, stage)):
        return run_checks(module, stage).failures


def broken_stages(module: ModuleType, besides: Exercise) -> list[int]:
    """Stages with a ready version in which the student's own code fails."""
    return [
        number
        for number in stages_with_own_code(module)
        if number != besides.number and not run_checks(module, STAGES[number]).passed
    ]


def run_checks(module: ModuleType, stage: Exercise) -> StageReport:
    authors = {name: authorship(module, name) for name in stage.functions}
    problems = [problem for name in stage.functions if (problem := why_not_runnable(module, name))]
    absent = [name for name, who in authors.items() if who in ("missing", "unwritten")]
    # A later function builds on the earlier ones, so its checks wait until those exist.
    runnable = stage.functions[: stage.functions.index(absent[0])] if absent else stage.functions
    loop = CheckLoop(module, TIME_LIMIT)
    checks = checks_of(stage.number) if runnable else []  # R11's load a model client, which is slow
    results = loop.run([check for check in checks if check.function in runnable])
    warnings = [
        f"Funkcja {name} jest w pliku więcej niż raz. Działa ta z wiersza {first_line(module, name)}, "
        f"a zmiany w tej z wiersza {earlier[-1]} nie mają skutku. Usuń jedną z nich."
        for name in stage.functions
        if authors[name] == "own" and (earlier := shadowed_definitions(module, name))
    ]
    shown = next((result for result in results if not result.passed), None)
    output = loop.printed[shown.name] if shown else next(filter(None, loop.printed.values()), "")
    return StageReport(stage, _without_stray_advice(results), authors, problems, output, warnings)


def _without_stray_advice(results: list[CheckResult]) -> list[CheckResult]:
    """An exception that no check of its function escapes has nothing to do with any one of them."""
    escaped = {result.function for result in results if not result.advice}
    return [result if result.function in escaped else replace(result, advice="") for result in results]


def why_not_runnable(module: ModuleType, name: str) -> str | None:
    line, author = first_line(module, name), authorship(module, name)
    if (earlier := shadowed_definitions(module, name)) and author != "own":
        return (
            f"Twoja funkcja {name} z wiersza {earlier[-1]} jest przesłonięta przez pierwotną definicję z wiersza "
            f"{line}: Python używa ostatniej. Usuń definicję z wiersza {line}."
        )
    if author == "missing" and exercise_of(name).number in EXTRAS:  # the file may be older than the stage
        return (
            f"W pliku {EXTRAS_PLACE} nie ma funkcji {name}. Sprawdź jej nazwę albo skopiuj część "
            f"{exercise_of(name).name} z pliku dane/moje_dodatki.szablon."
        )
    if author == "missing":
        return f"W pliku nie ma funkcji {name}. Sprawdź jej nazwę i to, czy `def` zaczyna się bez wcięcia."
    if author == "unwritten":
        return f"Funkcja {name} nie jest jeszcze napisana ({exercise_of(name).place}, wiersz {line})."
    return None


@dataclass
class CheckLoop:
    """The one loop over checks, for the checker and the grader."""

    module: ModuleType
    patience: float  # seconds a check; less once one has hung
    printed: dict[str, str] = field(default_factory=dict)  # by check
    witness: Callable[[Bench], object] | None = None  # makes what stands for the module, for the grader

    def run(
        self,
        checks: list[Check],
        around: Callable[[Check, Callable[[], CheckResult]], CheckResult] = lambda _check, run: run(),
    ) -> list[CheckResult]:
        """`around` lets the grader report each check, and skip those settled before a restart."""
        shared: dict[int, Any] = {}
        return [around(check, partial(self._run_one, check, shared)) for check in checks]

    def _run_one(self, check: Check, shared: dict[int, Any]) -> CheckResult:
        module = self.module
        bench, names = Bench(module, shared), dict(vars(module))
        bench.module = self.witness(bench) if self.witness else module
        with runtime_of(module).using(bench.environment), _logged_errors() as logged:
            outcome = guarded(_catching_mismatch(check, bench), str(module.__file__), self.patience)
        vars(module).update(names)
        self.patience = limit_after(outcome.crash, self.patience)
        self.printed[check.name] = outcome.output.partition("Traceback (most recent")[0]
        result = CheckResult(check.name, check.function, check.title, not (outcome.value or outcome.crash))
        if result.passed:
            return result
        result = replace(
            result, mistake=check.mistake, sent=bench.sent, line=first_line(module, check.function)
        )
        if crash := outcome.crash:
            # A misspelt name is never the mistake that a check is about.
            is_related = crash.kind == "exception" and not _UNRELATED_ERROR.search(crash.message)
            result = replace(
                result, mistake=crash.message, advice=check.mistake if is_related else "", crash=crash
            )
            return replace(
                result, expected="zwrócenie wyniku", got=str(crash), line=crash.line or result.line
            )
        assert outcome.value
        # The code may have caught the lack of a file or a variable, and ended the turn as an error.
        caught = (describe_crash(error, str(module.__file__)) for error in logged)
        crash = next((each for each in caught if each.needs_own_computer), None)
        return replace(result, expected=outcome.value.expected, got=outcome.value.got, crash=crash)


@contextmanager
def _logged_errors() -> Iterator[list[BaseException]]:
    errors: list[BaseException] = []

    def keep(entry: logging.LogRecord) -> bool:
        if not errors and (error := sys.exception()):
            errors.append(error)
        return True

    logger.addFilter(keep)
    try:
        yield errors
    finally:
        logger.removeFilter(keep)


def _catching_mismatch(check: Check, bench: Bench) -> Callable[[], Mismatch | None]:
    def run() -> Mismatch | None:
        try:
            check.run(bench)
        except Mismatch as mismatch:
            return mismatch
        return None

    return run
