"""How an evidence verdict is shown."""

from docassist.shapes import Json
from warsztat.handin.submission import VERDICT_NAMES

VERDICT_TONES = {"confirmed": "ok", "contradicted": "bad", "vague": "warn"}


def verdict_chip(verdict: str) -> Json:
    return {"name": VERDICT_NAMES[verdict], "tone": VERDICT_TONES[verdict]}
