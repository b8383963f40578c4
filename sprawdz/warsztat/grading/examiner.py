"""Runs inside the isolated process: checks one student's code and reports step by step.

The grader restarts this after a step kills or hangs the process, and passes the steps already settled.
"""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import IO, Any

from docassist.models import Model
from docassist.settings import Settings
from docassist.shapes import Json, Result
from warsztat.checks.registry import Check, checks_of
from warsztat.checks.runner import run_check
from warsztat.grading.sandbox import START_SECONDS
from warsztat.guard import LIMIT_AFTER_HANG, TIME_LIMIT, limit_after
from warsztat.loader import TEMPLATE_FILE, StudentCodeError, load_module, runtime_of
from warsztat.runs.playing import play_cases
from warsztat.runs.summary import part, summary_row
from warsztat.stages import MAIN_STAGE, STAGES, authorship, ready_versions, stages_with_own_code

LOAD, SCENARIOS = "load", "scenarios"


def step_name(stage: int, check: Check) -> str:
    return f"R{stage}:{check.name}"


def ending(result: Result) -> Json:
    """What the same code must give again. The wording of its own messages may vary."""
    row = summary_row(result)
    kept = {name: row[name] for name in ("tura", "status", "reason", "akcja", "odmowa", "źródła")}
    return kept | {"odpowiedź": row["odpowiedź"] if part(result, "rag") else None}


def warm_up() -> Model:
    """Whatever is the same for every submission."""
    module = load_module(TEMPLATE_FILE)
    for stage in STAGES.values():
        checks_of(stage.number)
        if stage.number < MAIN_STAGE:  # fills the caches of patterns and stems, which children inherit
            list(play_cases(module, stage, patience=START_SECONDS))
    return runtime_of(module).model()


class Examiner:
    def __init__(self, job: Json, report: IO[bytes], model: Model) -> None:
        self._job, self._report, self._model = job, report, model
        self._settled: dict[str, Json] = job["settled"]
        self._module: ModuleType | None = None
        self._patience = LIMIT_AFTER_HANG if job["has_hung"] else TIME_LIMIT

    def run(self) -> None:
        self._settled.pop(LOAD, None)  # every new process has to load the code
        own_stages = self._step(LOAD, self._load).get("own_stages", [])
        if module := self._module:
            broken = [number for number in own_stages if not self._check_stage(module, number)]
            with ready_versions(module, broken):  # so that a broken optional stage costs no R6 points
                self._check_stage(module, MAIN_STAGE)
            if self._job["scenarios"]:
                self._step(SCENARIOS, partial(self._scenarios, module))
        self._send(finished=True)

    def _send(self, **message: object) -> None:
        self._report.write(json.dumps({"token": self._job["token"], **message}).encode("ascii") + b"\n")
        if "outcome" not in message:  # an outcome leaves together with the next message
            self._report.flush()

    def _step(self, name: str, action: Callable[[], Json]) -> Json:
        if name not in self._settled:
            self._send(started=name)
            self._settled[name] = action()
            self._send(step=name, outcome=self._settled[name])
        return self._settled[name]

    def _load(self) -> Json:
        file = Path("moj_m5.py").absolute()
        file.write_bytes(source := self._job["code"].encode("latin-1"))
        try:
            self._module = module = load_module(file, source)
        except StudentCodeError as error:
            return {"error": str(error.crash)}
        ready = [
            name
            for stage in STAGES.values()
            for name in stage.functions
            if authorship(module, name) == "ready"
        ]
        return {"own_stages": stages_with_own_code(module), "ready": ready}

    def _check_stage(self, module: ModuleType, number: int) -> bool:
        shared: dict[int, Any] = {}
        outcomes = [
            self._step(step_name(number, each), partial(self._check, module, each, shared))
            for each in checks_of(number)
        ]
        return all(outcome.get("passed") for outcome in outcomes)

    def _check(self, module: ModuleType, check: Check, shared: dict[int, Any]) -> Json:
        result, crash, _ = run_check(module, check, self._patience, shared)
        self._patience = limit_after(crash, self._patience)
        return {"passed": True} if result.passed else asdict(result)

    def _scenarios(self, module: ModuleType) -> Json:
        runtime = runtime_of(module)
        environment = replace(runtime.environment, settings=Settings(), model=self._model, library=None)
        with runtime.using(environment):
            environment.library = runtime.library()
            played = list(play_cases(module, STAGES[MAIN_STAGE]))
        timed_out = any(part(result, "crash").get("kind") == "timeout" for result in played)
        return {"endings": {result["case_id"]: ending(result) for result in played}, "timed_out": timed_out}
