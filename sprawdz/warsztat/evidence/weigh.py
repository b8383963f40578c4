"""From the claims of a review to its verdict."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal

from docassist.shapes import Json
from docassist.text import shorten, squeeze
from warsztat.evidence.claim import Claim, Stance
from warsztat.evidence.contrasts import mark_contrasts
from warsztat.evidence.facts import Facts, corpus_of
from warsztat.evidence.fields import FieldClaim
from warsztat.evidence.quotes import QuoteClaim
from warsztat.evidence.scan import Scanner
from warsztat.evidence.stance import read_stances
from warsztat.evidence.wording import has_quotation, tidy

Verdict = Literal["confirmed", "contradicted", "vague"]


@dataclass(frozen=True)
class Finding:
    statement: str  # the student's words
    holds: bool
    explanation: str  # in Polish: what is really there


@dataclass(frozen=True)
class Weighing:
    verdict: Verdict
    findings: tuple[Finding, ...]


def weigh_evidence(
    text: str,
    result: Json,
    others: Mapping[str, Json] = MappingProxyType({}),
    chunks: Mapping[str, str] = MappingProxyType({}),
) -> Weighing:
    """Judge `text` as evidence about `result`.

    `others` holds the run's results by case id, and `chunks` the text of every chunk by its id.
    """
    corpus = corpus_of(chunks)
    facts = Facts(result, corpus)
    own_case = facts.get("case_id")
    cases = {
        case: Facts(other, corpus)
        for case, other in others.items()
        if isinstance(case, str) and other is not result and case != own_case
    }
    scanner = Scanner(tidy(text) if isinstance(text, str) else "", facts)
    claims = list(read_stances(scanner.folded, scanner.claims(), cases))
    findings: dict[Finding, None] = {}
    for claim, stance in mark_contrasts(claims, facts):
        if judged := _judge(claim, stance, facts, cases):
            statement = shorten(squeeze(scanner.text[claim.start : claim.end]), 120)
            findings[Finding(f"brak: {statement}" if stance.negated else statement, *judged)] = None
    if not findings:
        return Weighing("vague", ())
    return Weighing("confirmed" if all(each.holds for each in findings) else "contradicted", tuple(findings))


def _judge(claim: Claim, stance: Stance, facts: Facts, cases: Mapping[str, Facts]) -> tuple[bool, str] | None:
    truth = claim.test(facts, stance)
    if truth and truth.is_so != stance.negated:
        return True, truth.explanation
    for case in stance.cases:
        elsewhere = claim.test(cases[case], stance)
        if elsewhere and elsewhere.is_so != stance.negated:
            return True, f"Przypadek {case}: {elsewhere.explanation}"
    if not truth or not truth.certain or _is_excused(claim, stance, cases):
        return None
    return False, truth.explanation


def _is_excused(claim: Claim, stance: Stance, cases: Mapping[str, Facts]) -> bool:
    """It is not so, but the student may never have said that it is."""
    if stance.unreal or (stance.maybe_negated and not stance.negated and not stance.cited):
        return True
    if isinstance(claim, QuoteClaim):  # an earlier message of the dialogue
        return not stance.negated and any(has_quotation(case.question, claim.text) for case in cases.values())
    return stance.needed and not (
        isinstance(claim, FieldClaim) and claim.formal and claim.path[-1] == "status"
    )
