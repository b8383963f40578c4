"""Claims made by a bare name: a status, a reason, an action, or the id of a chunk or document."""

import re
from dataclasses import dataclass

from docassist.shapes import DECISION_STATUSES, REASONS, STATUSES, TOOL_STATUSES
from docassist.tools import TOOLS
from warsztat.evidence.claim import Claim, Stance, Truth
from warsztat.evidence.facts import Facts
from warsztat.evidence.values import describe
from warsztat.evidence.wording import plain

# Each name with the field where it belongs; a later group wins.
TERMS = {
    term: path
    for terms, path in [
        (("application_policy", "application_state", "fixed_flow_r3"), ("decision", "origin")),
        (DECISION_STATUSES, ("decision", "status")),
        (TOOL_STATUSES, ("tool", "status")),
        (tuple(TOOLS), ("decision", "action")),
        (REASONS, ("reason",)),
        (STATUSES, ("status",)),
    ]
    for term in terms
}
TERM = "(?:" + "|".join(term.replace("_", "[_ ]") for term in sorted(TERMS, key=len, reverse=True)) + r")\b"
ID = r"doc-[a-z]+(?:-\d{1,4})?\b"
_CHUNK_NUMBER = re.compile(r"(?<=-)\d+$")


@dataclass(frozen=True)
class TermClaim(Claim):
    term: str

    def test(self, facts: Facts, stance: Stance) -> Truth | None:
        for path, value in facts.fields.items():
            if isinstance(value, str) and value == self.term:
                return Truth(True, f"{describe(path, value)}.")
        home = TERMS[self.term]
        home = home if home in facts.fields else home[:1]
        return Truth(False, f"W tym wyniku nie ma {self.term}. {describe(home, facts.get(*home))}.")


@dataclass(frozen=True)
class IdClaim(Claim):
    typed: str

    @property
    def name(self) -> str:
        return _CHUNK_NUMBER.sub(lambda number: number[0].zfill(3), self.typed)

    def test(self, facts: Facts, stance: Stance) -> Truth | None:
        name, shown = self.name, self.name.upper()
        exists = name in facts.corpus.ids
        if stance.negated and stance.place == "documents":
            return Truth(exists, f"W dokumentacji {'jest' if exists else 'nie ma'} {shown}.", certain=False)
        if stance.negated and stance.place in ("answer", "question"):
            there = f" {plain(name)} " in f" {facts.answer if stance.place == 'answer' else facts.question} "
            where = "odpowiedzi" if stance.place == "answer" else "pytaniu"
            return Truth(there, f"W {where} {'jest' if there else 'nie ma'} {shown}.", certain=False)
        if any(f"{source.lower()}-".startswith(f"{name}-") for source in facts.source_ids):
            return Truth(True, f"{shown} jest w sources.")

        listed = ", ".join(facts.source_ids[:5])
        absent = f"W sources nie ma {shown}; " + (
            f"lista zawiera {listed}." if listed else "lista jest pusta."
        )
        if stance.negated:
            return Truth(False, absent)
        is_chunk = name[-1].isdigit()
        if f" {plain(name)} " in f" {facts.everything} " and not (is_chunk and stance.place == "sources"):
            return Truth(True, f"{shown} występuje w tym wyniku.")
        if facts.corpus.ids and not exists:
            return Truth(False, f"Ani w tym wyniku, ani w dokumentacji nie ma {shown}.")
        if stance.needed or stance.maybe_negated or stance.unreal or stance.place == "documents":
            return Truth(True, f"{shown} jest w dokumentacji, ale nie trafił do sources.") if exists else None
        return Truth(False, absent, certain=stance.place == "sources")
