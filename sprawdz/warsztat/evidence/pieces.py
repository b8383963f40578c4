"""Evidence as data: what a click in the form stores."""

import json
from dataclasses import dataclass
from typing import Any

from docassist.shapes import Json
from docassist.text import shorten, squeeze
from warsztat.evidence.facts import Facts, Finding, describe, plain

MAX_PIECES = 40
_FIELDS = """status reason turn_number validation.status conversation.history_used conversation.standalone_question
    decision.status decision.action decision.origin decision.arguments.* tool.status tool.arguments.*
    rag.refused rag.similarity_threshold""".split()


@dataclass(frozen=True)
class Piece:
    kind: str  # field, chunk, absence (of a chunk from the sources) or quote
    name: str  # the field's path, the chunk's id or the quoted words
    value: Any = None  # a field's

    def __str__(self) -> str:
        name = shorten(squeeze(self.name), 200)
        is_prose = isinstance(self.value, str) and " " in self.value
        value = f"„{shorten(self.value, 200)}”" if is_prose else str(self.value)
        forms = {"field": f"{name}={value}", "absence": f"brak {name} w sources", "quote": f"„{name}”"}
        return forms.get(self.kind, name)

    def check(self, facts: Facts) -> Finding:
        if self.kind == "field":
            path = tuple(self.name.split("."))
            if path not in facts.fields:
                return Finding(str(self), False, f"W tym wyniku nie ma pola {self.name}.")
            actual = facts.get(*path)
            holds = actual == self.value and isinstance(actual, bool) == isinstance(self.value, bool)
            return Finding(str(self), holds, describe(path, actual))
        if self.kind == "quote":
            holds = bool(plain(self.name).strip()) and plain(self.name).strip() in facts.text_in("result")
            return Finding(
                str(self), holds, "Te słowa są w wyniku." if holds else "Tych słów nie ma w wyniku."
            )
        if self.kind == "absence" and self.name not in facts.chunks:
            return Finding(str(self), False, f"W dokumentacji nie ma fragmentu {self.name}.")
        return Finding(
            str(self), (self.name in facts.sources) == (self.kind == "chunk"), facts.listed_sources
        )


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
    facts, pieces = Facts(result, {}), {}
    for name in _FIELDS:
        wanted = tuple(name.split("."))
        paths = [path for path in facts.fields if path[:-1] == wanted[:-1] and wanted[-1] in ("*", path[-1])]
        for path in paths or [wanted[:1]]:
            if path in facts.fields and not isinstance(facts.get(*path), dict | list):
                pieces[path] = Piece("field", ".".join(path), facts.get(*path))
    chunks = [Piece("chunk", chunk_id) for chunk_id in facts.sources]
    return [*pieces.values(), *(chunks or [Piece("field", "sources", [])])]
