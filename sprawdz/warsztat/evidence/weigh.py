"""From a review's evidence to its verdict."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Literal

from docassist.polish.letters import composed
from docassist.shapes import Json
from docassist.text import squeeze
from warsztat.evidence.facts import Facts, Finding
from warsztat.evidence.fields import check_field
from warsztat.evidence.notation import DECORATION, FORM, SPAN, split
from warsztat.evidence.pieces import Piece

Verdict = Literal["confirmed", "contradicted", "vague"]

_ENDINGS = (("status",), ("reason",), ("decision", "action"))  # the handbook gives these by value alone


@dataclass(frozen=True)
class Weighing:
    verdict: Verdict
    findings: tuple[Finding, ...]  # what was checked
    unchecked: tuple[str, ...] = ()  # the student's other words
    hints: tuple[str, ...] = field(default=(), compare=False)  # why something like notation was left unread


def weigh_evidence(
    text: str,
    result: Json,
    chunks: Mapping[str, str] = MappingProxyType({}),
    pieces: Sequence[Piece] = (),
) -> Weighing:
    """Judge typed `text` and clicked `pieces` as evidence about `result`. `chunks` has the documents' texts by id."""
    facts = Facts(result, chunks)
    said = [piece.check(facts) for piece in pieces]
    unread = [str(piece) for piece, each in zip(pieces, said, strict=True) if isinstance(each, str)]

    def take(words: str, outcome: Finding | str) -> str:
        said.append(outcome)
        return "…" if isinstance(outcome, Finding) else words

    for item in split(composed(text) if isinstance(text, str) else "", ";"):
        # A comma or a line break parts a list of notation, but not "Brakuje DOC-A-001, DOC-A-002".
        parts = split(item, ",.|\n")
        outcomes = [_check_whole(part, facts) for part in parts]
        if all(outcomes):
            rest = ", ".join(map(take, parts, outcomes))
        else:
            rest = SPAN.sub(lambda span: take(span[0], _check_among_words(span, facts)), item)
        if rest.strip(DECORATION + "…,.|()"):
            unread.append(squeeze(rest).strip("…, "))
    findings = tuple(dict.fromkeys(each for each in said if isinstance(each, Finding)))
    hints = tuple(dict.fromkeys(each for each in said if each and isinstance(each, str)))
    verdict: Verdict = "confirmed" if findings and not unread else "vague"
    if not all(finding.holds for finding in findings):
        verdict = "contradicted"
    return Weighing(verdict, findings, tuple(dict.fromkeys(unread)), hints)


def _check_whole(part: str, facts: Facts) -> Finding | str:
    """An empty text if the part is not notation."""
    if not (form := FORM.fullmatch(part.strip(DECORATION))):
        return ""
    if form["name"]:
        return check_field(form["name"], form["value"], facts)
    if form["quote"]:
        outcome = Piece("quote", form["quote"][1:-1]).check(facts)
        if isinstance(outcome, Finding) and not outcome.holds and "=" in part:  # perhaps notation in marks
            inner = FORM.fullmatch(form["quote"][1:-1])
            return _check_whole(inner[0], facts) if inner else "Zapis pole=wartość podaj bez cudzysłowu."
        return outcome
    if form["code"]:
        paths = [path for path in _ENDINGS if facts.fields.get(path) == form["code"].lower()]
        return check_field(".".join(paths[0]), form["code"], facts) if paths else ""
    return Piece("chunk" if form["chunk"] else "absence", (form["chunk"] or form["absence"]).upper()).check(
        facts
    )


def _check_among_words(span: re.Match[str], facts: Facts) -> Finding | str:
    return check_field(span["name"], span["value"], facts) if span["name"] else ""
