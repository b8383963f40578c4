"""How an evidence verdict is shown."""

from docassist.shapes import Json
from warsztat.handin.submission import PARTLY_CONFIRMED, VERDICT_NAMES

VERDICT_TONES = {"confirmed": "ok", "contradicted": "bad", "vague": "warn"}


def verdict_chip(verdict: str, kind: str = "") -> Json:
    """`kind` is what the checked part is, and the points go by that."""
    if kind == "beside":
        return {"name": "zgodny z wynikiem" if verdict == "confirmed" else PARTLY_CONFIRMED, "tone": "warn"}
    if (verdict, kind) == ("vague", "confirmed"):
        return {"name": PARTLY_CONFIRMED, "tone": "ok"}
    return {"name": VERDICT_NAMES[verdict], "tone": VERDICT_TONES[verdict]}
