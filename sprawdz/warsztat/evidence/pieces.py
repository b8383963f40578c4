"""Evidence as data: what a click in the form stores."""

import json
import re
from dataclasses import dataclass
from typing import Any

from docassist.shapes import Json
from docassist.text import shorten, squeeze
from warsztat.evidence.facts import Facts, Finding, plain
from warsztat.evidence.notation import WORD, quoted

MAX_PIECES = 40
_FIELDS = """status reason turn_number validation.status conversation.history_used conversation.standalone_question
    decision.status decision.action decision.origin decision.arguments.* tool.status tool.arguments.*
    rag.refused rag.similarity_threshold""".split()
_LAYERS = """validation.status conversation.history_used conversation.standalone_question
    decision.* decision.arguments.* tool.* tool.arguments.* rag.*""".split()


@dataclass(frozen=True)
class Piece:
    kind: str  # field, chunk, absence (of a chunk from the sources) or quote
    name: str  # the field's path, the chunk's id or the quoted words
    value: Any = None  # a field's

    def __str__(self) -> str:
        name = shorten(squeeze(self.name), 200)
        is_text = isinstance(self.value, str) and not re.fullmatch(WORD, self.value)
        value = quoted(shorten(self.value, 200)) if is_text else str(self.value)
        forms = {"field": f"{name}={value}", "absence": f"brak {name} w sources", "quote": quoted(name)}
        return forms.get(self.kind, name)

    def check(self, facts: Facts) -> Finding | str:
        """A finding, or why there can be none."""
        if self.kind == "field":
            if (path := tuple(self.name.split("."))) not in facts.fields:
                return Finding(str(self), False, f"W tym wyniku nie ma pola {self.name}.")
            actual = facts.fields[path]
            holds = actual == self.value and isinstance(actual, bool) == isinstance(self.value, bool)
            return Finding(str(self), holds, facts.describe(path))
        if self.kind == "quote":
            return self._check_quote(facts)
        if self.kind == "absence" and self.name not in (*facts.chunks, *facts.sources):
            return f"W dokumentacji nie ma fragmentu {self.name}, więc jego brak niczego nie dowodzi."
        listed = f"zawiera {', '.join(facts.sources[:6])}" if facts.sources else "jest pusta"
        holds = (self.name in facts.sources) == (self.kind == "chunk")
        return Finding(str(self), holds, f"Lista sources {listed}.")

    def _check_quote(self, facts: Facts) -> Finding | str:
        words = plain(self.name)
        if words.strip() and (words.rstrip() if self.name.endswith("…") else words) in facts.text:
            return Finding(str(self), True, "Te słowa są w wyniku.")
        if words.strip() in facts.text or re.search(r"…|\.\.\.", self.name):
            return "Cytuj całe słowa i liczby, bez opuszczeń."
        if any(words.strip() in plain(text) for text in facts.chunks.values()):
            return "Te słowa są w dokumentacji, ale nie w tym wyniku. Możesz wskazać brak ich fragmentu w sources."
        return Finding(str(self), False, "Tych słów nie ma w wyniku.")


def read_pieces(stored: str) -> list[Piece]:
    """From the JSON list that a draft keeps. Whatever is not a piece is left out."""
    try:
        rows = json.loads(stored or "[]")
    except (ValueError, RecursionError):
        return []
    return [
        Piece(row["kind"], row["name"], row.get("value"))
        for row in (rows[:MAX_PIECES] if isinstance(rows, list) else [])
        if isinstance(row, dict)
        and row.get("kind") in ("field", "chunk", "absence", "quote")
        and isinstance(row.get("name"), str)
    ]


def offered_pieces(result: Json) -> list[Piece]:
    """The same fields for every result, so that the offer hints at no diagnosis. A part that did not run is None."""
    facts = Facts(result, {})
    chunks = [Piece("chunk", chunk_id) for chunk_id in facts.sources]
    return [*_field_pieces(facts, _FIELDS), *(chunks or [Piece("field", "sources", [])])]


def layer_pieces(result: Json) -> list[Piece]:
    """What each layer of the turn says."""
    return _field_pieces(Facts(result, {}), _LAYERS)


def _field_pieces(facts: Facts, names: list[str]) -> list[Piece]:
    pieces = {}
    for name in names:
        wanted = tuple(name.split("."))
        paths = [path for path in facts.fields if path[:-1] == wanted[:-1] and wanted[-1] in ("*", path[-1])]
        for path in paths or [wanted[:1]]:
            if path in facts.fields and not isinstance(facts.fields[path], dict | list):
                pieces[path] = Piece("field", ".".join(path), facts.fields[path])
    return list(pieces.values())
