"""The folders of the workbook that this copy of `docassist` belongs to."""

from pathlib import Path

WORKBOOK = Path(__file__).resolve().parents[2]
NOTEBOOKS = WORKBOOK / "notebooks"
DATA = WORKBOOK / "dane"
DOCUMENTS = DATA / "dokumenty"
CHECKPOINTS = DATA / "checkpointy"
PILOT_CHECKPOINT = CHECKPOINTS / "pilotaz.json"
CLASS_CHECKPOINT = CHECKPOINTS / "klasa.json"  # an instructor's recording, if there is one
SHIPPED_CLAIMS = DATA / "kalibracja" / "twierdzenia.jsonl"
RESULTS = WORKBOOK / "wyniki"


def default_checkpoint() -> Path:
    return CLASS_CHECKPOINT if CLASS_CHECKPOINT.is_file() else PILOT_CHECKPOINT
