"""The course machinery: stage checks, scenarios, submission, views, grading and the `m5` command."""

import sys
from pathlib import Path

# Notebooks put kod/ first. It goes last, or a student's own kod/random.py or kod/ollama.py would stand in for the library.
_CODE = Path(__file__).resolve().parents[2] / "kod"
sys.path.sort(key=lambda place: Path(place).resolve() == _CODE)
