"""The rule for claims of absence: "dokumentacja nie podaje X" is false if the evidence does give X."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from docassist.polish.letters import fold
from docassist.polish.words import Word
from docassist.rules.claims import split_claims
from docassist.rules.clauses import clauses_of
from docassist.rules.identifiers import exact_spans
from docassist.rules.numbers import numbers_in
from docassist.rules.silence import missing_topic
from docassist.rules.violation import Violation, violation
from docassist.text import shorten, squeeze

# Words that frame the question, and that its answer would not repeat.
_FRAME = re.compile(
    r"\b(?:na (?:ten |twoje |to )?(?:temat|pytanie)|w jaki sposob|sposob\w*"
    r"|informacj\w+|dokumentacj\w+|fragment\w+|niestety|na podstawie)\b"
)
_AMOUNT = re.compile(
    r"\b(?:il[eu]|jak (?:dlugo|czesto)|(?:jakim? )?czas(?:u|ie)?|liczb\w+|numer\w*|wartosc\w*|dlugosc\w*)\b"
)
_METHOD = re.compile(r"\b(?:jak|w jaki sposob|sposobu)\b")


@dataclass(frozen=True)
class _Statement:
    text: str
    words: list[Word]
    heading: list[Word]


def false_absence(claim: str, topic: str, evidence: str) -> Iterator[Violation]:
    wanted = _content_words(_as_spelled(_AMOUNT.sub(" ", _FRAME.sub(" ", topic)), claim))
    if not wanted:
        return
    statements = list(_statements(evidence))
    if any(_disclaims(statement.text, wanted) for statement in statements):
        return
    for statement in statements:
        if _speaks_of(statement, wanted) and _can_answer(statement.text, topic):
            message = (
                f"Źródła mówią o tym: „{shorten(squeeze(statement.text), 200)}” Odpowiedz na ich podstawie."
            )
            yield violation("absence", claim, 0, len(claim), message)
            return


def _as_spelled(folded: str, sentence: str) -> str:
    """Give the words their diacritics back: the dictionary takes a bare "sa" for a noun."""
    spellings = {fold(word): word for word in re.findall(r"\w+", sentence)}
    return re.sub(r"\w+", lambda word: spellings.get(word[0], word[0]), folded)


def _statements(evidence: str) -> Iterator[_Statement]:
    """Each sentence with its heading, and each row of a table with the table's first row as well."""
    heading: list[Word] = []
    columns: list[Word] = []
    for claim in split_claims(evidence):
        words = _content_words(claim.text)
        is_row = claim.text.startswith("|")
        if is_row and not columns:
            columns = words
        elif (
            not is_row
            and claim.text[-1].isalpha()
            and len(claim.text.split()) < 8
            and evidence[claim.end :].strip()
        ):
            heading, columns = words, []
        elif missing_topic(claim.text) is None:
            columns = columns if is_row else []
            yield _Statement(claim.text, words, heading + columns)
        else:
            yield _Statement(claim.text, [], [])


def _disclaims(sentence: str, wanted: list[Word]) -> bool:
    uncovered = _content_words(_as_spelled(missing_topic(sentence) or "", sentence))
    # The last word tends to be the most specific one: "nie opisuje ustawień TLS".
    return _found(wanted, uncovered[-1:]) > 0 or 2 * _found(wanted, uncovered) > len(wanted)


def _speaks_of(statement: _Statement, wanted: list[Word]) -> bool:
    if len(wanted) == 1:
        # One word is a topic only where the sentence opens with it or puts a figure on it.
        return bool(_found(wanted, statement.words if numbers_in(statement.text) else statement.words[:2]))
    everywhere = _found(wanted, statement.words + statement.heading)
    return everywhere == len(wanted) and _found(wanted, statement.words) > 0


def _can_answer(sentence: str, topic: str) -> bool:
    """ "Ile" is answered by a figure, and "jak" by a command or an order."""
    if _AMOUNT.search(topic):
        return bool(numbers_in(sentence) or re.search(r"\d|\braz\b", sentence))
    if _METHOD.search(topic):
        parts = {
            part
            for clause in clauses_of(sentence)
            for t in clause.tokens
            if t.is_verb
            for part in t.word.parts
        }
        return bool(exact_spans(sentence) or parts & {"impt", "inf"})
    return True


def _content_words(text: str) -> list[Word]:
    return [token.word for clause in clauses_of(text) for token in clause.tokens if token.word.is_content]


def _found(wanted: Sequence[Word], words: Sequence[Word]) -> int:
    return sum(any(map(word.matches, words)) for word in wanted)
