"""A page ends wherever the paper does. A sentence that runs over is given whole to the page where it starts."""

import re
from dataclasses import dataclass
from itertools import takewhile

from docassist.polish.vocabulary import SHORTENED_UNIT
from docassist.retrieval.sentences import NEW_POINT, is_finished, sentences
from docassist.text import squeeze

_MARGIN_LINES = 4  # at each end of a page
_NEIGHBOURS = 2  # left and right pages often have different headers
_LONGEST_TAIL = 800
_FULL_LINE = 0.85  # of the page's longest
_SHORTEST_WRAPPED = 50


@dataclass
class Page:
    """The lines of its text, and those around them: a running header, a footer, the page's number."""

    top: list[str]
    body: list[str]
    bottom: list[str]


def split_margins(texts: list[str]) -> list[Page]:
    """A margin is what nearby pages repeat, but for numbers. That is a guess, so nothing is dropped for it."""
    pages = [text.splitlines() for text in texts]
    edges = [set(map(_wording, lines[:_MARGIN_LINES] + lines[-_MARGIN_LINES:])) for lines in pages]
    split = []
    for number, lines in enumerate(pages):
        nearby = edges[max(0, number - _NEIGHBOURS) : number] + edges[number + 1 : number + 1 + _NEIGHBOURS]
        repeated = {""}.union(*nearby)
        start = _margin(lines, repeated)
        end = len(lines) - _margin(lines[start:][::-1], repeated)
        split.append(Page(lines[:start], lines[start:end], lines[end:]))
    return split


def finish_sentence(page: Page, following: Page, lines: int) -> None:
    """The rest of it may lie in the first `lines` of the following page."""
    lead = "\n".join(following.body[:lines])
    tail = sentences(lead)[0].rstrip()
    if page.body and is_finished(tail) and len(tail) <= _LONGEST_TAIL and _runs_on(page.body, tail):
        page.body += tail.splitlines()
        following.body[:lines] = lead[len(tail) :].lstrip().splitlines()


def _runs_on(lines: list[str], tail: str) -> bool:
    last, first = lines[-1].rstrip(), tail.lstrip()[0]
    if is_finished(last):
        return first.islower() and bool(SHORTENED_UNIT.search(last))  # "w 2024 r." and "i później"
    if NEW_POINT.match(tail) and not last.endswith("."):
        return False
    # A capital letter may as well start a heading, unless the line before it was cut short by the margin.
    is_full = len(last) >= max(_SHORTEST_WRAPPED, _FULL_LINE * max(map(len, lines)))
    return not first.isupper() or is_full or last.endswith((",", "."))


def _margin(lines: list[str], repeated: set[str]) -> int:
    return len(list(takewhile(lambda line: _wording(line) in repeated, lines[:_MARGIN_LINES])))


def _wording(line: str) -> str:
    return squeeze(re.sub(r"[-–/\d]", "", line))
