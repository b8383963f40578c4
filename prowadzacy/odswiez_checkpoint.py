"""Uzgadnia checkpoint pokazowy z bieżącymi promptami i dokumentami; treści odpowiedzi nie zmienia.

Uruchom po zmianie promptu, dokumentów albo wyszukiwania i przeczytaj różnice: czy odpowiedzi nadal pasują?
"""

import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("kod", "sprawdz")]

from docassist.errors import DocAssistError
from docassist.models.checkpoint import FORMAT, CheckpointModel, read_checkpoint
from docassist.models.recorder import Recorder
from docassist.runtime import Environment
from docassist.settings import Settings
from warsztat import paths
from warsztat.authoring.consistency import RECORD
from warsztat.evaluation.cases import DEMONSTRATION, read_cases
from warsztat.evaluation.harness import run_case
from warsztat.runs.recording import play_every_stage
from warsztat.student.loader import load_reference

try:
    recorder = Recorder(CheckpointModel(paths.PILOT_CHECKPOINT))
    module = load_reference()
    play_every_stage(module, recorder)
    with module.RUNTIME.using(Environment(Settings(validate=True), recorder)):
        for case in read_cases(DEMONSTRATION):
            for planted in sorted({False, bool(case.planted)}):
                run_case(module, case, planted, 1)
    if recorder.failures:
        raise recorder.failures[0]
    checkpoint = read_checkpoint(paths.PILOT_CHECKPOINT)
    checkpoint.replies = recorder.replies
    print(FORMAT.write(paths.PILOT_CHECKPOINT, checkpoint.model_dump()))
except DocAssistError as error:
    sys.exit(
        f"Checkpoint pokazowy został bez zmian. {error}\n"
        f"Ten skrypt nie tworzy nowych odpowiedzi. Własny kurs nagraj poleceniem: {RECORD}"
    )
