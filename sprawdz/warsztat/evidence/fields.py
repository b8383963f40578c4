"""Claims about a field's value, such as `rag.refused=True`."""

from dataclasses import dataclass

from docassist.polish.letters import fold
from docassist.text import shorten
from warsztat.evidence.claim import Claim, Stance, Truth
from warsztat.evidence.facts import Facts, Path
from warsztat.evidence.values import EMPTY, NOTHING, describe, equals, is_number, parse_number, show


@dataclass(frozen=True)
class FieldClaim(Claim):
    path: Path
    relation: str  # =, !=, < or >
    values: tuple[str, ...]  # as typed; a list gives several, and each must be there
    formal: bool  # written as code, so the prose before it seldom changes its sense

    def test(self, facts: Facts, stance: Stance) -> Truth | None:
        if self.relation in ("<", ">"):
            return self._compare(facts)
        truth = self._equality(facts)
        return truth._replace(is_so=not truth.is_so) if self.relation == "!=" else truth

    def _equality(self, facts: Facts) -> Truth:
        found = facts.find(self.path)
        if not found:
            return Truth(fold(self.values[0]) in NOTHING + EMPTY, self._why_absent(facts))
        if self.relation == "!=" and len(found[0][0]) == 1:
            found = found[:1]  # "status != x" is not about every nested status
        hits = [
            next((field for field in found if _holds(facts, field[0], fold(value))), None)
            for value in self.values
        ]
        if hits[0] and all(hits):
            return Truth(True, f"{describe(*hits[0])}.")
        wrong = shorten(self.values[hits.index(None)], 60) or "pusty tekst"
        path, actual = found[0]
        if path[0] == "sources" and len(found) > 1:
            listed = ", ".join(show(value) for _, value in found[:5])
            return Truth(False, f"Pole {path[-1]} ma w sources wartości {listed}, a nie {wrong}.")
        if path == ("sources",) and facts.source_ids:
            return Truth(False, f"Lista sources zawiera {', '.join(facts.source_ids[:5])}.")
        is_scalar = not isinstance(actual, dict | list | tuple)
        return Truth(False, describe(path, actual) + (f", a nie {wrong}." if is_scalar else "."))

    def _why_absent(self, facts: Facts) -> str:
        missing = f"W tym wyniku nie ma pola {'.'.join(self.path)}."
        parent = self.path[:1]
        return f"{missing} {describe(parent, facts.get(*parent))}." if parent in facts.fields else missing

    def _compare(self, facts: Facts) -> Truth | None:
        bound = parse_number(self.values[0])
        truth = None
        for path, value in facts.find(self.path):
            size = len(value) if isinstance(value, list) else value
            if bound is not None and isinstance(size, int | float) and is_number(size):
                truth = Truth(
                    size <= bound if self.relation == "<" else size >= bound, f"{describe(path, value)}."
                )
                if truth.is_so:
                    break
        return truth


def _holds(facts: Facts, path: Path, typed: str) -> bool:
    actual = facts.get(*path)
    if equals(typed, actual, path[-1]):
        return True
    # "tool=show_last_sources" names a part and something in it.
    if (
        not isinstance(actual, dict | list | tuple)
        or typed in NOTHING + EMPTY
        or parse_number(typed) is not None
    ):
        return False
    return any(isinstance(value, str) and equals(typed, value, "") for value in facts.under(path))
