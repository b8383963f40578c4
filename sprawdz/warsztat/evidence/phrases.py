"""Claims in plain Polish about the parts of a result: "sources puste", "narzędzie nie ruszyło"."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from warsztat.evidence.claim import Claim, Stance, Truth
from warsztat.evidence.facts import Facts
from warsztat.evidence.values import describe, is_empty

Test = Callable[[Facts], Truth | None]


@dataclass(frozen=True)
class PhraseClaim(Claim):
    check: Test

    def test(self, facts: Facts, stance: Stance) -> Truth | None:
        return self.check(facts)


def _about(facts: Facts, is_so: bool, *path: str, certain: bool = True) -> Truth:
    return Truth(is_so, f"{describe(path, facts.get(*path))}.", certain)


def _ran(part: str, expected: bool) -> Test:
    return lambda facts: _about(facts, is_empty(facts.get(part)) != expected, part)


def _history_used(expected: bool) -> Test:
    path = ("conversation", "history_used")
    # The selector sees the history even when the resolver does not use it.
    return lambda facts: _about(facts, facts.get(*path) is expected, *path, certain=False)


def _source_count(count: int) -> Test:
    return lambda facts: _about(facts, len(facts.source_ids) == count, "sources")


def _refusal(facts: Facts) -> Truth | None:
    refused = facts.get("rag", "refused")
    if not isinstance(refused, bool) or facts.get("status") != "answered":
        return None
    # A model can refuse in words and still leave the flag unset.
    return _about(facts, refused, "rag", "refused", certain=refused or "nie" not in facts.answer.split())


# "Brak źródeł" is a claim about the list; "brak źródeł o TLS" is not.
_END = (
    r"(?!, ktor)(?= ?(?:$|[^\w\s\"'„`])| (?:i|a|bo|wiec|ani|oraz|ale|gdyz|poniewaz|w wyniku|w stanie|po)\b)"
)
_NONE = r"(?:brak|bez|nie ma|nie bylo|zero)(?: zadn\w+)?"
_RUN = r"(?:uruchom|uruchami|wywol|wykon|uzy|odpal|rusz|wystartow)\w*"
_WAS = r"(?:(?:zostal|byl)\w* |jest |sie )?"
_TOOL = r"(?:narzedzi\w*|tool\w?)"
_SOURCES = r"(?:zrod(?:la|el|lo)|sources)"
_COUNTS = {"jedno": 1, "dwa": 2, "trzy": 3, "cztery": 4} | {str(n): n for n in range(10)}


def _not_run(part: str) -> str:
    return (
        rf"(?:zadn\w+ )?{part} (?:w ogole |wcale |nawet |sie )?nie {_WAS}{_RUN}{_END}"
        rf"|(?:{_NONE}|nie {_WAS}{_RUN}|nie doszlo do)(?: {_RUN})?(?: zadn\w+)? {part}{_END}"
    )


_PHRASES: list[tuple[str, Test]] = [
    (rf"{_not_run(_TOOL)}|przed (?:{_RUN} )?{_TOOL}{_END}", _ran("tool", False)),
    (_not_run(r"rag(?:-?u)?"), _ran("rag", False)),
    (
        rf"{_TOOL} {_WAS}(?:uruchomion|wywolan|wykonan|wykonal|uruchomil)\w*|{_RUN}(?<=[nt]o) {_TOOL}{_END}",
        _ran("tool", True),
    ),
    (
        rf"(?:{_NONE}|nie (?:zwroc|pobra|znal)\w+(?: zadn\w+)?) {_SOURCES}{_END}|pust\w+ (?:list\w "
        rf"|pole )?{_SOURCES}"
        rf"|(?:lista zrodel|zrodla|sources) (?:(?:jest|sa|byl\w) )?pust\w+|w (?:sources"
        rf"|zrodlach) (?:nic nie ma|nie ma nic\w*){_END}",
        _source_count(0),
    ),
    (rf"{_SOURCES} (?:(?:jest|sa) niepust|nie (?:jest|sa) pust|niepust)\w+", _ran("sources", True)),
    (rf"histori\w nie {_WAS}(?:uzy|wykorzyst)\w+|nie (?:uzy|wykorzyst)\w+ historii", _history_used(False)),
    (rf"histori\w {_WAS}(?:uzy|wykorzyst)\w+|(?:uzy|wykorzyst)\w+ histori\w", _history_used(True)),
    (r"odmow(?:a|e|y|il|ila|iono)", _refusal),
]
_COMPILED = [(re.compile(rf"(?:{pattern})\b"), test) for pattern, test in _PHRASES]
_ANY = re.compile("|".join(pattern for pattern, _ in _PHRASES))
_COUNTED = re.compile(rf"(?<![\d.,-])({'|'.join(_COUNTS)}) {_SOURCES}{_END}")


def read_phrase(folded: str, start: int) -> PhraseClaim | None:
    if counted := _COUNTED.match(folded, start):
        return PhraseClaim(start, counted.end(), _source_count(_COUNTS[counted[1]]))
    if _ANY.match(folded, start):
        for pattern, test in _COMPILED:
            if phrase := pattern.match(folded, start):
                return PhraseClaim(start, phrase.end(), test)
    return None
