"""The sentences, steps, table rows and code blocks of a chunk, and which of them match some words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from docassist.polish.stems import search_terms, term_features
from docassist.rules.claims import split_claims

_REST_OF_ITEM = r"[ \t].*(?:\n+[ \t]+\S.*)*\s*"
_STEPS = re.compile(rf"(?:^[ \t]*\d+[.)]{_REST_OF_ITEM}){{2,}}", re.MULTILINE)
_LIST = re.compile(rf"\s*\n(?:[ \t]*(?:[-*+•]|\d+[.)]){_REST_OF_ITEM})+")
_TABLE = re.compile(r"^(?P<head>\|.*\n\|[-:| ]+\n)(?P<rows>(?:\|.*\n?)+)", re.MULTILINE)


@dataclass(frozen=True, order=True)
class Passage:
    start: int
    text: str
    table_head: str = ""  # a row means little without the names of its columns

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def passages_of(text: str) -> list[Passage]:
    """Numbered steps stay together, and a sentence keeps the code block or the list that it introduces."""
    tables = list(_TABLE.finditer(text))
    found = [
        Passage(table.start("rows") + row.start(), row[0].rstrip(), table["head"])
        for table in tables
        for row in re.finditer(".+", table["rows"])
    ]
    spans = [steps.span() for steps in _STEPS.finditer(text)]
    for claim in split_claims(text):
        listed = _LIST.match(text, claim.end) if claim.text.rstrip("*").endswith(":") else None
        if not any(table.start() <= claim.start < table.end() for table in tables):
            spans.append((claim.start, listed.end() if listed else claim.end))
    reached = 0
    for start, end in sorted(spans):
        if start >= reached:
            found.append(Passage(start, text[start:end].rstrip()))
            reached = end
    return sorted(found) or [Passage(0, text)]


def best_passage(terms: set[str], passages: list[Passage]) -> Passage:
    """A term counts for less, the more passages have it. Of equals, the first wins."""
    held = [terms_in(terms, each.text) for each in passages]
    weights = {term: 1 / count for term in terms if (count := sum(term in each for each in held))}
    points = [sum(weights[term] for term in sorted(each)) for each in held]
    return passages[points.index(max(points))]


def from_passage(first: Passage, passages: list[Passage], room: int) -> list[Passage]:
    """It, and as many of its neighbours as fit in so many characters. Those after it come first."""
    start = min(first.start, passages[-1].end - room)
    return [each for each in passages if each == first or start <= each.start <= each.end <= start + room]


def excerpt(text: str, chosen: Iterable[Passage]) -> str:
    """The passages in the document's order. Neighbours keep what stands between them."""
    shown, last = "", None
    for passage in sorted(set(chosen)):
        between = text[last.end : passage.start] if last else ""
        if last and not re.search(r"[^\W\d]", between):
            shown += between
        elif last and passage.table_head and passage.table_head == last.table_head:
            shown += "\n"
        else:
            shown += f"\n\n{passage.table_head}"
        shown, last = shown + passage.text, passage
    return shown.removeprefix("\n\n")


def terms_in(terms: set[str], text: str) -> set[str]:
    """A term is there if half of its pieces are."""
    pieces = {feature for term in search_terms(text) for feature in term_features(term)}
    return {term for term in terms if 2 * len(pieces.intersection(own := term_features(term))) >= len(own)}
