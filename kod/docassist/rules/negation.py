"""The rule for negation: a claim must deny what the matching clause of the evidence denies, and no more."""

from collections.abc import Iterator

from docassist.rules.clauses import Clause, Token, clauses_of, sentences_of
from docassist.rules.violation import Violation, violation
from docassist.text import shorten, squeeze


def flipped_negation(claim: str, evidence: str) -> Iterator[Violation]:
    sources = [clause for clauses in sentences_of(evidence) for clause in clauses]
    for clause in clauses_of(claim):
        if found := _conflict(clause, sources):
            token, source = found
            quote = shorten(squeeze(source.sentence), 200)
            side = (
                "Odpowiedź przeczy temu, co źródła stwierdzają" if token.is_denied else "Źródła temu przeczą"
            )
            before = claim[max(0, token.start - 4) : token.start].lower()
            start = token.start - 4 if before == "nie " else token.start
            yield violation("negation", claim, start, token.end, f"{side}: „{quote}”")


def _conflict(clause: Clause, sources: list[Clause]) -> tuple[Token, Clause] | None:
    shared = [(source, _shared(clause, source)) for source in sources]
    most = max((count for _, count in shared), default=0)
    if most == 0 or clause.is_condition:
        return None
    closest = [source for source, count in shared if count == most]
    conflicts = [_disagreement(clause, source) for source in closest]
    return (conflicts[0], closest[0]) if conflicts[0] and all(conflicts) else None


def _shared(clause: Clause, source: Clause) -> int:
    return sum(
        any(token.word.matches(other.word) for other in source.tokens)
        for token in clause.tokens
        if token.word.is_content
    )


def _disagreement(clause: Clause, source: Clause) -> Token | None:
    if clause.is_denied != source.is_denied:
        return next((t for t in clause.tokens if t.is_verb), clause.tokens[0])
    return None
