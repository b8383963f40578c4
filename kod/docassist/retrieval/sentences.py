"""Where a text can be cut without breaking a sentence. A line's end alone says nothing: PDFs and editors wrap lines."""

import re
from collections.abc import Iterator
from itertools import pairwise

from docassist.polish.vocabulary import ABBREVIATION

_ITEM = r"[ \t]*(?:[-*+•●▪\uf0b7]|\d{1,2}[.)]|[a-z]\))\s"
# A line that opens an item, or a heading such as "2.1 Zwrot".
NEW_POINT = re.compile(rf"{_ITEM}|\d{{1,2}}(?:\.\d+)*\.? +[A-ZĆŁŚŹŻ][^\W\d]{{3}}")

_STOP = r"(?<=[.!?…])[\"”»)*]*+"
_NEXT_SENTENCE = re.compile(rf"{_STOP}\s++(?=[„\"(*`]{{0,2}}(\w|§))")
_NEXT_ITEM = re.compile(rf"\n(?={_ITEM})")
# The full stop of "2." or "§ 4." opens an item and ends nothing.
_NUMBERING = re.compile(r"(?:^|\n) *(?:§ ?|Art\. )?(?:\d{1,2}\.)+\Z")
_LOOK_BACK = 16


def sentences(text: str) -> list[str]:
    """Joined, they give the text back. In doubt, two sentences stay together."""
    return _cut(text, _sentence_starts(text))


def items(text: str) -> list[str]:
    """Of a list. In "zgodnie z ust." and "2. Wniosek" on the next line, the number only ends a sentence."""
    breaks = _NEXT_ITEM.finditer(text)
    return _cut(text, (each.end() for each in breaks if not ABBREVIATION.search(_before(text, each))))


def is_finished(text: str) -> bool:
    text = text.rstrip()
    return bool(re.search(f"{_STOP}$", text)) and not ABBREVIATION.search(text[-_LOOK_BACK:])


def _sentence_starts(text: str) -> Iterator[int]:
    for gap in _NEXT_SENTENCE.finditer(text):
        before = _before(text, gap)
        opens = gap[1].isupper() or gap[1] == "§" or ("\n" in gap[0] and NEW_POINT.match(text, gap.end()))
        if opens and not (ABBREVIATION.search(before) or _NUMBERING.search(before)):
            yield gap.end()


def _before(text: str, found: re.Match[str]) -> str:
    return text[max(0, found.start() - _LOOK_BACK) : found.start()].rstrip()


def _cut(text: str, starts: Iterator[int]) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *starts, len(text)])]
