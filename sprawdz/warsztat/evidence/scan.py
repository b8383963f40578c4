"""One pass over a review that finds everything checkable in it."""

import re
from bisect import bisect_right

from warsztat.evidence.claim import Claim
from warsztat.evidence.facts import Facts, Path
from warsztat.evidence.names import ID, TERM, IdClaim, TermClaim
from warsztat.evidence.notation import read_field, read_opening, read_path
from warsztat.evidence.phrases import read_phrase
from warsztat.evidence.quotes import FragmentClaim, QuoteClaim, WordClaim, find_fragments, locate
from warsztat.evidence.wording import fold_in_place, plain

_CLOSERS = {'"': '"”', "„": '”"“', "“": '”"“', "”": "”", ",,": "”\"'", "'": "'", "‘": "’'", "‚": "’‘'"}
_CLOSERS |= {"«": "»", "»": "«", "`": "`"}
_START = re.compile(r"(?<!\w)(?:\w|[\"„“”'‘‚«»`]|,,)|[{}„]")
_MAX_QUOTATION = 3000
_MAX_INNER_MARKS = 12
_TERM, _ID = re.compile(TERM), re.compile(ID)
_CODE = re.compile(rf"\W{{0,3}}(?:(?:{TERM}|{ID}|\w+_\w+|none|null|true|false)\W*$|{TERM})")
_WORD = re.compile(r"\w[\w-]{0,40}")
_NAMES_A_WORD = re.compile(r"\b(?:slow[oa]|wyrazu?|fraz[ay]|terminu?|ciagu?) $")
_NAMES_A_TOPIC = re.compile(r"\b(?:o|na temat|dotyczac\w+)(?: (?:stanie|stanu|konfiguracji|statusie))? $")
_OF_PRESENCE = re.compile(
    r"\b(?:brak\w*|nie ma|zawiera\w*|wystepuje|pada)(?: w (?:sources|zrodlach|odpowiedzi))? $"
)
_ABSENT_AFTER = re.compile(r" nie (?:wystepuje|pojawia sie|pada) ")
_LEAD = 40


class Scanner:
    def __init__(self, text: str, facts: Facts) -> None:
        self.text = text
        self.folded = fold_in_place(text)
        self._facts = facts
        self._parents: list[Path] = []  # the path of each open brace of a pasted dict
        self._openings: dict[int, Path] = {}
        self._closers: dict[str, list[int]] = {}
        self._closing_marks: set[int] = set()

    def claims(self) -> list[Claim]:
        found: list[Claim] = []
        position = 0
        while token := _START.search(self.folded, position):
            claim = self._read(token.start(), token[0])
            if claim:
                found.append(claim)
            position = claim.end if claim else token.end()
        return _with_fragments(found, find_fragments(self.folded, self._facts))

    def _read(self, start: int, mark: str) -> Claim | None:
        if mark == "{":
            self._parents.append(self._openings.get(start, self._parent))
        elif mark == "}":
            del self._parents[-1:]
        elif mark in _CLOSERS:
            return None if start in self._closing_marks else self._field(start) or self._quote(start, mark)
        else:
            return (
                self._field(start)
                or self._name(start)
                or read_phrase(self.folded, start)
                or self._word(start)
            )
        return None

    @property
    def _parent(self) -> Path:
        return self._parents[-1] if self._parents else ()

    def _field(self, start: int) -> Claim | None:
        if not (named := read_path(self.folded, start, self._facts)):
            return None
        path, end = (*self._parent[-4:], *named[0]), named[1]
        if self.folded[start] in _CLOSERS and self.folded[end - 1] not in "\"'”“’":
            return None  # a quotation that merely begins with a field's name
        claim = read_field(self.text, self.folded, start, path, end, self._facts)
        if not claim and (brace := read_opening(self.folded, end)) is not None:
            self._openings[brace] = path
        return claim

    def _name(self, start: int) -> Claim | None:
        if term := _TERM.match(self.folded, start):
            return TermClaim(start, term.end(), term[0].replace(" ", "_"))
        if name := _ID.match(self.folded, start):
            return IdClaim(start, name.end(), name[0])
        return None

    def _quote(self, start: int, mark: str) -> Claim | None:
        first = start + len(mark)
        ends = self._ends(first, mark)
        if not ends:
            return None
        inner = self.folded[first : ends[0]]
        is_there = bool(locate(inner, self._facts))
        if self._is_code(first, inner, is_there) or (mark == "`" and not is_there):
            self._closing_marks.add(ends[0])
            return None
        end = ends[0]
        for later in ends[1:] if is_there else []:  # the quoted text may have quotation marks of its own
            if not locate(self.folded[first:later], self._facts):
                break
            end = later
        return QuoteClaim(start, end + 1, self.text[first:end])

    def _ends(self, first: int, mark: str) -> list[int]:
        if mark not in self._closers:
            self._closers[mark] = [found.start() for found in re.finditer(f"[{_CLOSERS[mark]}]", self.folded)]
        nearest = bisect_right(self._closers[mark], first - 1)
        ends = self._closers[mark][nearest : nearest + (_MAX_INNER_MARKS if mark == "„" else 1)]
        return [end for end in ends if end - first <= _MAX_QUOTATION]

    def _is_code(self, first: int, inner: str, is_there: bool) -> bool:
        """Marks around a name or a field claim are only decoration, so the scan goes on inside them."""
        named = read_path(self.folded, first, self._facts)
        if named and named[1] >= first + len(inner):
            return True
        if named and not is_there and read_field(self.text, self.folded, first, *named, self._facts):
            return True
        return bool(_CODE.match(inner)) and not (is_there and " " in inner.strip())

    def _word(self, start: int) -> Claim | None:
        word = _WORD.match(self.folded, start)
        if not word or len(word[0]) < 3:
            return None
        lead, typed = self.folded[max(0, start - _LEAD) : start], self.text[start : word.end()]
        if _NAMES_A_WORD.search(lead) and word[0] not in ("kluczowego", "kluczowe", "nie", "jest"):
            return WordClaim(start, word.end(), typed, literal=True)
        if f" {plain(typed)} " not in f" {self._facts.question} " or word[0].startswith(
            ("zrod", "stan", "tym")
        ):
            return None
        if _OF_PRESENCE.search(lead) or _ABSENT_AFTER.match(self.folded, word.end()):
            return WordClaim(start, word.end(), typed, literal=True)
        return WordClaim(start, word.end(), typed, literal=False) if _NAMES_A_TOPIC.search(lead) else None


def _with_fragments(claims: list[Claim], fragments: list[FragmentClaim]) -> list[Claim]:
    """What stands inside a copied fragment is the document's wording, not the student's claim."""
    kept: list[Claim] = []
    waiting = claims[::-1]
    for fragment in fragments:
        while waiting and waiting[-1].end <= fragment.start:
            kept.append(waiting.pop())
        inside: list[Claim] = []
        while waiting and waiting[-1].start < fragment.end:
            inside.append(waiting.pop())
        is_free = not kept or kept[-1].end <= fragment.start
        if is_free and all(fragment.start <= claim.start and claim.end <= fragment.end for claim in inside):
            kept.append(fragment)
        else:
            kept += inside
    return kept + waiting[::-1]
