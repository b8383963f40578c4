"""Reads from the words around each claim whether it is denied, wished for or said of another case."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import cast

from warsztat.evidence import cues
from warsztat.evidence.claim import Claim, Place, Stance
from warsztat.evidence.fields import FieldClaim
from warsztat.evidence.names import IdClaim
from warsztat.evidence.phrases import PhraseClaim
from warsztat.evidence.quotes import QuoteClaim, WordClaim

_SLOT = "\0"
_REACH = 120  # characters of context on each side; the limit keeps a long clause linear
_DECORATION = re.compile(r"[\0\"'„”“‘’`*\[\]{}]")
_JOINT = re.compile(r" (?:i|oraz|ani) ")


def read_stances(folded: str, claims: list[Claim], cases: Collection[str]) -> Iterator[tuple[Claim, Stance]]:
    """`cases` are the ids of the other results of the run."""
    skeleton, groups = _skeleton(folded, claims)
    waiting = iter(groups)
    parts = cues.CLAUSE_BREAK.split(skeleton)
    context = _Context(cases)
    for separator, clause in zip([".", *parts[1::2]], parts[::2], strict=True):
        gaps = re.sub(r"\s+", " ", cues.AS_EXPECTED.sub("", clause)).split(_SLOT)
        if not context.open_clause(separator.strip(" "), gaps):
            continue
        for before, after in pairwise(gaps):
            group = next(waiting)
            stance = context.read(group[0], before[-_REACH:], after[:_REACH])
            yield from ((claim, stance) for claim in group)
        context.close_clause(gaps)


def _skeleton(folded: str, claims: list[Claim]) -> tuple[str, list[list[Claim]]]:
    """The prose with a slot for each claim. "DOC-A ani DOC-B" shares one, and so one stance."""
    gaps: list[str] = []
    groups: list[list[Claim]] = []
    position = 0
    for claim in claims:
        gap = folded[position : claim.start]
        if (
            groups
            and isinstance(claim, IdClaim)
            and isinstance(groups[-1][0], IdClaim)
            and _JOINT.fullmatch(gap)
        ):
            groups[-1].append(claim)
        else:
            gaps.append(gap)
            groups.append([claim])
        position = claim.end
    return _SLOT.join(_DECORATION.sub("", gap) for gap in [*gaps, folded[position:]]), groups


def _place(before: str, after: str) -> Place | None:
    """A place after a preposition beats the subject: "brak odpowiedzi w źródłach" is about the sources."""
    for text in (before, after):
        for found in cues.PLACE.finditer(text):
            if cues.PREPOSITION.search(text[: found.start()]):
                return cast(Place, found.lastgroup)
    subjects = [found.lastgroup for found in cues.PLACE.finditer(before)]
    return cast(Place, subjects[-1]) if subjects else None


def _names_a_source(claim: Claim) -> bool:
    if isinstance(claim, FieldClaim):
        return claim.path[-1] in ("chunk_id", "document_id")
    return isinstance(claim, IdClaim)


class _Context:
    """What one clause hands on to the next."""

    def __init__(self, cases: Collection[str]) -> None:
        self._all_cases = cases
        self._last = Stance()  # of the latest claim
        self._last_claim: Claim | None = None
        self._heading = ""  # a clause without claims that introduces the next: "w źródłach: ..."
        self._clause = 0
        self._separator = "."
        self._continues = False
        self._cases: tuple[str, ...] = ()
        self._cases_in_use = False
        self._inside: str | None = None

    def open_clause(self, separator: str, gaps: list[str]) -> bool:
        """False for a clause with nothing in it."""
        lead = gaps[0].strip()
        self._clause += 1
        if separator in cues.SENTENCE_BREAKS:
            self._cases, self._inside, self._last, self._last_claim = (), None, Stance(), None
            self._heading = self._heading if separator == "\n" and self._separator == ":" else ""
        self._separator = separator
        if not lead and len(gaps) == 1:
            if separator == ")":
                self._cases, self._last = (), Stance()
            return False
        self._continues = not lead and (separator in cues.LIST_BREAKS or separator == "\n")
        if not (self._continues or lead in ("ze", "to")):
            self._heading, self._inside = "", None
        stays = self._cases_in_use and separator in cues.LIST_BREAKS
        if not (stays or cues.RELATIVE.match(lead) or (self._continues and separator in (":", "("))):
            self._cases = ()
        if named := self._named_cases(" ".join(gaps)):
            self._cases, self._cases_in_use = named, False
        elif cues.HERE.search(lead):
            self._cases = ()
        return True

    def close_clause(self, gaps: list[str]) -> None:
        self._heading = gaps[0][-_REACH:] if len(gaps) == 1 else ""
        if len(gaps) == 1:
            self._last, self._last_claim = Stance(), None
        self._cases_in_use = len(gaps) > 1 and not self._named_cases(gaps[-1])

    def _named_cases(self, clause: str) -> tuple[str, ...]:
        names = cues.CASE_NAME.findall(clause) + [f"tura_{n}" for n in cues.NUMBERED_TURN.findall(clause)]
        named = tuple(case for case in self._all_cases if case in names)
        return tuple(self._all_cases) if not named and cues.SOME_OTHER_CASE.search(clause) else named

    def read(self, claim: Claim, before: str, after: str) -> Stance:
        listed = self._continues and not self._heading
        lead = f"{self._heading}{self._separator}{before}" if self._heading else before
        negated = self._is_negated(claim, before, after)
        is_chunk = isinstance(claim, IdClaim) and not negated
        place = _place(lead, after) or (self._last.place if listed else None)
        if is_chunk and (cues.AS_LOCATION.search(before) or (not place and cues.CITING.search(after))):
            place = "documents"
        needed = cues.NEEDED.search(lead) and not negated and not cues.IN_SOURCES.search(f"{before} {after}")
        stance = Stance(
            clause=self._clause,
            negated=negated,
            maybe_negated=self._may_be_negated(claim, lead, after, listed),
            unreal=self._is_unreal(lead, before, after, listed),
            cases=self._cases,
            place=place,
            inside=self._inside,
            cited=bool(cues.CITING.search(lead)),
            verbatim=bool(cues.VERBATIM.search(lead)),
            in_prose=bool(lead.strip()),
            needed=bool(needed) or (listed and self._last.needed),
        )
        if isinstance(claim, IdClaim) and not negated:
            self._inside = claim.name
        self._last, self._last_claim = stance, claim
        self._heading, self._separator, self._continues = "", "", False
        return stance

    def _may_be_negated(self, claim: Claim, lead: str, after: str, listed: bool) -> bool:
        if _names_a_source(claim):
            if after.startswith((" w sources", " w zrod", " jest w sources", " jest w zrod")):
                after = ""  # the rest of the clause is about something else
            if cues.ANY_NEGATION.search(after) or cues.MISSED.search(f"{lead} {after}"):
                return True
        elif isinstance(claim, FieldClaim) and claim.formal:
            return False
        if listed and type(claim) is type(self._last_claim):
            return self._last.negated or self._last.maybe_negated
        return bool(cues.ANY_NEGATION.search(lead))

    def _is_negated(self, claim: Claim, before: str, after: str) -> bool:
        if self._separator == "ani" and not before.strip():
            return self._last.negated and not isinstance(claim, PhraseClaim)
        if isinstance(claim, FieldClaim) and not _names_a_source(claim):
            return bool(cues.NEGATION_ADJACENT.search(before))
        if self._separator == ":" and self._heading.strip().endswith(("brak", "brakuje", "nie ma")):
            return isinstance(claim, IdClaim | QuoteClaim | WordClaim)
        if cues.NEGATION_BEFORE.search(before):
            # "Brak informacji o DOC-X" and "nie ma w DOC-X" deny something else.
            return isinstance(claim, WordClaim | QuoteClaim) or not before.endswith((" o ", " temat "))
        return bool(cues.NEGATION_AFTER.match(after)) and not cues.AS_LOCATION.search(before)

    def _is_unreal(self, lead: str, before: str, after: str, listed: bool) -> bool:
        if cues.UNREAL_BEFORE.search(lead) or cues.UNREAL_AFTER.match(after):
            return True
        same_clause = not self._separator
        return self._last.unreal and (listed or same_clause) and not cues.BACK_TO_FACTS.search(before)
