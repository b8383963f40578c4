"""Turning Polish text into terms that survive inflection and missing diacritics."""

import re
from functools import lru_cache

import snowballstemmer

from docassist.polish.letters import fold

GRAM_LENGTH = 4
# Longer "words" are checksums and keys; their beginning is enough to find them.
MAX_TERM_LENGTH = 20

_FUNCTION_WORDS = """
    a aby albo ale ani bo by czy gdy i jeśli jeżeli lub oraz więc że żeby
    bez dla do ku na nad o od po pod przed przez przy u w we z za ze
    być był była było były będzie jest są ma mają mam mieć może mogę można się
    co czego czemu czym dlaczego gdzie ile ilu kiedy kim kogo komu kto skąd
    jak jaka jaki jakich jakie jakiego jakiej jakim jakimi jako
    która które którego której który których którym którzy
    go ich im ja je jego jej mi mnie mu nich niej nim on ona one oni ono
    ta tak tam te tego tej ten to tu tych tym już nie też także tylko
"""
STOP_WORDS = frozenset(fold(_FUNCTION_WORDS).split())

_WORD = re.compile(r"[^\W_]+")
# The locative changes the stem itself: usłudze → usług, kodzie → kod, serwerze → serwer.
_LOCATIVES = {"dze": "g", "dzie": "d", "rze": "r"}
# Snowball knows -ów and the infinitive's -ć only with their diacritics, and leaves the -i of "kopii".
_LEFTOVER_ENDING = re.compile(r"(?<=...)(ow|[aeiy]c|i)$")


def search_terms(text: str) -> list[str]:
    """The stems of a text's content words, in order: "Jak uruchomić usługę?" gives uruchom, uslug."""
    return [_stem(word) for word in _WORD.findall(fold(text)) if word not in STOP_WORDS]


def term_features(term: str) -> list[str]:
    """A term and its overlapping pieces: uslug gives =uslug, ^usl, uslu, slug.

    Stemming leaves "uruchom" and "uruchamian" apart. They share pieces, so they still match in part.
    """
    marked = "^" + term
    return ["=" + term, *(marked[i : i + GRAM_LENGTH] for i in range(len(marked) - GRAM_LENGTH + 1))]


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    for ending, plain in _LOCATIVES.items():
        if word.endswith(ending):
            word = word.removesuffix(ending) + plain
    # A stemmer is cheap to make and must not be shared between threads.
    stem: str = snowballstemmer.stemmer("polish").stemWord(word)
    return _LEFTOVER_ENDING.sub("", stem)[:MAX_TERM_LENGTH]
