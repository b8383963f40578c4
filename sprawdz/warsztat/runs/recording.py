"""Recording a model's replies to every stage's scenarios."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType

from docassist.errors import DocAssistError, SettingsError
from docassist.files import writing
from docassist.models import Model
from docassist.models.checkpoint import Checkpoint
from docassist.models.recorder import Recorder
from warsztat.course.cases import Case, cases_of
from warsztat.course.description import MAIN_STAGE, STAGES
from warsztat.display.progress import Progress
from warsztat.runs.journal import KeptReplies
from warsztat.runs.playing import Player, require_written
from warsztat.runs.runner import Runner, Step
from warsztat.student.loader import runtime_of

_PATIENCE = 30  # seconds; the first validated answer also loads a dictionary


def record_checkpoint(module: ModuleType, path: Path, progress: Progress | None = None) -> Checkpoint:
    runtime, runner = runtime_of(module), Runner()
    if runtime.settings.mode == "checkpoint":
        raise SettingsError(
            "Checkpointu nie nagrywa się z checkpointu. Wybierz tryb offline, ollama albo openai."
        )
    require_written(module, STAGES[MAIN_STAGE])
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with runner.watching(runtime):
        runtime.model().check()
        # Replies are found again by their whole prompt, so the model is all that has to be the same.
        kept = KeptReplies({"recording": runtime.model().describe()}, kept=runtime.settings.is_live)
        checkpoint = record_stages(module, kept.around(runtime.model()), runner, progress).checkpoint()
    checkpoint.save(path)
    kept.discard()
    return checkpoint


def record_stages(
    module: ModuleType, model: Model, runner: Runner, progress: Progress | None = None
) -> Recorder:
    """Stops at the first call that brings no reply: a checkpoint with a hole would fail a whole class."""
    runtime, recorder = runtime_of(module), Recorder(model)

    def play(player: Player, case: Case, place: str) -> None:
        result = player.play(case)
        if recorder.failures or "crash" in result:
            cause = recorder.failures[0] if recorder.failures else result["answer"]
            raise DocAssistError(f"Nagranie przerwano ({place}). {cause}")

    steps = []
    # The main stage goes first, since a changed prompt is given the first reply stored for its message.
    for stage in sorted(STAGES.values(), key=lambda stage: stage.number != MAIN_STAGE):
        player = Player(module, stage, _PATIENCE)
        for case in cases_of(stage.number).values():
            place = f"{stage.name} {case.id}"
            steps.append(Step(place, place, partial(play, player, case, place)))
    with runtime.using(replace(runtime.environment, model=recorder, library=runtime.library())):
        list(runner.run(steps, progress))
    return recorder
