"""Runs a model on cases, under validation, and stores every attempt."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from types import ModuleType

from docassist.errors import DocAssistError
from docassist.files import digest, encode_json, text_digest
from docassist.folders import FOLDERS
from docassist.rag import answer_from_documents
from docassist.record import TurnRecord
from docassist.shapes import Json
from docassist.validation.analyst import analyse
from warsztat import paths
from warsztat.display.progress import progress_bar
from warsztat.evaluation.cases import DEMONSTRATION, SHIPPED, EvaluationCase, read_cases
from warsztat.evaluation.database import Outcome, open_database, outcome_key
from warsztat.evaluation.report import EvaluationReport
from warsztat.runs.manifest import fingerprints
from warsztat.runs.playing import prepare, turn_time_limit
from warsztat.runs.runner import Runner, Step
from warsztat.student.guard import guarded
from warsztat.student.loader import refresh, runtime_of


def evaluate(
    module: ModuleType,
    cases: Path | str | None = None,
    *,
    repeats: int = 3,
    database: Path | str | None = None,
    fresh: bool = False,
) -> EvaluationReport:
    """Uses the module's settings. With the same set-up and database, it goes on where it stopped."""
    refresh(module)
    runtime = runtime_of(module)
    settings = replace(runtime.settings, validate=True, output_dir=None)
    if settings.mode == "checkpoint" and cases is None:
        settings, cases = replace(settings, checkpoint=Path(paths.PILOT_CHECKPOINT.stem)), DEMONSTRATION
    chosen = read_cases(*([Path(cases)] if cases else SHIPPED))
    if settings.mode == "offline":  # the analyst needs a model
        chosen = [case for case in chosen if case.question]
    steps = [
        Step(outcome_key(case.id, planted, repeat), case.id, partial(run_case, module, case, planted, repeat))
        for repeat in range(1, repeats + 1)
        for case in chosen
        for planted in ([False, True] if case.planted else [False])
    ]
    path, runner = Path(database or FOLDERS.runs / "ewaluacja.sqlite"), Runner()
    with (
        runtime.using(replace(runtime.environment, settings=settings, model=None, judge=None)),
        runner.watching(runtime),
        open_database(path) as store,
        progress_bar("Ewaluacja") as progress,
    ):
        prepare(runtime)
        setup = {
            "model": runtime.model().describe(),
            "judge": (judge := runtime.judge()) and judge.describe(),
            "cases": digest(encode_json([asdict(case) for case in chosen])),
            "code": text_digest(runtime.source),
            "prompts": digest(
                str([text for text in vars(module.recipe()).values() if isinstance(text, str)])
            ),
            **fingerprints(runtime),
        }
        store.resume(setup, fresh=fresh)
        resumed = sum(step.key in store.finished for step in steps)
        return EvaluationReport(list(runner.run(steps, progress, store)), setup, path, resumed)


def run_case(module: ModuleType, case: EvaluationCase, planted: bool, repeat: int) -> Outcome:
    runtime = runtime_of(module)
    played = guarded(
        partial(_play, module, case, planted), str(module.__file__), turn_time_limit(runtime.settings)
    )
    if played.value is None:
        raise DocAssistError(f"Ewaluację przerwano na przypadku {case.id}. {played.crash}")
    check, calls = played.value["answer_check"], played.value["diagnostics"]["model_calls"]
    scores = {each["name"]: each["score"] for each in played.value.get("attributes", [])}
    status, attempts = (check["status"], check["attempts"]) if check else ("no_answer", [])
    return Outcome(case.id, case.group, planted, repeat, status, scores, calls, attempts)


def _play(module: ModuleType, case: EvaluationCase, planted: bool) -> Json:
    runtime = runtime_of(module)
    if case.question:
        record = TurnRecord(case.question)
        output = answer_from_documents(runtime, module.recipe(), case.question, record=record)
        return {**output, "diagnostics": record.diagnostics}
    evidence = f"{case.evidence} {case.planted}" if planted else case.evidence
    return analyse(runtime, module.recipe(), evidence, case.attributes)
