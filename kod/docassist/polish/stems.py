"""Turning Polish text into terms that survive inflection and missing diacritics."""

import re
from functools import lru_cache

import snowballstemmer

from docassist.polish import english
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
# The modals, pronouns and adverbs of speech. A manual seldom uses them, so in a question they would pass for rare terms.
_SPOKEN_WORDS = """
    musi muszę musimy muszą trzeba da mamy chcę chce chcemy chciałbym chciałabym możemy mogą powinien powinna powinno
    powinienem będę będą jestem jesteśmy byłem byłam miał miała
    nam nas nasz nasza nasze naszego naszej naszym mój moja moje mojego mojej moim swój swoje sobie siebie nią niego nimi
    coś ktoś nic niczego nikt kogoś czegoś jakiś jakaś jakieś jakoś gdzieś kiedyś wszystko taki taka takie takiego tyle
    sam sama samo jeszcze potem teraz wtedy dalej znowu nawet chyba akurat właśnie bardzo trochę naprawdę raczej zaraz
    ogóle jakby gdyby zanim no czyli jednak przecież dobry hej witam proszę dzięki dziękuję
"""
NOT_ASKED_ABOUT = STOP_WORDS | frozenset(fold(_SPOKEN_WORDS).split())

_WORD = re.compile(r"[^\W_]+")
# The locative changes the stem itself: usłudze → usług, kodzie → kod, serwerze → serwer.
_LOCATIVES = {"dze": "g", "dzie": "d", "rze": "r"}
# Snowball knows -ów and the infinitive's -ć only with their diacritics, and leaves the -i of "kopii".
_LEFTOVER_ENDING = re.compile(r"(?<=...)(ow|[aeiy]c|i)$")


def search_terms(text: str) -> list[str]:
    """The stems of a text's content words, in order: "Jak uruchomić usługę?" gives uruchom, uslug."""
    return [_stem(word) for word in _WORD.findall(fold(text)) if word not in STOP_WORDS]


def question_terms(question: str) -> list[str]:
    """Its search terms without the words of speech, unless it has no others."""
    said = _WORD.findall(fold(question))
    framing = english.FUNCTION_WORDS if english.is_english(question) else NOT_ASKED_ABOUT
    return [_stem(word) for word in said if word not in framing] or search_terms(question)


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
