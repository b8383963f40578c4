"""Uzgadnia checkpoint pokazowy z bieżącymi promptami i dokumentami; treści odpowiedzi nie zmienia.

Uruchom po zmianie promptu, dokumentów albo wyszukiwania i przeczytaj różnice: czy odpowiedzi nadal pasują?
"""

import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("kod", "sprawdz")]

from docassist.errors import DocAssistError
from docassist.models.checkpoint import CheckpointModel
from docassist.runtime import Environment
from docassist.settings import Settings
from warsztat import paths
from warsztat.authoring.consistency import RECORD
from warsztat.evaluation.cases import DEMONSTRATION, read_cases
from warsztat.evaluation.harness import run_case
from warsztat.runs.recording import record_stages
from warsztat.runs.runner import Runner
from warsztat.student.loader import load_reference

try:
    module, pilot = load_reference(), CheckpointModel(paths.PILOT_CHECKPOINT)
    recorder = record_stages(module, pilot, Runner())
    with module.RUNTIME.using(Environment(Settings(validate=True), recorder)):
        for case in read_cases(DEMONSTRATION):
            for planted in sorted({False, bool(case.planted)}):
                run_case(module, case, planted, 1)
    if recorder.failures:
        raise recorder.failures[0]
    pilot.checkpoint.replies = recorder.recording.replies
    print(pilot.checkpoint.save(paths.PILOT_CHECKPOINT))
except DocAssistError as error:
    sys.exit(
        f"Checkpoint pokazowy został bez zmian. {error}\n"
        f"Ten skrypt nie tworzy nowych odpowiedzi. Własny kurs nagraj poleceniem: {RECORD}"
    )
