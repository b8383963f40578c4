"""Cutting an answer into claims, each with its place in the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from docassist.polish.vocabulary import ABBREVIATION, SHORTENED_UNIT
from docassist.rules.markup import CODE_BLOCK, SOURCE_IDS, Span, blank, code_in, list_markers, source_ids
from docassist.rules.silence import missing_topic

_STOP = re.compile(r"[.!?…]+[\"”»)*]*(?=\s+(\S))")
_LINE_BREAK = re.compile(r"\n(?![ \t]*[a-ząćęłńóśźż])|\n(?<=[\n.;:|]\n)")
_TURN = re.compile(r";|, (?=(?:ale|lecz|jednak|natomiast|więc|dlatego|a|choć|chociaż) )| [–—] ")
_MOST_TURNS = 8  # each is tried on the whole sentence, and a line of dashes has thousands
_SOURCES_LABEL = re.compile(r"\W*(?:źródł[oa]|zrodl[oa]|odpowiedź)?\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Claim:
    text: str
    start: int
    end: int


def split_claims(answer: str) -> list[Claim]:
    """The sentences and list items of an answer. A code block stays with the sentence before it."""
    code = [match.span() for match in code_in(answer) if not SOURCE_IDS.fullmatch(match[0])]
    # With code hidden behind a plain word and labels blanked, only the prose can end a sentence.
    prose = blank(answer, code, "X")
    markers = list_markers(prose)
    prose = blank(prose, [*markers, *source_ids(prose)])
    cuts = {*_sentence_ends(prose), *(match.end() for match in _LINE_BREAK.finditer(prose))}
    for block in CODE_BLOCK.finditer(answer):
        lead = len(prose[: block.start()].rstrip())
        cuts -= set(range(lead, block.start() + 1))
        if answer[block.end() :].lstrip()[:1].isupper():
            cuts.add(block.end())
    cuts |= {start for start, _ in markers}
    claims = []
    for sentence in pairwise(sorted({0, *cuts, len(answer)})):
        for left, right in _parts(prose, sentence):
            piece = prose[left:right]
            if not _SOURCES_LABEL.fullmatch(piece):
                # "… na porcie 8470 [DOC-A-001]." ends at the number.
                start, end = right - len(piece.lstrip()), left + len(_trimmed(piece))
                claims.append(Claim(answer[start:end], start, end))
    return claims


def _trimmed(piece: str) -> str:
    piece = piece.rstrip()
    return piece[:-1].rstrip() if piece.endswith("   .") else piece


def _sentence_ends(prose: str) -> Iterator[int]:
    for stop in _STOP.finditer(prose):
        before = prose[max(0, stop.start() - 12) : stop.end()]
        continues = not stop[1].isupper() and SHORTENED_UNIT.search(before)
        if not (continues or stop[1].islower() or ABBREVIATION.search(before)):
            yield stop.end()


def _parts(prose: str, sentence: Span) -> list[Span]:
    """In "dokumentacja nie podaje X, ale Y" the Y is a claim of its own, or no rule would see it."""
    start, end = sentence
    for turn in islice(_TURN.finditer(prose, start, end), _MOST_TURNS):
        halves = [(start, turn.start()), (turn.end(), end)]
        if any(missing_topic(prose[left:right]) is not None for left, right in halves):
            return halves
    return [sentence]
