"""The rule for negation: a claim must deny what the matching clause of the evidence denies, and no more."""

from collections.abc import Iterator

from docassist.rules.clauses import Clause, Token, clauses_of, clauses_of_evidence
from docassist.rules.violation import Violation, violation
from docassist.text import shorten, squeeze

# The share of a clause's words that another must have to be about the same thing.
_SAME_MATTER = 0.6
_SAME_WORDS = 0.7  # more is needed where they share no verb


def flipped_negation(claim: str, evidence: str) -> Iterator[Violation]:
    if not any(clause.has_denial for clause in (*clauses_of(claim), *clauses_of_evidence(evidence))):
        return
    for clause in clauses_of(claim):
        if not clause.is_condition and (found := _conflict(clause, clauses_of_evidence(evidence))):
            token, source = found
            side = "W źródłach nie ma tego przeczenia" if clause.has_denial else "Źródła temu przeczą"
            has_nie = claim[: token.start].lower().endswith("nie ") and token.is_denied
            start = token.start - len("nie ") if has_nie else token.start
            message = f"{side}. Napisano w nich: „{shorten(squeeze(source.sentence), 200)}”"
            yield violation("negation", claim, start, token.end, message)


def _conflict(clause: Clause, sources: tuple[Clause, ...]) -> tuple[Token, Clause] | None:
    """Compare a verb with the same verb where the evidence has it, and otherwise clause with clause."""
    scored = [(_likeness(clause, source), source) for source in sources]
    best = max((score for score, _ in scored), default=0)
    near = [(score, source) for score, source in scored if score > 0 and score >= best * _SAME_MATTER]
    if clause.is_denied and any(source.is_denied for source in _closest(near)):
        return None
    compared = False
    for token in clause.predicates:
        twins = _closest([(score, source) for score, source in near if _twins(token, source)])
        compared = compared or bool(twins)
        if twins and all(_contradicts(token, clause, source) for source in twins):
            return token, twins[0]
    verbs = [token for token in clause.tokens if token.is_verb]
    if compared or not verbs or best < _SAME_WORDS:
        return None
    # A heading asserts nothing, so it can neither agree nor disagree.
    closest = _closest(
        [(score, s) for score, s in near if score >= _SAME_WORDS and (s.has_verb or s.has_denial)]
    )
    if closest and all(_opposed(clause, source) for source in closest):
        return verbs[0], closest[0]
    return None


def _likeness(clause: Clause, source: Clause) -> float:
    """The share of the clause's words that the source has; one elsewhere in its sentence counts for half."""
    words = [token.word for token in clause.tokens if token.word.is_content]
    own = sum(word.matches(source.stock) for word in words)
    return (own + sum(word.matches(source.context) for word in words)) / (2 * len(words)) if own else 0


def _closest(scored: list[tuple[float, Clause]]) -> list[Clause]:
    best = max((score for score, _ in scored), default=0)
    return [source for score, source in scored if score == best]


def _twins(token: Token, source: Clause) -> list[Token]:
    return [other for other in source.predicates if token.word.is_form_of(other.word)]


def _contradicts(token: Token, clause: Clause, source: Clause) -> bool:
    differs = all(twin.is_denied != token.is_denied for twin in _twins(token, source))
    return differs and not (token.is_denied and _excludes(source, clause))


def _opposed(clause: Clause, source: Clause) -> bool:
    if clause.is_denied:
        return not (source.has_denial or _excludes(source, clause))
    return source.is_denied and not (clause.has_denial or clause.is_exclusive or source.is_condition)


def _excludes(source: Clause, clause: Clause) -> bool:
    """The words "tylko administrator" support a denial about anybody else, as in "nie X, tylko Y"."""
    return (source.is_exclusive or clause.is_exclusive) and _likeness(clause, source) < 1
