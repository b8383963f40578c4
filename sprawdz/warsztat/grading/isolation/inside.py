"""Runs inside the isolated process: checks one student's code and reports step by step.

It can report a failure, but never a pass: the grader replays each check's events and decides that itself.
The grader restarts this after a step kills or hangs the process, and passes the steps already settled.
"""

import getpass
import json
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import IO, NoReturn

from docassist.models import Model
from docassist.settings import Settings
from docassist.shapes import Json
from warsztat import paths
from warsztat.checks.registry import Check, checks_of
from warsztat.checks.report import CheckResult
from warsztat.checks.runner import CheckLoop
from warsztat.checks.transcript import Witness
from warsztat.course.description import MAIN_STAGE, STAGES
from warsztat.grading.isolation.absent_client import stand_in_for_openai
from warsztat.grading.isolation.earlier_answers import as_shown_now
from warsztat.grading.isolation.further_files import lay_out
from warsztat.grading.stages import CHECKED_EXTRAS
from warsztat.runs.playing import play_cases
from warsztat.runs.store import CODE, EXTRAS_CODE, StoredResult
from warsztat.runs.summary import part, summary_row
from warsztat.student.authorship import authorship, ready_versions
from warsztat.student.guard import LIMIT_AFTER_HANG, TIME_LIMIT
from warsztat.student.loader import TEMPLATE_FILE, StudentCodeError, as_imported, load_module, runtime_of

LOAD, SCENARIOS = "load", "scenarios"
_WARM_UP_SECONDS = 60


def step_name(stage: int, check: Check) -> str:
    return f"R{stage}:{check.name}"


def ending(result: StoredResult) -> Json:
    """What the same code must give again. The wording of its own messages may vary."""
    row = summary_row(as_shown_now(result))
    kept = {name: row[name] for name in ("tura", "status", "reason", "akcja", "odmowa", "źródła")}
    return kept | {"odpowiedź": row["odpowiedź"] if part(result, "rag") else None}


def warm_up() -> Model:
    """Whatever is the same for every submission."""
    module = load_module(TEMPLATE_FILE)
    for stage in STAGES.values():
        checks_of(stage.number)
        for name in stage.functions:
            authorship(module, name)
        if stage.number < MAIN_STAGE:  # fills the caches of patterns and stems, which children inherit
            list(play_cases(module, stage, patience=_WARM_UP_SECONDS))
    return runtime_of(module).model()


def _no_keyboard(*_args: object, **_options: object) -> NoReturn:
    raise EOFError("getpass pyta o hasło")


def refuse_passwords() -> None:
    getpass.getpass = _no_keyboard  # it would ask in the instructor's terminal


class Examiner:
    def __init__(self, job: Json, report: IO[bytes], model: Model) -> None:
        self._job, self._report, self._model = job, report, model
        self._settled: dict[str, Json] = job["settled"]
        self._module: ModuleType | None = None
        self._events: list[bytes] = []  # of the check under way
        self._unsent: list[bytes] = []

    def run(self) -> None:
        refuse_passwords()
        if self._job["is_extras"]:
            stand_in_for_openai()
        self._settled.pop(LOAD, None)  # every new process has to load the code
        own_stages = self._step(LOAD, self._load).get("own_stages", [])
        if module := self._module:
            loop = CheckLoop(module, LIMIT_AFTER_HANG if self._job["has_hung"] else TIME_LIMIT)
            loop.witness = partial(Witness, events=self._events)
            broken = [number for number in own_stages if not self._check_stage(loop, number)]
            if not self._job["is_extras"]:
                with ready_versions(module, broken):  # so that a broken optional stage costs no R6 points
                    self._check_stage(loop, MAIN_STAGE)
            if self._job["scenarios"]:
                self._step(SCENARIOS, partial(self._scenarios, module))
        self._send(finished=True)

    def _send(self, **message: object) -> None:
        self._unsent.append(json.dumps(message).encode("ascii") + b"\n")
        if self._job["step_by_step"] or message.get("started") in (LOAD, None):
            self._report.write(b"".join(self._unsent))
            self._report.flush()
            self._unsent.clear()

    def _step(self, name: str, action: Callable[[], Json]) -> Json:
        if name not in self._settled:
            self._send(started=name)
            self._settled[name] = action()
            # Two lines, which leave together with the next message. The events are JSON already.
            outcome = json.dumps({"outcome": self._settled[name]}).encode("ascii")
            self._unsent.append(b"[%b]\n%b\n" % (b",".join(self._events), outcome))
            self._events.clear()
        return self._settled[name]

    def _load(self) -> Json:
        is_extras = self._job["is_extras"]
        stages, as_shipped = (CHECKED_EXTRAS, "unwritten") if is_extras else (STAGES, "ready")
        file = Path(EXTRAS_CODE if is_extras else CODE).absolute()
        lay_out(self._job["files"], file.parent)
        file.write_bytes(source := self._job["code"].encode("latin-1"))
        try:
            self._module = module = as_imported(load_module(file, source))
        except StudentCodeError as error:
            return {"crash": asdict(error.crash)}
        ready = [
            name
            for stage in stages.values()
            for name in stage.functions
            if authorship(module, name) == as_shipped
        ]
        own = [n for n, stage in stages.items() if n != MAIN_STAGE and set(stage.functions) - set(ready)]
        return {"own_stages": own, "ready": ready}

    def _check_stage(self, loop: CheckLoop, number: int) -> bool:
        def settle(check: Check, run: Callable[[], CheckResult]) -> CheckResult:
            def outcome() -> Json:
                return {} if (result := run()).passed else asdict(result)

            failure = self._step(step_name(number, check), outcome)
            return CheckResult(check.name, check.function, check.title, not failure)

        return all(result.passed for result in loop.run(checks_of(number), settle))

    def _scenarios(self, module: ModuleType) -> Json:
        runtime = runtime_of(module)
        settings = Settings(checkpoint=paths.CHECKPOINTS / self._job["scenarios"])
        model = self._model if settings.checkpoint == paths.default_checkpoint() else None
        environment = replace(runtime.environment, settings=settings, model=model, library=None)
        with runtime.using(environment):
            environment.library = runtime.library()
            played = list(play_cases(module, STAGES[MAIN_STAGE]))
        crashes = {result["case_id"]: result["crash"]["kind"] for result in played if "crash" in result}
        return {"endings": {result["case_id"]: ending(result) for result in played}, "crashes": crashes}
