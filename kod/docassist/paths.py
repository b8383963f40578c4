"""The folders of the workbook that this copy of `docassist` belongs to."""

from pathlib import Path

WORKBOOK = Path(__file__).resolve().parents[2]
DATA = WORKBOOK / "dane"
DOCUMENTS = DATA / "dokumenty"
PILOT_CHECKPOINT = DATA / "checkpointy" / "pilotaz.json"
RESULTS = WORKBOOK / "wyniki"
