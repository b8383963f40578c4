"""The scenario cases of each stage, from dane/scenariusze.toml."""

import tomllib
from dataclasses import dataclass, field
from functools import cache

from docassist import paths
from docassist.files import read_text
from docassist.shapes import Json
from docassist.text import fold

CASES_FILE = paths.DATA / "scenariusze.toml"


@dataclass(frozen=True)
class Case:
    id: str
    message: str
    conversation: str | None = None  # cases that name the same one share a state
    commands: list[str] = field(default_factory=list)  # typed before the message
    options: Json = field(default_factory=dict)
    focus: list[str] = field(default_factory=list)
    look_at: str = ""

    def missed_by(self, evidence: str) -> bool:
        """True evidence can still be beside the point of its case."""
        return bool(self.focus) and not any(fold(word) in fold(evidence) for word in self.focus)


@cache
def cases_of(stage: int) -> dict[str, Case]:
    return {row["id"]: Case(**row) for row in tomllib.loads(read_text(CASES_FILE)).get(f"r{stage}", [])}
