"""Recording a model's replies to every stage's scenarios."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from docassist.errors import DocAssistError, SettingsError
from docassist.files import now, writing
from docassist.models.checkpoint import FORMAT, Checkpoint
from docassist.models.recorder import Recorder
from docassist.shapes import State
from warsztat.course.cases import cases_of
from warsztat.course.description import MAIN_STAGE, STAGES
from warsztat.display.progress import Progress
from warsztat.runs.outages import RESUMING, Journal, Journaled, watching
from warsztat.runs.playing import play_case, require_written
from warsztat.student.loader import runtime_of

_PATIENCE = 30  # seconds; the first validated answer also loads a dictionary


def record_checkpoint(module: ModuleType, path: Path, progress: Progress | None = None) -> Checkpoint:
    runtime = runtime_of(module)
    if runtime.settings.mode == "checkpoint":
        raise SettingsError(
            "Checkpointu nie nagrywa się z checkpointu. Wybierz tryb offline, ollama albo openai."
        )
    require_written(module, STAGES[MAIN_STAGE])
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with watching(runtime) as watch:
        # Replies are found again by their whole prompt, so the model is all that has to be the same.
        journal = Journal({"recording": runtime.model().describe()}, kept=runtime.settings.is_live)
        recorder = Recorder(Journaled(runtime.model(), journal))
        recorder.check()
        try:
            play_every_stage(module, recorder, progress)
        except DocAssistError as error:
            raise DocAssistError(f"{error}\n{RESUMING}" if watch.outage else str(error)) from None
    about = recorder.describe()
    checkpoint = Checkpoint(
        source="recorded",
        model=about["model"],
        created_at=now(),
        settings=about["settings"],
        replies=recorder.replies,
    )
    FORMAT.write(path, checkpoint.model_dump())
    journal.discard()
    return checkpoint


def play_every_stage(module: ModuleType, recorder: Recorder, progress: Progress | None = None) -> None:
    """Stops at the first call that brings no reply: a checkpoint with a hole would fail a whole class."""
    runtime = runtime_of(module)
    # The main stage goes first, since a changed prompt is given the first reply stored for its message.
    stages = sorted(STAGES.values(), key=lambda stage: stage.number != MAIN_STAGE)
    plan = [(stage, case) for stage in stages for case in cases_of(stage.number).values()]
    states: dict[int, dict[str, State]] = defaultdict(dict)
    with runtime.using(replace(runtime.environment, model=recorder, library=runtime.library())):
        for done, (stage, case) in enumerate(plan):
            place = f"{stage.name} {case.id}"
            if progress:
                progress(done, len(plan), place)
            result, _ = play_case(module, stage, case, states[stage.number], _PATIENCE)
            if recorder.failures or "crash" in result:
                cause = recorder.failures[0] if recorder.failures else result["answer"]
                raise DocAssistError(f"Nagranie przerwano ({place}). {cause}")
