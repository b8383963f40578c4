"""Runs a stage's checks on a module, in an environment of their own."""

from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import Any

from warsztat.checks.bench import Bench, Mismatch
from warsztat.checks.registry import Check, checks_of
from warsztat.checks.report import CheckResult, StageReport
from warsztat.guard import TIME_LIMIT, Crash, guarded, limit_after
from warsztat.loader import StudentCodeError, refresh, runtime_of
from warsztat.stages import (
    STAGES,
    Stage,
    authorship,
    find_stage,
    first_line,
    ready_versions,
    shadowed_definitions,
    stages_with_own_code,
)


def check_stage(module: ModuleType, stage: int | str) -> StageReport:
    found = find_stage(stage)
    try:
        refresh(module)
    except StudentCodeError as error:
        return StageReport(found, problems=[str(error)])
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


def broken_stages(module: ModuleType, besides: Stage) -> list[int]:
    """Stages with a ready version in which the student's own code fails."""
    return [
        number
        for number in stages_with_own_code(module)
        if number != besides.number and not run_checks(module, STAGES[number]).passed
    ]


def run_checks(module: ModuleType, stage: Stage) -> StageReport:
    authors = {name: authorship(module, name) for name in stage.functions}
    problems = [problem for name in stage.functions if (problem := why_not_runnable(module, name))]
    absent = [name for name, who in authors.items() if who in ("missing", "unwritten")]
    # A later function builds on the earlier ones, so its checks wait until those exist.
    runnable = stage.functions[: stage.functions.index(absent[0])] if absent else stage.functions
    results, output, limit = [], "", TIME_LIMIT
    shared: dict[int, Any] = {}
    for check in checks_of(stage.number):
        if check.function in runnable:
            result, crash, printed = run_check(module, check, limit, shared)
            results.append(result)
            output = output or (printed if "Traceback" not in printed else "")
            limit = limit_after(crash, limit)
    return StageReport(stage, results, authors, problems, output)


def why_not_runnable(module: ModuleType, name: str) -> str | None:
    line = first_line(module, name)
    if earlier := shadowed_definitions(module, name):
        return (
            f"Twoja funkcja {name} z wiersza {earlier[-1]} jest przesłonięta przez pierwotną definicję z wiersza "
            f"{line}: Python używa ostatniej. Usuń definicję z wiersza {line}."
        )
    match authorship(module, name):
        case "missing":
            return (
                f"W pliku nie ma funkcji {name}. Sprawdź jej nazwę i to, czy `def` zaczyna się bez wcięcia."
            )
        case "unwritten":
            return f"Funkcja {name} nie jest jeszcze napisana (kod/moj_m5.py, wiersz {line})."
    return None


def run_check(
    module: ModuleType, check: Check, seconds: float, shared: dict[int, Any]
) -> tuple[CheckResult, Crash | None, str]:
    bench, names = Bench(module, shared), dict(vars(module))
    with runtime_of(module).using(bench.environment):
        outcome = guarded(_catching_mismatch(check, bench), str(module.__file__), seconds)
    vars(module).update(names)
    result = CheckResult(check.name, check.function, check.title, passed=not (outcome.value or outcome.crash))
    line = first_line(module, check.function)
    if mismatch := outcome.value:
        result = replace(
            result, mistake=check.mistake, expected=mismatch.expected, got=mismatch.got, line=line
        )
    elif crash := outcome.crash:
        mistake = check.mistake if crash.kind == "exception" else crash.message
        result = replace(
            result, mistake=mistake, expected="zwrócenie wyniku", got=str(crash), line=crash.line or line
        )
    return (result if result.passed else replace(result, sent=bench.sent)), outcome.crash, outcome.output


def _catching_mismatch(check: Check, bench: Bench) -> Callable[[], Mismatch | None]:
    def run() -> Mismatch | None:
        try:
            check.run(bench)
        except Mismatch as mismatch:
            return mismatch
        return None

    return run
