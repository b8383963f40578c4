"""The rules for actions and adjectives: each needs a word of its family in the evidence."""

from collections.abc import Iterator
from functools import lru_cache

from docassist.polish.vocabulary import COPULAS, UNIVERSALS, VAGUE_ADJECTIVES
from docassist.polish.words import NOUNS, PARTICIPLES, Stock, stock_of
from docassist.rules.clauses import Clause, Token, clauses_of, clauses_of_evidence
from docassist.rules.numbers import numbers_in
from docassist.rules.violation import Violation, violation

_SUPPOSING = frozenset({"jeśli", "jeżeli", "gdy", "kiedy", "gdyby"})
_MESSAGES = {
    "action": "Źródła nie mówią o czynności „{}”. Nazwij ją tak jak źródła albo ją pomiń.",
    "adjective": "W źródłach nie ma określenia „{}”. Użyj słów ze źródeł albo je pomiń.",
}


def unsupported_words(claim: str, evidence: str) -> Iterator[Violation]:
    known = _stock(evidence)
    found = [
        (rule, clause, index)
        for clause in clauses_of(claim)
        for index, token in enumerate(clause.tokens)
        if (rule := _rule_for(clause, index))
        and not (token.word.matches(known) or numbers_in(token.text))
        and not (token.is_verb and _reads_a_table(clause, evidence))
    ]
    if len(found) == 1 and _is_slight(*found[0][1:]):
        return
    for rule, clause, index in found:
        token = clause.tokens[index]
        message = _MESSAGES[rule].format(claim[token.start : token.end])
        yield violation(rule, claim, token.start, token.end, message)


def generalisations(claim: str, evidence: str) -> Iterator[Violation]:
    """The words by which a claim allows no exception, where the evidence has none of their kind."""
    unsaid = _unsaid_universals(evidence)
    for token in (token for clause in clauses_of(claim) for token in clause.tokens):
        if token.word.lemmas & unsaid:
            message = f"Źródła nie mówią, że jest tak bez wyjątku („{claim[token.start : token.end]}”). Nie uogólniaj."
            yield violation("adjective", claim, token.start, token.end, message)


@lru_cache(maxsize=128)
def _unsaid_universals(evidence: str) -> set[str]:
    tokens = (token for clause in clauses_of_evidence(evidence) for token in clause.tokens)
    said = {lemma for token in tokens for lemma in token.word.lemmas}
    return {lemma for group in UNIVERSALS if group.isdisjoint(said) for lemma in group}


def _is_slight(clause: Clause, index: int) -> bool:
    """A paraphrase often adds one such word ("wybrany tryb", "duży plik"), so it is left to the judge."""
    token = clause.tokens[index]
    is_supposed = any(each.word.lemmas & _SUPPOSING for each in clause.tokens[:2])
    if token.is_verb and (is_supposed or "pcon" in token.word.parts):
        return True  # "jeśli wybierzesz…" and "posługując się…" only set the scene
    before = {lemma for each in clause.tokens[max(index - 3, 0) : index] for lemma in each.word.lemmas}
    # "Plik, który jest wybrany" says no more than "wybrany plik".
    is_the_point = token.is_verb or (bool(before & COPULAS) and "który" not in before)
    return not is_the_point and bool(token.word.parts & PARTICIPLES or token.word.lemmas & VAGUE_ADJECTIVES)


@lru_cache(maxsize=128)
def _stock(evidence: str) -> Stock:
    return stock_of(token.word for clause in clauses_of_evidence(evidence) for token in clause.tokens)


def _rule_for(clause: Clause, index: int) -> str | None:
    token = clause.tokens[index]
    parts = token.word.parts
    if token.is_code or not token.word.is_content:
        return None
    if token.is_verb:
        return "action"
    before, after = clause.tokens[max(index - 1, 0) : index], clause.tokens[index + 1 : index + 2]
    if not _is_noun(after):
        if parts & NOUNS:
            return None  # "zmienna" and "dane" are nouns, unless they describe one
        if _is_noun(before) and _extends_noun(token, after):
            return None
    return "adjective" if "adj" in parts else "action" if parts & PARTICIPLES and not parts & NOUNS else None


def _is_noun(tokens: tuple[Token, ...]) -> bool:
    return any("subst" in t.word.parts and not (t.word.is_function or t.is_verb) for t in tokens)


def _extends_noun(token: Token, after: tuple[Token, ...]) -> bool:
    """After its noun, a word may only complete a term ("okno czasowe") or link ("plik umieszczony w…")."""
    if "ppas" in token.word.parts:
        return any("prep" in following.word.parts for following in after)
    return any(lemma.endswith(("owy", "yjny")) for lemma in token.word.lemmas)


def _reads_a_table(clause: Clause, evidence: str) -> bool:
    """A row of figures has no verb, so a sentence that reports it must bring its own."""
    figures = {token.text for token in clause.tokens if token.text.isdigit()}
    return any(
        row.sentence.startswith("|") and figures & {token.text for token in row.tokens} and not row.has_verb
        for row in clauses_of_evidence(evidence)
    )
