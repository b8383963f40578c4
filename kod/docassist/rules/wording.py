"""The rules for actions and adjectives: each needs a word of its family in the evidence."""

from collections.abc import Iterator, Sequence

from docassist.rules.clauses import Clause, Token, clauses_of, sentences_of
from docassist.rules.numbers import numbers_in
from docassist.rules.violation import Violation, violation
from docassist.rules.words import NOUNS, PARTICIPLES

_MESSAGES = {
    "action": "Źródła nie mówią o czynności „{}”. Nazwij ją tak jak źródła albo ją pomiń.",
    "adjective": "W źródłach nie ma określenia „{}”. Użyj słów ze źródeł albo je pomiń.",
}


def unsupported_words(claim: str, evidence: str) -> Iterator[Violation]:
    known = {
        token.word for clauses in sentences_of(evidence) for clause in clauses for token in clause.tokens
    }
    for clause in clauses_of(claim):
        for index, token in enumerate(clause.tokens):
            rule = _rule_for(clause, index)
            if rule and not any(map(token.word.matches, known)) and not numbers_in(token.text):
                message = _MESSAGES[rule].format(claim[token.start : token.end])
                yield violation(rule, claim, token.start, token.end, message)


def _rule_for(clause: Clause, index: int) -> str | None:
    token = clause.tokens[index]
    parts = token.word.parts
    if token.is_code or not token.word.is_content:
        return None
    if token.is_verb:
        return "action"
    if parts & NOUNS and not _has_noun(clause.tokens[index + 1 : index + 2]):
        return None  # "zmienna" and "dane" are nouns, unless they describe one
    if "adj" in parts:
        return "adjective"
    return "action" if parts & PARTICIPLES and not parts & NOUNS else None


def _has_noun(tokens: Sequence[Token]) -> bool:
    return any("subst" in token.word.parts and not token.word.is_function for token in tokens)
