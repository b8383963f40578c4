"""Cutting a sentence into clauses, and marking which of its words are denied."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from docassist.polish.letters import composed
from docassist.polish.vocabulary import (
    AUXILIARIES,
    CLAUSE_OPENERS,
    CONDITIONS,
    COPULAS,
    DENIALS,
    RESTRICTIONS,
)
from docassist.polish.words import FINITE, NOUNS, PARTICIPLES, VERBS, Stock, Word, describe, stock_of
from docassist.rules.claims import split_claims
from docassist.rules.identifiers import find_identifiers
from docassist.rules.markup import blank, code_in, without_labels

_QUALITIES = PARTICIPLES | {"adj"}
_CONDITIONAL = re.compile(r"(?:^|ł[aoy]?|li)by$")
_LONGEST_CLAUSE = 200  # words; each piece is compared with the whole clause that it might continue
_TOKEN = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+|[,;:()|–—]")
# A "nie" that denies nothing: "nie tylko", and limits such as "nie więcej niż", "nie może przekroczyć".
_NO_DENIAL = re.compile(
    r"\bnie(?= (?:tylko|(?:(?:mo[zż]\w+|powin\w+) )?(?:(?:by[cć]|mie[cć]|trwa[cć]) )?"
    r"(?:przekr[oa]cz|\w+(?:ej|sz[yae]) (?:ni[zż]|od)\b)))|^\W*nie(?=[,.!]| [–—-])",
    re.IGNORECASE,
)


class Token(NamedTuple):
    text: str
    start: int
    end: int
    word: Word
    is_code: bool = False
    is_verb: bool = False
    is_denied: bool = False


@dataclass(frozen=True)
class Clause:
    tokens: tuple[Token, ...]
    sentence: str

    @cached_property
    def context(self) -> Stock:
        """The words of the whole sentence."""
        return stock_of(clause.stock for clause in clauses_of(self.sentence))

    @cached_property
    def stock(self) -> Stock:
        return stock_of(token.word for token in self.tokens)

    @cached_property
    def predicates(self) -> list[Token]:
        """The words that can be denied. "Być" and "móc" are too common to tell one clause from another."""
        return [
            token
            for token in self.tokens
            if (token.is_verb or token.is_denied or token.word.parts <= _QUALITIES)
            and token.word.parts
            and not (token.is_code or token.word.is_function or token.word.lemmas & AUXILIARIES)
        ]

    @property
    def has_verb(self) -> bool:
        return any(token.is_verb for token in self.tokens)

    @property
    def is_denied(self) -> bool:
        return any(token.is_denied and token.is_verb for token in self.tokens)

    @property
    def has_denial(self) -> bool:
        return any(token.is_denied for token in self.tokens)

    @property
    def is_condition(self) -> bool:
        return any(token.word.lemmas & CONDITIONS for token in self.tokens[:2])

    @property
    def is_exclusive(self) -> bool:
        return any(token.word.lemmas & RESTRICTIONS for token in self.tokens)


@lru_cache(maxsize=128)
def clauses_of_evidence(evidence: str) -> tuple[Clause, ...]:
    """Cached, because all claims of an answer share their evidence."""
    return tuple(clause for claim in split_claims(evidence) for clause in clauses_of(claim.text))


@lru_cache(maxsize=1024)
def clauses_of(sentence: str) -> tuple[Clause, ...]:
    groups: list[list[Token]] = []
    for piece in _pieces(sentence):
        if groups and len(groups[-1]) < _LONGEST_CLAUSE and _continues(groups[-1], piece):
            groups[-1] += piece
        else:
            groups.append(piece)
    return tuple(Clause(tuple(_mark_denied(group)), sentence) for group in groups)


def _continues(clause: list[Token], piece: list[Token]) -> bool:
    if any("który" in token.word.lemmas for token in piece[:2]):
        # "Nie ma pliku, który…" denies the rest as well, and so does "nie…, który by…".
        conditional = any(_CONDITIONAL.search(token.text) for token in piece)
        if _denies_existence(clause) or conditional:
            return True
    if not any(token.is_verb for token in clause):
        return True
    # A piece with no verb is the next item of a list: "PDF, DOCX i TXT".
    return not (piece[0].text in CLAUSE_OPENERS or any(token.is_verb for token in piece))


def _denies_existence(tokens: list[Token]) -> bool:
    words = [token.text for token in tokens]
    return words[0] in ("brak", "brakuje") or words[:2] in (["nie", "ma"], ["nie", "istnieje"])


def _pieces(sentence: str) -> Iterator[list[Token]]:
    text = without_labels(sentence)
    code = [*(match.span() for match in code_in(text)), *find_identifiers(text)]
    prose = blank(text, code)
    text = blank(text, (match.span() for match in _NO_DENIAL.finditer(text)))
    may_lack_marks = not re.search("[ąćęłńóśźż]", text)
    piece: list[Token] = []
    for match in _TOKEN.finditer(text):
        spelling = composed(match[0].lower())
        is_code = prose[match.start()] == " "
        is_word = spelling[0].isalnum()
        if piece and not is_code and (not is_word or spelling in ("i", "oraz", "a")):
            yield _mark_verbs(piece)
            piece = []
        if is_word:
            piece.append(
                Token(
                    spelling,
                    match.start(),
                    match.end(),
                    describe(spelling, may_lack_marks and not is_code),
                    is_code,
                )
            )
    if piece:
        yield _mark_verbs(piece)


def _mark_verbs(piece: list[Token]) -> list[Token]:
    """A word that may be a noun too ("kopie", "działa") is a verb after "nie", or if no other word is."""
    possible = [
        i
        for i, token in enumerate(piece)
        if token.word.parts & VERBS
        and not (token.is_code or token.word.is_function)
        and not (i and "prep" in piece[i - 1].word.parts and token.word.parts & NOUNS)
    ]
    verbs = [i for i in possible if piece[i].word.parts <= VERBS or (i and piece[i - 1].text == "nie")]
    verbs = verbs or [i for i in possible if piece[i].word.parts & FINITE][-1:]
    return [token._replace(is_verb=True) if i in verbs else token for i, token in enumerate(piece)]


def _mark_denied(tokens: list[Token]) -> Iterator[Token]:
    """A denial reaches the verbs and qualities after it: "nie można cofnąć", "nie jest wymagana"."""
    denied = after_denial = False
    linked = _denies_existence(tokens)  # whether a quality would be the clause's point
    for index, token in enumerate(tokens):
        word = token.word
        if token.is_code:
            yield token
        elif word.lemmas & DENIALS:
            denied = not denied
            yield token._replace(is_verb=True, is_denied=denied, word=replace(word, is_scaffolding=True))
        else:
            denied = denied or token.text == "nie"
            reached = denied and (token.is_verb or after_denial or (linked and bool(word.parts & _QUALITIES)))
            without = index > 0 and tokens[index - 1].text == "bez" and bool(word.parts & NOUNS)
            is_denied = (reached or without) != word.has_nie
            yield token._replace(is_denied=True) if is_denied else token
        after_denial = token.text == "nie" or bool(word.lemmas & DENIALS)
        is_link = bool(word.lemmas & COPULAS)
        # In "nie jest wyrównany do pełnej godziny" the denial ends at "do".
        linked = is_link or (
            linked and not ("prep" in word.parts and tokens[index - 1].word.parts & _QUALITIES)
        )
