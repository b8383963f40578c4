"""Plays a stage's cases on a student's module."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType

from docassist.errors import DocAssistError
from docassist.record import empty_diagnostics
from docassist.runtime import Runtime
from docassist.settings import Settings
from docassist.shapes import RESULT_KEYS, State
from docassist.state import new_id, new_state
from warsztat.checks.runner import why_not_runnable
from warsztat.course.cases import Case, cases_of
from warsztat.course.description import COURSE, Stage
from warsztat.course.lessons import LESSONS, data_folder
from warsztat.display.progress import progress_bar
from warsztat.runs.flows import find_flow
from warsztat.runs.store import StoredResult
from warsztat.student.guard import TIME_LIMIT, Crash, guarded, limit_after
from warsztat.student.loader import refresh, runtime_of

_MOST_CALLS_IN_A_TURN = 20  # the selector, then two answers with their judges
_SEMANTIC_SECONDS = 300  # of all cores together: loading the verifier, and a second a sentence


class NotWrittenError(DocAssistError):
    pass


def require_written(module: ModuleType, stage: Stage) -> None:
    refresh(module)
    if problems := [problem for name in stage.functions if (problem := why_not_runnable(module, name))]:
        raise NotWrittenError(
            "\n".join([*problems, "Uzupełnij kod/moj_m5.py, zapisz plik i spróbuj ponownie."])
        )


def load_library(runtime: Runtime) -> None:
    with progress_bar("Semantyka", shown=runtime.settings.semantic) as progress:
        runtime.library(lambda done, total: progress(done, total, "czytam zdania dokumentów"))


def prepare(runtime: Runtime) -> None:
    """Fail now if the documents or a model will, and load what is slow before the student's clock starts."""
    load_library(runtime)
    runtime.model().check()
    if runtime.settings.validate:
        from docassist.polish.morphology import require_dictionary
        from docassist.rules.check import check_claim
        from docassist.validation.validator import local_verifiers

        is_the_manual = COURSE.bursztyn or data_folder() == LESSONS
        require_dictionary(whole=runtime.settings.mode != "checkpoint" or not is_the_manual)
        check_claim("Słownik działa.", "Słownik działa.")
        local_verifiers(runtime, has_judge=False)
        if judge := runtime.judge():
            judge.check()


@dataclass
class Player:
    """Plays cases in the module's current environment. A crash is a result too."""

    module: ModuleType
    stage: Stage
    patience: float = TIME_LIMIT  # shorter once a case has hung
    states: dict[str, State] = field(default_factory=dict)  # by conversation

    def play(self, case: Case) -> StoredResult:
        module, runtime = self.module, runtime_of(self.module)
        state = self.states.setdefault(case.conversation or case.id, new_state())
        limit = turn_time_limit(runtime.settings, self.patience)
        outcome = guarded(partial(_play, module, self.stage, case, state), str(module.__file__), limit)
        runtime.close_record()
        self.patience = limit_after(outcome.crash, self.patience)
        result = outcome.value or crashed(
            case.message, outcome.crash or Crash("exception", "Tura nie zwróciła wyniku.")
        )
        return {**result, "case_id": case.id}


def play_cases(module: ModuleType, stage: Stage, patience: float = TIME_LIMIT) -> Iterator[StoredResult]:
    return map(Player(module, stage, patience).play, cases_of(stage.number).values())


def turn_time_limit(settings: Settings, patience: float = TIME_LIMIT) -> float:
    patience += _SEMANTIC_SECONDS * settings.semantic
    return patience + (settings.timeout * _MOST_CALLS_IN_A_TURN if settings.is_live else 0)


def _play(module: ModuleType, stage: Stage, case: Case, state: State) -> StoredResult:
    for command in case.commands:
        module.process_interface_input(command, state)
    return checked_result(find_flow(stage.flow)(module, case.message, state, **case.options))


def checked_result(result: object) -> StoredResult:
    if not isinstance(result, dict):
        raise TypeError(f"tura zwróciła {type(result).__name__} zamiast słownika; czy nie brakuje return?")
    if missing := [key for key in RESULT_KEYS if key not in result]:
        raise TypeError(f"w wyniku tury brakuje kluczy: {', '.join(missing)}")
    if not isinstance(result["result_id"], str):
        raise TypeError("result_id nie jest tekstem")
    return dict(json.loads(json.dumps(result)))  # a copy that later turns cannot change


def crashed(message: object, crash: Crash) -> StoredResult:
    return dict.fromkeys(RESULT_KEYS) | {
        "result_id": new_id("awaria"),
        "status": "error",
        "reason": "student_code_error",
        "answer": str(crash),
        "sources": [],
        "conversation": {"user_message": message, "standalone_question": None, "history_used": False},
        "diagnostics": empty_diagnostics() | {"trace": []},
        "crash": {"kind": crash.kind, "line": crash.line},
    }
