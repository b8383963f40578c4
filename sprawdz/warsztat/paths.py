"""The workbook's folders. Where its runs go, `kod/docassist.toml` tells `docassist.folders`."""

from pathlib import Path

from docassist.folders import FOLDERS

WORKBOOK = Path(__file__).resolve().parents[2]
NOTEBOOKS = WORKBOOK / "notebooks"
DATA = WORKBOOK / "dane"
DOCUMENTS = DATA / "dokumenty"
CHECKPOINTS = DATA / "checkpointy"
PILOT_CHECKPOINT = CHECKPOINTS / "pilotaz.json"
SHIPPED_CLAIMS = DATA / "kalibracja" / "twierdzenia.jsonl"


def default_checkpoint() -> Path:
    return FOLDERS.default_checkpoint() or PILOT_CHECKPOINT
