"""Uzgadnia checkpoint pokazowy z bieżącymi promptami i dokumentami; treści odpowiedzi nie zmienia.

Uruchom po zmianie promptu, dokumentów albo wyszukiwania i przeczytaj różnice: czy odpowiedzi nadal pasują?
"""

import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("kod", "sprawdz")]

from docassist import paths
from docassist.files import write_json
from docassist.models.checkpoint import CheckpointModel, read_checkpoint
from docassist.models.recorder import Recorder
from warsztat.loader import load_reference
from warsztat.runs.recording import play_every_stage

recorder = Recorder(CheckpointModel(paths.PILOT_CHECKPOINT))
play_every_stage(load_reference(), recorder)
checkpoint = read_checkpoint(paths.PILOT_CHECKPOINT)
checkpoint.replies = recorder.replies
print(write_json(paths.PILOT_CHECKPOINT, checkpoint.model_dump()))
