"""Cutting a sentence into clauses, and marking which of its words are denied."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from docassist.rules.claims import split_claims
from docassist.rules.identifiers import find_identifiers
from docassist.rules.markup import blank, code_in, without_labels
from docassist.rules.vocabulary import CLAUSE_OPENERS, CONDITIONS, DENIALS
from docassist.rules.words import FINITE, NOUNS, PARTICIPLES, VERBS, Word, describe

_TOKEN = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+|[,;:()|–—]")
# A "nie" that denies nothing: "nie tylko", and limits such as "nie więcej niż", "nie może przekroczyć".
_NO_DENIAL = re.compile(
    r"\bnie(?= (?:tylko|(?:(?:mo[zż]\w+|powin\w+) )?(?:(?:by[cć]|mie[cć]|trwa[cć]) )?"
    r"(?:przekr[oa]cz|\w+(?:ej|sz[yae]) (?:ni[zż]|od)\b)))|^\W*nie(?=[,.!]| [–—-])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Token:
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

    @property
    def is_condition(self) -> bool:
        return any(token.word.lemmas & CONDITIONS for token in self.tokens[:2])

    @property
    def is_denied(self) -> bool:
        return any(token.is_denied and token.is_verb for token in self.tokens)


@lru_cache(maxsize=128)
def sentences_of(evidence: str) -> tuple[tuple[Clause, ...], ...]:
    """The clauses of each sentence. Cached, because all claims of an answer share their evidence."""
    return tuple(clauses for claim in split_claims(evidence) if (clauses := clauses_of(claim.text)))


def clauses_of(sentence: str) -> tuple[Clause, ...]:
    groups: list[list[Token]] = []
    for piece in _pieces(sentence):
        opens = piece[0].text in CLAUSE_OPENERS or any(token.is_verb for token in piece)
        # A piece with no verb is the next item of a list: "PDF, DOCX i TXT".
        if groups and not (opens and any(token.is_verb for token in groups[-1])):
            groups[-1] += piece
        else:
            groups.append(piece)
    return tuple(Clause(tuple(_mark_denied(group)), sentence) for group in groups)


def _pieces(sentence: str) -> Iterator[list[Token]]:
    text = without_labels(sentence)
    code = [*(match.span() for match in code_in(text)), *find_identifiers(text)]
    prose = blank(text, code)
    text = blank(text, (match.span() for match in _NO_DENIAL.finditer(text)))
    piece: list[Token] = []
    for match in _TOKEN.finditer(text):
        spelling = unicodedata.normalize("NFC", match[0].lower())
        is_code = prose[match.start()] == " "
        is_word = spelling[0].isalnum()
        if piece and not is_code and (not is_word or spelling in ("i", "oraz", "a")):
            yield _mark_verbs(piece)
            piece = []
        if is_word:
            piece.append(Token(spelling, match.start(), match.end(), describe(spelling), is_code))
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
    if not any(piece[i].word.parts & FINITE for i in verbs):
        verbs += [i for i in possible if piece[i].word.parts & FINITE][-1:] if not verbs else []
    return [replace(token, is_verb=True) if i in verbs else token for i, token in enumerate(piece)]


def _mark_denied(tokens: list[Token]) -> Iterator[Token]:
    """ "Nie" reaches the verbs and qualities after it: "nie można cofnąć", "nie jest wymagana"."""
    denied = linked = False
    for index, token in enumerate(tokens):
        word = token.word
        previous = tokens[index - 1] if index else token
        if token.is_code:
            yield token
            continue
        if token.text == "nie":
            denied = True
        elif word.lemmas & DENIALS and token.text != "bez":
            denied, token = not denied, replace(token, is_verb=True, word=replace(word, is_scaffolding=True))
        is_quality = bool(word.parts & (PARTICIPLES | {"adj"})) and linked
        reached = denied and (
            token.is_verb or is_quality or previous.text == "nie" or previous.word.lemmas & DENIALS
        )
        yield replace(token, is_denied=bool(reached or previous.text == "bez") != word.has_nie)
        linked = bool(word.lemmas & {"być", "zostać", "zostawać"}) or (linked and not word.parts <= NOUNS)
